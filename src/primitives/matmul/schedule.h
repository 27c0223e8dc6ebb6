/* The schedule for a fused kernel that is a matrix product. */
#pragma once

#include "codegen/ir/kernel.h"
#include "codegen/step.h"

/* False, having done nothing, if the kernel is no product or the device has no variant for it. */
bool schedule_product(Kernel *kernel, Step *step);
