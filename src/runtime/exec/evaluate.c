#include "runtime/exec/evaluate.h"

#include "base/numbers.h"
#include "runtime/cache/deferral.h"
#include "runtime/devices/placement.h"
#include "runtime/exec/calls.h"
#include "runtime/exec/execute.h"
#include "runtime/exec/interpret.h"
#include "runtime/exec/stand_ins.h"
#include "runtime/exec/user_kernels.h"

/* A joined kernel serves one plan alone, so only a plan that recurs repays compiling it. */
enum { RUNS_BEFORE_JOINING = 2, RUNS_BEFORE_JOINING_LATE = 256 };

/* What is lost for want of a better plan: for each step that is not joined, for each trip that is
 * replayed, and for each node that is planned again. */
static const double STEP_SECONDS = 5e-6, TRIP_SECONDS = 20e-6, PLANNING_SECONDS = 5e-6;

static const Node *failed_input(const Node *node) {
    for (int i = 0; i < node->input_count; i++)
        if (node->inputs[i]->kind == NODE_FAILED)
            return node->inputs[i];
    return NULL;
}

/* Settles the nodes that take no computing, so that no plan ever meets an empty or failed one. */
static bool settle_trivial(Session *session, const Subgraph *subgraph, bk_error *error) {
    for (int i = 0; i < subgraph->entries.count; i++) {
        Node *node = subgraph->entries.items[i].node;
        const Node *culprit = failed_input(node);
        if (culprit) {
            bk_error cause = node_failure(culprit);
            node_become_failed(&session->graph, node, &cause);
        } else if (node_is_pending(node) && node->count == 0) {
            Buffer *buffer = buffer_new(&session->store, 0, device_interpreter(), error);
            if (!buffer)
                return false;
            node_become_data(&session->graph, node, buffer);
        }
    }
    return true;
}

/* An array with no copy left fails for good, and so does whatever needs it, but nothing else. True
 * if there was one. */
static bool fail_lost_inputs(Session *session, const Subgraph *subgraph) {
    if (!session->store.has_spoiled && !(session->store.devices & devices_lost()))
        return false;
    bool has_lost = false;
    for (int i = 0; i < subgraph->entries.count; i++) {
        Node *node = subgraph->entries.items[i].node;
        bk_error loss;
        if (node->kind == NODE_DATA && !buffer_check(node->buffer, &loss)) {
            node_become_failed(&session->graph, node, &loss);
            has_lost = true;
        }
    }
    return has_lost;
}

/* What remains of the subgraph of `wanted` to be planned, or NULL after an error. */
static const Subgraph *settle(Session *session, const Subgraph *subgraph, int count,
                              Node *const *wanted, bk_error *error) {
    if (!fail_lost_inputs(session, subgraph) && !subgraph->has_trivial)
        return subgraph;
    return settle_trivial(session, subgraph, error) ? session_trace(session, count, wanted, error)
                                                    : NULL;
}

/* A few scalar operations are not worth a launch, unless the host would have to wait for them.
 * A loop of them is always worth that wait. */
static bool is_host_work(const Subgraph *subgraph, bool for_reading) {
    bool is_suited = subgraph->is_scalar;
    for (int i = 0; is_suited && !for_reading && !subgraph->loop && i < subgraph->entries.count;
         i++) {
        const Node *node = subgraph->entries.items[i].node;
        is_suited = node->kind != NODE_DATA || node->buffer->host;
    }
    return is_suited;
}

static bool repays_joining(Session *session, const Subgraph *subgraph, LoadedPlan *plan) {
    if (!plan_might_join(&plan->plan, subgraph))
        return false;
    if (subgraph->loop)
        return loop_repays_residence(&session->loop_histories, subgraph, &plan->plan.target);
    bool is_early = target_joins_early(&plan->plan.target);
    return session->settings.joins_at_once ||
           ++plan->runs > (is_early ? RUNS_BEFORE_JOINING : RUNS_BEFORE_JOINING_LATE);
}

/* While the kernels that take starts as arguments compile, those for exact ones may serve. */
static LoadedPlan *keep_starts_exact(Session *session, const Subgraph *subgraph,
                                     const LoadedPlan *moving, bk_error *error) {
    PlanRequest request = moving->request;
    if (plan_defer(moving, PLANNING_SECONDS * subgraph->entries.count)) {
        PlanRequest exact = request;
        exact.keeps_starts_exact = true;
        LoadedPlan *plan = session_plan(session, subgraph, &exact, &(bk_error){0});
        if (plan && plan->is_ready)
            return plan;
    }
    LoadedPlan *plan = session_plan(session, subgraph, &request, error);
    if (plan)
        plan->might_keep_starts_exact = false;
    return plan;
}

/* A plan that the work needs. It is ready, unless something may stand in for it. */
static LoadedPlan *needed_plan(Session *session, const Subgraph *subgraph, PlanRequest *request,
                               bk_error *error) {
    LoadedPlan *plan = session_plan(session, subgraph, request, error);
    if (plan && !plan->is_ready && plan->might_keep_starts_exact)
        plan = keep_starts_exact(session, subgraph, plan, error);
    if (!plan || plan->is_ready || allows_stand_ins(session, subgraph))
        return plan;
    PlanRequest waiting = *request;
    waiting.waits = true;
    return session_plan(session, subgraph, &waiting, error);
}

static double trips_before_next_plan(const Node *loop) {
    return (double)min_i64(loop_count(loop), loop_is_conditional(loop) ? LONG_LOOP : MAX_TRIPS);
}

/* The joined plan once it is ready, and until then the one that runs already. */
static LoadedPlan *join_in_background(Session *session, const Subgraph *subgraph,
                                      const LoadedPlan *plain, PlanRequest *request,
                                      bk_error *error) {
    PlanRequest existing = plain->request;
    double loss = subgraph->loop ? TRIP_SECONDS * trips_before_next_plan(subgraph->loop)
                                 : STEP_SECONDS * (plain->plan.steps.count - 1);
    bk_error cause;
    LoadedPlan *plan = session_plan(session, subgraph, request, &cause);
    request->waits = true;
    if (plan && !plan->is_ready && !plan_defer(plan, loss))
        plan = session_plan(session, subgraph, request, &cause);
    if (plan && plan->is_ready)
        return plan;
    bool has_failed = !plan;
    if (has_failed)
        log_line(session->stats.fallbacks++ ? LOG_PLANS : LOG_WARNINGS,
                 "kernels on %s stay separate, and so run slower: %s", existing.device->info.id,
                 cause.message);
    existing.waits = true;
    plan = session_plan(session, subgraph, &existing, error);
    if (plan)
        plan->joining = has_failed ? JOINING_FAILED : JOINING_AWAITED;
    return plan;
}

LoadedPlan *plan_for(Session *session, const Subgraph *subgraph, Device *device, bk_error *error) {
    if (!device_open(device, error))
        return NULL;
    PlanRequest request = {device, device_target(device, &session->settings),
                           .waits = session->settings.compile == COMPILE_AND_WAIT};
    LoadedPlan *plan = needed_plan(session, subgraph, &request, error);
    if (!plan || !plan->is_ready || plan->joining == JOINING_FAILED ||
        !repays_joining(session, subgraph, plan))
        return plan;
    request.target.joins_steps = true;
    plan->joining = JOINING_UNTRIED;
    /* A loop that is resident from its first trip has no kernels for going on without that. */
    if (request.waits ||
        (subgraph->loop && loop_history(&session->loop_histories, subgraph)->trips == 0))
        return needed_plan(session, subgraph, &request, error);
    return join_in_background(session, subgraph, plan, &request, error);
}

/* One attempt at a subgraph. */
typedef struct {
    const Subgraph *subgraph;
    bool for_reading;
    DeviceSet excluded; /* from it and from the next */
    bool may_retry;     /* after a failure */
} Attempt;

/* Kernels may need less memory than the interpreter in their place. */
static bool judge_interpreter(Session *session, Attempt *attempt, bool done,
                              const bk_error *error) {
    attempt->may_retry = !done && error->status == BK_ERROR_MEMORY;
    session->placer.interpreter_lacked_memory |= attempt->may_retry;
    return done;
}

/* `device` becomes any that stands in. */
static bool load_and_execute(Session *session, Attempt *attempt, Device **device, bk_error *error) {
    const Subgraph *subgraph = attempt->subgraph;
    if (spares_driver(session, subgraph, *device)) {
        *device = device_interpreter();
        return judge_interpreter(session, attempt,
                                 interpret_subgraph(session, subgraph, NULL, error), error);
    }
    LoadedPlan *plan = plan_for(session, subgraph, *device, error);
    if (plan && !plan->is_ready)
        plan = stand_in_or_wait(session, subgraph, plan, attempt->excluded, device, error);
    if (!plan)
        return false;
    session->plans.interpreted = (*device)->backend ? NULL : plan;
    if (!(*device)->backend)
        return judge_interpreter(session, attempt,
                                 interpret_subgraph(session, subgraph, &plan->plan, error), error);
    bool done = execute_plan(session, subgraph, plan, attempt->for_reading, error);
    if (!plan->is_ready)
        return judge_interpreter(session, attempt, done, error);
    attempt->may_retry = !done && plan_gives_way(plan, error);
    return done;
}

static bool run_on(Session *session, Attempt *attempt, Device **device, bk_error *error) {
    Device *chosen = *device;
    if (!chosen->backend)
        return interpret_subgraph(session, attempt->subgraph, NULL, error);
    chosen->occupants++;
    bool done = load_and_execute(session, attempt, device, error);
    chosen->occupants--;
    return done;
}

/* Whether the error is the device's own, so that another device might do better. */
static bool is_fault_of(Device *device, const bk_error *error) {
    if (!device->backend)
        return false;
    if (error->status == BK_ERROR_DEVICE && device->driver)
        device_finish(device, &(bk_error){0}); /* to learn whether it is lost */
    return error->status == BK_ERROR_COMPILE || error->status == BK_ERROR_DEVICE ||
           error->status == BK_ERROR_VERIFY ||
           (error->status == BK_ERROR_MEMORY && !device_is_host(device));
}

static bool make_attempt(Session *session, Attempt *attempt, bk_error *error) {
    const Subgraph *subgraph = attempt->subgraph;
    Device *fixed = session_fixed_device(session), *device = fixed;
    if (is_host_work(subgraph, attempt->for_reading))
        device = fixed = device_interpreter();
    else if (!fixed)
        device = place_subgraph(session, subgraph, attempt->for_reading, attempt->excluded, error);
    else if (!device_suits(device, subgraph, &session->settings, error))
        return false;
    if (!device)
        return false;

    DeviceSet sound = session->store.devices & ~devices_lost() & ~device_bit(device);
    if (run_on(session, attempt, &device, error))
        return true;
    if (attempt->may_retry)
        return false;
    if (sound & devices_lost()) {
        attempt->may_retry = true; /* an input was lost elsewhere, which the next trace finds */
    } else if (is_fault_of(device, error) && !fixed &&
               (!subgraph->kernel ||
                user_kernel_may_move(subgraph, &session->settings,
                                     attempt->excluded | device_bit(device), error))) {
        placement_failed(session, device, subgraph->key, error);
        attempt->excluded |= device_bit(device);
        attempt->may_retry = true;
    }
    return false;
}

static bool compute_traced(Session *session, const Subgraph *subgraph, int count,
                           Node *const *wanted, bool for_reading, bk_error *error) {
    Attempt attempt = {.for_reading = for_reading};
    while (subgraph && (attempt.subgraph = settle(session, subgraph, count, wanted, error))) {
        attempt.may_retry = false;
        if (make_attempt(session, &attempt, error)) {
            error->status = BK_OK;
            return true;
        }
        subgraph = attempt.may_retry ? session_trace(session, count, wanted, error) : NULL;
    }
    return false;
}

bool compute_subgraph(Session *session, int count, Node *const *wanted, bk_error *error) {
    return compute_traced(session, session_trace(session, count, wanted, error), count, wanted,
                          false, error);
}

static bool none_has_failed(int count, Node *const *wanted, bk_error *error) {
    for (int i = 0; i < count; i++) {
        if (wanted[i]->kind == NODE_FAILED) {
            *error = node_failure(wanted[i]);
            return false;
        }
    }
    return true;
}

Device *predict_device(Session *session, const Subgraph *subgraph, bool for_reading,
                       bk_error *error) {
    if (is_host_work(subgraph, for_reading))
        return device_interpreter();
    Device *device = session_fixed_device(session);
    if (device)
        return device_suits(device, subgraph, &session->settings, error) ? device : NULL;
    Placer untouched = session->placer;
    device = place_subgraph(session, subgraph, for_reading, 0, error);
    session->placer = untouched;
    if (device)
        error->status = BK_OK;
    return device;
}

const Subgraph *trace_for_showing(Session *session, int count, Node *const *wanted,
                                  bk_error *error) {
    const Subgraph *subgraph = session_trace(session, count, wanted, error);
    if (subgraph && subgraph->has_trivial) {
        recogniser_forget(&session->recogniser); /* whose nodes may be about to be settled */
        subgraph = session_trace(session, count, wanted, error);
        subgraph = subgraph ? settle(session, subgraph, count, wanted, error) : NULL;
    }
    return subgraph && none_has_failed(count, wanted, error) ? subgraph : NULL;
}

bool evaluate(Session *session, int count, Node *const *wanted, bool for_reading, bk_error *error) {
    if (session->is_tracing)
        return FAIL(error, BK_ERROR_ARGUMENT,
                    "nothing can be read or computed in a callback of bk_while, which is called "
                    "once to record all trips");
    Distributor *distributor = session->distributor;
    if (distributor && !distributor->is_working)
        return distributor->evaluate(distributor, count, wanted, for_reading, false, error);
    recogniser_forget(&session->recogniser);
    const Subgraph *subgraph = session_trace(session, count, wanted, error);
    if (subgraph && (subgraph->kernel || subgraph->loop))
        subgraph = run_calls(session, subgraph, error)
                       ? session_trace(session, count, wanted, error)
                       : NULL;
    if (!compute_traced(session, subgraph, count, wanted, for_reading, error))
        return false;
    session->graph.kept_count = 0;
    session->graph.pinned_bytes = 0;
    return none_has_failed(count, wanted, error);
}

bool flush_shards(Session *session, bk_error *error) {
    Distributor *distributor = session->distributor;
    return !distributor || session->is_tracing ||
           distributor->evaluate(distributor, 0, NULL, false, true, error);
}
