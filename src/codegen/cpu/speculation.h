/*
 * Points that stop singly need a select for each carried value and a test after each trip, which
 * can cost more than a light trip does. So a strip tries batches of trips on a copy of its values,
 * as if no point could stop. It keeps the result if none has, and otherwise makes them singly.
 */
#pragma once

#include "codegen/print/printer.h"

enum { SPECULATED_TRIPS = 16 };

bool suits_speculation(const Kernel *kernel, const Body *trip);
/* flag NAME(PARAMETERS, const State *s, int count, Lanes *carried): whether it has made a batch. */
void print_speculation(Printer *printer, const Body *trip, const char *name, int axis);
