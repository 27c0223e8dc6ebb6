#include "plan/plan.h"

#include "base/numbers.h"
#include "codegen/user.h"
#include "plan/generate.h"
#include "plan/loops.h"
#include "plan/planner.h"
#include "plan/sweeps.h"

/* Outside a loop, a longer plan is joined only in its small stretches. */
enum { MOST_JOINED_STEPS = 6 };

typedef struct {
    Plan *plan;
    const Subgraph *subgraph;
    Arena scratch;
    Arena step_scratch; /* emptied after each step, so that a wide graph's IR does not pile up */
    PlanInspector inspector; /* or NULL */
    void *inspector_state;
    Planner planner; /* of the last attempt */
    bool joins_stretches;
} Job;

static Planner group_nodes(Job *job, const Subgraph *subgraph, const bool *is_given, Size budget) {
    int count = subgraph->entries.count;
    Planner planner = {.arena = &job->scratch,
                       .subgraph = subgraph,
                       .is_given = is_given,
                       .budget = budget,
                       .is_stored = ARENA_NEW(&job->scratch, bool, count),
                       .reasons = ARENA_NEW(&job->scratch, StoreReason, count),
                       .marks = ARENA_NEW(&job->scratch, int, count)};
    for (int n = 0; is_given && n < count; n++)
        planner.is_stored[n] = is_given[n];
    choose_stored(&planner);
    form_groups(&planner);
    return planner;
}

/* False if a kernel comes out too large. */
static bool try_budget(Job *job, Size budget) {
    Plan *plan = job->plan;
    Planner planner = group_nodes(job, job->subgraph, NULL, budget);
    plan->steps.count = 0;
    for (int i = 0, taken; i < planner.groups.count; i += taken) {
        const Fusion *fusion = &planner.groups.items[i];
        Step step = {
            .schedule = {.arena = &plan->arena, .target = &plan->target, .tuning = plan->tuning}};
        if (target_can_join(&plan->target) && !plan->has_stretch)
            plan->has_stretch = stretch_length(&planner, i) > 0;
        taken = job->joins_stretches ? generate_stretch(&planner, i, &job->step_scratch, &step) : 0;
        if (taken == 0)
            taken = generate_row_passes(&planner, i, &step);
        if (taken == 0)
            taken = generate_stencil_chain(&planner, i, &job->step_scratch, &step);
        if (taken == 0 && node_is_own_step(fusion->members.items[0].node))
            generate_own_step(fusion->members.items[0].node, &step);
        else if (taken == 0)
            generate_kernel(&(KernelForm){.phase_count = 1}, fusion, NULL, &job->step_scratch,
                            &step);
        arena_free(&job->step_scratch);
        taken += taken == 0;
        if (!schedule_fits_device(&step.schedule))
            return false;
        while (planner.steps.count < i + taken)
            LIST_PUSH(planner.arena, planner.steps, plan->steps.count);
        LIST_PUSH(&plan->arena, plan->steps, step);
    }
    job->planner = planner;
    return true;
}

/* Only the generator knows how many strides and offsets a kernel needs. A quarter of the arguments
 * are left for those, and if that is too few the kernels are made smaller. */
static Size usual_budget(const Target *target) {
    return (Size){(int)min_i64(target_argument_limit(target), MAX_ARGUMENTS) * 3 / 4, MAX_COST};
}

static bool make(void *state, bk_error *error) {
    Job *job = state;
    arena_join_run(&job->step_scratch, &job->scratch);
    for (Size budget = usual_budget(&job->plan->target); budget.arguments > 0;
         budget.arguments /= 2) {
        if (try_budget(job, budget))
            return true;
    }
    return FAIL(error, BK_ERROR_COMPILE,
                "an operation needs more than the %d arguments that the "
                "device allows a kernel",
                target_argument_limit(&job->plan->target));
}

/* Makes all of a subgraph one kernel, which is resident if that is a loop's body. */
static bool try_joined(Job *job, const Subgraph *subgraph, const bool *is_given) {
    Plan *plan = job->plan;
    Target *target = &plan->target;
    Target usual = *target;
    usual.joins_steps = false;
    *target = target_for_joining(target);
    Planner planner = group_nodes(job, subgraph, is_given, usual_budget(target));
    KernelForm form = {.joining = JOIN_GRID, .phase_count = planner.groups.count};
    Step step = {.schedule = {.arena = &plan->arena, .target = target}};
    if (form.phase_count == 0 || (!subgraph->loop && form.phase_count > MOST_JOINED_STEPS) ||
        !generate_kernel(&form, planner.groups.items, subgraph->loop, &job->scratch, &step)) {
        *target = usual;
        return false;
    }
    LIST_PUSH(&plan->arena, plan->steps, step);
    return true;
}

static bool make_joined(void *state, bk_error *error) {
    Job *job = state;
    if (job->subgraph->work < SMALL_WORK && try_joined(job, job->subgraph, NULL))
        return true;
    job->plan->target.joins_steps = false; /* so that the other steps keep their kernels */
    job->joins_stretches = true;
    return make(job, error);
}

static Obstacle try_fused_loop(Job *job) {
    Plan *plan = job->plan;
    const bool *is_stored = find_computed(job->subgraph, &job->scratch);
    Obstacle obstacle = find_obstacle(job->subgraph, is_stored, &job->scratch);
    if (obstacle.kind != OBSTACLE_NONE)
        return obstacle;
    Fusion fusion = loop_fusion(job->subgraph->loop, is_stored, &job->scratch);
    Step step = {
        .schedule = {.arena = &plan->arena, .target = &plan->target, .tuning = plan->tuning}};
    if (!generate_kernel(&(KernelForm){.phase_count = 1}, &fusion, NULL, &job->scratch, &step) ||
        !schedule_fits_device(&step.schedule))
        return (Obstacle){OBSTACLE_SIZE, NULL};
    LIST_PUSH(&plan->arena, plan->steps, step);
    return obstacle;
}

static bool try_resident(Job *job, const bool *is_operand) {
    Subgraph body;
    const bool *is_given = trip_body(job->subgraph, is_operand, &job->scratch, &body);
    return is_given && try_joined(job, &body, is_given);
}

/* The trips are made in chunks, which need all the finals. Until those exist there is no step. */
static bool try_swept(Job *job) {
    Plan *plan = job->plan;
    const Node *loop = job->subgraph->loop;
    const bool *is_stored = find_computed(job->subgraph, &job->scratch);
    if (!loop_may_be_swept(loop, is_stored, plan->target.sweeps, &job->scratch))
        return false;
    for (int place = 0; place < loop_width(loop); place++)
        if (!loop->finals[place])
            return true;
    Step step = {
        .schedule = {.arena = &plan->arena, .target = &plan->target, .tuning = plan->tuning}};
    Subgraph body;
    const bool *is_given = trip_body(job->subgraph, is_stored, &job->scratch, &body);
    if (!is_given)
        return false;
    Planner trip = group_nodes(job, &body, is_given, usual_budget(&plan->target));
    plan->depth = generate_swept_loop(loop, is_stored, &trip, &job->scratch, &step);
    if (plan->depth > 0)
        LIST_PUSH(&plan->arena, plan->steps, step);
    return plan->depth > 0;
}

/* A loop that is to be replayed gets no steps. */
static bool make_for_loop(void *state, bk_error *error) {
    (void)error;
    Job *job = state;
    Plan *plan = job->plan;
    Obstacle obstacle = try_fused_loop(job);
    plan->obstacle = obstacle.kind;
    plan->culprit = obstacle.culprit ? obstacle.culprit->number : -1;
    if (obstacle.kind == OBSTACLE_NONE)
        plan->strategy = STRATEGY_FUSED;
    else if (try_swept(job))
        plan->strategy = STRATEGY_SWEPT;
    else if (plan->target.joins_steps &&
             try_resident(job, find_computed(job->subgraph, &job->scratch)))
        plan->strategy = STRATEGY_RESIDENT;
    return true;
}

Obstacle plan_obstacle(const Plan *plan, const Subgraph *subgraph) {
    return (Obstacle){plan->obstacle,
                      plan->culprit < 0 ? NULL : subgraph->entries.items[plan->culprit].node};
}

static bool is_small_loop(const Subgraph *subgraph) {
    return !loop_stops_by_element(subgraph->loop) && subgraph->trip_work < SMALL_WORK;
}

bool plan_might_join(const Plan *plan, const Subgraph *subgraph) {
    if (subgraph->loop)
        return plan->strategy == STRATEGY_REPLAYED && is_small_loop(subgraph);
    return plan->has_stretch || (plan->steps.count > 1 && plan->steps.count <= MOST_JOINED_STEPS &&
                                 target_can_join(&plan->target) && subgraph->work < SMALL_WORK);
}

static bool rehearse_resident(void *state, bk_error *error) {
    (void)error;
    Job *job = state;
    arena_join_run(&job->scratch, &job->plan->arena);
    return try_resident(job, find_operands(job->subgraph, &job->scratch));
}

bool plan_could_be_resident(const Subgraph *subgraph, const Target *target) {
    Plan plan = {.target = *target};
    plan.target.joins_steps = true;
    Job job = {.plan = &plan, .subgraph = subgraph};
    bool could =
        is_small_loop(subgraph) && arena_run(&plan.arena, rehearse_resident, &job, &(bk_error){0});
    arena_free(&job.scratch);
    plan_free(&plan);
    return could;
}

static bool make_and_show(void *state, bk_error *error) {
    Job *job = state;
    return make(job, error) &&
           job->inspector(&job->planner, job->plan, job->inspector_state, error);
}

static bool make_with_scratch(void *state, bk_error *error) {
    Job *job = state;
    if (job->inspector)
        return arena_run(&job->scratch, make_and_show, job, error);
    if (job->subgraph->loop)
        return arena_run(&job->scratch, make_for_loop, job, error);
    if (!job->subgraph->kernel)
        return arena_run(&job->scratch, job->plan->target.joins_steps ? make_joined : make, job,
                         error);
    Plan *plan = job->plan;
    Step step = {.schedule = {.arena = &plan->arena, .target = &plan->target}};
    user_kernel_step(job->subgraph->kernel, &step);
    LIST_PUSH(&plan->arena, plan->steps, step);
    return true;
}

bool plan_make(Plan *plan, const Subgraph *subgraph, const Target *target, bk_error *error) {
    plan->target = *target;
    Job job = {.plan = plan, .subgraph = subgraph};
    bool made = arena_run(&plan->arena, make_with_scratch, &job, error);
    arena_free(&job.step_scratch);
    arena_free(&job.scratch);
    return made;
}

bool plan_inspect(const Subgraph *subgraph, const Target *target, const Tuning *tuning,
                  PlanInspector inspector, void *state, bk_error *error) {
    Plan plan = {.target = *target, .tuning = tuning};
    Job job = {
        .plan = &plan, .subgraph = subgraph, .inspector = inspector, .inspector_state = state};
    bool shown = arena_run(&plan.arena, make_with_scratch, &job, error);
    arena_free(&job.scratch);
    plan_free(&plan);
    return shown;
}

void plan_free(Plan *plan) {
    arena_free(&plan->arena);
}
