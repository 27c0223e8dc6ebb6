/* From pending nodes to data: subgraph, place, plan, execute, and fall back. */
#pragma once

#include "runtime/state.h"

/* Computes `wanted` and the kept nodes. With `for_reading`, starts copying `wanted` to the host. */
bool evaluate(Session *session, int count, Node *const *wanted, bool for_reading, bk_error *error);
/* Computes `wanted` as one subgraph, while nothing is kept. It has no call, or is the results of
 * one. Those of a loop stay pending if the device that they go to has no kernel for it. */
bool compute_subgraph(Session *session, int count, Node *const *wanted, bk_error *error);
/* Computes the kept nodes that are not whole. Every rank must do so at the same point. */
bool flush_shards(Session *session, bk_error *error);
/* Traces what reading the nodes would compute, and gives the device that it would go to. */
Device *foresee(Session *session, int count, Node *const *wanted, bk_error *error);
/* The same for the subgraph that was traced last, and its plan there, which lasts until the next.
 */
Device *foresee_device(Session *session, bool for_reading, bk_error *error);
LoadedPlan *plan_for(Session *session, Device *device, bk_error *error);
