/* The kernels that these tests launch, in each language. */
#pragma once

#include "support/support.h"

typedef struct {
    bk_kernel saxpy;     /* (float a, const float *x, float *y): y += a * x */
    bk_kernel split;     /* (const int *x, int *low, double *high) */
    bk_kernel swap;      /* (int *a, int *b) */
    bk_kernel reverse;   /* (int *from, int *to, int n) */
    bk_kernel numbers;   /* (uchar, int, uint, long, float, double, double *all) */
    bk_kernel positions; /* (int *out, int per_group): per_group * group in x + 100 z + 10 y + x */
    bk_kernel sums;      /* (const int *x, local memory, int *sum_of_each_group) */
    bk_kernel opaque;    /* (real a, real *x), behind a macro: x *= a */
    bk_kernel negate;    /* (float *x), named k */
    bk_kernel square;    /* (float *x), named k too */
    bk_kernel broken;    /* (float *x), with an unknown name on line 3 */
} Kernels;

extern const Kernels opencl_kernels, cuda_kernels;

#define floats(cx, ...) \
    bk_from(cx, BK_F32, BK_SHAPE(BK_COUNT(__VA_ARGS__)), BK_ITEMS(float, __VA_ARGS__))

/* The result of a kernel that takes one array, with a thread for each element. */
bk_array updated(const bk_kernel *kernel, bk_array x);
