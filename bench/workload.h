/* What a workload is. To add one, define a Workload and list it in workloads.c. */
#pragma once

#include "beck/beck.h"

enum { MAX_ARRAYS = 19 };

typedef enum { SIZE_TINY, SIZE_CPU, SIZE_GPU, SIZE_CLASSES } SizeClass;

typedef struct {
    int64_t n;
    int64_t steps; /* trips of its loop, if it has one */
} Size;

typedef struct {
    bk_context cx;
    Size size;
    bk_array in[MAX_ARRAYS];
} Problem;

/* The same in host memory, with the results of a run. */
typedef struct {
    Size size;
    const void *in[MAX_ARRAYS], *out[MAX_ARRAYS];
} Evidence;

typedef enum { NO_UNIT, BYTES, F32_OPERATIONS, F64_OPERATIONS } Unit;

/* What one trip, or a run without a loop, cannot do without: factor * n^power units. */
typedef struct {
    Unit unit;
    int factor, power;
} Work;

typedef struct {
    const char *name;
    const char *summary;
    Size sizes[SIZE_CLASSES];
    Work work;
    bool per_step; /* its time is that of one trip */
    int inputs, outputs;
    int unchecked_inputs; /* leading ones that `error` has no use for */
    /* Makes the inputs, if there are any. This is not timed. */
    void (*prepare)(Problem *problem);
    void (*run)(const Problem *problem, bk_array *out);
    /* How far the results lie from an answer that plain C finds without Beck. */
    double (*error)(const Evidence *evidence);
    double tolerance;
} Workload;

/* Ends with NULL. */
extern const Workload *const workloads[];

/* The greater of two errors, where NaN is the greatest. */
double worse(double error, double other);
/* A stride that visits about `samples` of `count` elements, and is odd so as to meet every lane. */
int64_t sampling_stride(int64_t count, int64_t samples);
/* Of an f32 or f64 array in host memory. */
double element(const void *data, bk_dtype dtype, int64_t at);
/* Uniform f32 numbers from `low` to `high`. */
bk_array uniform_vector(bk_context cx, uint64_t seed, int64_t count, double low, double high);
