#include <math.h>

#include "bench/workload.h"

extern const Workload cg_dense_small, cg_dense_loop, cg_dense_large, cg_sparse_small,
    cg_sparse_large, pi, option, black_scholes, kirchhoff, heat, nbody, triad, sgemm, dgemm,
    sgemm_1000, sgemm_4097, sgemm_deep, sgemm_batched, sgemv, sort, scan, record, tiny_plan, copy,
    fma_f32, fma_f64, heat_3d, kmeans, softmax, adi, minibatch, mandelbrot, lbm_2d, lbm_2d_stacked,
    lbm_2d_slices, lbm_3d, wave_3d, multigrid, multigrid_rb, shock_tube, american, shallow_water,
    phase_field, elastic, ising, particles, filters;

const Workload *const workloads[] = {
    &copy,
    &fma_f32,
    &fma_f64,
    &cg_dense_small,
    &cg_dense_loop,
    &cg_dense_large,
    &cg_sparse_small,
    &cg_sparse_large,
    &pi,
    &option,
    &black_scholes,
    &kirchhoff,
    &heat,
    &nbody,
    &sgemm,
    &dgemm,
    &sort,
    &scan,
    &heat_3d,
    &kmeans,
    &softmax,
    &lbm_2d,
    &lbm_2d_stacked,
    &lbm_2d_slices,
#ifdef BENCH_CXX
    &lbm_3d,
#endif
    &wave_3d,
    &multigrid,
    &multigrid_rb,
    &shock_tube,
    &american,
    &adi,
    &minibatch,
    &mandelbrot,
    &shallow_water,
    &phase_field,
    &elastic,
    &ising,
    &particles,
    &filters,
    &triad,
    &sgemm_1000,
    &sgemm_4097,
    &sgemm_deep,
    &sgemm_batched,
    &sgemv,
    &record,
    &tiny_plan,

    NULL,
};

double worse(double error, double other) {
    return isnan(error) || error > other ? error : other;
}

int64_t sampling_stride(int64_t count, int64_t samples) {
    return count / samples | 1;
}

double element(const void *data, bk_dtype dtype, int64_t at) {
    return dtype == BK_F32 ? ((const float *)data)[at] : ((const double *)data)[at];
}

bk_array uniform_vector(bk_context cx, uint64_t seed, int64_t count, double low, double high) {
    return bk_add(low, bk_mul(high - low, bk_uniform(cx, bk_seed(seed), BK_F32, BK_SHAPE(count))));
}
