/* A schedule lays a kernel's points out on a device: it picks a template and sets its constants.
 * The template defines run_group, for the entry to call (print_phases.h). */
#pragma once

#include "codegen/print/printer.h"

void schedule_for_cpu(Kernel *kernel, Step *step);
void schedule_for_gpu(Kernel *kernel, Step *step);

/* The parts that those share. */

int64_t block_count(const Kernel *kernel);

/*
 * void seek_row(PARAMETERS, State *s, Index row)
 * void seek_term(PARAMETERS, State *s, Index term)
 */
void print_seeks(Printer *printer);
/*
 * flag is_interior(PARAMETERS, const State *s)
 * Index room(PARAMETERS, const State *s): the points from here along `axis` that are alike in that
 */
void print_regions(Printer *printer, int axis);
/*
 * All that a reduction's template needs to know of its order. Rows come in `tile_count` tiles,
 * whose rows go up the levels together.
 */
void print_order(Printer *printer, int lanes, int64_t tile_count);
/* Its two halves, for a template that passes totals between groups in a way of its own. */
void print_lane_order(Printer *printer, int lanes, int64_t tile_count);
void print_levels(Printer *printer, int64_t partials, int64_t tickets);
