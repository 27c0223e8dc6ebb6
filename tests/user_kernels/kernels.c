#include "user_kernels/kernels.h"

#define OPENCL_PRELUDE ""
#define CUDA_PRELUDE                                                      \
    "#define __kernel extern \"C\" __global__\n"                          \
    "#define __global\n"                                                  \
    "#define AXIS(v, a) ((a) == 0 ? v.x : (a) == 1 ? v.y : v.z)\n"        \
    "#define get_group_id(a) AXIS(blockIdx, a)\n"                         \
    "#define get_global_size(a) (AXIS(gridDim, a) * AXIS(blockDim, a))\n" \
    "#define get_global_id(a) (AXIS(blockIdx, a) * AXIS(blockDim, a) + AXIS(threadIdx, a))\n"

#define SAXPY                                                                    \
    "__kernel void saxpy(float a, __global const float *x, __global float *y) {" \
    "    y[get_global_id(0)] += a * x[get_global_id(0)];"                        \
    "}"
#define SPLIT                                                                                \
    "__kernel void split(__global const int *x, __global int *low, __global double *high) {" \
    "    int i = get_global_id(0);"                                                          \
    "    low[i] = x[i] % 10;"                                                                \
    "    high[i] = x[i] / 10;"                                                               \
    "}"
#define SWAP                                                 \
    "__kernel void swap(__global int *a, __global int *b) {" \
    "    int i = get_global_id(0), old = a[i];"              \
    "    a[i] = b[i];"                                       \
    "    b[i] = old + 1;"                                    \
    "}"
#define REVERSE                                                            \
    "__kernel void reverse(__global int *from, __global int *to, int n) {" \
    "    for (int i = 0; i < n; i++)"                                      \
    "        to[i] = from[n - 1 - i];"                                     \
    "}"
#define NUMBERS                                                                            \
    "__kernel void numbers(unsigned char a, int b, unsigned c, long d, float e, double f," \
    "                      __global double *all) {"                                        \
    "    all[0] = a, all[1] = b, all[2] = c, all[3] = d, all[4] = e, all[5] = f;"          \
    "}"
#define POSITIONS                                                               \
    "__kernel void positions(__global int *out, int per_group) {"               \
    "    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);" \
    "    out[(z * get_global_size(1) + y) * get_global_size(0) + x] ="          \
    "        per_group * get_group_id(0) + 100 * z + 10 * y + x;"               \
    "}"
#define OPAQUE                                      \
    "typedef float real;\n"                         \
    "#define PARAMETERS real a, __global real *x\n" \
    "__kernel void opaque(PARAMETERS) { x[get_global_id(0)] *= a; }"
#define NEGATE "__kernel void k(__global float *x) { x[get_global_id(0)] *= -1; }"
#define SQUARE "__kernel void k(__global float *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }"

#define IN_BOTH(language, prelude)                                                               \
    .saxpy = {language, "saxpy", prelude SAXPY}, .split = {language, "split", prelude SPLIT},    \
    .swap = {language, "swap", prelude SWAP}, .reverse = {language, "reverse", prelude REVERSE}, \
    .numbers = {language, "numbers", prelude NUMBERS},                                           \
    .positions = {language, "positions", prelude POSITIONS},                                     \
    .opaque = {language, "opaque", prelude OPAQUE}, .negate = {language, "k", prelude NEGATE},   \
    .square = {language, "k", prelude SQUARE}

const Kernels opencl_kernels = {
    IN_BOTH(BK_OPENCL_C, OPENCL_PRELUDE),
    .sums = {BK_OPENCL_C, "sums",
             "kernel void sums(global const int *x, local int *shared, global int *sums) {"
             "    shared[get_local_id(0)] = x[get_global_id(0)];"
             "    barrier(CLK_LOCAL_MEM_FENCE);"
             "    int sum = 0;"
             "    for (int i = 0; i < get_local_size(0); i++)"
             "        sum += shared[i];"
             "    if (get_local_id(0) == 0)"
             "        sums[get_group_id(0)] = sum;"
             "}"},
    .broken = {BK_OPENCL_C, "broken",
               "\nkernel void broken(global float *x) {\n*x = nonesuch;\n}"}};

const Kernels cuda_kernels = {
    IN_BOTH(BK_CUDA_C, CUDA_PRELUDE),
    .sums = {BK_CUDA_C, "sums",
             "extern \"C\" __global__ void __launch_bounds__(64)"
             "sums(const int *__restrict__ x, int *sums) {"
             "    extern __shared__ int shared[];"
             "    shared[threadIdx.x] = x[blockIdx.x * blockDim.x + threadIdx.x];"
             "    __syncthreads();"
             "    int sum = 0;"
             "    for (int i = 0; i < blockDim.x; i++)"
             "        sum += shared[i];"
             "    if (threadIdx.x == 0)"
             "        sums[blockIdx.x] = sum;"
             "}"},
    .broken = {BK_CUDA_C, "broken",
               "\nextern \"C\" __global__ void broken(float *x) {\n*x = nonesuch;\n}"}};

bk_array updated(const bk_kernel *kernel, bk_array x) {
    bk_array y;
    bk_launch(bk_context_of(x), kernel, BK_GRID(bk_size(x)), BK_ANY_GROUP, bk_inout(&y, x));
    return y;
}
