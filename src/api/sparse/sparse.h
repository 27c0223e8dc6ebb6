/* Sparse matrices: what a NODE_SPARSE_MATRIX holds, and what is built from one. */
#pragma once

#include "api/call.h"

/*
 * The inputs of a NODE_SPARSE_MATRIX. Its rows lie in a layout, the first three inputs of a
 * NODE_SPARSE_ROWS. Most matrices have nothing more.
 *
 * A row of more than SPARSE_RUN entries is empty in that layout. Its runs are rows of a second one,
 * with empty runs added to make their number a power of two, which changes no sum. Long rows are
 * ordered by that number, so that all those of one size are summed as one matrix.
 */
enum {
    LAYOUT_PARTS = SPARSE_VECTOR,
    MATRIX_ROWS = 0,
    MATRIX_RUNS = LAYOUT_PARTS,
    MATRIX_PLACES = 2 * LAYOUT_PARTS, /* i32: each row's place among the long ones, or -1 */
    MATRIX_BUCKETS, /* i64 constants from here on: how many long rows have 2, 4, 8... runs */
    MAX_BUCKETS = 24
};

/* A sharded matrix has other inputs, of which src/shard knows the rest. The diagonal is no
 * NODE_SHARD if there are more rows than columns. Its product is a NODE_SPARSE_ROWS of it and the
 * vector. */
enum { SHARDED_DIAGONAL, SHARDED_INTERIOR };

static inline int64_t bucket_runs(int bucket) {
    return INT64_C(2) << bucket;
}

/* Negative if the matrix has no long rows. */
static inline int bucket_count(const Node *matrix) {
    return matrix->input_count - MATRIX_BUCKETS;
}

static inline int64_t bucket_rows(const Node *matrix, int bucket) {
    return (int64_t)matrix->inputs[MATRIX_BUCKETS + bucket]->bits;
}

/* Compressed rows, whose columns are in range and strictly ascending. */
typedef struct {
    bk_dtype dtype;
    int64_t rows, columns;
    const int64_t *row_starts;
    const int32_t *column_of;
    const void *values;
} Csr;

Node *build_sparse_matrix(Call *call, const Csr *csr);
/* The vector has the product's type, and may be a matrix. */
Node *build_sparse_product(Call *call, Node *matrix, Node *vector);
Node *build_sparse_diagonal(Call *call, Node *matrix);
void call_read_csr(Call *call, const Node *matrix, int64_t *row_starts, int32_t *column_of,
                   void *values);
