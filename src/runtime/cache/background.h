/*
 * Kernels that work is doing without, and the threads that compile them meanwhile. A thread only
 * runs the compiler and fills the disk cache: whoever wants the kernel loads it.
 *
 * Each has a debt: the seconds that have been lost for want of it, in this process and, by way of
 * the disk cache, in earlier ones. A key stands for a kernel on one device.
 */
#pragma once

#include "runtime/cache/compile.h"

typedef enum {
    KERNEL_UNKNOWN, /* never noted, or forgotten to make room */
    KERNEL_WANTED,
    KERNEL_QUEUED,
    KERNEL_COMPILING,
    KERNEL_FINISHED /* well or badly */
} KernelProgress;

typedef struct {
    KernelProgress progress;
    double remaining_seconds; /* of compiling, at a guess */
    double debt;
} KernelOutlook;

/* Notes a kernel for which compile_all has found no binary. */
void background_note(Hash key, const Compilation *compilation);
KernelOutlook background_outlook(Hash key);
void background_charge(Hash key, double seconds);
/* Queues a kernel that is wanted, with a copy of the job. False if that cannot be done. */
bool background_start(Hash key, Device *device, const CompileJob *job);

/* For a caller that will compile it: forgets a kernel unless its compiler has started. */
void background_withdraw(Hash key);
/* Waits while it is compiling. */
void background_await(Hash key);
/* Forgets a kernel that has finished, and gives its binary or its error. Any other is left alone.
 */
bool background_collect(Hash key, Binary *binary, bk_error *error);

/* Kills the compilers, removes their files and ends the threads. The kernels are wanted still. */
void background_cancel(void);
/* The same for good, as the process exits. */
void background_close(void);
