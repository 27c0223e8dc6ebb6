#include "plan/plan.h"

#include "base/numbers.h"
#include "codegen/user.h"
#include "plan/generate.h"
#include "plan/planner.h"

/* Larger kernels take long to compile, and gain next to nothing. */
enum { MAX_ARGUMENTS = 256, MAX_COST = 2400 };

enum { JOINED_GROUP_SIZE = 512 };

typedef struct {
    Plan *plan;
    const Subgraph *subgraph;
    Arena scratch;
    Arena step_scratch; /* emptied after each step, so that a wide graph's IR does not pile up */
    PlanInspector inspector; /* or NULL */
    void *inspector_state;
    Planner planner; /* of the last attempt */
} Job;

static int argument_limit(const Target *target) {
    return target->argument_bytes / (int)sizeof(uint64_t);
}

static bool fits_device(const Schedule *schedule) {
    for (int i = 0; i < schedule->launches.count; i++)
        if (schedule->launches.items[i]->arguments.count > argument_limit(schedule->target))
            return false;
    return true;
}

/* Each point must be able to run all its trips without hearing from any other. */
static bool can_carry(Planner *planner, const Repeat *repeat) {
    const Fusion *fusion = planner->groups.items;
    for (int m = 0; planner->groups.count == 1 && m < fusion->members.count; m++) {
        const Expression *expression = expression_of(planner, fusion->members.items[m].node);
        for (int i = 0; i < expression->reads.count; i++)
            for (int c = 0; c < repeat->carry_count; c++)
                if (expression->reads.items[i].node == repeat->carries[c].state &&
                    !expression->reads.items[i].is_aligned)
                    return false;
    }
    return planner->groups.count == 1;
}

typedef enum { ATTEMPT_MADE, ATTEMPT_TOO_LARGE, ATTEMPT_CANNOT_REPEAT } Attempt;

static Planner group_nodes(Job *job, Size budget) {
    int count = job->subgraph->entries.count;
    Planner planner = {.arena = &job->scratch,
                       .subgraph = job->subgraph,
                       .budget = budget,
                       .is_stored = ARENA_NEW(&job->scratch, bool, count),
                       .reasons = ARENA_NEW(&job->scratch, StoreReason, count),
                       .marks = ARENA_NEW(&job->scratch, int, count)};
    choose_stored(&planner);
    form_groups(&planner);
    return planner;
}

static Attempt try_budget(Job *job, Size budget) {
    Plan *plan = job->plan;
    Planner planner = group_nodes(job, budget);
    const Repeat *repeat = job->subgraph->loop.repeat;
    if (repeat && !can_carry(&planner, repeat))
        return ATTEMPT_CANNOT_REPEAT;
    if (repeat)
        planner.groups.items[0].repeat = repeat;

    plan->steps.count = 0;
    for (int i = 0, taken; i < planner.groups.count; i += taken) {
        const Fusion *fusion = &planner.groups.items[i];
        Step step = {
            .schedule = {.arena = &plan->arena, .target = &plan->target, .tuning = plan->tuning}};
        taken = generate_row_passes(&planner, i, &step);
        if (taken == 0 && node_is_primitive(fusion->members.items[0].node))
            generate_primitive(fusion->members.items[0].node, &step);
        else if (taken == 0)
            generate_kernel(&(KernelForm){.phase_count = 1}, fusion, &job->step_scratch, &step);
        arena_free(&job->step_scratch);
        taken += taken == 0;
        if (!fits_device(&step.schedule))
            return ATTEMPT_TOO_LARGE;
        while (planner.steps.count < i + taken)
            LIST_PUSH(planner.arena, planner.steps, plan->steps.count);
        LIST_PUSH(&plan->arena, plan->steps, step);
    }
    job->planner = planner;
    return ATTEMPT_MADE;
}

/* Only the generator knows how many strides and offsets a kernel needs. A quarter of the arguments
 * are left for those, and if that is too few the kernels are made smaller. */
static Size usual_budget(const Target *target) {
    return (Size){(int)min_i64(argument_limit(target), MAX_ARGUMENTS) * 3 / 4, MAX_COST};
}

static bool make(void *state, bk_error *error) {
    Job *job = state;
    job->step_scratch.escape = job->scratch.escape;
    for (Size budget = usual_budget(&job->plan->target); budget.arguments > 0;
         budget.arguments /= 2) {
        Attempt attempt = try_budget(job, budget);
        if (attempt != ATTEMPT_TOO_LARGE)
            return attempt == ATTEMPT_MADE || subgraph_refuse_repeat(error);
    }
    return FAIL(error, BK_ERROR_COMPILE,
                "an operation needs more than the %d arguments that the "
                "device allows a kernel",
                argument_limit(&job->plan->target));
}

static CarriedArray carried_array(const Job *job, int state, int result) {
    return (CarriedArray){state, result, node_bytes(job->subgraph->entries.items[result].node)};
}

static PhaseLoop loop_around_phases(Job *job, const Repeat *repeat) {
    CarriedArray *carried = ARENA_NEW(&job->scratch, CarriedArray, repeat->carry_count + 1);
    carried[0] = carried_array(job, NO_STATE, repeat->condition);
    for (int i = 0; i < repeat->carry_count; i++)
        carried[i + 1] = carried_array(job, repeat->carries[i].state, repeat->carries[i].result);
    return (PhaseLoop){carried, repeat->carry_count + 1, 0, repeat->trips};
}

/* Makes the whole plan one kernel, which is resident unless `loop` is NULL. */
static bool try_joined(Job *job, const PhaseLoop *loop) {
    Plan *plan = job->plan;
    Target *target = &plan->target;
    target->joins_steps = true;
    target->group_size =
        (int32_t)min_i64(JOINED_GROUP_SIZE, power_of_two_above(target->max_group_size + 1) / 2);
    Planner planner = group_nodes(job, usual_budget(target));
    KernelForm form = {.joining = JOIN_GRID, .phase_count = planner.groups.count, .loop = loop};
    Step step = {.schedule = {.arena = &plan->arena, .target = target}};
    if (form.phase_count == 0 ||
        !generate_kernel(&form, planner.groups.items, &job->scratch, &step))
        return false;
    LIST_PUSH(&plan->arena, plan->steps, step);
    return true;
}

/* Steps that prove not to suit are made as they would have been had nobody asked. */
static bool make_joined(void *state, bk_error *error) {
    Plan *plan = ((Job *)state)->plan;
    Target usual = plan->target;
    if (try_joined(state, NULL))
        return true;
    plan->target = usual;
    plan->target.joins_steps = false;
    return make(state, error);
}

static bool make_resident(void *state, bk_error *error) {
    Job *job = state;
    PhaseLoop loop = loop_around_phases(job, job->subgraph->loop.repeat);
    return (target_can_join(&job->plan->target) && try_joined(job, &loop)) ||
           subgraph_refuse_repeat(error);
}

bool plan_might_join(const Plan *plan, const Subgraph *subgraph) {
    return target_can_join(&plan->target) && plan->steps.count > 1 &&
           plan->steps.count <= MAX_PHASES && subgraph->work < SMALL_WORK;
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
    if (is_resident(job->subgraph->loop.repeat))
        return arena_run(&job->scratch, make_resident, job, error);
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
