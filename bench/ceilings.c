/* Programs that only move memory or only multiply and add, to show what the machine can do. */
#include <math.h>

#include "bench/workload.h"

static void prepare_f32(Problem *problem) {
    problem->in[0] = uniform_vector(problem->cx, 1, problem->size.n, 0.5, 1);
}

static void run_copy(const Problem *problem, bk_array *out) {
    out[0] = bk_neg(problem->in[0]);
}

static double copy_error(const Evidence *evidence) {
    const float *x = evidence->in[0], *negated = evidence->out[0];
    double error = 0;
    for (int64_t i = 0, n = evidence->size.n; i < n; i += sampling_stride(n, 65536))
        error = worse(error, fabsf(x[i] + negated[i]));
    return error;
}

const Workload copy = {
    .name = "copy",
    .summary = "Negates n f32 numbers: the memory's bandwidth",
    .sizes = {{5000, 0}, {1 << 26, 0}, {1 << 28, 0}},
    .work = {BYTES, 8, 1},
    .inputs = 1,
    .outputs = 1,
    .prepare = prepare_f32,
    .run = run_copy,
    .error = copy_error,
};

/* Enough independent chains to hide the latency of two units. */
enum { CHAINS = 8, LINKS = 24 };

static void prepare_f64(Problem *problem) {
    prepare_f32(problem);
    problem->in[0] = bk_cast(problem->in[0], BK_F64);
}

static void run_fma(const Problem *problem, bk_array *out) {
    bk_array x = problem->in[0], chains[CHAINS];
    for (int c = 0; c < CHAINS; c++)
        chains[c] = c ? bk_add(chains[c - 1], x) : x;
    for (int link = 0; link < LINKS; link++)
        for (int c = 0; c < CHAINS; c++)
            chains[c] = bk_fma(chains[c], x, x);
    out[0] = chains[0];
    for (int c = 1; c < CHAINS; c++)
        out[0] = bk_add(out[0], chains[c]);
}

static double fma_error(const Evidence *evidence, bk_dtype dtype) {
    double error = 0;
    for (int64_t i = 0, n = evidence->size.n; i < n; i += sampling_stride(n, 65536)) {
        double x = element(evidence->in[0], dtype, i), sum = x * CHAINS * (CHAINS + 1) / 2;
        for (int link = 0; link < LINKS; link++)
            sum = (sum + CHAINS) * x;
        error = worse(error, fabs(element(evidence->out[0], dtype, i) / sum - 1));
    }
    return error;
}

static double f32_error(const Evidence *evidence) {
    return fma_error(evidence, BK_F32);
}

static double f64_error(const Evidence *evidence) {
    return fma_error(evidence, BK_F64);
}

#define FMA(unit)                                                                    \
    .sizes = {{100, 0}, {1 << 22, 0}, {1 << 27, 0}},                                 \
    .work = {unit, 2 * (CHAINS * LINKS + CHAINS - 1), 1}, .inputs = 1, .outputs = 1, \
    .run = run_fma

const Workload fma_f32 = {
    .name = "fma-f32",
    .summary = "Eight chains of fused multiply-adds on n numbers: the rate of arithmetic",
    FMA(F32_OPERATIONS),
    .prepare = prepare_f32,
    .error = f32_error,
    .tolerance = 1e-5,
};

const Workload fma_f64 = {
    .name = "fma-f64",
    .summary = "The same in f64",
    FMA(F64_OPERATIONS),
    .prepare = prepare_f64,
    .error = f64_error,
    .tolerance = 1e-13,
};
