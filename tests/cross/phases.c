/* Kernels of several phases, which a runtime asks for only once their work recurs. */
#include "api/context.h"
#include "base/numbers.h"
#include "cross/recorder.h"
#include "plan/plan.h"
#include "verify/problem.h"

typedef struct {
    Plan plan;
    Subgraph subgraph;
    Node *state, *next, *goes_on;
} Trip;

static bool write_resident(void *state, bk_error *error) {
    Trip *trip = state;
    Plan *plan = &trip->plan;
    const CarriedArray carried[] = {{.state = NO_STATE, .result = trip->goes_on->number},
                                    {.state = trip->state->number, .result = trip->next->number}};
    PhaseLoop loop = {carried, COUNT_OF(carried), .trips = trip->subgraph.entries.count};
    Problem *problem = problem_of_step(&plan->arena, &trip->subgraph, plan->steps.items);
    problem->form.loop = &loop;
    const Step *step = plan->target.joins_steps ? problem_generate(problem, &plan->target) : NULL;
    if (!step)
        return FAIL(error, BK_ERROR_COMPILE, "its steps cannot be joined");
    write_kernel(&plan->arena, step->schedule.launches.items[0], (Variant){0});
    write_kernel(&plan->arena, plan->steps.items->schedule.launches.items[0], (Variant){0});
    return true;
}

void record_phases(bk_array state, bk_array next, bk_array goes_on) {
    Context *context = context_find(bk_context_of(state).id);
    Trip trip = {.state = handles_find(&context->handles, state.id),
                 .next = handles_find(&context->handles, next.id),
                 .goes_on = handles_find(&context->handles, goes_on.id)};
    Target target = recorder.gpu;
    target.joins_steps = true;
    bk_error error;
    if (!subgraph_trace(&trip.subgraph, context->graph, 2, (Node *[]){trip.next, trip.goes_on},
                        &error) ||
        !plan_make(&trip.plan, &trip.subgraph, &target, &error) ||
        !arena_run(&trip.plan.arena, write_resident, &trip, &error))
        give_up(error.message);
    plan_free(&trip.plan);
    subgraph_free(&trip.subgraph);
}
