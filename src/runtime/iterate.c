/*
 * Behind bk_while. The host records each trip from the traced callbacks, so trips are ordinary
 * plans. At first it reads the condition after each. Once trips prove small and on a GPU, they
 * become resident (resident.h) if they can. Otherwise they are predicated: each keeps the old state
 * if the condition has failed, so the host can run ahead and look at the condition only now and
 * then, and late.
 */
#include <string.h>

#include "base/numbers.h"
#include "runtime/devices/exit_guard.h"
#include "runtime/exec/evaluate.h"
#include "runtime/exec/interpret.h"
#include "runtime/resident.h"

#include "beck/loops.h"

enum {
    /* A shorter loop would not repay a resident kernel, or those that predication needs. */
    TRIPS_BEFORE_RESIDING = 2,
    TRIPS_BEFORE_PREDICATING = 16,
    /* Trips between looks at the condition. Up to two strides are run in vain. */
    LEAST_STRIDE = 3,
    LONGEST_STRIDE = 16,
    STRIDE_SHARE = 16
};

typedef struct {
    Session *session;
    Graph *graph;
    const LoopFunctions *functions;
    bk_error *error;
    int count;
    /* The loop holds a reference to each of these that is not NULL. */
    Node **state;
    Node *goes_on; /* whether another trip is due */
    Node *trips;   /* a counter, once trips are predicated */
    Node *awaited; /* an earlier `goes_on`, on its way to the host */
    Hash key;      /* of the subgraph of trip TRIPS_BEFORE_RESIDING */
} Loop;

static void replace(Loop *loop, Node **slot, Node *node) {
    node_release(loop->graph, *slot);
    *slot = node;
}

static bool submit(Loop *loop, bool prefetches) {
    bool is_kept = true;
    for (int i = 0; i <= loop->count; i++) {
        Node *node = i < loop->count ? loop->state[i] : loop->trips;
        if (node && node_is_pending(node))
            is_kept &= graph_keep(loop->graph, node);
    }
    if (!is_kept)
        return FAIL_NO_MEMORY(loop->error);
    return evaluate(loop->session, 1, &loop->goes_on, prefetches, loop->error) &&
           flush_shards(loop->session, loop->error);
}

static bool read_scalar(Loop *loop, Node *node, void *value) {
    const void *elements = host_elements(node, loop->error);
    if (elements)
        memcpy(value, elements, node_bytes(node));
    return elements != NULL;
}

static bool test_state(Loop *loop, bool *goes_on) {
    replace(loop, &loop->goes_on, NULL);
    if (!graph_function_apply(&loop->functions->condition, loop->graph, loop->state,
                              &loop->goes_on))
        return FAIL_NO_MEMORY(loop->error);
    return submit(loop, true) && read_scalar(loop, loop->goes_on, goes_on);
}

static bool record_plain_trip(Loop *loop) {
    Node *next[BK_MAX_LOOP_STATE];
    if (!graph_function_apply(&loop->functions->body, loop->graph, loop->state, next))
        return FAIL_NO_MEMORY(loop->error);
    for (int i = 0; i < loop->count; i++)
        replace(loop, &loop->state[i], next[i]);
    return true;
}

static bool record_predicated_trip(Loop *loop) {
    Node *next[BK_MAX_LOOP_STATE], *holds = NULL, *due = loop->goes_on;
    if (!graph_function_apply(&loop->functions->body, loop->graph, loop->state, next))
        return FAIL_NO_MEMORY(loop->error);
    bool is_whole = graph_function_apply(&loop->functions->condition, loop->graph, next, &holds);
    for (int i = 0; i < loop->count; i++) {
        if (next[i] != loop->state[i]) {
            loop->state[i] = node_new_op(loop->graph, OP_select, due, next[i], loop->state[i]);
            is_whole &= loop->state[i] != NULL;
        }
        node_release(loop->graph, next[i]);
    }
    Node *one_or_none = node_new(loop->graph, NODE_CAST, BK_I64, &due->shape, 1, &due);
    replace(loop, &loop->trips, node_new_op(loop->graph, OP_add, loop->trips, NULL, one_or_none));
    replace(loop, &loop->goes_on, node_new_op(loop->graph, OP_logical_and, due, NULL, holds));
    return (is_whole && loop->trips && loop->goes_on) || FAIL_NO_MEMORY(loop->error);
}

static bool run_predicated(Loop *loop, int64_t most, int64_t *trips) {
    loop->trips = session_import(loop->session, BK_I64, &(bk_shape){0}, trips, loop->error);
    if (!loop->trips)
        return false;
    bool goes_on = true;
    for (int64_t issued = *trips, next_look = issued; goes_on && issued < most; issued++) {
        bool looks = issued == next_look;
        if (!record_predicated_trip(loop) || !submit(loop, looks))
            return false;
        if (!looks)
            continue;
        if (loop->awaited && !read_scalar(loop, loop->awaited, &goes_on))
            return false;
        replace(loop, &loop->awaited, node_retain(loop->goes_on));
        next_look += min_i64(LEAST_STRIDE + issued / STRIDE_SHARE, LONGEST_STRIDE);
    }
    return read_scalar(loop, loop->trips, trips);
}

/* A trip past the end must do no harm, so it may check no index and run no kernel of a user's. */
static bool can_overrun(const GraphFunction *function) {
    for (int i = function->parameter_count; i < function->nodes.count; i++) {
        const Node *node = function->nodes.items[i];
        if (node_is_opaque(node) ||
            (node->kind == NODE_VIEW && node->attributes.view.edge == EDGE_ERROR))
            return false;
    }
    return true;
}

/* The GPU on which the last trip, whose subgraph the session has, was small; or NULL. */
static Device *gpu_of_small_trip(const Loop *loop) {
    const Node *flag = loop->goes_on;
    const Block *remote = flag->kind == NODE_DATA ? flag->buffer->remote[0] : NULL;
    if (loop->session->distributor)
        return NULL; /* Ranks on different devices would make different numbers of trips. */
    bool suits = remote && loop->session->subgraph.work < SMALL_WORK &&
                 device_target(remote->device, &loop->session->settings).shape == SHAPE_GPU &&
                 can_overrun(&loop->functions->body) && can_overrun(&loop->functions->condition);
    return suits ? remote->device : NULL;
}

/* False if the loop has yet to end, because it cannot be resident after all. */
static bool run_resident(Loop *loop, int64_t most, int64_t *trips) {
    for (Progress progress = {.goes_on = true}; progress.goes_on && *trips < most;) {
        if (!run_resident_trips(loop->session, loop->functions, loop->state,
                                (int)min_i64(MAX_TRIPS, most - *trips), &progress))
            return false;
        *trips += progress.trips;
    }
    return true;
}

static KnownLoop *recall(const Loop *loop, const Device *gpu) {
    Hash key = loop->key;
    key.low += (uint64_t)gpu->number;
    KnownLoop *known = &loop->session->known_loops[key.low % KNOWN_LOOPS];
    if (!hash_equal(known->key, key))
        *known = (KnownLoop){key,
                             target_joins_early(&gpu->info.target) ? TRIPS_BEFORE_RESIDING
                                                                   : TRIPS_BEFORE_PREDICATING,
                             true};
    return known;
}

typedef enum { HANDOVER_NONE, HANDOVER_DONE, HANDOVER_FAILED } Handover;

/* Leaves the remaining trips, of which one is due, to a GPU if that would pay. */
static Handover hand_over(Loop *loop, int64_t most, int64_t *trips) {
    if (*trips == TRIPS_BEFORE_RESIDING)
        loop->key = loop->session->subgraph.key;
    Device *gpu = *trips >= TRIPS_BEFORE_RESIDING ? gpu_of_small_trip(loop) : NULL;
    KnownLoop *known = gpu ? recall(loop, gpu) : NULL;
    if (!known || *trips < known->plain_trips)
        return HANDOVER_NONE;

    if (!known->can_reside) {
        known->plain_trips = TRIPS_BEFORE_RESIDING;
        return run_predicated(loop, most, trips) ? HANDOVER_DONE : HANDOVER_FAILED;
    }
    int64_t plain_trips = *trips;
    if (run_resident(loop, most, trips)) {
        /* A single trip gains nothing, and leaves its kernel to be verified again. */
        if (*trips == plain_trips + 1 && *trips <= TRIPS_BEFORE_PREDICATING)
            known->plain_trips = *trips;
        else if (plain_trips >= TRIPS_BEFORE_PREDICATING) /* the wait was for the compiler's sake */
            known->plain_trips = TRIPS_BEFORE_RESIDING;
        return HANDOVER_DONE;
    }
    *known = (KnownLoop){known->key, TRIPS_BEFORE_PREDICATING, false};
    return HANDOVER_NONE;
}

static bool run(Loop *loop, int64_t most, int64_t *trips) {
    for (*trips = 0; *trips < most; ++*trips) {
        bool goes_on = false;
        if (!test_state(loop, &goes_on))
            return false;
        if (!goes_on)
            break;
        Handover handover = hand_over(loop, most, trips);
        if (handover != HANDOVER_NONE)
            return handover == HANDOVER_DONE;
        if (!record_plain_trip(loop))
            return false;
    }
    /* The last trip's condition is not needed, but leaving it out would take other kernels. */
    if (*trips == most && can_overrun(&loop->functions->condition))
        return test_state(loop, &(bool){false});
    return evaluate(loop->session, loop->count, loop->state, false, loop->error);
}

bool session_iterate(Session *session, const LoopFunctions *functions, Node **state, int64_t most,
                     int64_t *trips, bk_error *error) {
    Loop loop = {.session = session,
                 .graph = &session->graph,
                 .functions = functions,
                 .error = error,
                 .count = functions->body.parameter_count,
                 .state = state};
    FpMode mode = runtime_enter();
    bool done = run(&loop, most, trips);
    replace(&loop, &loop.goes_on, NULL);
    replace(&loop, &loop.trips, NULL);
    replace(&loop, &loop.awaited, NULL);
    runtime_leave(mode);
    return done;
}

void session_set_tracing(Session *session, bool is_tracing) {
    session->is_tracing = is_tracing;
}

bool session_is_tracing(const Session *session) {
    return session->is_tracing;
}
