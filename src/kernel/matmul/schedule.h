/* The schedule for a fused kernel that is a matrix product. */
#pragma once

#include "kernel/fused/kernel.h"
#include "kernel/step.h"

/* False, having done nothing, if the kernel is no product or the device has no variant for it. */
bool schedule_product(Kernel *kernel, Step *step);
