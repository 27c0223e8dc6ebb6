/* Two PoCL devices that can pose as GPUs or break on cue. */
#pragma once

#include "runtime/devices/device.h"
#include "scheduler/fixture.h"

/* PoCL's two kinds of device, "pthread" and "basic", which are those words in a device file too. */
Device *pocl_device(int which);
/* The same, but the scheduler takes it for a large GPU. */
Device *pretend_gpu(int which);

/* Each count is of the calls that succeed first; a negative one never runs out. */
typedef struct {
    atomic_int launches_left, allocations_left;
    atomic_bool refuses_kernels;
    atomic_bool is_lost;           /* launches, downloads and waits all fail */
    atomic_bool fails_to_finish;   /* the next wait sets that */
    atomic_int finishes;           /* calls so far */
    atomic_int group_size;         /* of the last launch */
    _Atomic(const char *) pattern; /* a kernel is refused unless its source has this */
} Faults;

/* Comes between the runtime and the driver of one OpenCL device. */
Faults *inject_faults(Device *device);
