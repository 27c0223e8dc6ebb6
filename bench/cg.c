/* Conjugate gradient in f64, without a preconditioner and for a fixed number of iterations. */
#include <math.h>

#include "bench/poisson.h"
#include "bench/workload.h"

enum { MATRIX, RIGHT_SIDE };

/* 1 / (1 + |i - j|) is positive definite, with a condition number under 50 at these sizes. */
static void prepare_dense(Problem *problem) {
    bk_array i = bk_iota(problem->cx, BK_F64, problem->size.n);
    problem->in[MATRIX] = bk_div(1, bk_add(1, bk_abs(bk_sub(bk_expand_dims(i, 1), i))));
    problem->in[RIGHT_SIDE] = bk_ones_like(i);
}

static void run_dense(const Problem *problem, bk_array *out) {
    bk_scope s = bk_enter(problem->cx);
    bk_array A = problem->in[MATRIX], b = problem->in[RIGHT_SIDE];
    bk_array x = bk_zeros_like(b), r = b, p = b, rr = bk_dot(r, r);
    for (int64_t i = 0; i < problem->size.steps && bk_true(bk_gt(rr, 0)); i++) {
        bk_array Ap = bk_matmul(A, p), alpha = bk_div(rr, bk_dot(p, Ap)), old = rr;
        x = bk_add(x, bk_mul(alpha, p));
        r = bk_sub(r, bk_mul(alpha, Ap));
        rr = bk_dot(r, r);
        p = bk_add(r, bk_mul(bk_div(rr, old), p));
        bk_keep(s, x, r, p, rr);
    }
    out[0] = bk_leave(s, x);
}

enum { X, R, P, RR, STATE_COUNT };

static bk_array has_residual(const bk_array *state, void *unused) {
    (void)unused;
    return bk_gt(state[RR], 0);
}

static void dense_step(bk_array *s, void *matrix) {
    bk_array Ap = bk_matmul(*(const bk_array *)matrix, s[P]), old = s[RR];
    bk_array alpha = bk_div(old, bk_dot(s[P], Ap));
    s[X] = bk_add(s[X], bk_mul(alpha, s[P]));
    s[R] = bk_sub(s[R], bk_mul(alpha, Ap));
    s[RR] = bk_dot(s[R], s[R]);
    s[P] = bk_add(s[R], bk_mul(bk_div(s[RR], old), s[P]));
}

static void run_dense_loop(const Problem *problem, bk_array *out) {
    bk_array A = problem->in[MATRIX], b = problem->in[RIGHT_SIDE];
    bk_array state[STATE_COUNT] = {bk_zeros_like(b), b, b, bk_dot(b, b)};
    bk_while(has_residual, dense_step, &A, STATE_COUNT, state, problem->size.steps);
    out[0] = state[X];
}

/* The largest residual in a sample of rows. */
static double dense_error(const Evidence *evidence) {
    int64_t n = evidence->size.n;
    const double *x = evidence->out[0];
    double error = 0;
    for (int64_t i = 0; i < n; i += sampling_stride(n, 256)) {
        double sum = 0;
        for (int64_t j = 0; j < n; j++)
            sum += x[j] / (1 + fabs((double)(i - j)));
        error = worse(error, fabs(1 - sum));
    }
    return error;
}

/* With a rough solution, the residual falls alike on grids of every size. */
static void prepare_sparse(Problem *problem) {
    int64_t side = problem->size.n;
    bk_array x = bk_cast(uniform_vector(problem->cx, 1, side * side, -1, 1), BK_F64);
    problem->in[MATRIX] = poisson_matrix(problem->cx, side);
    problem->in[RIGHT_SIDE] = bk_matmul(problem->in[MATRIX], x);
}

static bk_array multiply(bk_array x, void *matrix) {
    return bk_matmul(*(const bk_array *)matrix, x);
}

/* The loop of bk_cg, entered past its one-time checks of the matrix. */
static void run_sparse(const Problem *problem, bk_array *out) {
    bk_array matrix = problem->in[MATRIX];
    bk_cg_options options = {.tolerance = 0, .max_iterations = problem->size.steps};
    out[0] = bk_cg_operator(&(bk_operator){multiply, &matrix, NULL, true}, problem->in[RIGHT_SIDE],
                            &options, NULL);
}

/* |b - Ax| / |b| */
static double sparse_error(const Evidence *evidence) {
    int64_t n = evidence->size.n;
    const double *x = evidence->out[0], *b = evidence->in[RIGHT_SIDE];
    double rr = 0, bb = 0;
    for (int64_t i = 0, at = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++, at++) {
            double around = (i > 0 ? x[at - n] : 0) + (i < n - 1 ? x[at + n] : 0) +
                            (j > 0 ? x[at - 1] : 0) + (j < n - 1 ? x[at + 1] : 0);
            double r = b[at] - (4 * x[at] - around);
            rr += r * r;
            bb += b[at] * b[at];
        }
    return sqrt(rr / bb);
}

/* Five values and their columns, and eleven passes over vectors. */
enum { SPARSE_ROW_BYTES = 5 * (8 + 4) + 11 * 8 };

#define CG_WORKLOAD .per_step = true, .inputs = 2, .outputs = 1, .unchecked_inputs = 1
#define DENSE CG_WORKLOAD, .prepare = prepare_dense, .run = run_dense, .error = dense_error
#define SPARSE CG_WORKLOAD, .prepare = prepare_sparse, .run = run_sparse, .error = sparse_error

const Workload cg_dense_small = {
    .name = "cg-dense-small",
    .summary = "f64 CG on an n x n matrix, as a C loop that reads the residual",
    .sizes = {{100, 30}, {1024, 100}, {1024, 100}},
    .work = {BYTES, 8, 2},
    DENSE,
    .tolerance = 1e-6,
};

const Workload cg_dense_loop = {
    .name = "cg-dense-loop",
    .summary = "The same with bk_while",
    .sizes = {{100, 30}, {1024, 100}, {1024, 100}},
    .work = {BYTES, 8, 2},
    CG_WORKLOAD,
    .prepare = prepare_dense,
    .run = run_dense_loop,
    .error = dense_error,
    .tolerance = 1e-6,
};

const Workload cg_dense_large = {
    .name = "cg-dense-large",
    .summary = "The C loop, with a matrix that no cache holds",
    .sizes = {{200, 30}, {4096, 50}, {16384, 50}},
    .work = {BYTES, 8, 2},
    DENSE,
    .tolerance = 1e-6,
};

const Workload cg_sparse_small = {
    .name = "cg-sparse-small",
    .summary = "The library's f64 CG on an n x n Poisson grid, given as CSR",
    .sizes = {{24, 80}, {128, 400}, {128, 400}},
    .work = {BYTES, SPARSE_ROW_BYTES, 2},
    SPARSE,
    .tolerance = 2e-5,
};

const Workload cg_sparse_large = {
    .name = "cg-sparse-large",
    .summary = "The same, on a large grid",
    .sizes = {{32, 100}, {500, 200}, {2048, 200}},
    .work = {BYTES, SPARSE_ROW_BYTES, 2},
    SPARSE,
    .tolerance = 2e-5,
};
