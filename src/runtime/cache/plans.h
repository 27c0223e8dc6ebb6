/* A session's plans, with their kernels loaded. A graph seen before skips fusing and printing. */
#pragma once

#include "base/map.h"
#include "plan/plan.h"
#include "runtime/cache/kernels.h"
#include "runtime/cache/moving_starts.h"
#include "runtime/memory/buffer.h"
#include "runtime/tuning/choices.h"

typedef struct {
    Plan plan;
    Device *device;
    int64_t runs;
    bool was_refused;             /* the driver did not take its latest launch */
    LIST(KernelRequest) launches; /* of all steps, in order */

    /* The executor's room, enough for any step. */
    Memory **inputs;
    Buffer **outputs, **temporaries;
    Word *arguments;
    uint8_t *sizes;
    Node **dying;
} LoadedPlan;

/* Starts zeroed. */
typedef struct {
    Arena arena;
    Map known;
    LIST(LoadedPlan *) plans;
    size_t bytes;
    StartHistory starts;
    TuningCache tunings;
} PlanCache;

/* The plan lasts until the next call. The device is open. */
LoadedPlan *plan_cache_get(PlanCache *cache, const Subgraph *subgraph, Device *device,
                           const Target *target, bk_stats *stats, bk_error *error);
/* After a plan has failed: whether the device only refused its form, and will get another plan. */
bool plan_gives_way(const LoadedPlan *loaded, const bk_error *error);
void plan_cache_clear(PlanCache *cache);
