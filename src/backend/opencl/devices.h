/* The devices of every OpenCL platform, and what each can do. */
#pragma once

#include "backend/backend.h"
#include "backend/opencl/loader.h"

int opencl_enumerate(DeviceInfo devices[MAX_DEVICES_PER_BACKEND]);

/* What the driver needs to know of a device beyond its DeviceInfo. */
typedef struct {
    cl_platform_id platform;
    cl_device_id id;
    bool shares_host_memory;
    bool claims_exact_division; /* and square root, in f32 */
    uint64_t max_buffer_bytes;
} OpenclDevice;

bool opencl_find_device(const DeviceInfo *info, OpenclDevice *device, bk_error *error);
/* Covers the device, its driver's files and the variables that change what the driver compiles. */
Hash opencl_identity(const DeviceInfo *info, const OpenclDevice *device);
