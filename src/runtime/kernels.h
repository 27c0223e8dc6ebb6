/* The kernels that the process has loaded, shared by all its contexts. */
#pragma once

#include "kernel/recipe.h"
#include "runtime/device.h"

#include "beck/context.h"

typedef struct LoadedKernel LoadedKernel;

struct LoadedKernel {
    Program *program;
    Device *device;
    Hash key;
    int users;
    LoadedKernel *next;
};

/* What one launch needs loaded. */
typedef struct {
    const Launch *launch;
    LoadedKernel *kernel;
} KernelRequest;

/*
 * Finds each request's kernel in memory or on disk, or compiles it, several at once. The device is
 * open. Whatever the outcome, each kernel that is not NULL must be released.
 */
bool kernels_acquire(Device *device, const Target *target, int count, KernelRequest *requests,
                     bk_stats *stats, bk_error *error);
void kernel_release(LoadedKernel *kernel);
