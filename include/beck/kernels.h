/* Kernels of your own, in OpenCL C or CUDA C. docs/kernels.md has examples. */
#ifndef BECK_KERNELS_H
#define BECK_KERNELS_H

#include "beck/types.h"

#define BK_KERNEL_MAX_ARGUMENTS 64
#define BK_KERNEL_MAX_BYTES (16 << 20) /* of source */

/* Each runs only on the devices of its back end. */
typedef enum bk_language { BK_OPENCL_C, BK_CUDA_C } bk_language;

/* A `__kernel` or `extern "C" __global__` function of a source. Launching copies both strings. */
typedef struct bk_kernel {
    bk_language language;
    const char *name;
    const char *source;
} bk_kernel;

/* Numbers of threads along x, y and z. */
typedef struct bk_grid {
    int rank;
    int64_t sizes[3];
} bk_grid;

/* A grid from `rank` sizes. */
static inline bk_grid bk_grid_of(int rank, const int64_t *sizes) {
    bk_grid grid = {rank, {1, 1, 1}};
    for (int axis = 0; axis < rank && axis < 3; axis++)
        grid.sizes[axis] = sizes[axis];
    return grid;
}

/* BK_GRID(x), BK_GRID(x, y) or BK_GRID(x, y, z). */
#define BK_GRID(...) bk_grid_of(BK_LIST(int64_t, __VA_ARGS__))
/* As the size of a group: leaves the choice to the device. */
#define BK_ANY_GROUP bk_grid_of(0, NULL)

/* What a kernel does with an argument. */
typedef enum bk_argument_kind {
    BK_ARGUMENT_IN,
    BK_ARGUMENT_OUT,
    BK_ARGUMENT_INOUT,
    BK_ARGUMENT_VALUE,
    BK_ARGUMENT_LOCAL
} bk_argument_kind;

/* Made by the functions below. */
typedef struct bk_argument {
    bk_argument_kind kind;
    bk_dtype dtype;
    bk_operand operand;
    bk_array *result;
    bk_shape shape;
} bk_argument;

/* What those functions share. */
static inline bk_argument bk_argument_of(bk_argument_kind kind, bk_operand operand,
                                         bk_array *result) {
    bk_argument argument = {kind, BK_U8, operand, result, {0, {0}}};
    return argument;
}

/* An array that the kernel may read anywhere, and must not write. */
static inline bk_argument bk_in(bk_array x) {
    return bk_argument_of(BK_ARGUMENT_IN, bk_operand_of_array(x), NULL);
}

/* A new array, all of whose elements the kernel must write. A NULL `result` makes it scratch. */
static inline bk_argument bk_out(bk_array *result, bk_dtype dtype, bk_shape shape) {
    bk_argument argument = bk_argument_of(BK_ARGUMENT_OUT, bk_operand_of_signed(0), result);
    argument.dtype = dtype;
    argument.shape = shape;
    return argument;
}

/* A new array that starts as `x`. It takes the memory of `x` if nothing else needs that value. */
static inline bk_argument bk_inout(bk_array *result, bk_array x) {
    return bk_argument_of(BK_ARGUMENT_INOUT, bk_operand_of_array(x), result);
}

/* A C scalar or a one-element array, converted to the parameter's type. An array is read first. */
#define bk_by_value(value) bk_argument_of(BK_ARGUMENT_VALUE, BK_OPERAND(value), NULL)

/* Memory for each group: a `__local` pointer, or CUDA's `extern __shared__` array. */
static inline bk_argument bk_local(size_t bytes) {
    return bk_argument_of(BK_ARGUMENT_LOCAL, bk_operand_of_unsigned(bytes), NULL);
}

/*
 * Records a launch, which runs when one of its results is needed. `threads` counts all threads, in
 * CUDA too, and is a multiple of `group`. After an error, every result is poison.
 */
#define bk_launch(cx, kernel, threads, group, ...) \
    bk_launch_at(BK_HERE, cx, kernel, threads, group, BK_LIST(bk_argument, __VA_ARGS__))
BK_API bk_status bk_launch_at(const char *site, bk_context cx, const bk_kernel *kernel,
                              bk_grid threads, bk_grid group, int count,
                              const bk_argument *arguments);

/* What a kernel's source declares, for bindings that choose each argument's kind. */
typedef struct bk_parameter {
    bool is_known;         /* false where a macro or a typedef hides it */
    bk_argument_kind kind; /* BK_ARGUMENT_IN for a const pointer, and never BK_ARGUMENT_OUT */
    size_t element_bytes;  /* of the value, or of what the pointer points to; 0 if hidden */
} bk_parameter;

/* Describes the parameter at `index`, counting from 0. After an error it is not known. */
BK_API bk_parameter bk_parameter_of(bk_context cx, const bk_kernel *kernel, int index);

#endif
