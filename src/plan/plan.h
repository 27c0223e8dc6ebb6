/* A plan: the steps that compute an outline on one kind of device, in order. */
#pragma once

#include "kernel/step.h"
#include "plan/outline.h"

/* Starts zeroed. It names nodes by number, so it serves every outline with the same key. */
typedef struct {
    Arena arena;
    Target target;
    const Tuning *tuning; /* the caller may set it for plan_make */
    LIST(Step) steps;
} Plan;

bool plan_make(Plan *plan, const Outline *outline, const Target *target, bk_error *error);
/* Whether a plan for the same outline with `joins_steps` is worth making. */
bool plan_might_join(const Plan *plan, const Outline *outline);
void plan_free(Plan *plan);

struct Planner;
/* It may draw on the planner's arena. */
typedef bool (*PlanInspector)(struct Planner *planner, const Plan *plan, void *state,
                              bk_error *error);
/* Makes a plan only to show it. A user's kernel gets an empty step. */
bool plan_inspect(const Outline *outline, const Target *target, const Tuning *tuning,
                  PlanInspector inspector, void *state, bk_error *error);

/* The step of a scan, sort, compaction or scatter. Its recipe has its arena and target. */
void generate_algorithm(const Node *node, Step *step);
