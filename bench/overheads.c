/* What the library itself costs, on arrays too small to matter. These have no peers. */
#include <math.h>

#include "bench/workload.h"

enum { CHAIN = 10 };

static void prepare_counting(Problem *problem) {
    problem->in[0] = bk_iota(problem->cx, BK_F64, problem->size.n);
}

static bk_array record_chain(bk_array x) {
    bk_array y = x;
    for (int i = 0; i < CHAIN / 2; i++)
        y = bk_add(bk_mul(y, 2), x);
    return y;
}

/* Only the last chain is computed. */
static void run_record(const Problem *problem, bk_array *out) {
    for (int64_t done = CHAIN; done < problem->size.steps; done += CHAIN) {
        bk_scope s = bk_enter(problem->cx);
        record_chain(problem->in[0]);
        bk_discard(s);
    }
    out[0] = record_chain(problem->in[0]);
}

static double record_error(const Evidence *evidence) {
    const double *y = evidence->out[0];
    double error = 0;
    for (int64_t i = 0; i < evidence->size.n; i++)
        error = worse(error, fabs(y[i] - (double)(i * ((2 << CHAIN / 2) - 1))));
    return error;
}

const Workload record = {
    .name = "record",
    .summary = "Recording and releasing one operation",
    .sizes = {{16, 100}, {16, 200000}, {16, 200000}},
    .per_step = true,
    .inputs = 1,
    .outputs = 1,
    .prepare = prepare_counting,
    .run = run_record,
    .error = record_error,
};

/* The matrix moves each element of a vector one place down, cyclically. */
static void prepare_tiny_plan(Problem *problem) {
    prepare_counting(problem);
    bk_array i = problem->in[0];
    problem->in[1] = bk_cast(bk_eq(bk_expand_dims(bk_roll(i, -1, 0), 1), i), BK_F64);
}

static void run_tiny_plan(const Problem *problem, bk_array *out) {
    bk_scope s = bk_enter(problem->cx);
    bk_array x = problem->in[0], A = problem->in[1];
    for (int64_t step = 0; step < problem->size.steps; step++) {
        x = bk_matmul(A, bk_matmul(A, bk_matmul(A, x)));
        bk_array total = bk_sum(x);
        bk_keep(s, x, total);
        if (!bk_true(total))
            break;
    }
    out[0] = bk_leave(s, x);
}

static double tiny_plan_error(const Evidence *evidence) {
    Size size = evidence->size;
    const double *x = evidence->out[0];
    double error = 0;
    for (int64_t i = 0; i < size.n; i++)
        error = worse(error, fabs(x[i] - (double)((i + 3 * size.steps) % size.n)));
    return error;
}

const Workload tiny_plan = {
    .name = "tiny-plan",
    .summary = "Three dependent products of an n x n matrix and a read, planned once",
    .sizes = {{8, 11}, {8, 5001}, {8, 1001}},
    .per_step = true,
    .inputs = 2,
    .outputs = 1,
    .prepare = prepare_tiny_plan,
    .run = run_tiny_plan,
    .error = tiny_plan_error,
};
