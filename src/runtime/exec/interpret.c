#include "runtime/exec/interpret.h"

#include <string.h>

#include "ref/loops.h"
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
    const char *site = gather->site;
    if (gather->view->complaint)
        error_set(error, BK_ERROR_INDEX, "%s%s%s", site ? site : "", site ? ": " : "",
                  gather->view->complaint);
    else
        error_set(error, BK_ERROR_INDEX, "an index%s%s is out of range for an array of shape %s",
                  site ? " used at " : "", site ? site : "",
                  shape_text(&gather->inputs[0]->shape).text);
    if (!gather->open_loops)
        node_become_failed(&session->graph, gather, error);
    return false;
}

static void count_launch(Session *session) {
    session->uses[device_interpreter()->number].launches++;
    session->stats.launches++;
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
    count_launch(session);
    return true;
}

static bool commit_final(Session *session, Node *final, const void *elements, bk_error *error) {
    if (final->shape.rank == 0) {
        uint64_t bits = 0;
        memcpy(&bits, elements, node_bytes(final));
        node_become_constant(&session->graph, final, bits);
        return true;
    }
    Buffer *buffer =
        buffer_from(&session->store, elements, node_bytes(final), device_interpreter(), error);
    if (buffer)
        node_become_data(&session->graph, final, buffer);
    return buffer != NULL;
}

typedef struct {
    Session *session;
    const Subgraph *subgraph;
    Arena arena;
} LoopJob;

static bool interpret_loop(void *state, bk_error *error) {
    LoopJob *job = state;
    const Subgraph *subgraph = job->subgraph;
    int count = subgraph->entries.count, first_final = subgraph->loop->number + 1;
    Node **nodes = ARENA_NEW(&job->arena, Node *, count);
    const void **elements = ARENA_NEW(&job->arena, const void *, count);
    for (int n = 0; n < count; n++) {
        nodes[n] = subgraph->entries.items[n].node;
        if (!node_is_pending(nodes[n]) && !(elements[n] = host_elements(nodes[n], error)))
            return false;
    }
    if (!ref_interpret(&(Interpretation){&job->arena, nodes, elements, count, 0}, error))
        return false;
    if (!subgraph->is_scalar)
        count_launch(job->session);
    for (int n = first_final; n < count; n++)
        if (!commit_final(job->session, nodes[n], elements[n], error))
            return false;
    return true;
}

bool interpret_subgraph(Session *session, const Subgraph *subgraph, bk_error *error) {
    if (subgraph->loop) {
        LoopJob job = {.session = session, .subgraph = subgraph};
        bool done = arena_run(&job.arena, interpret_loop, &job, error);
        arena_free(&job.arena);
        return done;
    }
    /* Computing a node can free only those before it. */
    for (int i = 0; i < subgraph->entries.count; i++) {
        Node *node = subgraph->entries.items[i].node;
        if (node_is_pending(node) && !interpret_node(session, node, error))
            return false;
    }
    return true;
}
