/* Whether to wait for a plan's missing kernels, or to go on without them. */
#pragma once

#include "runtime/cache/plans.h"

/*
 * For a plan that is not ready, when the work can be done another way that takes `loss` seconds
 * more. True if that is the better course, and then the loss is charged to the kernels, which may
 * set their compilers going in the background.
 */
bool plan_defer(const LoadedPlan *loaded, double loss);
