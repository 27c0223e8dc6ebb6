#include "runtime/resident.h"

#include "runtime/exec/evaluate.h"
#include "runtime/exec/interpret.h"

#include "beck/loops.h"

/* The arrays of a trip: a count of the trips, the condition, and then the caller's state. */
enum { COUNTER, CONDITION, STATE, MAX_ARRAYS = STATE + BK_MAX_LOOP_STATE };

typedef struct {
    Session *session;
    Graph *graph;
    const LoopFunctions *functions;
    int count;
    /* References of its own, or NULL. The condition has no `before`. */
    Node *before[MAX_ARRAYS], *after[MAX_ARRAYS];
    bk_error error;
} Trip;

/* Whether it is already what every trip leaves it as. */
static bool is_settled(const Trip *trip, int index, const Node *state) {
    const GraphFunction *body = &trip->functions->body;
    int result = body->results.items[index];
    return result == index || (result < 0 && body->result_nodes[index] == state);
}

/* What changes gets a node of its own, since the body may also name its array directly. */
static bool take_state(Trip *trip, Node *const *state) {
    for (int i = 0; i < trip->count - STATE; i++) {
        Node **before = &trip->before[STATE + i];
        if (is_settled(trip, i, state[i]))
            *before = node_retain(state[i]);
        else if (state[i]->kind == NODE_DATA)
            *before = session_alias_data(trip->session, state[i], &state[i]->shape, &trip->error);
        if (!*before)
            return false;
    }
    trip->before[COUNTER] =
        session_import(trip->session, BK_I32, &(bk_shape){0}, &(int32_t){0}, &trip->error);
    return trip->before[COUNTER] != NULL;
}

static bool changes(const Trip *trip, int index) {
    return trip->after[index] != trip->before[index];
}

/* A result that is only another array, or the same as an earlier result, becomes a copy. */
static bool separate_result(Trip *trip, int index, int64_t mark) {
    Node *result = trip->after[index];
    bool is_own = node_is_pending(result) && result->serial > mark;
    for (int earlier = 0; earlier < index; earlier++)
        is_own &= trip->after[earlier] != result;
    if (is_own)
        return true;
    trip->after[index] =
        node_new(trip->graph, NODE_RESHAPE, result->dtype, &result->shape, 1, &result);
    node_release(trip->graph, result);
    return trip->after[index] != NULL;
}

static bool record(Trip *trip) {
    const LoopFunctions *functions = trip->functions;
    int64_t mark = trip->graph->serial;
    Node **after = trip->after;
    after[COUNTER] =
        node_new_op(trip->graph, OP_add, trip->before[COUNTER], NULL, node_new_i32(trip->graph, 1));
    bool is_whole =
        after[COUNTER] &&
        graph_function_apply(&functions->body, trip->graph, trip->before + STATE, after + STATE) &&
        graph_function_apply(&functions->condition, trip->graph, after + STATE, after + CONDITION);
    for (int i = 0; is_whole && i < trip->count; i++)
        is_whole = !changes(trip, i) || separate_result(trip, i, mark);
    return is_whole;
}

/* The trip is traced once beforehand, to learn the numbers that its nodes will have. */
static bool launch(Trip *trip, Node *table) {
    Session *session = trip->session;
    for (int i = STATE; i < trip->count; i++)
        if (changes(trip, i) && !graph_keep(trip->graph, trip->after[i]))
            return false;
    if (!subgraph_trace(&session->subgraph, trip->graph, STATE, trip->after, &trip->error))
        return false;

    Carry carries[MAX_ARRAYS];
    int node_count = session->subgraph.entries.count;
    Repeat repeat = {.carries = carries,
                     .trips = node_count,
                     .table = node_count + 1,
                     .condition = trip->after[CONDITION]->number};
    for (int i = 0; i < trip->count; i++)
        if (i != CONDITION && changes(trip, i) && trip->before[i]->visit == trip->graph->visit)
            carries[repeat.carry_count++] =
                (Carry){trip->before[i]->number, trip->after[i]->number};
    return evaluate_loop(session, &repeat, table, STATE, trip->after, &trip->error);
}

static bool read_progress(Trip *trip, Progress *progress) {
    const int32_t *trips = host_elements(trip->after[COUNTER], &trip->error);
    const uint8_t *holds = trips ? host_elements(trip->after[CONDITION], &trip->error) : NULL;
    if (holds)
        *progress = (Progress){*trips, *holds != 0};
    return holds != NULL;
}

bool run_resident_trips(Session *session, const LoopFunctions *functions, Node **state, int most,
                        Progress *progress) {
    Trip trip = {.session = session,
                 .graph = &session->graph,
                 .functions = functions,
                 .count = STATE + functions->body.parameter_count};
    void *no_elements; /* Making data may compute what is kept, so it comes before the trip. */
    Node *table = session_new_data(session, BK_U64, &BK_SHAPE(most, 0), &no_elements, &trip.error);
    bool done = table && take_state(&trip, state) && record(&trip) && launch(&trip, table) &&
                read_progress(&trip, progress);
    node_release(trip.graph, table);
    for (int i = STATE; done && i < trip.count; i++) {
        node_release(trip.graph, state[i - STATE]);
        state[i - STATE] = node_retain(trip.after[i]);
    }
    for (int i = 0; i < trip.count; i++) {
        node_release(trip.graph, trip.before[i]);
        node_release(trip.graph, trip.after[i]);
    }
    return done;
}
