#include "runtime/exec/stand_ins.h"

#include "runtime/cache/deferral.h"
#include "runtime/devices/costs.h"
#include "runtime/exec/interpret.h"

/* Fast math gives each device bits of its own, so a switch would show. */
bool allows_stand_ins(const Session *session, const Subgraph *subgraph) {
    return !session_fixed_device(session) && session->settings.compile == COMPILE_IN_BACKGROUND &&
           !session->settings.fast_math && !subgraph->kernel;
}

static bool may_interpret(const Session *session) {
    return !session->placer.interpreter_lacked_memory && !device_obstacle(device_interpreter());
}

/* NULL unless it has run some of the session's work. */
static Device *cpu_in_use(const Session *session) {
    Device *cpu = device_of_backend(&cpu_backend, 0);
    return session->uses[cpu->number].launches > 0 ? cpu : NULL;
}

/* Work that comes from cpu has already earned the start. */
bool spares_driver(Session *session, const Subgraph *subgraph, const Device *device) {
    if (device->driver || device_is_host(device) || !allows_stand_ins(session, subgraph) ||
        !may_interpret(session) || cpu_in_use(session))
        return false;
    double seconds = session->placer.driverless_seconds + interpreter_seconds(subgraph, NULL, NULL);
    if (seconds >= START_SECONDS / 4)
        return false;
    session->placer.driverless_seconds = seconds;
    return true;
}

/* The plan, if cpu can run the subgraph at once. */
static LoadedPlan *ready_on_cpu(Session *session, const Subgraph *subgraph, Device *cpu) {
    bk_error ignored; /* work that is placed there will meet it again */
    if (!device_suits(cpu, subgraph, &session->settings, &ignored))
        return NULL;
    LoadedPlan *plan = session_plan(
        session, subgraph,
        &(PlanRequest){.device = cpu, .target = device_target(cpu, &session->settings)}, &ignored);
    return plan && plan->is_ready ? plan : NULL;
}

static double seconds_on(const Session *session, const Subgraph *subgraph, const Device *device) {
    Demand demand = demand_of(subgraph, false, session->settings.threads);
    Cost cost = cost_on(device, &demand);
    return cost.run + cost.move;
}

/* Arrays that it takes from a device will have to go back. */
static double seconds_interpreted(const Subgraph *subgraph, LoadedPlan *plan) {
    if (subgraph->loop || plan->interpreter_seconds == 0)
        plan->interpreter_seconds = interpreter_seconds(subgraph, &plan->plan, NULL);
    return plan->interpreter_seconds + 2 * fetch_seconds(subgraph);
}

/* Of the steps that lack kernels. */
static double seconds_of_steps(const Subgraph *subgraph, LoadedPlan *plan) {
    double seconds = 0;
    for (int s = 0; s < plan->plan.steps.count; s++) {
        if (step_is_ready(plan, s))
            continue;
        if (plan->step_seconds[s] == 0)
            plan->step_seconds[s] =
                interpreter_seconds(subgraph, &plan->plan, &plan->plan.steps.items[s]);
        seconds += plan->step_seconds[s];
    }
    return seconds;
}

static bool has_ready_step(const LoadedPlan *plan) {
    for (int s = 0; s < plan->plan.steps.count; s++)
        if (step_is_ready(plan, s))
            return true;
    return false;
}

static LoadedPlan *wait_for(Session *session, const Subgraph *subgraph, PlanRequest request,
                            bk_error *error) {
    request.waits = true;
    return session_plan(session, subgraph, &request, error);
}

/* On the host, kernels and the interpreter can take turns at the steps with nothing to copy. */
static LoadedPlan *interpret_or_wait(Session *session, const Subgraph *subgraph, LoadedPlan *plan,
                                     Device **device, bk_error *error) {
    PlanRequest request = plan->request;
    if (!may_interpret(session))
        return wait_for(session, subgraph, request, error);
    bool may_mix = device_is_host(request.device) && plan->plan.steps.count > 1;
    if (!(may_mix && has_ready_step(plan)) &&
        plan_defer(plan, seconds_interpreted(subgraph, plan))) {
        *device = device_interpreter();
        return plan;
    }
    if (may_mix && plan_defer(plan, seconds_of_steps(subgraph, plan)))
        return plan;
    bool is_deferred = false;
    if (may_mix && !plan_defer_light_steps(plan, &session->stats, &is_deferred, error))
        return NULL;
    return is_deferred ? session_plan(session, subgraph, &request, error)
                       : wait_for(session, subgraph, request, error);
}

LoadedPlan *stand_in_or_wait(Session *session, const Subgraph *subgraph, LoadedPlan *plan,
                             DeviceSet excluded, Device **device, bk_error *error) {
    PlanRequest request = plan->request;
    Device *cpu = device_is_host(request.device) ? NULL : cpu_in_use(session);
    if (!cpu || (excluded & device_bit(cpu)))
        return interpret_or_wait(session, subgraph, plan, device, error);

    /* A plan lasts only until another is asked for. */
    bool is_ready_on_cpu = ready_on_cpu(session, subgraph, cpu) != NULL;
    plan = session_plan(session, subgraph, &request, error);
    if (!plan || plan->is_ready)
        return plan;
    if (!is_ready_on_cpu)
        return interpret_or_wait(session, subgraph, plan, device, error);
    if (plan_defer(plan, seconds_on(session, subgraph, cpu)) &&
        (plan = ready_on_cpu(session, subgraph, cpu))) {
        *device = cpu;
        return plan;
    }
    return wait_for(session, subgraph, request, error);
}

/* What fails here is left for a trip to meet again. */
bool stand_in_for_trips(Session *session, const Node *loop) {
    const LoadedPlan *body = session->plans.interpreted;
    bk_error ignored;
    const Subgraph *subgraph =
        body && !session->distributor ? session_trace_loop(session, loop, &ignored) : NULL;
    return subgraph && !subgraph->has_trivial && allows_stand_ins(session, subgraph) &&
           may_interpret(session) && plan_defer(body, interpreter_seconds(subgraph, NULL, NULL)) &&
           interpret_subgraph(session, subgraph, &(Plan){0}, &ignored);
}
