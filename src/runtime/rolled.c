#include "runtime/rolled.h"

#include <stdlib.h>

#include "runtime/exec/evaluate.h"

/* An invariant is stored before the loop, unless it is this many times larger than the state. */
enum { INVARIANT_GROWTH = 8 };

static bool store_leaves(Session *session, const Iteration *trip, bk_error *error) {
    Node *pending[MAX_ROLLED_NODES];
    int count = 0;
    for (int i = 0; i < trip->count; i++) {
        Node *node = trip->nodes[i];
        if (!trip->is_leaf[i] || !node_is_pending(node))
            continue;
        if (node->count / INVARIANT_GROWTH > trip->nodes[trip->results[0]]->count)
            return subgraph_refuse_repeat(error);
        pending[count++] = node;
    }
    return count == 0 || evaluate(session, count, pending, false, error);
}

static int find_changing_numbers(Roll *roll, int *columns) {
    int count = 0;
    for (int column = 0; column < roll->last->number_count; column++) {
        int trip = 1;
        while (trip < roll->trips && roll_row(roll, trip)[column] == roll_row(roll, 0)[column])
            trip++;
        if (trip < roll->trips)
            columns[count++] = column;
    }
    return count;
}

static Node *make_table(Session *session, Roll *roll, int count, const int *columns,
                        bk_error *error) {
    void *elements;
    Node *table =
        session_new_data(session, BK_U64, &(bk_shape){2, {roll->trips, count}}, &elements, error);
    uint64_t *words = elements;
    for (int trip = 0; table && trip < roll->trips; trip++)
        for (int i = 0; i < count; i++)
            *words++ = roll_row(roll, trip)[columns[i]];
    return table;
}

/* With its leaves stored, the trip's subgraph has the very order in which the roll lists it. */
static bool run_trips(Session *session, Roll *roll, bk_error *error) {
    Iteration *trip = roll->last;
    int columns[MAX_ROLLED_NUMBERS];
    TripScalar scalars[MAX_ROLLED_NUMBERS];
    Repeat repeat = {.carries = roll->carries,
                     .scalars = scalars,
                     .carry_count = roll->carry_count,
                     .scalar_count = find_changing_numbers(roll, columns),
                     .trips = trip->count,
                     .table = trip->count + 1,
                     .condition = NO_CONDITION};
    for (int i = 0; i < repeat.scalar_count; i++) {
        scalars[i] = trip->numbers[columns[i]];
        if (scalars[i].axis != WHOLE_CONSTANT)
            trip->nodes[scalars[i].node]->view->coordinates[scalars[i].axis].start = 0;
    }
    Node *results[MAX_ROLLED_RESULTS];
    for (int i = 0; i < trip->result_count; i++)
        results[i] = trip->nodes[trip->results[i]];

    Node *table = make_table(session, roll, repeat.scalar_count, columns, error);
    bool done = table && evaluate_loop(session, &repeat, table, trip->result_count, results, error);
    node_release(&session->graph, table);
    return done;
}

/* The loop's results are among the kept nodes, and must not be computed as they stand: not by the
 * evaluations here, nor by an allocation that wants to make room. */
static bool run_roll(Session *session, Roll *roll, bk_error *error) {
    int kept_count = session->graph.kept_count;
    session->graph.kept_count = 0;
    session->roll = NULL;
    bool done = store_leaves(session, roll->last, error) && run_trips(session, roll, error);
    session->roll = roll;
    session->graph.kept_count = kept_count;
    return done;
}

void drop_unwanted_roll(Session *session) {
    if (session->roll && session->roll->trips > 0 && !roll_is_wanted(session->roll))
        roll_drop(session->roll, &session->graph);
}

void settle_roll(Session *session) {
    drop_unwanted_roll(session);
    Roll *roll = session->roll;
    if (!roll)
        return;
    if (roll->trips > 1) {
        bk_error error;
        bool done = run_roll(session, roll, &error);
        if (done || error.status == BK_ERROR_ARGUMENT)
            roll_remember(roll, done);
        if (!done && node_is_pending(roll->last->nodes[roll->last->results[0]]))
            roll_unroll(roll, &session->graph);
    }
    roll_drop(roll, &session->graph);
}

IterationFate roll_iteration(Session *session, int count, Node *const *kept) {
    if (!session->roll && session_fixed_device(session) != device_interpreter())
        session->roll = calloc(1, sizeof *session->roll);
    Roll *roll = session->roll;
    if (!roll)
        return ITERATION_PLAIN;
    RollState state = roll_extend(roll, &session->graph, count, kept);
    if (state != ROLL_REFUSES)
        return state == ROLL_GROWS ? ITERATION_ROLLED : ITERATION_FILLED_ROLL;
    settle_roll(session);
    roll_restart(roll, &session->graph, count, kept);
    return roll->trips > 0 ? ITERATION_MAY_ROLL : ITERATION_PLAIN;
}
