/* Runs text on the running test's device with the math library alone, past the compiler. */
#pragma once

#include "base/text.h"
#include "cases.h"
#include "runtime/devices/device.h"

typedef struct {
    Device *device;
    Program *program;
} RawKernel;

/*
 * Compiles the cases of a `switch (which)`. They see `count` and the untyped pointers a, b, c and
 * out, and run on one thread.
 */
RawKernel raw_kernel_compile(const Text *switch_cases);
void raw_kernel_run(const RawKernel *kernel, int which, const Cases *cases, HostArray *out);
void raw_kernel_free(RawKernel *kernel);
