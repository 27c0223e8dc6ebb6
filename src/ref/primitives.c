#include "ref/primitives.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "ref/elementwise.h"

static char *element_at(const void *elements, bk_dtype dtype, int64_t index) {
    return (char *)elements + (size_t)index * dtype_size(dtype);
}

/* Sets `count` elements of `onto` to op(first, onto). */
static void combine(Op op, bk_dtype dtype, const void *first, void *onto, int64_t count) {
    ref_apply(op, dtype, (const void *[]){first, onto}, onto, count);
}

static int64_t integer_at(const void *elements, bk_dtype dtype, int64_t index) {
    int64_t value = 0;
    ref_cast(dtype, BK_I64, element_at(elements, dtype, index), &value, 1);
    return value;
}

static uint64_t identity_of(Fold fold, bk_dtype dtype) {
    double value = fold == FOLD_PRODUCT;
    if (fold == FOLD_MIN)
        value = INFINITY;
    if (fold == FOLD_MAX && dtype != BK_BOOL)
        value = -INFINITY;
    uint64_t bits = 0;
    ref_cast(BK_F64, dtype, &value, &bits, 1);
    return bits;
}

/* Scans `length` rows of `inner` in place. Level by level, each part that is not the first of its
 * SCAN_RADIX takes in the last result of the part before it. */
static void scan_rows(Op op, bk_dtype dtype, void *rows, int64_t length, int64_t inner) {
    for (int64_t part = 1; part < length; part *= SCAN_RADIX)
        for (int64_t start = 0; start < length; start += part) {
            if (start / part % SCAN_RADIX == 0)
                continue;
            for (int64_t row = start; row < min_i64(start + part, length); row++)
                combine(op, dtype, element_at(rows, dtype, (start - 1) * inner),
                        element_at(rows, dtype, row * inner), inner);
        }
}

bool ref_scan(const Node *node, const void *const *inputs, void *result, bk_error *error) {
    (void)error;
    static const Op ops[] = {[FOLD_SUM] = OP_add,
                             [FOLD_PRODUCT] = OP_mul,
                             [FOLD_MIN] = OP_minimum,
                             [FOLD_MAX] = OP_maximum};
    bk_dtype dtype = node->dtype;
    Op op = ops[node->attributes.scan.fold];
    uint64_t identity = identity_of(node->attributes.scan.fold, dtype);
    int64_t strides[BK_MAX_RANK];
    shape_strides(&node->shape, strides);
    int64_t length = node->shape.dims[node->attributes.scan.axis];
    int64_t inner = strides[node->attributes.scan.axis];

    ref_cast(node->inputs[0]->dtype, dtype, inputs[0], result, node->count);
    /* Starting from the identity turns a sum's -0 into +0. */
    for (int64_t i = 0; i < node->count; i++)
        combine(op, dtype, &identity, element_at(result, dtype, i), 1);

    for (int64_t start = 0; start < node->count; start += length * inner) {
        char *rows = element_at(result, dtype, start);
        scan_rows(op, dtype, rows, length, inner);
        if (!node->attributes.scan.exclusive)
            continue;
        memmove(element_at(rows, dtype, inner), rows,
                (size_t)((length - 1) * inner) * dtype_size(dtype));
        for (int64_t i = 0; i < inner; i++)
            memcpy(element_at(rows, dtype, i), &identity, dtype_size(dtype));
    }
    return true;
}

/* A float is in `real` and an integer in `whole`, and the other is 0. */
typedef struct {
    double real;
    int64_t whole;
    int64_t position;
} SortEntry;

static SortEntry sort_entry(const void *row, bk_dtype dtype, int64_t position, bool descending) {
    SortEntry entry = {.position = position};
    if (dtype_is_float(dtype))
        ref_cast(dtype, BK_F64, element_at(row, dtype, position), &entry.real, 1);
    else /* Flipping the top bit of a u64 takes 2^63 from it. */
        entry.whole = integer_at(row, dtype, position) ^ (dtype == BK_U64 ? INT64_MIN : 0);
    if (descending) {
        entry.real = -entry.real;
        entry.whole = ~entry.whole;
    }
    return entry;
}

static int compare_entries(const void *first, const void *second) {
    const SortEntry *a = first;
    const SortEntry *b = second;
    if (!isnan(a->real) != !isnan(b->real))
        return isnan(a->real) ? 1 : -1;
    if (a->real < b->real || a->whole < b->whole)
        return -1;
    if (a->real > b->real || a->whole > b->whole)
        return 1;
    return (a->position > b->position) - (a->position < b->position);
}

bool ref_sort(const Node *node, const void *const *inputs, void *result, bk_error *error) {
    bk_dtype dtype = node->inputs[0]->dtype;
    int64_t length = node->shape.dims[node->shape.rank - 1];
    SortEntry *entries = calloc((size_t)length, sizeof *entries);
    if (!entries)
        return FAIL_NO_MEMORY(error);

    for (int64_t start = 0; start < node->count; start += length) {
        const char *row = element_at(inputs[0], dtype, start);
        for (int64_t i = 0; i < length; i++)
            entries[i] = sort_entry(row, dtype, i, node->attributes.sort.descending);
        qsort(entries, (size_t)length, sizeof *entries, compare_entries);
        for (int64_t i = 0; i < length; i++) {
            if (node->attributes.sort.gives_indices)
                ((int64_t *)result)[start + i] = entries[i].position;
            else
                memcpy(element_at(result, dtype, start + i),
                       element_at(row, dtype, entries[i].position), dtype_size(dtype));
        }
    }
    free(entries);
    return true;
}

bool ref_compact(const Node *node, const void *const *inputs, void *result, bk_error *error) {
    (void)error;
    const uint8_t *mask = inputs[0];
    int64_t kept = 0;
    for (int64_t i = 0; i < node->inputs[0]->count; i++) {
        if (!mask[i])
            continue;
        const void *value =
            node->input_count > 1 ? (const void *)element_at(inputs[1], node->dtype, i) : &i;
        memcpy(element_at(result, node->dtype, kept++), value, dtype_size(node->dtype));
    }
    return true;
}

/* The values that an element has received since their sum was last added to it. */
typedef struct {
    uint64_t sum;
    int64_t count;
} OpenRun;

static void close_run(OpenRun *run, bk_dtype dtype, void *element) {
    if (run->count > 0)
        combine(OP_add, dtype, &run->sum, element, 1);
    *run = (OpenRun){0};
}

bool ref_scatter(const Node *node, const void *const *inputs, void *result, bk_error *error) {
    bk_dtype dtype = node->dtype;
    const Node *targets = node->inputs[1];
    OpenRun *runs = NULL;
    if (node->attributes.scatter.adds) {
        runs = calloc((size_t)node->count, sizeof *runs);
        if (!runs)
            return FAIL_NO_MEMORY(error);
    }

    memcpy(result, inputs[0], node_bytes(node));
    for (int64_t i = 0; i < targets->count; i++) {
        int64_t target = integer_at(inputs[1], targets->dtype, i);
        const void *value = element_at(inputs[2], dtype, node->inputs[2]->count == 1 ? 0 : i);
        if (target < 0)
            continue;
        if (!runs) {
            memcpy(element_at(result, dtype, target), value, dtype_size(dtype));
            continue;
        }
        combine(OP_add, dtype, value, &runs[target].sum, 1);
        if (++runs[target].count == SCATTER_RUN)
            close_run(&runs[target], dtype, element_at(result, dtype, target));
    }
    for (int64_t i = 0; runs && i < node->count; i++)
        close_run(&runs[i], dtype, element_at(result, dtype, i));
    free(runs);
    return true;
}
