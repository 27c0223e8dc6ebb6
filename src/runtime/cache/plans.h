/* A session's plans, with their kernels loaded. A graph seen before skips fusing and printing. */
#pragma once

#include "base/map.h"
#include "plan/plan.h"
#include "runtime/cache/kernels.h"
#include "runtime/cache/moving_starts.h"
#include "runtime/memory/buffer.h"
#include "runtime/tuning/choices.h"

typedef struct {
    Device *device; /* which is open */
    Target target;
    bool waits;              /* for compilers */
    bool keeps_starts_exact; /* and gives NULL rather than a new plan that is not ready */
} PlanRequest;

/* Of the joined form of a plan, in the background. */
typedef enum { JOINING_UNTRIED, JOINING_AWAITED, JOINING_FAILED } JoiningProgress;

typedef struct {
    Plan plan;
    Device *device;
    PlanRequest request;          /* that finds it again, without waiting */
    bool is_ready;                /* it has all its kernels */
    bool might_keep_starts_exact; /* its own move, and exact ones have not needed other kernels */
    JoiningProgress joining;
    /* What the interpreter would take for all of it, and for each step. 0 until it is needed. */
    double interpreter_seconds, *step_seconds;
    int64_t runs;
    bool was_refused;             /* the driver did not take its latest launch */
    LIST(KernelRequest) launches; /* of all steps, in order */
    int *first_launches;          /* where each step's begin, and then where the last one's end */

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
    const LoadedPlan *interpreted; /* the latest to run, if the interpreter stood in for it */
    StartHistory starts;
    TuningCache tunings;
} PlanCache;

/* The plan lasts until the next call. It is ready if the request waits. */
LoadedPlan *plan_cache_get(PlanCache *cache, const Subgraph *subgraph, const PlanRequest *request,
                           bk_stats *stats, bk_error *error);
bool step_is_ready(const LoadedPlan *loaded, int step);
/* After a plan has failed: whether the device only refused its form, and will get another plan. */
bool plan_gives_way(const LoadedPlan *loaded, const bk_error *error);
void plan_cache_clear(PlanCache *cache);
