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
/* What reading the nodes would compute, or NULL after an error. */
const Subgraph *trace_for_showing(Session *session, int count, Node *const *wanted,
                                  bk_error *error);
/* The device that the subgraph would go to. */
Device *predict_device(Session *session, const Subgraph *subgraph, bool for_reading,
                       bk_error *error);
/* The plan lasts until the next call. Under `auto` it may not be ready. */
LoadedPlan *plan_for(Session *session, const Subgraph *subgraph, Device *device, bk_error *error);
