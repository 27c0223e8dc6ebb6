/* NODE_VIEW and NODE_UPDATE for the interpreter. The arguments are as for ref_compute. */
#pragma once

#include "graph/node.h"

bool ref_view(const Node *node, const void *const *inputs, void *result, bk_error *error);
void ref_update(const Node *node, const void *const *inputs, void *result);
