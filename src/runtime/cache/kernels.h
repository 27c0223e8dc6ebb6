/* The kernels that the process has loaded, shared by all its contexts. */
#pragma once

#include "codegen/schedule.h"
#include "runtime/cache/size_classes.h"

#include "beck/context.h"

typedef struct LoadedKernel LoadedKernel;

typedef struct {
    Program *program;
    _Atomic(Verdict) verdict;
    CacheEntryId entry_id;
    SampledClasses sampled;
} Build;

struct LoadedKernel {
    /* The second exists once the first is WRONG. If both are, the kernel is quarantined. */
    Build plain, cautious;
    Device *device;
    Hash key;
    int users;
    LoadedKernel *next;
};

/* The build in use. */
static inline Build *kernel_build(LoadedKernel *kernel) {
    return kernel->plain.verdict == VERDICT_WRONG ? &kernel->cautious : &kernel->plain;
}

/* What one launch needs loaded. */
typedef struct {
    const Launch *launch;
    LoadedKernel *kernel;
    const Build *trusted; /* one that needs no check at this launch's sizes, or NULL */
    Hash key;             /* of the kernel on its device, once it has been sought */
    bool is_awaited;      /* it is missing, and no earlier request is for the same */
} KernelRequest;

/*
 * Finds each request's kernel in memory or on disk, or compiles it, several at once. The device is
 * open. Whatever the outcome, each kernel that is not NULL must be released, and is not sought
 * again.
 */
bool kernels_acquire(Device *device, const Target *target, int count, KernelRequest *requests,
                     bk_stats *stats, bk_error *error);
/* The same, but waits for no compiler: those that need one stay NULL, and are noted for the
 * background. The error may be that of a compile there. */
bool kernels_seek(Device *device, const Target *target, int count, KernelRequest *requests,
                  bk_stats *stats, bk_error *error);
CompileJob kernel_job(Arena *arena, const Launch *launch, const Target *target);
void kernel_release(LoadedKernel *kernel);

/* The verifier's verdicts, which go to the disk cache too. A plain build that is condemned gives
 * way to a cautious one. */
void kernel_approve(Build *build);
void kernel_condemn(LoadedKernel *kernel, Build *build, const Launch *launch, const Target *target);
