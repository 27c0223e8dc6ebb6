#include "runtime/loops/plain.h"

#include "backend/backend.h"
#include "base/numbers.h"
#include "plan/loops.h"
#include "plan/sweeps.h"
#include "runtime/exec/calls.h"
#include "runtime/exec/evaluate.h"
#include "transform/split.h"

enum { LARGE_WALK = 1 << 14 };

/* Unlike session_new_data, it never computes anything to make room. */
static Node *new_table(void *maker, bk_dtype dtype, const bk_shape *shape, void **elements) {
    Session *session = maker;
    bk_error ignored;
    size_t bytes = (size_t)shape_count(shape) * dtype_size(dtype);
    Buffer *buffer = buffer_new(&session->store, bytes, device_interpreter(), &ignored);
    if (buffer) {
        buffer->is_fresh = true;
        *elements = buffer->host->memory;
    }
    return session_data_of(session, dtype, shape, buffer, &ignored);
}

void prepare_for_plain_loops(Session *session) {
    session->recogniser.graph = &session->graph;
    session->recogniser.new_data = new_table;
    session->recogniser.maker = session;
}

typedef struct {
    Session *session;
    Builder builder;
    const Node *loop;
    Obstacle obstacle;
    bool is_resident, is_swept; /* in spite of that */
} ObstacleSearch;

static bool find_obstacle_in_parts(ObstacleSearch *search, const Node *loop, int splits,
                                   bk_error *error) {
    Session *session = search->session;
    const Subgraph *subgraph = session_trace_loop(session, loop, error);
    if (!subgraph)
        return false;
    Arena *arena = &search->builder.arena;
    search->obstacle = find_obstacle(subgraph, find_operands(subgraph, arena), arena);
    Split split;
    if (splits == MAX_SPLITS || !split_loop(&search->builder, loop, search->obstacle.kind, &split))
        return true;
    return find_obstacle_in_parts(search, split.first, splits + 1, error) &&
           (search->obstacle.kind != OBSTACLE_NONE ||
            find_obstacle_in_parts(search, split.second, splits + 1, error));
}

/* On the device that it would have if it went on, or on the CPU if that is the interpreter. */
static bool could_be_resident(Session *session, const Subgraph *subgraph) {
    bk_error ignored;
    const Device *device = predict_device(session, subgraph, false, &ignored);
    if (device && !device->backend)
        device = device_of_backend(&cpu_backend, 0);
    if (!device || device_obstacle(device))
        return false;
    Target target = device_target(device, &session->settings);
    return plan_could_be_resident(subgraph, &target);
}

/* The fewest slices that fill any large array which the loop walks, or 0 if there is none. */
static int64_t least_walk(const Node *loop) {
    int64_t least = 0;
    for (int place = 0; place < loop_width(loop); place++) {
        int64_t count = loop_carried(loop, place)->count;
        int64_t slices = count / loop_product(loop, place)->count;
        if (loop_walks(loop, place) && count >= LARGE_WALK)
            least = least == 0 ? slices : min_i64(least, slices);
    }
    return least;
}

/* A short loop is replayed, which would copy what it walks. So a walk must promise a long one. */
static bool search_for_obstacle(void *state, bk_error *error) {
    ObstacleSearch *search = state;
    Session *session = search->session;
    if (!find_obstacle_in_parts(search, search->loop, 0, error))
        return false;
    Node *longer = builder_recount(&search->builder, search->loop, LONG_LOOP);
    for (int place = 0; place < loop_width(longer); place++)
        builder_final(&search->builder, longer, place);
    const Subgraph *subgraph = session_trace_loop(session, longer, error);
    if (!subgraph)
        return false;
    LoopHistory *history = loop_history(&session->loop_histories, subgraph);
    int64_t walk = least_walk(longer);
    history->fuses = search->obstacle.kind == OBSTACLE_NONE;
    history->is_long |= walk >= LONG_LOOP;
    Arena *arena = &search->builder.arena;
    search->is_swept =
        !history->fuses && !subgraph->has_trivial &&
        loop_may_be_swept(longer, find_operands(subgraph, arena), session->settings.sweeps, arena);
    search->is_resident = !history->fuses && !search->is_swept &&
                          (walk == 0 || walk >= LONG_LOOP) && !subgraph->has_trivial &&
                          could_be_resident(session, subgraph);
    return true;
}

/* A loop that would only be replayed is left to the program, which records its trips anyway. */
static bool is_worth_a_node(Session *session, uint64_t hash, const char *site) {
    Recogniser *recogniser = &session->recogniser;
    uint64_t key = hash;
    for (int dtype = 0; dtype < DTYPE_COUNT; dtype++)
        key = key * 31 + (uint64_t)recogniser->tables[dtype].columns;
    AcceptedLoop *known = &session->loop_histories.accepted[(key >> 32) % HISTORY_COUNT];
    recogniser->is_slow = known->is_resident;
    if (known->key == key)
        return true;

    ObstacleSearch search = {session, {.graph = &session->graph}, recogniser->loop, {0}, false,
                             false};
    bk_error ignored;
    bool is_answered = arena_run(&search.builder.arena, search_for_obstacle, &search, &ignored);
    bool is_kernel = is_answered && (search.obstacle.kind == OBSTACLE_NONE || search.is_resident ||
                                     search.is_swept);
    if (is_kernel) {
        *known = (AcceptedLoop){key, search.is_resident};
        recogniser->is_slow = search.is_resident;
    } else if (is_answered) {
        LoopNote note = loop_note(hash, site, STRATEGY_REPLAYED, search.obstacle);
        note_loop(&session->loop_notes, &note);
    }
    builder_clear(&search.builder);
    return is_kernel;
}

static bool is_known_not_to_fuse(Session *session, uint64_t hash) {
    const LoopNote *note = find_loop_note(&session->loop_notes, hash);
    return note && !obstacle_may_pass(note->obstacle);
}

/* Only an iteration that is like the one before shows that there is a loop to speak of. */
static void note_obstacle(Session *session, const IterationHash *hash, const char *site,
                          Obstacle obstacle) {
    if (obstacle.kind == OBSTACLE_NONE && hash->was_read)
        obstacle.kind = OBSTACLE_READ;
    const LoopNote *known = find_loop_note(&session->loop_notes, hash->current);
    if (obstacle.kind == OBSTACLE_NONE || hash->current != hash->previous ||
        (known && known->obstacle == obstacle.kind))
        return;
    LoopNote note = loop_note(hash->current, site, STRATEGY_REPLAYED, obstacle);
    if (obstacle.kind == OBSTACLE_READ)
        note.culprit_site = hash->read_site;
    note_loop(&session->loop_notes, &note);
}

static bool extends_loop(Session *session, const IterationHash *hash, const Iteration *iteration,
                         Node **finals) {
    Recogniser *recogniser = &session->recogniser;
    Obstacle obstacle;
    if (!recogniser_offer(recogniser, iteration->count, iteration->kept, iteration->site, finals,
                          &obstacle)) {
        note_obstacle(session, hash, iteration->site, obstacle);
        return false;
    }
    if (!recogniser->has_new_body || is_worth_a_node(session, hash->current, iteration->site))
        return true;
    for (int i = 0; i < iteration->count; i++)
        node_release(&session->graph, finals[i]);
    return false;
}

static void go_on_with(Session *session, const Iteration *iteration, Node **states) {
    Node *recorded[MAX_KEPT_IN_LOOP];
    for (int i = 0; i < iteration->count; i++)
        recorded[i] = node_retain(iteration->kept[i]);
    for (int i = 0; i < iteration->count; i++) {
        if (states[i] != recorded[i])
            iteration->rebind(iteration->state, i, states[i]);
        iteration->kept[i] = states[i];
    }
    recogniser_advance(&session->recogniser, iteration->count, recorded, states);
}

static void go_on_with_same_states(const Recogniser *recogniser, const Iteration *iteration) {
    for (int k = 0; k < iteration->count; k++) {
        int i = recogniser->order[k];
        if (iteration->kept[i] != recogniser->kept[i].state)
            iteration->rebind(iteration->state, i, recogniser->kept[i].state);
        iteration->kept[i] = recogniser->kept[i].state;
    }
}

static IterationFate fate_of_trip(Recogniser *recogniser) {
    if (!recogniser_is_full(recogniser))
        return ITERATION_JOINED_LOOP;
    recogniser_forget(recogniser);
    return ITERATION_FILLED_LOOP;
}

/* The device can then be at work on it while the host records what follows. */
static bool run_ended_loop(Session *session, Node *loop, bk_error *error) {
    if (loop)
        node_retain(loop);
    recogniser_forget(&session->recogniser);
    bool is_wanted = loop && loop->references > 1 && !session->is_tracing;
    node_release(&session->graph, loop);
    return !is_wanted || compute_loop(session, loop, error);
}

/* The iteration before has waited in vain to begin a loop. Alone, it has the plan of any other. */
static bool run_waiting_iteration(Session *session, const Iteration *next, bk_error *error) {
    Recogniser *recogniser = &session->recogniser;
    bool is_pending = false;
    for (int i = 0; i < next->count; i++)
        graph_unkeep(&session->graph, next->kept[i]);
    for (int i = 0; i < recogniser->kept_count; i++) {
        Node *state = recogniser->kept[i].state;
        if (node_is_pending(state) && !graph_keep(&session->graph, state))
            return FAIL_NO_MEMORY(error);
        is_pending |= node_is_pending(state);
    }
    recogniser_forget(recogniser);
    return !is_pending || evaluate(session, 0, NULL, false, error);
}

/* The interpreter is the oracle for all this, and ranks must see the same graph. */
static bool recognises_loops(const Session *session) {
    return !session->distributor && session_fixed_device(session) != device_interpreter();
}

void session_missed_iteration(Session *session, int count, Node **kept) {
    if (!recognises_loops(session) || session->recogniser.loop || count > MAX_KEPT_IN_LOOP)
        return;
    for (int i = 0; i < count; i++)
        node_retain(node_retain(kept[i]));
    recogniser_advance(&session->recogniser, count, kept, kept);
}

bool follow_plain_loop(Session *session, const Iteration *iteration, IterationFate *fate,
                       bk_error *error) {
    IterationHash hash = session->iteration;
    session->iteration = (IterationHash){.previous = hash.current, .mark = session->graph.serial};
    *fate = ITERATION_PLAIN;
    if (!recognises_loops(session))
        return true;

    if (recogniser_repeat(&session->recogniser, iteration->count, iteration->kept)) {
        go_on_with_same_states(&session->recogniser, iteration);
        *fate = fate_of_trip(&session->recogniser);
        return true;
    }

    Node *states[MAX_KEPT_IN_LOOP], *loop = session->recogniser.loop;
    bool is_long = session->graph.serial - hash.mark >= LONG_ITERATION;
    bool may_loop = iteration->count <= MAX_KEPT_IN_LOOP &&
                    (loop || !is_known_not_to_fuse(session, hash.current));
    if (may_loop && extends_loop(session, &hash, iteration, states)) {
        go_on_with(session, iteration, states);
        *fate = fate_of_trip(&session->recogniser);
        return true;
    }
    bool plans_apart = !loop && is_long && !session->is_tracing;
    if (plans_apart ? !run_waiting_iteration(session, iteration, error)
                    : !run_ended_loop(session, loop, error))
        return false;
    if (!may_loop || is_known_not_to_fuse(session, hash.current))
        return true;
    for (int i = 0; i < iteration->count; i++)
        states[i] = node_retain(iteration->kept[i]);
    go_on_with(session, iteration, states);
    *fate = ITERATION_MAY_BEGIN_LOOP;
    return true;
}
