#include "runtime/exec/evaluate.h"

#include "runtime/devices/placement.h"
#include "runtime/exec/calls.h"
#include "runtime/exec/execute.h"
#include "runtime/exec/interpret.h"
#include "runtime/exec/user_kernels.h"
#include "runtime/loops/notes.h"

/* A joined kernel serves one plan alone, so only a plan that recurs repays compiling it. */
enum { RUNS_BEFORE_JOINING = 2, RUNS_BEFORE_JOINING_LATE = 256 };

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
    bool is_early = target_joins_early(&plan->plan.target);
    if (!plan_might_join(&plan->plan, subgraph))
        return false;
    if (subgraph->loop)
        return is_early || loop_has_lasted(&session->loop_notes, subgraph->key.low);
    return ++plan->runs > (is_early ? RUNS_BEFORE_JOINING : RUNS_BEFORE_JOINING_LATE);
}

LoadedPlan *plan_for(Session *session, const Subgraph *subgraph, Device *device, bk_error *error) {
    if (!device_open(device, error))
        return NULL;
    Target target = device_target(device, &session->settings);
    LoadedPlan *plan =
        plan_cache_get(&session->plans, subgraph, device, &target, &session->stats, error);
    if (!plan || !repays_joining(session, subgraph, plan))
        return plan;
    target.joins_steps = true;
    return plan_cache_get(&session->plans, subgraph, device, &target, &session->stats, error);
}

static bool load_and_execute(Session *session, const Subgraph *subgraph, Device *device,
                             bool for_reading, bool *may_retry, bk_error *error) {
    LoadedPlan *plan = plan_for(session, subgraph, device, error);
    bool done = plan && execute_plan(session, subgraph, plan, for_reading, error);
    *may_retry = plan && !done && plan_gives_way(plan, error);
    return done;
}

static bool run_on(Session *session, const Subgraph *subgraph, Device *device, bool for_reading,
                   bool *may_retry, bk_error *error) {
    if (!device->backend)
        return interpret_subgraph(session, subgraph, NULL, error);
    device->occupants++;
    bool done = load_and_execute(session, subgraph, device, for_reading, may_retry, error);
    device->occupants--;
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

/* One attempt at the subgraph. If it fails, `excluded` has the devices that are not to
 * try again. */
static bool attempt(Session *session, const Subgraph *subgraph, bool for_reading,
                    DeviceSet *excluded, bool *may_retry, bk_error *error) {
    Device *fixed = session_fixed_device(session), *device = fixed;
    if (is_host_work(subgraph, for_reading))
        device = fixed = device_interpreter();
    else if (!fixed)
        device = place_subgraph(session, subgraph, for_reading, *excluded, error);
    else if (!device_suits(device, subgraph, &session->settings, error))
        return false;
    if (!device)
        return false;

    DeviceSet sound = session->store.devices & ~devices_lost() & ~device_bit(device);
    if (run_on(session, subgraph, device, for_reading, may_retry, error))
        return true;
    if (*may_retry)
        return false;
    if (sound & devices_lost()) {
        *may_retry = true; /* an input was lost elsewhere, which the next trace finds */
    } else if (is_fault_of(device, error) && !fixed &&
               (!subgraph->kernel || user_kernel_may_move(subgraph, &session->settings,
                                                          *excluded | device_bit(device), error))) {
        placement_failed(session, device, subgraph->key, error);
        *excluded |= device_bit(device);
        *may_retry = true;
    }
    return false;
}

static bool compute_traced(Session *session, const Subgraph *subgraph, int count,
                           Node *const *wanted, bool for_reading, bk_error *error) {
    DeviceSet excluded = 0;
    while (subgraph && (subgraph = settle(session, subgraph, count, wanted, error))) {
        bool may_retry = false;
        if (attempt(session, subgraph, for_reading, &excluded, &may_retry, error)) {
            error->status = BK_OK;
            return true;
        }
        subgraph = may_retry ? session_trace(session, count, wanted, error) : NULL;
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
