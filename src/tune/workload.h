/* The computations on which candidates are checked and timed. */
#pragma once

#include "beck/beck.h"
#include "codegen/work.h"

enum { RAGGED_COUNT = 2, WORKLOAD_RESULTS = 2 };

/* Refuses work that cannot be built. */
bool workload_check(const Work *work, bk_error *error);
/* Small work of the same kind, whose extents no tile, pack or block divides. */
Work workload_ragged(const Work *work, int which);

/* These leave any error in the context. One seed gives the same values on every device. */
bk_array workload_matrix(bk_context cx, const Work *work, uint64_t seed);
bk_array workload_operand(bk_context cx, const Work *work, uint64_t seed);
/* Records the work, and returns the number of its results. */
int workload_apply(const Work *work, bk_array matrix, bk_array operand,
                   bk_array results[WORKLOAD_RESULTS]);
