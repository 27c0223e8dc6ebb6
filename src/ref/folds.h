/* NODE_REDUCE for the interpreter. */
#pragma once

#include "ref/element_loops.h"

/* The arguments are as for ref_compute. */
bool ref_reduce(const Node *node, const void *const *inputs, void *result, bk_error *error);

static inline Op fold_op(Fold fold) {
    static const Op ops[] = {
        [FOLD_SUM] = OP_add,     [FOLD_PRODUCT] = OP_mul, [FOLD_MIN] = OP_minimum,
        [FOLD_MAX] = OP_maximum, [FOLD_DOT] = OP_add,     [FOLD_CHAIN] = OP_add};
    return ops[fold];
}

static inline int fold_lanes(bk_dtype dtype) {
    return dtype == BK_F32 ? FOLD_LANES_F32 : FOLD_LANES_F64;
}

/* Integers wrap, so their order does not matter. */
static inline bool fold_is_chain(Fold fold, bk_dtype dtype) {
    return fold == FOLD_CHAIN && dtype_is_float(dtype);
}

/* The two halves of a reduction. Each returns an element's bytes, then zeros. */

/* Folds the terms of one block: `a`, or with `b`, their products. */
uint64_t ref_block_total_by(const ElementLoops *loops, Fold fold, bk_dtype dtype, const void *a,
                            const void *b, int64_t count);
/* Folds the totals of a row's blocks, which it overwrites. */
uint64_t ref_row_total(Fold fold, bk_dtype dtype, void *totals, int64_t count);

static inline uint64_t ref_block_total(Fold fold, bk_dtype dtype, const void *a, const void *b,
                                       int64_t count) {
    return ref_block_total_by(&plain_loops, fold, dtype, a, b, count);
}
