#include "runtime/exec/interpret.h"

#include "ref/ref.h"
#include "runtime/profiling/spans.h"

const void *host_elements(Node *node, bk_error *error) {
    if (node->kind == NODE_CONSTANT)
        return &node->bits;
    if (node->kind == NODE_DATA)
        return buffer_bring(node->buffer, device_interpreter(), error);
    *error = node_failure(node);
    return NULL;
}

bool fail_gather(Session *session, Node *gather, bk_error *error) {
    const char *site = gather->view->site;
    if (gather->view->complaint)
        error_set(error, BK_ERROR_INDEX, "%s%s%s", site ? site : "", site ? ": " : "",
                  gather->view->complaint);
    else
        error_set(error, BK_ERROR_INDEX, "an index%s%s is out of range for an array of shape %s",
                  site ? " used at " : "", site ? site : "",
                  shape_text(&gather->inputs[0]->shape).text);
    node_become_failed(&session->graph, gather, error);
    return false;
}

bool interpret_node(Session *session, Node *node, bk_error *error) {
    const void *inputs[MAX_VIEW_INPUTS];
    for (int i = 0; i < node->input_count; i++) {
        inputs[i] = host_elements(node->inputs[i], error);
        if (!inputs[i])
            return false;
    }

    if (node->shape.rank == 0 && node_is_pointwise(node)) {
        uint64_t bits = 0;
        if (!ref_compute(node, inputs, &bits, error))
            return false;
        node_become_constant(&session->graph, node, bits);
        return true;
    }

    Buffer *buffer = buffer_new(&session->store, node_bytes(node), device_interpreter(), error);
    if (!buffer)
        return false;
    Span span = span_begin(device_interpreter(), SPAN_ON_HOST);
    bool is_computed = ref_compute(node, inputs, buffer->host->memory, error);
    if (span.device)
        span_interpreted(&span, node);
    if (!is_computed) {
        buffer_release(buffer);
        return error->status == BK_ERROR_INDEX && fail_gather(session, node, error);
    }
    node_become_data(&session->graph, node, buffer);
    session->uses[device_interpreter()->number].launches++;
    session->stats.launches++;
    return true;
}

bool interpret_subgraph(Session *session, bk_error *error) {
    if (session->subgraph.loop.repeat)
        return subgraph_refuse_repeat(error);
    /* Computing a node can free only those before it. */
    for (int i = 0; i < session->subgraph.entries.count; i++) {
        Node *node = session->subgraph.entries.items[i].node;
        if (node_is_pending(node) && !interpret_node(session, node, error))
            return false;
    }
    return true;
}
