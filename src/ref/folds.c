/* The orders of accumulation in docs/numerics.md, followed to the letter. */
#include "ref/folds.h"

#include <stdlib.h>

#include "base/dtype.h"
#include "base/error.h"
#include "base/numbers.h"
#include "ref/elementwise.h"
#include "ref/strided.h"

/* Room for an element of any type. */
typedef union {
    uint64_t u64;
    uint32_t u32;
    double f64;
    float f32;
} Value;

typedef struct {
    Fold fold;
    bk_dtype dtype;
    Strided operands[2]; /* with the reduced axes last */
    int64_t terms;       /* in each result */
    uint64_t blocks[2][FOLD_BLOCK];
    uint64_t partials[]; /* room for one result of each block */
} Reduction;

static const void *element_at(const void *elements, int64_t index, bk_dtype dtype) {
    return (const char *)elements + (size_t)index * dtype_size(dtype);
}

static Value add(bk_dtype dtype, Value a, Value b) {
    ref_apply(OP_add, dtype, (const void *[]){&a, &b}, &a, 1);
    return a;
}

static Value plus_zero(bk_dtype dtype, Value value) {
    return dtype_is_float(dtype) ? add(dtype, value, (Value){0}) : value;
}

/* What every lane starts as. For an extreme, any of the terms will do. */
static Value lane_start(Fold fold, bk_dtype dtype, const void *terms) {
    Value start = {0};
    if (fold == FOLD_MIN || fold == FOLD_MAX)
        copy_element(&start, 0, terms, 0, dtype_size(dtype));
    else if (fold == FOLD_PRODUCT)
        ref_cast(BK_I64, dtype, &(int64_t){1}, &start, 1);
    return start;
}

/* Folds the terms `a`, or with `b`, their products, through the lanes. */
static Value fold_block(const ElementLoops *loops, Fold fold, bk_dtype dtype, const void *a,
                        const void *b, int64_t count) {
    ElementLoop *combine = loops->ops[fold_op(fold)][dtype], *fma = loops->ops[OP_fma][dtype];
    int64_t lane_count = fold_lanes(dtype);
    uint64_t lanes[FOLD_LANES_F32];
    Value value = lane_start(fold, dtype, a);
    copy_run(lanes, 1, &value, 0, lane_count, dtype_size(dtype));

    for (int64_t i = 0; i < count; i += lane_count) {
        int64_t width = min_i64(lane_count, count - i);
        const void *terms = element_at(a, i, dtype);
        if (b)
            fma((const void *[]){terms, element_at(b, i, dtype), lanes}, lanes, width);
        else
            combine((const void *[]){lanes, terms}, lanes, width);
    }
    for (int64_t half = lane_count / 2; half > 0; half /= 2)
        combine((const void *[]){lanes, element_at(lanes, half, dtype)}, lanes, half);
    copy_element(&value, 0, lanes, 0, dtype_size(dtype));
    return value;
}

uint64_t ref_block_total_by(const ElementLoops *loops, Fold fold, bk_dtype dtype, const void *a,
                            const void *b, int64_t count) {
    if (!fold_is_chain(fold, dtype))
        return fold_block(loops, fold, dtype, a, b, count).u64;
    Value total = {0};
    loops->chains[dtype](a, b, count, &total);
    return total.u64;
}

/* Folds the blocks' totals, level by level, until one is left. */
static Value fold_levels(Fold fold, bk_dtype dtype, void *totals, int64_t count) {
    for (; count > FOLD_BLOCK; count = divide_up(count, FOLD_BLOCK)) {
        for (int64_t first = 0; first < count; first += FOLD_BLOCK) {
            Value value = fold_block(&plain_loops, fold, dtype, element_at(totals, first, dtype),
                                     NULL, min_i64(FOLD_BLOCK, count - first));
            copy_element(totals, first / FOLD_BLOCK, &value, 0, dtype_size(dtype));
        }
    }
    if (count != 1)
        return fold_block(&plain_loops, fold, dtype, totals, NULL, count);
    Value total = {0};
    copy_element(&total, 0, totals, 0, dtype_size(dtype));
    return total;
}

static Value add_in_turn(bk_dtype dtype, const void *totals, int64_t count) {
    Value total = {0}, next = {0};
    for (int64_t i = 0; i < count; i++) {
        copy_element(&next, 0, totals, i, dtype_size(dtype));
        total = add(dtype, total, next);
    }
    return total;
}

uint64_t ref_row_total(Fold fold, bk_dtype dtype, void *totals, int64_t count) {
    Value total = fold_is_chain(fold, dtype) ? add_in_turn(dtype, totals, count)
                                             : fold_levels(fold, dtype, totals, count);
    return (fold_op(fold) == OP_add ? plus_zero(dtype, total) : total).u64;
}

static uint64_t reduce_element(Reduction *reduction, int64_t element) {
    Fold fold = reduction->fold;
    bk_dtype dtype = reduction->dtype;
    for (int64_t first = 0; first < reduction->terms; first += FOLD_BLOCK) {
        int64_t count = min_i64(FOLD_BLOCK, reduction->terms - first);
        int64_t start = element * reduction->terms + first;
        const void *a = strided_read(&reduction->operands[0], start, count, reduction->blocks[0]);
        const void *b = NULL;
        if (fold == FOLD_DOT || fold == FOLD_CHAIN)
            b = strided_read(&reduction->operands[1], start, count, reduction->blocks[1]);
        uint64_t total = ref_block_total(fold, dtype, a, b, count);
        copy_element(reduction->partials, first / FOLD_BLOCK, &total, 0, dtype_size(dtype));
    }
    return ref_row_total(fold, dtype, reduction->partials, divide_up(reduction->terms, FOLD_BLOCK));
}

bool ref_reduce(const Node *node, const void *const *inputs, void *result, bk_error *error) {
    int64_t terms = node_term_count(node);
    size_t partial_bytes = (size_t)divide_up(terms, FOLD_BLOCK) * sizeof(uint64_t);
    Reduction *reduction = calloc(1, sizeof *reduction + partial_bytes);
    if (!reduction)
        return FAIL_NO_MEMORY(error);
    reduction->fold = node->attributes.reduce.fold;
    reduction->dtype = node->dtype;
    reduction->terms = terms;
    bk_shape whole = node_reduced_shape(node);
    for (int i = 0; i < node->input_count; i++) {
        Strided operand = strided_broadcast(node->inputs[i], inputs[i], &whole);
        reduction->operands[i] = strided_move_last(&operand, node->attributes.reduce.axes);
    }
    for (int64_t element = 0; element < node->count; element++) {
        uint64_t total = reduce_element(reduction, element);
        copy_element(result, element, &total, 0, dtype_size(node->dtype));
    }
    free(reduction);
    return true;
}
