/* Whether to wait for a plan's missing kernels, or to go on without them. */
#pragma once

#include "runtime/cache/plans.h"

/*
 * For a plan that is not ready, when the work can be done another way that takes `loss` seconds
 * more. True if that is the better course, and then the loss is charged to the kernels, which may
 * set their compilers going in the background.
 */
bool plan_defer(const LoadedPlan *loaded, double loss);

/*
 * For one that cannot be deferred whole, and has its `step_seconds`. Waits for the kernels of the
 * steps that need them most, if the others can then be deferred. `is_deferred` says whether.
 */
bool plan_defer_light_steps(const LoadedPlan *loaded, bk_stats *stats, bool *is_deferred,
                            bk_error *error);
