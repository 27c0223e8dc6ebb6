/* Sessions, and the choice of when to cut the graph. */
#include "runtime/session.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "runtime/cache/background.h"
#include "runtime/devices/exit_guard.h"
#include "runtime/exec/calls.h"
#include "runtime/exec/evaluate.h"
#include "runtime/exec/interpret.h"
#include "runtime/loops/plain.h"
#include "runtime/loops/run.h"
#include "runtime/profiling/spans.h"

enum {
    /* Iterations that do not build on each other gain no weight, and gather until this many
     * results are kept. */
    MOST_KEPT = 256,
    /* An iteration, or a program that marks none, is cut here, or at twice this rather than store
     * an expansion. */
    BACKSTOP_WEIGHT = 4096,
    /* The same for sharded nodes, which are counted and not weighed. */
    BACKSTOP_BACKLOG = 1536,
    /* Pending work may keep this much released data alive, or a few times its own size. */
    PINNED_BYTES = 32 << 20,
    PINNED_FACTOR = 3
};

static atomic_int session_count;

Session *session_new(void) {
    Session *session = calloc(1, sizeof *session);
    if (!session)
        return NULL;
    session->graph.release_buffer = buffer_release;
    session->store.stats = &session->stats;
    prepare_for_plain_loops(session);
    session_count++;
    return session;
}

void session_free(Session *session) {
    FpMode mode = runtime_enter();
    for (int number = 0; number < MAX_DEVICES; number++) {
        signals_drop(&session->uses[number].tickets);
        signals_drop(&session->uses[number].barrier);
        signals_drop(&session->uses[number].fault);
    }
    session_unpin(session, 0);
    recogniser_free(&session->recogniser);
    plan_cache_clear(&session->plans);
    subgraph_free(&session->traced);
    graph_free(&session->graph);
    store_free(&session->store);
    free(session->explanation);
    free(session);
    if (--session_count == 0)
        background_cancel();
    spans_flush();
    pool_trim();
    runtime_leave(mode);
}

Graph *session_graph(Session *session) {
    return &session->graph;
}

Tape *session_tape(Session *session) {
    return &session->recogniser.tape;
}

const Settings *session_settings(const Session *session) {
    return &session->settings;
}

/* Sets `device` to NULL for "auto". */
static bool open_named(const char *id, Device **device, bk_error *error) {
    *device = NULL;
    if (strcmp(id, "auto") == 0)
        return true;
    FpMode mode = runtime_enter();
    *device = device_named(id, error);
    bool ready = *device && device_open(*device, error);
    runtime_leave(mode);
    return ready;
}

static bool follow_process_settings(const Settings *settings, bk_error *error) {
    FpMode mode = runtime_enter();
    bool followed = spans_follow_settings(settings, error);
    runtime_leave(mode);
    return followed && devices_follow_setting(settings->config, error);
}

bool session_configure(Session *session, const Settings *settings, bk_error *error) {
    Device *device;
    bool is_opening = !session->settings.device[0];
    if ((is_opening && !follow_process_settings(settings, error)) ||
        !open_named(settings->device, &device, error))
        return false;
    session->settings = *settings;
    session->named_device = device;
    return true;
}

void session_distribute(Session *session, Distributor *distributor) {
    session->distributor = distributor;
}

bool session_pin(Session *session, int depth, const char *device, bk_error *error) {
    Pin pin = {.depth = depth};
    if (!open_named(device, &pin.device, error) || !session_submit(session, 0, NULL, error))
        return false;
    Pin *kept = malloc(sizeof *kept);
    if (!kept)
        return FAIL_NO_MEMORY(error);
    session_unpin(session, depth);
    pin.outer = session->pin;
    *kept = pin;
    session->pin = kept;
    return true;
}

bool session_is_pinned(const Session *session, int depth) {
    return session->pin && session->pin->depth >= depth;
}

void session_unpin(Session *session, int depth) {
    while (session_is_pinned(session, depth)) {
        Pin *outer = session->pin->outer;
        free(session->pin);
        session->pin = outer;
    }
}

bool session_submit(Session *session, int count, Node *const *nodes, bk_error *error) {
    FpMode mode = runtime_enter();
    bool done = evaluate(session, count, nodes, false, error);
    runtime_leave(mode);
    return done;
}

static bool pins_too_much(const Session *session, size_t own_bytes) {
    size_t pinned = session->graph.pinned_bytes;
    return pinned > PINNED_BYTES && pinned / PINNED_FACTOR > own_bytes;
}

/* A cut stores every kept node, so a state of many arrays counts as a whole. */
static size_t kept_bytes(const Graph *graph) {
    size_t bytes = 0;
    for (int i = 0; i < graph->kept_count; i++)
        bytes += graph->kept[i] ? node_bytes(graph->kept[i]) : 0;
    return bytes;
}

void session_recalled(Session *session, const Node *node) {
    hash_recorded(&session->iteration, node);
}

bool session_recorded(Session *session, Node *node, bk_error *error) {
    if (!node_is_pending(node))
        return true;
    hash_recorded(&session->iteration, node);
    if (node_is_constant_expression(node)) {
        FpMode mode = fp_mode_enter();
        bool done = interpret_scalar(session, node, error);
        fp_mode_leave(mode);
        return done;
    }
    if (session->is_tracing)
        return true;
    if (node->spread != SPREAD_WHOLE)
        return session->distributor->backlog <= BACKSTOP_BACKLOG ||
               session_submit(session, 1, &node, error);
    int weight = node->weight - session->waiting_weight;
    bool is_overdue = weight > 2 * BACKSTOP_WEIGHT;
    bool is_due =
        weight > BACKSTOP_WEIGHT || (session->graph.pinned_bytes > PINNED_BYTES &&
                                     node->weight > 1 && pins_too_much(session, node_bytes(node)) &&
                                     pins_too_much(session, kept_bytes(&session->graph)));
    if (!is_overdue && (!is_due || node_is_expansion(node) || node_cost(node) == 0))
        return true;
    session->was_cut |= weight > BACKSTOP_WEIGHT;
    return session_submit(session, 1, &node, error);
}

/* Keeps the pending ones, and finds the greatest weight and the total size of those that are whole.
 */
static bool keep_all(Session *session, const Iteration *iteration, int *weight, size_t *bytes) {
    for (int i = 0; i < iteration->count; i++) {
        Node *node = iteration->kept[i];
        if (!node_is_pending(node))
            continue;
        if (!graph_keep(&session->graph, node))
            return false;
        if (node->spread != SPREAD_WHOLE)
            continue;
        *weight = node->weight > *weight ? node->weight : *weight;
        *bytes += node_bytes(node);
    }
    return true;
}

static bool end_iteration(Session *session, const Iteration *iteration, bk_error *error) {
    int64_t own_weight = session->graph.serial - session->iteration.mark;
    IterationFate fate;
    if (!follow_plain_loop(session, iteration, &fate, error))
        return false;
    if (session->is_tracing)
        return true;
    int weight = 0;
    size_t bytes = 0;
    if (!keep_all(session, iteration, &weight, &bytes))
        return FAIL_NO_MEMORY(error);
    const Distributor *distributor = session->distributor;
    if (distributor && distributor->backlog >= ITERATION_WEIGHT && !flush_shards(session, error))
        return false;
    /* What is left of an iteration that was cut would move the next one's cuts. */
    bool may_wait = fate == ITERATION_MAY_BEGIN_LOOP && !session->was_cut;
    bool has_gathered = weight - (may_wait ? own_weight : 0) >= ITERATION_WEIGHT ||
                        (!distributor && session->graph.kept_count >= MOST_KEPT);
    bool is_due = fate == ITERATION_FILLED_LOOP || pins_too_much(session, bytes) ||
                  (fate != ITERATION_JOINED_LOOP && has_gathered);
    session->waiting_weight = may_wait && !is_due ? (int)min_i64(own_weight, BACKSTOP_WEIGHT) : 0;
    session->was_cut = false;
    return !is_due || evaluate(session, 0, NULL, false, error);
}

bool session_end_iteration(Session *session, const Iteration *iteration, bk_error *error) {
    FpMode mode = runtime_enter();
    bool done = end_iteration(session, iteration, error);
    runtime_leave(mode);
    return done;
}

void session_released(Session *session) {
    recogniser_forget_if_idle(&session->recogniser);
}

void session_set_tracing(Session *session, bool is_tracing) {
    recogniser_forget(&session->recogniser);
    session->is_tracing = is_tracing;
}

bool session_is_tracing(const Session *session) {
    return session->is_tracing;
}

/* Sharded nodes are lowered as a whole graph, in which no loop can stand. */
bool session_run_loop(Session *session, Node *loop, bk_error *error) {
    FpMode mode = runtime_enter();
    bool done =
        session->distributor ? run_loop(session, loop, error) : compute_loop(session, loop, error);
    runtime_leave(mode);
    return done;
}

static bool evaluate_for_reading(Session *session, int count, Node *const *nodes, bk_error *error) {
    for (int i = 0; i < count; i++) {
        if (node_is_pending(nodes[i])) {
            session->iteration.was_read = true;
            session->iteration.read_site = nodes[i]->site;
        }
    }
    return evaluate(session, count, nodes, true, error);
}

/* A context that waits for a device is one that keeps it busy. */
static Device *occupy_source(const Node *node) {
    if (node->kind != NODE_DATA || !node->buffer->remote[0])
        return NULL;
    Device *device = node->buffer->remote[0]->device;
    device->occupants++;
    return device;
}

/* Into `destination` if there is one, and otherwise points `elements` at them. */
static bool deliver(Node *node, const bk_destination *destination, const void **elements,
                    bk_error *error) {
    Device *awaited = occupy_source(node);
    bool done;
    if (destination && node->kind == NODE_DATA) {
        done = buffer_read(node->buffer, destination->data, error);
    } else {
        *elements = host_elements(node, error);
        done = *elements != NULL;
        if (done && destination)
            memcpy(destination->data, *elements, destination->bytes);
    }
    if (awaited)
        awaited->occupants--;
    return done;
}

bool session_fetch(Session *session, int count, Node *const *nodes, const void **elements,
                   bk_error *error) {
    FpMode mode = runtime_enter();
    bool done = evaluate_for_reading(session, count, nodes, error);
    for (int i = 0; done && i < count; i++)
        done = deliver(nodes[i], NULL, &elements[i], error);
    runtime_leave(mode);
    return done;
}

bool session_read(Session *session, int count, Node *const *nodes,
                  const bk_destination *destinations, bk_error *error) {
    FpMode mode = runtime_enter();
    bool done = evaluate_for_reading(session, count, nodes, error);
    const void *elements;
    for (int i = 0; done && i < count; i++)
        done = deliver(nodes[i], &destinations[i], &elements, error);
    runtime_leave(mode);
    return done;
}

bool session_sync(Session *session, bk_error *error) {
    FpMode mode = runtime_enter();
    bool done = flush_shards(session, error) && evaluate(session, 0, NULL, false, error);
    DeviceSet busy = session->store.devices & ~session->reported_lost;
    for (Device *device; done && (device = device_take(&busy));) {
        device->occupants++;
        done = device_finish(device, error);
        device->occupants--;
        if (!done)
            session->reported_lost |= device_bit(device);
    }
    runtime_leave(mode);
    return done;
}

void session_stats(const Session *session, bk_stats *stats) {
    *stats = session->stats;
}

uint64_t session_live_bytes(const Session *session) {
    return session->stats.live_bytes;
}

uint64_t session_launches_on(const Session *session, const char *device) {
    for (int number = 0; number < MAX_DEVICES; number++)
        if (session->uses[number].launches && strcmp(device_numbered(number)->info.id, device) == 0)
            return session->uses[number].launches;
    return 0;
}
