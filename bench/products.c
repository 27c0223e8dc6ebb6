/* Matrix products of several shapes. */
#include <math.h>

#include "bench/workload.h"

enum { DEEP_SIDE = 64, BATCHED_SIDE = 16 };

typedef struct {
    bk_dtype dtype;
    int64_t batches, rows, depth, columns;
} Extents;

static void prepare_product(Problem *problem, Extents e) {
    bk_context cx = problem->cx;
    problem->in[0] = bk_uniform(cx, bk_seed(1), e.dtype, BK_SHAPE(e.batches, e.rows, e.depth));
    problem->in[1] =
        bk_uniform(cx, bk_seed(2), e.dtype,
                   e.columns == 1 ? BK_SHAPE(e.depth) : BK_SHAPE(e.batches, e.depth, e.columns));
}

static void run_product(const Problem *problem, bk_array *out) {
    out[0] = bk_matmul(problem->in[0], problem->in[1]);
}

static double product_error(const Evidence *evidence, Extents e) {
    int64_t count = e.batches * e.rows * e.columns;
    double error = 0;
    for (int64_t at = 0; at < count; at += sampling_stride(count, e.depth > 1 << 16 ? 50 : 500)) {
        int64_t row = at / e.columns, column = row / e.rows * e.depth * e.columns + at % e.columns;
        double sum = 0;
        for (int64_t k = 0; k < e.depth; k++)
            sum += element(evidence->in[0], e.dtype, row * e.depth + k) *
                   element(evidence->in[1], e.dtype, column + k * e.columns);
        error = worse(error, fabs(element(evidence->out[0], e.dtype, at) / sum - 1));
    }
    return error;
}

/* The functions of a workload whose Extents, given in terms of `n`, follow its name. */
#define DEFINE_FORM(form, ...)                                  \
    static Extents form(int64_t n) {                            \
        return (Extents){__VA_ARGS__};                          \
    }                                                           \
    static void prepare_##form(Problem *problem) {              \
        prepare_product(problem, form(problem->size.n));        \
    }                                                           \
    static double form##_error(const Evidence *evidence) {      \
        return product_error(evidence, form(evidence->size.n)); \
    }
#define FORM(form, most_error)                                                \
    .inputs = 2, .outputs = 1, .prepare = prepare_##form, .run = run_product, \
    .error = form##_error, .tolerance = most_error

DEFINE_FORM(square, BK_F32, 1, n, n, n)
DEFINE_FORM(square_f64, BK_F64, 1, n, n, n)
DEFINE_FORM(deep, BK_F32, 1, DEEP_SIDE, n, DEEP_SIDE)
DEFINE_FORM(batched, BK_F32, n, BATCHED_SIDE, BATCHED_SIDE, BATCHED_SIDE)
DEFINE_FORM(with_vector, BK_F32, 1, n, n, 1)

const Workload sgemm = {
    .name = "sgemm",
    .summary = "The product of two n x n f32 matrices",
    .sizes = {{70, 0}, {1536, 0}, {4096, 0}},
    .work = {F32_OPERATIONS, 2, 3},
    FORM(square, 1e-5),
};

const Workload dgemm = {
    .name = "dgemm",
    .summary = "The same in f64",
    .sizes = {{70, 0}, {1024, 0}, {4096, 0}},
    .work = {F64_OPERATIONS, 2, 3},
    FORM(square_f64, 1e-13),
};

const Workload sgemm_1000 = {
    .name = "sgemm-1000",
    .summary = "sgemm with few tiles, the last of them partial",
    .sizes = {{66, 0}, {1000, 0}, {1000, 0}},
    .work = {F32_OPERATIONS, 2, 3},
    FORM(square, 1e-5),
};

const Workload sgemm_4097 = {
    .name = "sgemm-4097",
    .summary = "sgemm with rows that are not aligned, and a second run of one term",
    .sizes = {{65, 0}, {4097, 0}, {4097, 0}},
    .work = {F32_OPERATIONS, 2, 3},
    FORM(square, 1e-5),
};

const Workload sgemm_deep = {
    .name = "sgemm-deep",
    .summary = "A 64 x n f32 matrix times an n x 64 one",
    .sizes = {{100, 0}, {1000000, 0}, {1000000, 0}},
    .work = {F32_OPERATIONS, 2 * DEEP_SIDE *DEEP_SIDE, 1},
    FORM(deep, 1e-5),
};

const Workload sgemm_batched = {
    .name = "sgemm-batched",
    .summary = "n products of 16 x 16 f32 matrices",
    .sizes = {{10, 0}, {10000, 0}, {10000, 0}},
    .work = {BYTES, 12 * BATCHED_SIDE *BATCHED_SIDE, 1},
    FORM(batched, 1e-5),
};

const Workload sgemv = {
    .name = "sgemv",
    .summary = "An n x n f32 matrix times a vector",
    .sizes = {{70, 0}, {8192, 0}, {16384, 0}},
    .work = {BYTES, 4, 2},
    FORM(with_vector, 1e-5),
};
