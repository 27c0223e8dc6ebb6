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
static bool settle_trivial(Session *session, bk_error *error) {
    for (int i = 0; i < session->subgraph.entries.count; i++) {
        Node *node = session->subgraph.entries.items[i].node;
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

/* An array with no copy left fails for good, and so does whatever needs it, but nothing else. */
static void fail_lost_inputs(Session *session) {
    Subgraph *subgraph = &session->subgraph;
    for (int i = 0; i < subgraph->entries.count; i++) {
        Node *node = subgraph->entries.items[i].node;
        bk_error loss;
        if (node->kind == NODE_DATA && !buffer_check(node->buffer, &loss)) {
            node_become_failed(&session->graph, node, &loss);
            subgraph->has_trivial = true;
        }
    }
}

/* For a subgraph that has just been traced. */
static bool settle(Session *session, int count, Node *const *wanted, bk_error *error) {
    Subgraph *subgraph = &session->subgraph;
    if (session->store.has_spoiled || (session->store.devices & devices_lost()))
        fail_lost_inputs(session);
    return !subgraph->has_trivial ||
           (settle_trivial(session, error) &&
            subgraph_trace(subgraph, &session->graph, count, wanted, error));
}

static bool trace(Session *session, int count, Node *const *wanted, bk_error *error) {
    return subgraph_trace(&session->subgraph, &session->graph, count, wanted, error);
}

/* A few scalar operations are not worth a launch, unless the host would have to wait for them. */
static bool is_host_work(const Subgraph *subgraph, bool for_reading) {
    bool is_suited = subgraph->is_scalar;
    for (int i = 0; is_suited && !for_reading && i < subgraph->entries.count; i++) {
        const Node *node = subgraph->entries.items[i].node;
        is_suited = node->kind != NODE_DATA || node->buffer->host;
    }
    return is_suited;
}

static bool repays_joining(Session *session, LoadedPlan *plan) {
    bool is_early = target_joins_early(&plan->plan.target);
    if (!plan_might_join(&plan->plan, &session->subgraph))
        return false;
    if (session->subgraph.loop)
        return is_early || loop_has_lasted(&session->loop_notes, session->subgraph.key.low);
    return ++plan->runs > (is_early ? RUNS_BEFORE_JOINING : RUNS_BEFORE_JOINING_LATE);
}

LoadedPlan *plan_for(Session *session, Device *device, bk_error *error) {
    if (!device_open(device, error))
        return NULL;
    Target target = device_target(device, &session->settings);
    LoadedPlan *plan = plan_cache_get(&session->plans, &session->subgraph, device, &target,
                                      &session->stats, error);
    if (!plan || !repays_joining(session, plan))
        return plan;
    target.joins_steps = true;
    return plan_cache_get(&session->plans, &session->subgraph, device, &target, &session->stats,
                          error);
}

static bool load_and_execute(Session *session, Device *device, bool for_reading, bool *may_retry,
                             bk_error *error) {
    LoadedPlan *plan = plan_for(session, device, error);
    bool done = plan && execute_plan(session, plan, for_reading, error);
    *may_retry = plan && !done && plan_gives_way(plan, error);
    return done;
}

static bool run_on(Session *session, Device *device, bool for_reading, bool *may_retry,
                   bk_error *error) {
    if (!device->backend)
        return interpret_subgraph(session, error);
    device->occupants++;
    bool done = load_and_execute(session, device, for_reading, may_retry, error);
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

/* One attempt at the subgraph. If it fails, `excluded` has the devices that are not to get another.
 */
static bool attempt(Session *session, bool for_reading, DeviceSet *excluded, bool *may_retry,
                    bk_error *error) {
    Device *fixed = session_fixed_device(session), *device = fixed;
    if (is_host_work(&session->subgraph, for_reading))
        device = fixed = device_interpreter();
    else if (!fixed)
        device = place_subgraph(session, for_reading, *excluded, error);
    else if (!device_suits(device, session, error))
        return false;
    if (!device)
        return false;

    DeviceSet sound = session->store.devices & ~devices_lost() & ~device_bit(device);
    Hash key = session->subgraph.key;
    bool is_users = session->subgraph.kernel != NULL;
    if (run_on(session, device, for_reading, may_retry, error))
        return true;
    if (*may_retry)
        return false;
    if (sound & devices_lost()) {
        *may_retry = true; /* an input was lost elsewhere, which the next trace finds */
    } else if (is_fault_of(device, error) && !fixed &&
               (!is_users ||
                user_kernel_may_move(session, *excluded | device_bit(device), error))) {
        placement_failed(session, device, key, error);
        *excluded |= device_bit(device);
        *may_retry = true;
    }
    return false;
}

static bool compute_traced(Session *session, int count, Node *const *wanted, bool for_reading,
                           bk_error *error) {
    DeviceSet excluded = 0;
    bool may_retry;
    do {
        may_retry = false;
        if (settle(session, count, wanted, error) &&
            attempt(session, for_reading, &excluded, &may_retry, error)) {
            error->status = BK_OK;
            return true;
        }
    } while (may_retry && trace(session, count, wanted, error));
    return false;
}

bool compute_subgraph(Session *session, int count, Node *const *wanted, bk_error *error) {
    return trace(session, count, wanted, error) &&
           compute_traced(session, count, wanted, false, error);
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

Device *foresee_device(Session *session, bool for_reading, bk_error *error) {
    if (is_host_work(&session->subgraph, for_reading))
        return device_interpreter();
    Device *device = session_fixed_device(session);
    if (device)
        return device_suits(device, session, error) ? device : NULL;
    Placer untouched = session->placer;
    device = place_subgraph(session, for_reading, 0, error);
    session->placer = untouched;
    if (device)
        error->status = BK_OK;
    return device;
}

Device *foresee(Session *session, int count, Node *const *wanted, bk_error *error) {
    if (!trace(session, count, wanted, error))
        return NULL;
    if (session->subgraph.has_trivial) {
        recogniser_forget(&session->recogniser); /* whose nodes may be about to be settled */
        if (!trace(session, count, wanted, error) || !settle(session, count, wanted, error))
            return NULL;
    }
    return none_has_failed(count, wanted, error) ? foresee_device(session, true, error) : NULL;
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
    if (!trace(session, count, wanted, error))
        return false;
    bool has_calls = session->subgraph.kernel || session->subgraph.loop;
    if ((has_calls && !(run_calls(session, error) && trace(session, count, wanted, error))) ||
        !compute_traced(session, count, wanted, for_reading, error))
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
