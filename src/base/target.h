/* All that the planner and the generator know about a device. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/numbers.h"
#include "base/variant.h"

typedef enum { DIALECT_C, DIALECT_OPENCL, DIALECT_CUDA } Dialect;

/* CPU-shaped kernels have groups of one thread that loops; GPU-shaped ones many that cooperate. */
typedef enum { SHAPE_CPU, SHAPE_GPU } KernelShape;

/* Hashed as bytes, so it has no padding and its string is zero-filled. */
typedef struct {
    Dialect dialect;
    KernelShape shape;
    int32_t compute_units;
    int32_t max_group_size;
    int32_t group_size;         /* for fused kernels: a power of two */
    int32_t local_bytes;        /* of local memory in a group */
    int32_t most_local_bytes;   /* that it can have if its launch asks; CUDA only */
    int32_t argument_bytes;     /* of one kernel's arguments, counting 8 for each */
    int32_t vector_bytes;       /* of a CPU's widest register; 16 on a GPU */
    int32_t compute_capability; /* 90 for NVIDIA's 9.0; 0 for other makers */
    int32_t cooperative_groups; /* the most that can wait for each other; NVIDIA only */
    int32_t stream_kib;         /* a kernel that moves this much streams; 0 for never */
    int32_t least_image_words;  /* a gather goes through an image only if it spans this many, */
    int32_t most_image_words;   /* and reaches no further than this; 0 for no images */
    SweepMode sweeps;
    Variant forced_variant; /* if it is valid, it replaces the default */
    bool has_f64;
    bool has_exact_f32; /* subnormals, and correctly rounded divide and square root */
    bool fast_math;
    bool joins_steps;       /* into one launch, if they suit */
    char f64_extension[32]; /* OpenCL only */
} Target;

static inline int target_argument_limit(const Target *target) {
    return target->argument_bytes / (int)sizeof(uint64_t);
}

/* Whether small steps gain by joining outside a loop. Without `cooperative_groups` they then run in
 * one group. */
static inline bool target_can_join(const Target *target) {
    return target->shape == SHAPE_GPU;
}

static inline Target target_for_joining(const Target *target) {
    enum { JOINED_GROUP_SIZE = 512 };
    Target joining = *target;
    joining.joins_steps = true;
    joining.group_size =
        (int32_t)min_i64(JOINED_GROUP_SIZE, power_of_two_above(target->max_group_size + 1) / 2);
    return joining;
}

/* OpenCL's compilers take far longer over a joined kernel, so only what recurs often repays one. */
static inline bool target_joins_early(const Target *target) {
    return target->dialect == DIALECT_CUDA;
}
