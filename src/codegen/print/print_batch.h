/* A batch of speculated trips: ir/speculation.h. */
#pragma once

#include "codegen/print/printer.h"

/* Each prints a function that returns whether it has made the batch:
 * flag NAME(PARAMETERS, const State *s, Terms *carried) */
void print_point_batch(Printer *printer, const Body *trip, const char *name);
/* flag NAME(PARAMETERS, const State *s, int count, Lanes *carried) */
void print_strip_batch(Printer *printer, const Body *trip, const char *name, int axis);
