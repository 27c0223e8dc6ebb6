/* Products of vectors and matrices. */
#include "beck/linalg.h"

#include <inttypes.h>

#include "api/ops/build.h"
#include "api/sparse/sparse.h"
#include "base/numbers.h"
#include "graph/promotion.h"

static bk_dtype product_type(const Node *a, const Node *b) {
    bk_dtype dtype = promote_pair(a->dtype, b->dtype);
    promote_for_domain(DOMAIN_NUMBERS, &dtype);
    return dtype;
}

static Node *build_dot(Call *call, Node *a, Node *b) {
    if (call_failed(call))
        return NULL;
    if (!shape_equal(&a->shape, &b->shape))
        return call_fail(call, BK_ERROR_SHAPE, "the shapes differ");
    bk_dtype dtype = product_type(a, b);
    a = build_cast(call, a, dtype);
    return build_fold_products(call, FOLD_DOT, a, build_cast(call, b, dtype), EVERY_AXIS);
}

static Node *build_vecdot(Call *call, Node *a, Node *b) {
    if (call_failed(call))
        return NULL;
    if (a->shape.rank == 0 || b->shape.rank == 0)
        return call_fail(call, BK_ERROR_SHAPE, "an operand has rank 0; use bk_mul");
    if (a->shape.dims[a->shape.rank - 1] != b->shape.dims[b->shape.rank - 1])
        return call_fail(call, BK_ERROR_SHAPE, "the last extents differ");
    bk_dtype dtype = product_type(a, b);
    AxisSet last = 1U << (max_i64(a->shape.rank, b->shape.rank) - 1);
    a = build_cast(call, a, dtype);
    return build_fold_products(call, FOLD_DOT, a, build_cast(call, b, dtype), last);
}

/* Folds (batch..., m, k, 1) and (batch..., 1, k, n) along k. */
static Node *fold_matrices(Call *call, Node *a, Node *b) {
    if (call_failed(call))
        return NULL;
    int batch_rank = (int)max_i64(a->shape.rank, b->shape.rank) - 2;
    Node *rows = build_expand_dims(call, a, -1);
    Node *columns = b->shape.rank > 2 ? build_expand_dims(call, b, -3) : b;
    return build_fold_products(call, FOLD_CHAIN, rows, columns, 1U << (batch_rank + 1));
}

/* `batch` followed by the last two axes of `x`. */
static bk_shape batched_shape(bk_shape batch, const Node *x) {
    batch.dims[batch.rank++] = x->shape.dims[x->shape.rank - 2];
    batch.dims[batch.rank++] = x->shape.dims[x->shape.rank - 1];
    return batch;
}

static Node *flatten_batch(Call *call, Node *x, const bk_shape *batch) {
    bk_shape whole = batched_shape(*batch, x);
    if (!call_check_shape(call, &whole))
        return NULL;
    bk_shape flat = batched_shape(BK_SHAPE(shape_count(batch)), x);
    return build_reshape(call, build_broadcast(call, x, &whole), &flat);
}

static Node *multiply_matrices(Call *call, Node *a, Node *b) {
    bk_shape batch = a->shape;
    bk_shape other = b->shape;
    batch.rank -= 2;
    other.rank -= 2;
    if (!call_broadcast(call, &batch, &other))
        return NULL;
    if (batch.rank + 3 <= BK_MAX_RANK)
        return fold_matrices(call, a, b);

    /* The fold needs one axis more than its operands have. */
    bk_shape shape = batched_shape(batch, a);
    shape.dims[shape.rank - 1] = b->shape.dims[b->shape.rank - 1];
    a = flatten_batch(call, a, &batch);
    return build_reshape(call, fold_matrices(call, a, flatten_batch(call, b, &batch)), &shape);
}

/* The matrices of a batch are laid side by side, so that the sparse one is read once. */
static Node *multiply_sparse(Call *call, Node *a, Node *b) {
    if (!b)
        return NULL;
    if (b->shape.rank > 1 && (a->spread == SPREAD_SHARDED || b->spread == SPREAD_SHARDED))
        return call_fail(call, BK_ERROR_ARGUMENT,
                         "a sparse matrix times a matrix is not supported on sharded arrays");
    if (a->spread == SPREAD_SHARDED)
        return build_node(call, NODE_SPARSE_ROWS, b->dtype, &BK_SHAPE(a->shape.dims[0]), 2,
                          (Node *[]){a, b});
    if (call_failed(call) || b->shape.rank <= 2)
        return build_sparse_product(call, a, b);
    int inner = b->shape.rank - 2;
    Node *moved = build_move_axis(call, b, inner, 0);
    if (call_failed(call))
        return NULL;
    bk_shape shape = moved->shape, rest = shape_without(&shape, 1U << 0);
    Node *wide = build_reshape(call, moved, &BK_SHAPE(shape.dims[0], shape_count(&rest)));
    shape.dims[0] = a->shape.dims[0];
    return build_move_axis(call, build_reshape(call, build_sparse_product(call, a, wide), &shape),
                           0, inner);
}

static bool check_factors(Call *call, const Node *a, const Node *b) {
    if (a->shape.rank == 0 || b->shape.rank == 0)
        return call_fail(call, BK_ERROR_SHAPE, "an operand has rank 0; use bk_mul");
    if (b->kind == NODE_SPARSE_MATRIX)
        return call_fail(call, BK_ERROR_TYPE, "only the left operand may be sparse");
    int64_t left = a->shape.dims[a->shape.rank - 1];
    int64_t right = b->shape.dims[b->shape.rank == 1 ? 0 : b->shape.rank - 2];
    if (left != right)
        call_fail(call, BK_ERROR_SHAPE, "the inner extents differ: %" PRId64 " and %" PRId64, left,
                  right);
    return !call_failed(call);
}

static Node *build_matmul(Call *call, Node *a, Node *b) {
    if (call_failed(call) || !check_factors(call, a, b))
        return NULL;
    bk_dtype dtype = product_type(a, b);
    b = build_cast(call, b, dtype);
    if (a->kind == NODE_SPARSE_MATRIX)
        return multiply_sparse(call, a, b);
    a = build_cast(call, a, dtype);
    if (call_failed(call))
        return NULL;
    if (b->shape.rank == 1)
        return build_fold_products(call, FOLD_DOT, a, b, 1U << (a->shape.rank - 1));
    if (a->shape.rank == 1)
        return build_fold_products(call, FOLD_DOT, build_expand_dims(call, a, 1), b,
                                   1U << (b->shape.rank - 2));
    return multiply_matrices(call, a, b);
}

static bool is_zero(const Term *term) {
    const bk_operand *scalar = &term->scalar;
    return term_is_scalar(term) &&
           (scalar->kind == BK_OPERAND_FLOAT ? scalar->as.f == 0 : scalar->as.u == 0);
}

static Node *build_gemm(Call *call, Term alpha, Node *a, Node *b, Term beta, Node *c) {
    Node *product = build_matmul(call, a, b);
    if (call_failed(call) || !call_check_broadcast(call, c, &product->shape))
        return NULL;
    Node *scaled = APPLY(call, mul, alpha, product);
    Node *sum = APPLY(call, add, scaled, APPLY(call, mul, beta, c));
    if (call_failed(call))
        return NULL;
    /* Whatever beta's value, the result has one type. */
    if (term_is_scalar(&beta))
        return is_zero(&beta) ? build_cast(call, scaled, sum->dtype) : sum;
    return APPLY(call, select, APPLY(call, eq, beta, 0), scaled, sum);
}

static Node *build_matrix_transpose(Call *call, Node *x) {
    if (call_failed(call))
        return NULL;
    if (x->shape.rank < 2)
        return call_fail(call, BK_ERROR_SHAPE, "the array has fewer than two axes");
    return build_move_axis(call, x, x->shape.rank - 1, x->shape.rank - 2);
}

static Node *build_diagonal(Call *call, Node *matrix) {
    if (call_failed(call))
        return NULL;
    if (matrix->shape.rank != 2)
        return call_fail(call, BK_ERROR_SHAPE, "the array is not a matrix");
    if (matrix->kind == NODE_SPARSE_MATRIX)
        return build_sparse_diagonal(call, matrix);
    ViewSpec spec = {
        .shape = BK_SHAPE(min_i64(matrix->shape.dims[0], matrix->shape.dims[1])),
        .coordinates = {linear_coordinate(0, 0, 1), linear_coordinate(0, 0, 1)},
    };
    return build_view(call, matrix, &spec);
}

bk_array bk_dot_at(const char *site, bk_array a, bk_array b) {
    Call call;
    call_begin(&call, site, "dot");
    Node *left = call_array(&call, a);
    return call_finish(&call, build_dot(&call, left, call_array(&call, b)));
}

bk_array bk_vecdot_at(const char *site, bk_array a, bk_array b) {
    Call call;
    call_begin(&call, site, "vecdot");
    Node *left = call_array(&call, a);
    return call_finish(&call, build_vecdot(&call, left, call_array(&call, b)));
}

bk_array bk_matmul_at(const char *site, bk_array a, bk_array b) {
    Call call;
    call_begin(&call, site, "matmul");
    Node *left = call_array_or_sparse(&call, a);
    return call_finish(&call, build_matmul(&call, left, call_array_or_sparse(&call, b)));
}

bk_array bk_gemm_at(const char *site, const bk_operand *alpha, bk_array a, bk_array b,
                    const bk_operand *beta, bk_array c) {
    Call call;
    call_begin(&call, site, "gemm");
    Node *left = call_array_or_sparse(&call, a);
    Node *right = call_array_or_sparse(&call, b);
    Node *addend = call_array(&call, c);
    Term scale = call_operand(&call, alpha);
    return call_finish(&call,
                       build_gemm(&call, scale, left, right, call_operand(&call, beta), addend));
}

bk_array bk_matrix_transpose_at(const char *site, bk_array x) {
    Call call;
    call_begin(&call, site, "matrix_transpose");
    return call_finish(&call, build_matrix_transpose(&call, call_array(&call, x)));
}

bk_array bk_diagonal_at(const char *site, bk_array matrix) {
    Call call;
    call_begin(&call, site, "diagonal");
    return call_finish(&call, build_diagonal(&call, call_array_or_sparse(&call, matrix)));
}
