#include "runtime/evaluate.h"

#include "runtime/execute.h"
#include "runtime/interpret.h"
#include "runtime/placement.h"

static const Node *failed_input(const Node *node) {
    for (int i = 0; i < node->input_count; i++)
        if (node->inputs[i]->kind == NODE_FAILED)
            return node->inputs[i];
    return NULL;
}

/* Settles the nodes that take no computing, so that no plan ever meets an empty or failed one. */
static bool settle_trivial(Session *session, bk_error *error) {
    for (int i = 0; i < session->outline.entries.count; i++) {
        Node *node = session->outline.entries.items[i].node;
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

static bool trace(Session *session, int count, Node *const *wanted, bk_error *error) {
    Outline *outline = &session->outline;
    if (!outline_trace(outline, &session->graph, count, wanted, error))
        return false;
    return !outline->has_trivial || (settle_trivial(session, error) &&
                                     outline_trace(outline, &session->graph, count, wanted, error));
}

/* A few scalar operations are not worth a launch, unless the host would have to wait for them. */
static bool is_host_work(const Outline *outline, bool for_reading) {
    bool is_suited = outline->is_scalar;
    for (int i = 0; is_suited && !for_reading && i < outline->entries.count; i++) {
        const Node *node = outline->entries.items[i].node;
        is_suited = node->kind != NODE_DATA || node->buffer->host;
    }
    return is_suited;
}

static bool run_on(Session *session, Device *device, bool for_reading, bk_error *error) {
    if (!device->backend)
        return interpret_outline(session, error);
    if (!device_suits(device, session, error) || !device_open(device, error))
        return false;
    Target target = device_target(device, &session->settings);
    LoadedPlan *plan =
        plan_cache_get(&session->plans, &session->outline, device, &target, &session->stats, error);
    return plan && execute_plan(session, plan, for_reading, error);
}

static bool is_fault_of_device(const Device *device, const bk_error *error) {
    return device->backend &&
           (error->status == BK_ERROR_COMPILE || error->status == BK_ERROR_DEVICE ||
            (error->status == BK_ERROR_MEMORY && !device_is_host(device)));
}

static bool compute(Session *session, int count, Node *const *wanted, bool for_reading,
                    bk_error *error) {
    for (DeviceSet excluded = 0;;) {
        if (!trace(session, count, wanted, error))
            return false;
        if (is_host_work(&session->outline, for_reading))
            return interpret_outline(session, error);
        if (session->named_device)
            return run_on(session, session->named_device, for_reading, error);
        Device *device = place_outline(session, excluded);
        if (run_on(session, device, for_reading, error))
            return true;
        if (!is_fault_of_device(device, error))
            return false;
        log_line(LOG_WARNINGS, "moving work off %s: %s", device->info.id, error->message);
        session->stats.fallbacks++;
        excluded |= device_bit(device);
    }
}

bool evaluate(Session *session, int count, Node *const *wanted, bool for_reading, bk_error *error) {
    if (!compute(session, count, wanted, for_reading, error))
        return false;
    session->graph.kept_count = 0;
    session->graph.pinned_bytes = 0;
    for (int i = 0; i < count; i++) {
        if (wanted[i]->kind == NODE_FAILED) {
            *error = node_failure(wanted[i]);
            return false;
        }
    }
    return true;
}
