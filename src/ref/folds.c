/* The orders of accumulation in docs/numerics.md, followed to the letter. */
#include "ref/folds.h"

#include <math.h>
#include <stdlib.h>

#include "base/dtype.h"
#include "base/error.h"
#include "base/numbers.h"
#include "ref/elementwise.h"
#include "ref/strided.h"

/* Room for `count` elements of any type. */
#define ELEMENTS(count)      \
    union {                  \
        uint64_t u64[count]; \
        uint32_t u32[count]; \
        double f64[count];   \
        float f32[count];    \
    }

typedef ELEMENTS(1) Value;
typedef ELEMENTS(SPARSE_RUN) Run;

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

/* One fma chain from +0, in f32 or f64. */
static Value chain(bk_dtype dtype, const void *a, const void *b, int64_t count) {
    Value total = {0};
    if (dtype == BK_F32)
        for (int64_t k = 0; k < count; k++)
            total.f32[0] = fmaf(((const float *)a)[k], ((const float *)b)[k], total.f32[0]);
    else
        for (int64_t k = 0; k < count; k++)
            total.f64[0] = fma(((const double *)a)[k], ((const double *)b)[k], total.f64[0]);
    return total;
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
static Value fold_block(Fold fold, bk_dtype dtype, const void *a, const void *b, int64_t count) {
    static const Op ops[] = {
        [FOLD_SUM] = OP_add,     [FOLD_PRODUCT] = OP_mul, [FOLD_MIN] = OP_minimum,
        [FOLD_MAX] = OP_maximum, [FOLD_DOT] = OP_add,     [FOLD_CHAIN] = OP_add};
    int64_t lane_count = dtype == BK_F32 ? FOLD_LANES_F32 : FOLD_LANES_F64;
    uint64_t lanes[FOLD_LANES_F32];
    Value value = lane_start(fold, dtype, a);
    for (int64_t lane = 0; lane < lane_count; lane++)
        copy_element(lanes, lane, &value, 0, dtype_size(dtype));

    for (int64_t i = 0; i < count; i += lane_count) {
        int64_t width = min_i64(lane_count, count - i);
        const void *terms = element_at(a, i, dtype);
        if (b)
            ref_apply(OP_fma, dtype, (const void *[]){terms, element_at(b, i, dtype), lanes}, lanes,
                      width);
        else
            ref_apply(ops[fold], dtype, (const void *[]){lanes, terms}, lanes, width);
    }
    for (int64_t half = lane_count / 2; half > 0; half /= 2)
        ref_apply(ops[fold], dtype, (const void *[]){lanes, element_at(lanes, half, dtype)}, lanes,
                  half);
    copy_element(&value, 0, lanes, 0, dtype_size(dtype));
    return value;
}

/* Integers wrap, so their order does not matter. */
static bool is_chain(Fold fold, bk_dtype dtype) {
    return fold == FOLD_CHAIN && dtype_is_float(dtype);
}

uint64_t ref_block_total(Fold fold, bk_dtype dtype, const void *a, const void *b, int64_t count) {
    return (is_chain(fold, dtype) ? chain(dtype, a, b, count)
                                  : fold_block(fold, dtype, a, b, count))
        .u64[0];
}

/* Folds the blocks' totals, level by level, until one is left. */
static Value fold_levels(Fold fold, bk_dtype dtype, void *totals, int64_t count) {
    for (; count > FOLD_BLOCK; count = divide_up(count, FOLD_BLOCK)) {
        for (int64_t first = 0; first < count; first += FOLD_BLOCK) {
            Value value = fold_block(fold, dtype, element_at(totals, first, dtype), NULL,
                                     min_i64(FOLD_BLOCK, count - first));
            copy_element(totals, first / FOLD_BLOCK, &value, 0, dtype_size(dtype));
        }
    }
    if (count != 1)
        return fold_block(fold, dtype, totals, NULL, count);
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
    Value total = is_chain(fold, dtype) ? add_in_turn(dtype, totals, count)
                                        : fold_levels(fold, dtype, totals, count);
    bool is_sum = fold == FOLD_SUM || fold == FOLD_DOT || fold == FOLD_CHAIN;
    return (is_sum ? plus_zero(dtype, total) : total).u64[0];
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

void ref_sparse_rows(const Node *node, const void *const *inputs, void *result) {
    size_t size = dtype_size(node->dtype);
    Run entries = {0};
    Run factors = {0};
    int64_t breadth = node->shape.rank == 2 ? node->shape.dims[1] : 1;
    for (int64_t at = 0; at < node->count; at++) {
        int64_t row = at / breadth;
        const int64_t *slice = (const int64_t *)inputs[SPARSE_SLICES] + row / SPARSE_SLICE * 2;
        const int64_t *next = slice + 2;
        const int32_t *columns = (const int32_t *)inputs[SPARSE_COLUMNS] + slice[1];
        int64_t lane = row % SPARSE_SLICE;
        int64_t width = next[0] - slice[0];
        bool is_banded = next[1] - slice[1] == width;

        int64_t k = 0;
        for (; k < width; k++) {
            int64_t column = is_banded ? columns[k] + row : columns[k * SPARSE_SLICE + lane];
            if (column < 0)
                break;
            copy_element(&entries, k, inputs[SPARSE_VALUES], (slice[0] + k) * SPARSE_SLICE + lane,
                         size);
            copy_element(&factors, k, inputs[SPARSE_VECTOR], column * breadth + at % breadth, size);
        }
        Value total = plus_zero(node->dtype, chain(node->dtype, &entries, &factors, k));
        copy_element(result, at, &total, 0, size);
    }
}
