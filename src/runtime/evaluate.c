#include "runtime/evaluate.h"

#include "runtime/interpret.h"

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

bool evaluate(Session *session, int count, Node *const *wanted, bool for_reading, bk_error *error) {
    (void)for_reading;
    if (!trace(session, count, wanted, error) || !interpret_outline(session, error))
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
