/* Which work becomes a sweep: codegen/sweep/sweep.h. */
#pragma once

#include "plan/planner.h"

/* Less than this is soon done either way, and would not repay the larger kernel. */
enum { LEAST_SWEPT_POINTS = 1 << 16 };

/* Makes one step of the groups from `first` on, if a sweep would be faster than they are. Returns
 * how many it took, or 0. `scratch` is emptied on the way. */
int generate_stencil_chain(Planner *planner, int first, Arena *scratch, Step *step);

/* Whether a loop is a large one of stencils, with these nodes in memory. */
bool loop_may_be_swept(const Node *loop, const bool *is_stored, SweepMode mode, Arena *arena);
/* For such a loop, with all its finals, and the groups of one trip. Returns the most trips that the
 * step makes, or 0 if one trip a pass is as fast. */
int generate_swept_loop(const Node *loop, const bool *is_stored, Planner *trip, Arena *scratch,
                        Step *step);
