/* From pending nodes to data: subgraph, place, plan, execute, and fall back. */
#pragma once

#include "runtime/state.h"

/* Computes `wanted` and the kept nodes. With `for_reading`, starts copying `wanted` to the host. */
bool evaluate(Session *session, int count, Node *const *wanted, bool for_reading, bk_error *error);
/* Computes `wanted` alone, as one subgraph. */
bool compute_alone(Session *session, int count, Node *const *wanted, bk_error *error);
/* The same as evaluate, for a trip that is to be made once for each row of `table`, or if it is
 * resident, at most so often. A loop that cannot be one kernel is BK_ERROR_ARGUMENT. */
bool evaluate_loop(Session *session, const Repeat *repeat, Node *table, int count,
                   Node *const *wanted, bk_error *error);
/* Computes the kept nodes that are not whole. Every rank must do so at the same point. */
bool flush_shards(Session *session, bk_error *error);
/* Traces what reading the nodes would compute, and gives the device that it would go to. */
Device *foresee(Session *session, int count, Node *const *wanted, bk_error *error);
