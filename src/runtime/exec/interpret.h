/* Running the interpreter over a session's nodes. */
#pragma once

#include "runtime/state.h"

/* The elements of a node that is not pending, brought to the host. */
const void *host_elements(Node *node, bk_error *error);
/* Computes a node whose inputs are not pending. A scalar becomes a constant. */
bool interpret_node(Session *session, Node *node, bk_error *error);
/* Computes every pending node of the subgraph, counting a launch for each array. */
bool interpret_subgraph(Session *session, const Subgraph *subgraph, bk_error *error);
/* Fails a gather for good, since it would meet the same index again, and reports why. One in a
 * loop's body is left as it is. */
bool fail_gather(Session *session, Node *gather, bk_error *error);
