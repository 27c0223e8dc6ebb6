/* A plan: the steps that compute a subgraph on one kind of device, in order. */
#pragma once

#include "codegen/step.h"
#include "plan/subgraph.h"

/* Starts zeroed. It names nodes by number, so it serves every subgraph with the same key. */
typedef struct {
    Arena arena;
    Target target;
    const Tuning *tuning; /* the caller may set it for plan_make */
    LIST(Step) steps;
    bool has_stretch; /* of small steps, which `joins_steps` would make one */

    /* Of a loop. One that is replayed has no steps. */
    LoopStrategy strategy;
    int depth; /* of a swept one: the most trips that its step can make */
    ObstacleKind obstacle;
    int culprit;
} Plan;

bool plan_make(Plan *plan, const Subgraph *subgraph, const Target *target, bk_error *error);
/* False for a loop that has more trips than its sweep makes, and must go in chunks. */
static inline bool plan_can_run(const Plan *plan, const Subgraph *subgraph) {
    return plan->strategy != STRATEGY_SWEPT || loop_count(subgraph->loop) <= plan->depth;
}

/* What kept a plan's loop from being fused. */
Obstacle plan_obstacle(const Plan *plan, const Subgraph *subgraph);
/* Whether a plan for the same subgraph with `joins_steps` is worth making. */
bool plan_might_join(const Plan *plan, const Subgraph *subgraph);
/* For a loop whose operands may still be pending. */
bool plan_could_be_resident(const Subgraph *subgraph, const Target *target);
void plan_free(Plan *plan);

struct Planner;
/* It may draw on the planner's arena. */
typedef bool (*PlanInspector)(struct Planner *planner, const Plan *plan, void *state,
                              bk_error *error);
/* Makes a plan only to show it. A user's kernel gets an empty step. */
bool plan_inspect(const Subgraph *subgraph, const Target *target, const Tuning *tuning,
                  PlanInspector inspector, void *state, bk_error *error);
