#include "api/assignments.h"

#include <string.h>

#include "runtime/session.h"

enum {
    /* Two statements in a row on one variable are not yet a loop. */
    LEAST_STREAK = 2,
    /* An occasional extra call, such as a progress report, differs from the iterations before and
     * after it. */
    MAX_DOUBTS = 2,
    /* A loop that outgrows either of these is marked, whatever it reads. */
    MOST_SPELT_TRIPS = 32,
    MOST_SPELT_NODES = 512
};

static const Assignment *earlier(const Assignments *assignments, int distance) {
    return &assignments->recent[(assignments->count - (uint64_t)distance) % REMEMBERED];
}

static bool is_same_statement(const Assignment *a, const Assignment *b) {
    return a->variable == b->variable && a->last_call == b->last_call;
}

static bool continues_loop(Assignments *assignments) {
    const Assignment *next = &assignments->next, *last = earlier(assignments, assignments->period);
    assignments->doubts = next->calls == last->calls ? 0 : assignments->doubts + 1;
    return is_same_statement(next, last) && assignments->doubts <= MAX_DOUBTS;
}

/* The value's node, or NULL if that has been computed or freed. */
static Node *pending_value(const Assignment *assignment) {
    Node *node = assignment->node;
    bool is_same = node && node->references > 0 && node->serial == assignment->node_serial;
    return is_same && node_is_pending(node) ? node : NULL;
}

/* Pending nodes that were made after some point. */
typedef struct {
    int64_t after;
    uint64_t visit;
    int count;
    Node *nodes[MOST_SPELT_NODES];
} Walk;

static void reach(Walk *walk, Node *node) {
    if (node && node->visit != walk->visit && node->serial > walk->after && node_is_pending(node) &&
        walk->count < MOST_SPELT_NODES) {
        node->visit = walk->visit;
        walk->nodes[walk->count++] = node;
    }
}

/* Lists the nodes of the last two trips. False unless the second builds on all of the first. */
static bool walk_two_trips(Walk *walk, const Assignments *assignments, int period) {
    reach(walk, assignments->next.node);
    for (int distance = 1; distance < period; distance++)
        reach(walk, pending_value(earlier(assignments, distance)));
    for (int i = 0; i < walk->count; i++)
        for (int k = 0; k < walk->nodes[i]->input_count; k++)
            reach(walk, walk->nodes[i]->inputs[k]);
    for (int distance = period; distance < 2 * period; distance++) {
        const Node *value = pending_value(earlier(assignments, distance));
        if (!value || value->visit != walk->visit)
            return false;
    }
    return walk->count < MOST_SPELT_NODES;
}

/* Whether the latest trip reads an array that the trip before could have read, and did not. */
static bool takes_another_array(const Assignments *assignments, int period, Graph *graph) {
    Walk walk = {earlier(assignments, 2 * period)->graph_serial, ++graph->visit, 0, {0}};
    if (!walk_two_trips(&walk, assignments, period))
        return false;
    int64_t first_assigned = earlier(assignments, 2 * period - 1)->node_serial;
    int64_t first_ended = earlier(assignments, period)->graph_serial;
    uint64_t read_before = ++graph->visit;
    for (Node **node = walk.nodes; node < walk.nodes + walk.count; node++)
        for (int k = 0; (*node)->serial <= first_ended && k < (*node)->input_count; k++)
            (*node)->inputs[k]->visit = read_before;
    for (Node **node = walk.nodes; node < walk.nodes + walk.count; node++) {
        for (int k = 0; k < (*node)->input_count; k++) {
            const Node *input = (*node)->inputs[k];
            if (input->visit != read_before && input->serial < first_assigned && input->count > 1)
                return true;
        }
    }
    return false;
}

static bool spells_an_expression(const Assignments *assignments, int period, Graph *graph) {
    int trips = assignments->streaks[period - 1] / period + 1;
    int64_t nodes = trips * (graph->serial - earlier(assignments, period)->graph_serial);
    return trips <= MOST_SPELT_TRIPS && nodes <= MOST_SPELT_NODES &&
           takes_another_array(assignments, period, graph);
}

/* The shortest run that the next assignment completes once more, or 0. */
static int find_period(Assignments *assignments, Graph *graph) {
    const Assignment *next = &assignments->next;
    for (int period = 1; period <= MAX_PERIOD; period++) {
        const Assignment *last = earlier(assignments, period);
        int *streak = &assignments->streaks[period - 1];
        if (is_same_statement(next, last))
            *streak = next->calls == last->calls ? *streak + 1 : 1;
        else
            *streak = 0;
        if (*streak >= LEAST_STREAK && *streak % period == 0 &&
            !spells_an_expression(assignments, period, graph)) {
            memset(assignments->streaks, 0, sizeof assignments->streaks);
            return period;
        }
    }
    return 0;
}

/* A loop may be found in the middle of an iteration, whose local variables are then alive. Returns
 * how many assignments ago the latest iteration ended, which is where the fewest arrays were. */
static int find_phase(const Assignments *assignments) {
    int period = assignments->period, phase = 0;
    uint32_t fewest = earlier(assignments, period)->handles;
    for (int distance = 1; distance < period; distance++) {
        if (earlier(assignments, distance)->handles < fewest) {
            fewest = earlier(assignments, distance)->handles;
            phase = distance;
        }
    }
    return phase;
}

void assignments_note(Assignments *assignments, const bk_array *variable, Graph *graph,
                      Node *node) {
    assignments->next.variable = (uintptr_t)variable;
    assignments->next.value = *variable;
    assignments->next.handles = UINT32_MAX;
    assignments->next.node = node;
    assignments->next.node_serial = node ? node->serial : 0;
    assignments->next.graph_serial = graph->serial;
    if (assignments->period > 0 && continues_loop(assignments)) {
        assignments->phase = (assignments->phase + 1) % assignments->period;
    } else {
        assignments->period = find_period(assignments, graph);
        assignments->phase = assignments->period > 0 ? find_phase(assignments) : 0;
        assignments->doubts = 0;
        assignments->has_marked = false;
    }
    assignments->owes_mark =
        assignments->period > 0 && (assignments->owes_mark || assignments->phase == 0);
    assignments->recent[assignments->count++ % REMEMBERED] = assignments->next;
    assignments->next = (Assignment){0};
}

int assignments_list(const Assignments *assignments, bk_array values[MAX_PERIOD]) {
    for (int i = 0; i < assignments->period; i++)
        values[i] = earlier(assignments, assignments->period - i)->value;
    return assignments->period;
}

int assignments_list_missed(const Assignments *assignments, const Handles *handles,
                            Node *nodes[MAX_PERIOD]) {
    int period = assignments->period, count = 0;
    if (assignments->has_marked ||
        handles->graph->serial - earlier(assignments, period + 1)->graph_serial < LONG_ITERATION)
        return 0;
    for (int distance = period; distance > 0; distance--) {
        if (!handles_find(handles, earlier(assignments, distance)->value.id))
            continue;
        nodes[count] = pending_value(earlier(assignments, period + distance));
        if (!nodes[count++])
            return 0;
    }
    return count;
}
