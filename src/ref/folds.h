/* NODE_REDUCE and NODE_SPARSE_ROWS for the interpreter. The arguments are as for ref_compute. */
#pragma once

#include "graph/node.h"

bool ref_reduce(const Node *node, const void *const *inputs, void *result, bk_error *error);
void ref_sparse_rows(const Node *node, const void *const *inputs, void *result);

/* The two halves of a reduction. Each returns an element's bytes, then zeros. */

/* Folds the terms of one block: `a`, or with `b`, their products. */
uint64_t ref_block_total(Fold fold, bk_dtype dtype, const void *a, const void *b, int64_t count);
/* Folds the totals of a row's blocks, which it overwrites. */
uint64_t ref_row_total(Fold fold, bk_dtype dtype, void *totals, int64_t count);
