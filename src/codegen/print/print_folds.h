/* The types and functions through which a template folds all of a kernel's reductions at once. */
#pragma once

#include "codegen/print/printer.h"

/*
 * Terms has what one point gives each reduction, and Totals a partial result of each.
 *   Totals identity(void)
 *   Totals accumulate(Totals, Terms)
 *   Totals combine(Totals, Totals)
 */
void print_folds(Printer *printer);
/*
 * Lanes is `count` Totals, laid out for vector code.
 *   Totals get_lane(const Lanes *, int)
 *   void set_lane(Lanes *, int, Totals)
 */
void print_lanes(Printer *printer, int count);

/* Tells the step that this scratch buffer starts with an array of Totals. */
void describe_totals(const Kernel *kernel, Step *step, int scratch);

/* A product has two, unless it is a square. */
bool term_has_two_fields(const Node *reduction);
/* Upper bounds on the sizes of those types. */
int totals_bytes(const Kernel *kernel);
int terms_bytes(const Kernel *kernel);
