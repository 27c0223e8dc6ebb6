/* Products of vectors and of dense and sparse matrices. */
#ifndef BECK_LINALG_H
#define BECK_LINALG_H

#include "beck/types.h"

/* The sum of the products of two arrays of one shape, each product fused into its addition. */
#define bk_dot(a, b) bk_dot_at(BK_HERE, a, b)
BK_API bk_array bk_dot_at(const char *site, bk_array a, bk_array b);

/* NumPy's `vecdot`: bk_dot along the last axis, with the other axes broadcast. */
#define bk_vecdot(a, b) bk_vecdot_at(BK_HERE, a, b)
BK_API bk_array bk_vecdot_at(const char *site, bk_array a, bk_array b);

/* NumPy's `a @ b`. `a` may be sparse. */
#define bk_matmul(a, b) bk_matmul_at(BK_HERE, a, b)
BK_API bk_array bk_matmul_at(const char *site, bk_array a, bk_array b);

/*
 * alpha * (a @ b) + beta * c, which is GEMV if `b` is a vector. `alpha` and `beta` are C scalars or
 * arrays, and `c` broadcasts to the product's shape. Where beta is zero, `c` has no effect, even if
 * it is NaN; with a C scalar zero it is not read at all.
 */
#define bk_gemm(alpha, a, b, beta, c) \
    bk_gemm_at(BK_HERE, BK_OPERAND_REF(alpha), a, b, BK_OPERAND_REF(beta), c)
BK_API bk_array bk_gemm_at(const char *site, const bk_operand *alpha, bk_array a, bk_array b,
                           const bk_operand *beta, bk_array c);

/* Swaps the last two axes. A product reads its operands through this without copying them. */
#define bk_matrix_transpose(x) bk_matrix_transpose_at(BK_HERE, x)
BK_API bk_array bk_matrix_transpose_at(const char *site, bk_array x);

/* The main diagonal of a dense or sparse matrix. */
#define bk_diagonal(matrix) bk_diagonal_at(BK_HERE, matrix)
BK_API bk_array bk_diagonal_at(const char *site, bk_array matrix);

/*
 * A sparse matrix of f32 or f64 from compressed rows: row i has entries row_starts[i] up to
 * row_starts[i + 1]. Indices count from 0, in any order, and duplicates add in the order given.
 * Neither extent may pass 2^31 - 1. The data is copied.
 */
#define bk_sparse_from_csr(cx, dtype, rows, columns, row_starts, column_of, values) \
    bk_sparse_from_csr_at(BK_HERE, cx, dtype, rows, columns, row_starts, column_of, values)
BK_API bk_array bk_sparse_from_csr_at(const char *site, bk_context cx, bk_dtype dtype, int64_t rows,
                                      int64_t columns, const int64_t *row_starts,
                                      const int32_t *column_of, const void *values);

/* The same from `count` triplets. */
#define bk_sparse_from_triplets(cx, dtype, rows, columns, count, row_of, column_of, values) \
    bk_sparse_from_triplets_at(BK_HERE, cx, dtype, rows, columns, count, row_of, column_of, values)
BK_API bk_array bk_sparse_from_triplets_at(const char *site, bk_context cx, bk_dtype dtype,
                                           int64_t rows, int64_t columns, int64_t count,
                                           const int32_t *row_of, const int32_t *column_of,
                                           const void *values);

/* Whether `x` is a sparse matrix. */
BK_API bool bk_is_sparse(bk_array x);
/* The number of stored entries of a sparse matrix. */
BK_API int64_t bk_sparse_entries(bk_array matrix);

/* Copies a sparse matrix out as compressed rows with ascending columns. `row_starts` has room for
 * rows + 1 numbers, and the others for bk_sparse_entries. */
#define bk_read_csr(matrix, row_starts, column_of, values) \
    bk_read_csr_at(BK_HERE, matrix, row_starts, column_of, values)
BK_API bk_status bk_read_csr_at(const char *site, bk_array matrix, int64_t *row_starts,
                                int32_t *column_of, void *values);

/* A sparse matrix as an ordinary array. An ordinary array passes through. */
#define bk_to_dense(matrix) bk_to_dense_at(BK_HERE, matrix)
BK_API bk_array bk_to_dense_at(const char *site, bk_array matrix);

#endif
