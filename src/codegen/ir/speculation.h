/*
 * Points that stop singly need a select for each carried value and a test after each trip, which
 * can cost more than a light trip does. So they try batches of trips on a copy of their values, as
 * if none could stop. They keep the result if none has, and otherwise make those trips singly.
 */
#pragma once

#include "codegen/ir/kernel.h"

enum { SPECULATED_TRIPS = 16 };

bool suits_speculation(const Kernel *kernel, const Body *trip);
/* `count` trips as one body. Of a point that stops among them, only the flag is right. */
Body unguarded_trips(const PointLoop *loop, const Body *trip, int count);
