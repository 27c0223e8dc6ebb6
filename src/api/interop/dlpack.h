/* DLPack's binary interface, declared here since distributions' headers predate its version 1. */
#pragma once

#include <stdint.h>

enum { DLPACK_MAJOR = 1, DLPACK_READ_ONLY = 1 };
enum {
    DLPACK_CPU = 1,
    DLPACK_CUDA = 2,
    DLPACK_CUDA_HOST = 3,
    DLPACK_ROCM_HOST = 11,
    DLPACK_CUDA_MANAGED = 13
};

typedef struct {
    void *data;
    int32_t device_type, device_number;
    int32_t rank;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} Tensor;

typedef struct LegacyTensor {
    Tensor tensor;
    void *manager;
    void (*deleter)(struct LegacyTensor *self);
} LegacyTensor;

/* Every major version has the members up to `flags`. */
typedef struct VersionedTensor {
    uint32_t major, minor;
    void *manager;
    void (*deleter)(struct VersionedTensor *self);
    uint64_t flags;
    Tensor tensor;
} VersionedTensor;
