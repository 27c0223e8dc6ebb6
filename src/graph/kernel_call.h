/* What a NODE_KERNEL holds: one launch of a user's kernel. */
#pragma once

#include "base/grid.h"
#include "base/target.h"
#include "graph/node.h"

#include "beck/kernels.h"

/* It outlives the graph. */
typedef struct {
    Dialect dialect;
    const char *name, *source;
} UserKernel;

/* Hashed as bytes. */
typedef struct {
    bk_argument_kind kind;
    bk_dtype dtype;
    int64_t count; /* of elements, or of bytes of local memory */
    int64_t input; /* which of the node's inputs it reads, if it reads one */
} KernelArgument;

/* From malloc. */
struct KernelCall {
    const UserKernel *kernel;
    const char *site;
    Grid grid;
    int count;
    KernelArgument arguments[BK_KERNEL_MAX_ARGUMENTS];
    /* For each argument, the pending NODE_RESULT that stands for it, or NULL. Not references. */
    Node *results[BK_KERNEL_MAX_ARGUMENTS];
};

static inline bool argument_is_written(const KernelArgument *argument) {
    return argument->kind == BK_ARGUMENT_OUT || argument->kind == BK_ARGUMENT_INOUT;
}

/* An empty array needs no node: the kernel gets a pointer that it must not use. */
static inline bool argument_has_result(const KernelArgument *argument) {
    return argument_is_written(argument) && argument->count > 0;
}

static inline const char *user_kernel_language(const UserKernel *kernel) {
    return kernel->dialect == DIALECT_CUDA ? "CUDA C" : "OpenCL C";
}
