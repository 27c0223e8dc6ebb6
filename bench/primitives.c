/* A triad. */
#include <math.h>

#include "bench/workload.h"

static void prepare_triad(Problem *problem) {
    problem->in[0] = bk_uniform(problem->cx, bk_seed(1), BK_F64, BK_SHAPE(problem->size.n));
    problem->in[1] = bk_uniform(problem->cx, bk_seed(2), BK_F64, BK_SHAPE(problem->size.n));
}

static void run_triad(const Problem *problem, bk_array *out) {
    out[0] = bk_add(problem->in[0], bk_mul(3, problem->in[1]));
    out[1] = bk_dot(out[0], out[0]);
}

static double triad_error(const Evidence *evidence) {
    const double *x = evidence->in[0], *y = evidence->in[1];
    const double *z = evidence->out[0], *zz = evidence->out[1];
    double error = 0, sum = 0;
    for (int64_t i = 0; i < evidence->size.n; i++) {
        error = worse(error, fabs(z[i] - (x[i] + 3 * y[i])));
        sum += z[i] * z[i];
    }
    return worse(error, fabs(*zz / sum - 1));
}

const Workload triad = {
    .name = "triad",
    .summary = "z = x + 3y and z . z, for f64 vectors of n",
    .sizes = {{5000, 0}, {1 << 24, 0}, {1 << 25, 0}},
    .work = {BYTES, 24, 1},
    .inputs = 2,
    .outputs = 2,
    .prepare = prepare_triad,
    .run = run_triad,
    .error = triad_error,
    .tolerance = 1e-10,
};
