/* Running the interpreter over a session's nodes. */
#pragma once

#include "runtime/state.h"

/* The elements of a node that is not pending, brought to the host. */
const void *host_elements(Node *node, bk_error *error);
/* Makes a constant of a pointwise operation on scalars that are not pending. */
bool interpret_scalar(Session *session, Node *node, bk_error *error);
/* Computes the subgraph, counting a launch for each operation on arrays. With a plan it stores what
 * that would, so that the subgraphs which follow are the same either way. */
bool interpret_subgraph(Session *session, const Subgraph *subgraph, const Plan *plan,
                        bk_error *error);
/* The same for one step of a plan that is not a loop's, after the steps before it. */
bool interpret_step(Session *session, const Subgraph *subgraph, const Plan *plan, const Step *step,
                    bk_error *error);
/* Roughly what either takes. `step` is NULL for the first. */
double interpreter_seconds(const Subgraph *subgraph, const Plan *plan, const Step *step);
/* Fails a gather for good, since it would meet the same index again, and reports why. One in a
 * loop's body is left as it is. */
bool fail_gather(Session *session, Node *gather, bk_error *error);
