/* Sessions, and the choice of when to cut the graph. */
#include "runtime/session.h"

#include <stdlib.h>
#include <string.h>

#include "base/fp_mode.h"
#include "runtime/evaluate.h"
#include "runtime/interpret.h"

enum {
    /* Iterations gather into one plan until this many nodes are pending. */
    ITERATION_WEIGHT = 96,
    /* A program that marks no iterations is cut here, or at twice this rather than store an
     * expansion. */
    BACKSTOP_WEIGHT = 1536,
    /* Pending work may keep this much released data alive, or a few times its own size. */
    PINNED_BYTES = 32 << 20,
    PINNED_FACTOR = 3
};

Session *session_new(void) {
    Session *session = calloc(1, sizeof *session);
    if (!session)
        return NULL;
    session->graph.release_buffer = buffer_release;
    session->store.stats = &session->stats;
    return session;
}

void session_free(Session *session) {
    FpMode mode = fp_mode_enter();
    for (int number = 0; number < MAX_DEVICES; number++) {
        signals_drop(&session->uses[number].tickets);
        signals_drop(&session->uses[number].fault);
    }
    plan_cache_clear(&session->plans);
    outline_free(&session->outline);
    graph_free(&session->graph);
    store_free(&session->store);
    free(session);
    pool_trim();
    fp_mode_leave(mode);
}

Graph *session_graph(Session *session) {
    return &session->graph;
}

const Settings *session_settings(const Session *session) {
    return &session->settings;
}

bool session_configure(Session *session, const Settings *settings, bk_error *error) {
    Device *device = NULL;
    if (strcmp(settings->device, "auto") != 0) {
        FpMode mode = fp_mode_enter();
        device = device_named(settings->device, error);
        bool ready = device && device_open(device, error);
        fp_mode_leave(mode);
        if (!ready)
            return false;
    }
    session->settings = *settings;
    session->named_device = device;
    return true;
}

/* Takes over one reference to `buffer`. */
static Node *new_data(Session *session, bk_dtype dtype, const bk_shape *shape, Buffer *buffer,
                      bk_error *error) {
    Node *node = node_new(&session->graph, NODE_DATA, dtype, shape, 0, NULL);
    if (node) {
        node->buffer = buffer;
    } else {
        buffer_release(buffer);
        (void)FAIL_NO_MEMORY(error);
    }
    return node;
}

Node *session_new_data(Session *session, bk_dtype dtype, const bk_shape *shape, void **elements,
                       bk_error *error) {
    size_t bytes = (size_t)shape_count(shape) * bk_dtype_size(dtype);
    Buffer *buffer = buffer_new(&session->store, bytes, device_interpreter(), error);
    if (!buffer)
        return NULL;
    *elements = buffer->host->memory;
    return new_data(session, dtype, shape, buffer, error);
}

Node *session_alias_data(Session *session, Node *data, const bk_shape *shape, bk_error *error) {
    data->buffer->references++;
    return new_data(session, data->dtype, shape, data->buffer, error);
}

bool session_submit(Session *session, int count, Node *const *nodes, bk_error *error) {
    FpMode mode = fp_mode_enter();
    bool done = evaluate(session, count, nodes, false, error);
    fp_mode_leave(mode);
    return done;
}

static bool is_constant_expression(const Node *node) {
    bool constant = node->shape.rank == 0 && node_is_pointwise(node);
    for (int i = 0; constant && i < node->input_count; i++)
        constant = node->inputs[i]->kind == NODE_CONSTANT;
    return constant;
}

static bool pins_too_much(const Session *session, size_t own_bytes) {
    size_t pinned = session->graph.pinned_bytes;
    return pinned > PINNED_BYTES && pinned / PINNED_FACTOR > own_bytes;
}

bool session_recorded(Session *session, Node *node, bk_error *error) {
    if (!node_is_pending(node))
        return true;
    if (is_constant_expression(node)) {
        FpMode mode = fp_mode_enter();
        bool done = interpret_node(session, node, error);
        fp_mode_leave(mode);
        return done;
    }
    bool is_overdue = node->weight > 2 * BACKSTOP_WEIGHT;
    bool is_due = node->weight > BACKSTOP_WEIGHT ||
                  (session->graph.pinned_bytes > PINNED_BYTES && node->weight > 1 &&
                   pins_too_much(session, node_bytes(node)));
    if (is_overdue || (is_due && !node_is_expansion(node) && node_cost(node) > 0))
        return session_submit(session, 1, &node, error);
    return true;
}

bool session_end_iteration(Session *session, int count, Node *const *kept, bk_error *error) {
    int weight = 0;
    size_t bytes = 0;
    for (int i = 0; i < count; i++) {
        if (!node_is_pending(kept[i]))
            continue;
        if (!graph_keep(&session->graph, kept[i]))
            return FAIL_NO_MEMORY(error);
        weight = kept[i]->weight > weight ? kept[i]->weight : weight;
        bytes = node_bytes(kept[i]) > bytes ? node_bytes(kept[i]) : bytes;
    }
    if (weight >= ITERATION_WEIGHT || pins_too_much(session, bytes))
        return session_submit(session, 0, NULL, error);
    return true;
}

bool session_fetch(Session *session, int count, Node *const *nodes, const void **elements,
                   bk_error *error) {
    FpMode mode = fp_mode_enter();
    bool done = evaluate(session, count, nodes, true, error);
    for (int i = 0; done && i < count; i++) {
        elements[i] = host_elements(nodes[i], error);
        done = elements[i] != NULL;
    }
    fp_mode_leave(mode);
    return done;
}

bool session_sync(Session *session, bk_error *error) {
    FpMode mode = fp_mode_enter();
    bool done = evaluate(session, 0, NULL, false, error);
    for (int number = 0; done && number < MAX_DEVICES; number++) {
        const Device *device = device_numbered(number);
        if (session->uses[number].launches && !device_is_host(device))
            done = device->backend->finish(device->driver, error);
    }
    fp_mode_leave(mode);
    return done;
}

void session_stats(const Session *session, bk_stats *stats) {
    *stats = session->stats;
}

uint64_t session_launches_on(const Session *session, const char *device) {
    for (int number = 0; number < MAX_DEVICES; number++)
        if (session->uses[number].launches && strcmp(device_numbered(number)->info.id, device) == 0)
            return session->uses[number].launches;
    return 0;
}
