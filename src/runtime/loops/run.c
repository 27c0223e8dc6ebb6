#include "runtime/loops/run.h"

#include <string.h>

#include "base/numbers.h"
#include "plan/loops.h"
#include "runtime/exec/evaluate.h"
#include "runtime/exec/interpret.h"
#include "runtime/exec/stand_ins.h"
#include "runtime/loops/replay.h"
#include "transform/split.h"
#include "verify/verify.h"

enum {
    /* A loop that the host tests goes in chunks, and its strategy is chosen anew for each. */
    FIRST_CHUNK = 16,
    LATER_CHUNK = 256,
    /* A resident loop that has yet to be checked is interpreted whole, and so is kept short. */
    FEWEST_CHECKED_TRIPS = 2,
    MOST_CHECKED_TRIPS = 8,
    CHECKED_WORK = 8 << 20
};

typedef struct {
    LoopNote note;
    int64_t most_trips;
    bool may_run_ahead;   /* if it is replayed */
    LoopHistory *history; /* or NULL */
} Choice;

typedef struct {
    Session *session;
    Builder builder; /* for one chunk */
    int splits;      /* that have led to this loop */
    Node *loop;      /* which is gone once its finals have their values */
    Node *rest;      /* with a reference: what remains after the chunks so far, or NULL at first */
    bool is_done;
} Run;

static bool run_in_chunks(Session *session, Node *loop, int splits, bk_error *error);

static bool store_operands(Run *run, const Node *loop, bk_error *error) {
    Session *session = run->session;
    if (session->distributor)
        return true;
    const Subgraph *subgraph = session_trace_loop(session, loop, error);
    if (!subgraph)
        return false;
    const bool *is_stored = find_operands(subgraph, &run->builder.arena);
    LIST(Node *) pending = {0};
    for (int n = 0; n < subgraph->entries.count; n++)
        if (is_stored[n] && node_is_pending(subgraph->entries.items[n].node))
            LIST_PUSH(&run->builder.arena, pending, subgraph->entries.items[n].node);
    return pending.count == 0 || compute_subgraph(session, pending.count, pending.items, error);
}

static int64_t trips_of_resident(const Settings *settings, const Subgraph *subgraph,
                                 const LoadedPlan *loaded) {
    if (loaded->is_ready &&
        !step_needs_verifying(settings, subgraph, loaded->plan.steps.items, loaded->launches.items))
        return LATER_CHUNK;
    int64_t affordable = (int64_t)(CHECKED_WORK / (subgraph->trip_work + 1));
    return max_i64(min_i64(affordable, MOST_CHECKED_TRIPS), FEWEST_CHECKED_TRIPS);
}

/* What fails here is left for the launch, or for a trip, to meet again and report. */
static Choice choose(Session *session, const Node *loop) {
    bk_error ignored;
    Choice choice = {.note.strategy = STRATEGY_REPLAYED, .most_trips = INT64_MAX};
    const Subgraph *subgraph =
        session->distributor ? NULL : session_trace_loop(session, loop, &ignored);
    if (!subgraph || subgraph->has_trivial)
        return choice;
    Device *device = predict_device(session, subgraph, false, &ignored);
    if (!device)
        return choice;
    const LoadedPlan *loaded =
        device->backend ? plan_for(session, subgraph, device, &ignored) : NULL;
    /* If planning has failed, the launch may yet succeed on another device. */
    LoopStrategy strategy = loaded            ? loaded->plan.strategy
                            : device->backend ? STRATEGY_FUSED
                                              : STRATEGY_INTERPRETED;
    Obstacle obstacle = loaded ? plan_obstacle(&loaded->plan, subgraph) : (Obstacle){0};
    choice.note = loop_note(subgraph->key.low, loop->site, strategy, obstacle);

    choice.history = loop_history(&session->loop_histories, subgraph);
    bool is_tested = loop_is_conditional(loop) && !loop_stops_by_element(loop);
    if (strategy == STRATEGY_RESIDENT) {
        choice.most_trips = trips_of_resident(&session->settings, subgraph, loaded);
    } else if (strategy == STRATEGY_SWEPT) {
        choice.most_trips = loaded->plan.depth;
    } else if (strategy == STRATEGY_REPLAYED && is_tested) {
        bool has_lasted = choice.history->trips > 0;
        choice.most_trips = has_lasted ? LATER_CHUNK : FIRST_CHUNK;
        choice.may_run_ahead = has_lasted && loaded->plan.target.shape == SHAPE_GPU &&
                               loaded->joining != JOINING_AWAITED &&
                               subgraph->trip_work < SMALL_WORK;
    } else {
        choice.most_trips = MAX_TRIPS;
    }
    return choice;
}

/* Gives a final the value of a node that equals it. */
static void settle_final(Graph *graph, Node *final, Node *value) {
    if (!node_is_pending(final) || final == value)
        return;
    if (value->kind == NODE_DATA) {
        value->buffer->references++;
        node_become_data(graph, final, value->buffer);
    } else if (value->kind == NODE_CONSTANT) {
        node_become_constant(graph, final, value->bits);
    } else if (value->kind == NODE_FAILED) {
        bk_error cause = node_failure(value);
        node_become_failed(graph, final, &cause);
    } else {
        node_become_wrapper(graph, final, NODE_RESHAPE, value);
    }
    final->spread = node_is_pending(value) ? value->spread : SPREAD_WHOLE;
}

static void settle_finals(Graph *graph, Node *loop, Node *const *values) {
    node_retain(loop);
    for (int place = 0; place < loop_width(loop); place++)
        if (loop->finals[place])
            settle_final(graph, loop->finals[place], values[place]);
    node_release(graph, loop);
}

/* The builder holds those that exist, so that they outlast the loop. */
static Node **hold_finals(Builder *builder, Node *loop, bool makes_all) {
    Node **finals = ARENA_NEW(&builder->arena, Node *, loop_width(loop));
    for (int place = 0; place < loop_width(loop); place++)
        if (makes_all || loop->finals[place] || loop_walks(loop, place))
            finals[place] = builder_final(builder, loop, place);
    return finals;
}

static bool all_are_computed(int count, Node *const *finals) {
    for (int i = 0; i < count; i++)
        if (finals[i] && node_is_pending(finals[i]))
            return false;
    return true;
}

/* After a bad index the loop is replayed, without a warning, to find which arrays it spoils. */
static bool try_launch(Session *session, int count, Node *const *finals) {
    bk_error error;
    bool done = compute_subgraph(session, count, finals, &error);
    for (int i = 0; done && i < count; i++)
        if (finals[i] && finals[i]->kind == NODE_DATA && finals[i]->count == 1)
            buffer_prefetch(finals[i]->buffer, &error);
    if (!done && error.status != BK_ERROR_INDEX)
        log_line(session->stats.fallbacks++ ? LOG_PLANS : LOG_WARNINGS,
                 "a loop runs trip by trip: %s", error.message);
    return all_are_computed(count, finals);
}

static bool try_split(Run *run, Node *loop, Choice *choice) {
    Split split;
    bk_error ignored;
    if (run->splits == MAX_SPLITS ||
        !split_loop(&run->builder, loop, choice->note.obstacle, &split))
        return false;
    choice->note.is_split = true;
    if (choice->history && loop_is_conditional(loop))
        choice->history->trips += loop_count(loop);
    note_loop(&run->session->loop_notes, &choice->note);
    if (!run_in_chunks(run->session, split.first, run->splits + 1, &ignored) ||
        !run_in_chunks(run->session, split.second, run->splits + 1, &ignored))
        return false;
    settle_finals(&run->session->graph, loop, split.finals);
    return true;
}

static bool run_chunk(Run *run, Node *chunk, Node *const *finals, Choice choice, bk_error *error) {
    Session *session = run->session;
    int width = loop_width(chunk);
    choice.note.trips = loop_is_conditional(chunk) ? 0 : loop_count(chunk);
    if (choice.note.strategy == STRATEGY_REPLAYED && try_split(run, chunk, &choice))
        return true;
    bool is_launched =
        choice.note.strategy != STRATEGY_REPLAYED && try_launch(session, width, finals);
    if (!is_launched)
        choice.note.strategy = STRATEGY_REPLAYED;
    /* The scalar loop that a split leaves to the host is not worth a note. */
    if (choice.note.key && !(run->splits > 0 && choice.note.strategy == STRATEGY_INTERPRETED))
        note_loop(&session->loop_notes, &choice.note);
    if (is_launched || (run->rest && stand_in_for_trips(session, chunk)))
        return true;

    Node **values = ARENA_NEW(&run->builder.arena, Node *, width);
    int64_t trips = 0;
    Replayed outcome =
        replay_loop(session, &run->builder, chunk, choice.may_run_ahead, values, &trips, error);
    if (choice.history && (choice.history->trips > 0 || trips >= FIRST_CHUNK))
        choice.history->trips += trips;
    if (outcome != REPLAY_FAILED)
        settle_finals(&session->graph, chunk, values);
    return outcome == REPLAY_DONE;
}

static bool read_count(const Node *loop, int64_t *count, bk_error *error) {
    const void *elements = host_elements(loop->inputs[LOOP_COUNT], error);
    if (elements)
        memcpy(count, elements, sizeof *count);
    return elements != NULL;
}

/* Only elements that stop one by one test their flags before a first trip. For them a vain launch
 * is cheaper than a look before it. */
static bool is_due(Run *run, const Node *loop, int64_t count, bool *goes_on, bk_error *error) {
    *goes_on = count > 0;
    return !*goes_on || run->rest || !loop_is_conditional(loop) || loop_stops_by_element(loop) ||
           read_any(run->session, &run->builder, loop_initial(loop, LOOP_FLAG), goes_on, error);
}

static void finish(Run *run, Node *const *values) {
    if (values)
        settle_finals(&run->session->graph, run->loop, values);
    run->is_done = true;
}

static bool advance(void *state, bk_error *error) {
    Run *run = state;
    Builder *builder = &run->builder;
    Node *rest = run->rest ? run->rest : run->loop, *chunk = rest;
    Node **finals = hold_finals(builder, rest, run->rest != NULL);
    int64_t count;
    bool goes_on;
    if (!store_operands(run, rest, error) || !read_count(rest, &count, error) ||
        !is_due(run, rest, count, &goes_on, error))
        return false;
    if (!goes_on) {
        for (int place = 0; place < loop_width(rest); place++)
            finals[place] = loop_initial(rest, place);
        finish(run, finals);
        return true;
    }

    if (rest->inputs[LOOP_COUNT]->kind != NODE_CONSTANT)
        finals = hold_finals(builder, chunk = builder_recount(builder, rest, count), true);
    Choice choice = choose(run->session, chunk);
    if (choice.most_trips == 0) { /* a sweep, which stores all that is carried */
        finals = hold_finals(builder, chunk, true);
        choice = choose(run->session, chunk);
    }
    int64_t trips = min_i64(count, choice.most_trips);
    if (trips < count)
        finals = hold_finals(builder, chunk = builder_recount(builder, rest, trips), true);
    bool is_all = chunk == run->loop;
    if (!run_chunk(run, chunk, finals, choice, error))
        return false;
    if (trips == count) {
        finish(run, is_all ? NULL : finals);
        return true;
    }

    if (loop_is_conditional(rest) &&
        !read_any(run->session, builder, finals[LOOP_FLAG], &goes_on, error))
        return false;
    if (!goes_on) {
        finish(run, finals);
        return true;
    }
    uint32_t first = (uint32_t)rest->inputs[LOOP_TRIP]->inputs[0]->bits + (uint32_t)trips;
    Node *next = node_retain(builder_restart(builder, rest, finals, first, count - trips));
    node_release(builder->graph, run->rest);
    run->rest = next;
    return true;
}

/* A part of a split loop may have no final that anything needs. */
static bool run_in_chunks(Session *session, Node *loop, int splits, bk_error *error) {
    Run run = {session, {.graph = &session->graph},
               splits,  loop,
               NULL,    .is_done = all_are_computed(loop_width(loop), loop->finals)};
    bool is_sound = true;
    while (is_sound && !run.is_done) {
        is_sound = arena_run(&run.builder.arena, advance, &run, error);
        builder_clear(&run.builder);
    }
    node_release(&session->graph, run.rest);
    return is_sound;
}

bool run_loop(Session *session, Node *loop, bk_error *error) {
    return run_in_chunks(session, loop, 0, error);
}
