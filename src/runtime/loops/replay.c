#include "runtime/loops/replay.h"

#include <string.h>

#include "base/numbers.h"
#include "graph/view.h"
#include "ref/ref.h"
#include "runtime/exec/evaluate.h"
#include "runtime/exec/interpret.h"

/* Trips between looks at the flag, for a host that runs ahead. Up to two strides are run
 * in vain. */
enum { LEAST_STRIDE = 3, LONGEST_STRIDE = 16, STRIDE_SHARE = 16 };

typedef struct {
    Session *session;
    const Node *loop;
    GraphFunction body;
    Builder trip;     /* what one trip makes */
    Node **arguments; /* the trip's number, then the state with a reference to each */
    Node **state;
    Node *awaited; /* an earlier flag, on its way to the host */
    int64_t trips; /* recorded so far */
    bool runs_ahead, is_spoiled;
} Replay;

static bool read_bool(Node *node, bool *value, bk_error *error) {
    const uint8_t *element = host_elements(node, error);
    *value = element && *element;
    return element != NULL;
}

static bool submit(Session *session, Node *flag, bool for_reading, bk_error *error) {
    return evaluate(session, flag != NULL, &flag, for_reading, error) &&
           flush_shards(session, error);
}

bool read_any(Session *session, Builder *builder, Node *flag, bool *holds, bk_error *error) {
    Node *any = builder_max(builder, flag);
    return submit(session, any, true, error) && read_bool(any, holds, error);
}

/* A view whose starts are now known has them written in. One number of a table becomes
 * a constant. */
static Node *copy_view(Session *session, const Node *node, Node **inputs) {
    Node model = *node;
    View view = *node->view;
    model.view = &view;
    model.input_count = view_operand_count(node);
    for (int axis = 0; axis < inputs[0]->shape.rank; axis++) {
        Coordinate *rule = &view.coordinates[axis];
        if (!rule->start_input)
            continue;
        const Node *start = inputs[rule->start_input];
        if (start->kind != NODE_CONSTANT)
            return node_clone(&session->graph, node, inputs); /* it is an inner loop's */
        rule->start = view_clamp_start(node, axis, dtype_signed_value(start->dtype, start->bits));
        rule->start_input = 0;
    }
    Node *copy = node_clone(&session->graph, &model, inputs);
    bk_error error;
    uint64_t bits = 0;
    bool is_number = copy && copy->shape.rank == 0 && copy->input_count == 1 &&
                     node->input_count > 1 && inputs[0]->kind == NODE_DATA;
    const void *table = is_number ? host_elements(inputs[0], &error) : NULL;
    if (table && ref_compute(copy, &table, &bits, &error))
        node_become_constant(&session->graph, copy, bits);
    return copy;
}

/* As when a program records it, what follows from constants is worked out at once. */
static Node *copy_node(void *state, const Node *node, int place, Node **inputs) {
    (void)place;
    Session *session = state;
    if (node->kind == NODE_RESHAPE && shape_equal(&node->shape, &inputs[0]->shape))
        return node_retain(inputs[0]);
    if (node_has_view(node))
        return copy_view(session, node, inputs);
    Node *copy = node_clone(&session->graph, node, inputs);
    if (copy && node_is_constant_expression(copy))
        interpret_scalar(session, copy, &(bk_error){0});
    return copy;
}

static void record_trip(Replay *replay) {
    int64_t trip = replay->trips++;
    Builder *builder = &replay->trip;
    uint64_t first = replay->loop->inputs[LOOP_TRIP]->inputs[0]->bits;
    replay->arguments[0] = builder_constant(builder, BK_I32, (uint32_t)(first + (uint64_t)trip));
    Node **next = builder_apply(builder, &replay->body, replay->arguments,
                                &(Copier){copy_node, replay->session});
    Node *due = replay->state[LOOP_FLAG];
    for (int place = 0; replay->runs_ahead && place < loop_width(replay->loop); place++)
        next[place] =
            builder_op(builder, OP_select, (Node *[]){due, next[place], replay->state[place]});
    for (int place = 0; place < loop_width(replay->loop); place++) {
        graph_unkeep(builder->graph, replay->state[place]);
        node_release(builder->graph, replay->state[place]);
        replay->state[place] = node_retain(next[place]);
    }
}

/* Returns the greatest weight. */
static int keep_state(Replay *replay) {
    int weight = 0;
    for (int place = 0; place < loop_width(replay->loop); place++) {
        Node *node = replay->state[place];
        if (node_is_pending(node) && !graph_keep(replay->trip.graph, node))
            arena_give_up(&replay->trip.arena);
        weight = node_is_pending(node) && node->weight > weight ? node->weight : weight;
    }
    return weight;
}

/* Each failure settles the gather that met it, so the next attempt gets further. */
static bool compute_state(Replay *replay, bk_error *error) {
    bk_error cause;
    while (!submit(replay->session, NULL, false, &cause)) {
        if (!replay->is_spoiled || cause.status != BK_ERROR_INDEX)
            *error = cause;
        if (cause.status != BK_ERROR_INDEX || replay->session->distributor)
            return false;
        replay->is_spoiled = true;
    }
    return true;
}

static bool replay_counted(Replay *replay, bk_error *error) {
    while (replay->trips < loop_count(replay->loop)) {
        record_trip(replay);
        builder_reset(&replay->trip);
        if (keep_state(replay) >= ITERATION_WEIGHT && !compute_state(replay, error))
            return false;
    }
    return compute_state(replay, error);
}

static bool replay_tested(Replay *replay, bk_error *error) {
    bool goes_on = true;
    if (loop_stops_by_element(replay->loop) &&
        !read_any(replay->session, &replay->trip, replay->state[LOOP_FLAG], &goes_on, error))
        return false;
    for (int64_t trip = 0, next_look = 0; goes_on && trip < loop_count(replay->loop); trip++) {
        record_trip(replay);
        Node *flag = node_retain(builder_max(&replay->trip, replay->state[LOOP_FLAG]));
        Node *earlier = replay->awaited;
        bool looks = trip == next_look;
        builder_reset(&replay->trip);
        builder_own(&replay->trip, flag);
        keep_state(replay);
        if (!submit(replay->session, flag, looks, error))
            return false;
        if (!looks)
            continue;
        if ((earlier || !replay->runs_ahead) &&
            !read_bool(replay->runs_ahead ? earlier : flag, &goes_on, error))
            return false;
        node_release(replay->trip.graph, earlier);
        replay->awaited = node_retain(flag);
        next_look +=
            replay->runs_ahead ? min_i64(LEAST_STRIDE + trip / STRIDE_SHARE, LONGEST_STRIDE) : 1;
    }
    return true;
}

static bool make_trips(void *state, bk_error *error) {
    Replay *replay = state;
    return (loop_is_conditional(replay->loop) ? replay_tested : replay_counted)(replay, error);
}

/* A trip past the end must do no harm. */
static bool can_overrun(const GraphFunction *body) {
    for (int i = body->parameter_count; i < body->nodes.count; i++)
        if (node_may_fail(body->nodes.items[i]) || body->nodes.items[i]->kind == NODE_LOOP)
            return false;
    return true;
}

Replayed replay_loop(Session *session, Builder *builder, const Node *loop, bool may_run_ahead,
                     Node **values, int64_t *trips, bk_error *error) {
    int width = loop_width(loop);
    Replay replay = {session, loop, loop_body(&builder->arena, builder->graph, loop),
                     .trip = {.graph = builder->graph},
                     .arguments = ARENA_NEW(&builder->arena, Node *, 1 + width)};
    replay.runs_ahead = may_run_ahead && can_overrun(&replay.body);
    Node **owned = builder_make_room(builder, width);
    replay.state = replay.arguments + 1;
    for (int place = 0; place < width; place++)
        replay.state[place] = node_retain(loop_initial(loop, place));

    bool done = arena_run(&replay.trip.arena, make_trips, &replay, error);
    builder_clear(&replay.trip);
    *trips = replay.trips;
    node_release(builder->graph, replay.awaited);
    for (int place = 0; place < width; place++)
        values[place] = owned[place] = replay.state[place];
    return !done ? REPLAY_FAILED : replay.is_spoiled ? REPLAY_SPOILED : REPLAY_DONE;
}
