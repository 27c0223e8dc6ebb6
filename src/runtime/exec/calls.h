/* Nothing fuses with a loop or a user's kernel, so each runs by itself once its inputs have. */
#pragma once

#include "runtime/state.h"

/* Runs those of the subgraph, which must then be traced again. */
bool run_calls(Session *session, const Subgraph *subgraph, bk_error *error);
/* Runs a loop, after the calls that it needs. The recogniser holds no nodes. */
bool compute_loop(Session *session, const Node *loop, bk_error *error);
