/* NODE_REDUCE and NODE_SPARSE_ROWS for the interpreter. The arguments are as for ref_compute. */
#pragma once

#include "graph/node.h"

bool ref_reduce(const Node *node, const void *const *inputs, void *result, bk_error *error);
void ref_sparse_rows(const Node *node, const void *const *inputs, void *result);
