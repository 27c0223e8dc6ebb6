/* A triad and matrix products. */
#include <math.h>

#include "bench/workload.h"

static void prepare_pair(Problem *problem, bk_dtype dtype, const bk_shape *shape) {
    problem->in[0] = bk_uniform(problem->cx, bk_seed(1), dtype, *shape);
    problem->in[1] = bk_uniform(problem->cx, bk_seed(2), dtype, *shape);
}

static void prepare_triad(Problem *problem) {
    prepare_pair(problem, BK_F64, &BK_SHAPE(problem->size.n));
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
    .inputs = 2,
    .outputs = 2,
    .prepare = prepare_triad,
    .run = run_triad,
    .error = triad_error,
    .tolerance = 1e-10,
};

static void prepare_sgemm(Problem *problem) {
    prepare_pair(problem, BK_F32, &BK_SHAPE(problem->size.n, problem->size.n));
}

static void prepare_dgemm(Problem *problem) {
    prepare_pair(problem, BK_F64, &BK_SHAPE(problem->size.n, problem->size.n));
}

static void run_gemm(const Problem *problem, bk_array *out) {
    out[0] = bk_matmul(problem->in[0], problem->in[1]);
}

static double element(const void *data, bk_dtype dtype, int64_t at) {
    return dtype == BK_F32 ? ((const float *)data)[at] : ((const double *)data)[at];
}

static double gemm_error(const Evidence *evidence, bk_dtype dtype) {
    int64_t n = evidence->size.n;
    double error = 0;
    for (int64_t at = 0; at < n * n; at += sampling_stride(n * n, 500)) {
        double sum = 0;
        for (int64_t k = 0; k < n; k++)
            sum += element(evidence->in[0], dtype, at / n * n + k) *
                   element(evidence->in[1], dtype, k * n + at % n);
        error = worse(error, fabs(element(evidence->out[0], dtype, at) / sum - 1));
    }
    return error;
}

static double sgemm_error(const Evidence *evidence) {
    return gemm_error(evidence, BK_F32);
}

static double dgemm_error(const Evidence *evidence) {
    return gemm_error(evidence, BK_F64);
}

const Workload sgemm = {
    .name = "sgemm",
    .summary = "The product of two n x n f32 matrices",
    .sizes = {{70, 0}, {1536, 0}, {4096, 0}},
    .inputs = 2,
    .outputs = 1,
    .prepare = prepare_sgemm,
    .run = run_gemm,
    .error = sgemm_error,
    .tolerance = 1e-5,
};

const Workload dgemm = {
    .name = "dgemm",
    .summary = "The same in f64",
    .sizes = {{70, 0}, {1024, 0}, {4096, 0}},
    .inputs = 2,
    .outputs = 1,
    .prepare = prepare_dgemm,
    .run = run_gemm,
    .error = dgemm_error,
    .tolerance = 1e-13,
};
