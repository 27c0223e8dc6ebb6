/* A body as a function, for one point or for several in a row along an axis. */
#pragma once

#include "codegen/print/printer.h"

/* void NAME(PARAMETERS, const State *s, Terms *terms) */
void print_point_function(Printer *printer, Body *body, const char *name);
/* The same for `width` points, from a multiple of that. Aligned elements move in one access.
 * With a width of 1 it still takes WIDTH points, which may start anywhere. */
void print_pack_function(Printer *printer, Body *body, const char *name, int axis, int width);
/*
 * void NAME(PARAMETERS, const State *s, int count, Lanes *lanes, int lane): loops for a vectoriser,
 * which add the terms of `count` points to the lanes from `lane` on, or find their totals there.
 * Returns the bytes of stack that each point takes.
 */
int print_strip_loops(Printer *printer, Body *body, const char *name, int axis);
/* void finish_row(PARAMETERS, const State *s, Totals totals) */
void print_epilogue(Printer *printer);

/* The parts that those share. */

/* Names each value that does not depend on `axis`, which may be NO_AXIS, computing it once for the
 * function or once for the kernel. The variable itself is named for its first value. */
void print_invariants(Printer *printer, Body *body, int axis);
/* Inside a loop whose counter is `k`: its expression, and its declaration under a fresh name. */
const char *print_value_in_loop(Printer *printer, const Value *value);
void print_in_loop(Printer *printer, Value *value);
/* `terms` is what the names of the fields of Terms follow. */
void print_effect(Printer *printer, const Value *effect, const char *terms);
void print_function_start(Printer *printer, const Body *body, const char *name, const char *rest);
void print_function_end(Printer *printer, const Body *body);

static inline bool is_invariant(const Value *value, int axis) {
    return !ir_is_effect(value) && (axis == NO_AXIS || !axis_in(value->varies, axis));
}
