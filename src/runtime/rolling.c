#include "runtime/rolling.h"

#include <string.h>

#include "base/error.h"
#include "codegen/fusion.h"
#include "plan/subgraph.h"

/* A form that the planner has not seen is tried early, so that little is lost if it is refused. */
enum { TRIAL_NODES = 96 };

enum {
    NODE_WORDS = 4 + BK_MAX_RANK + MAX_VIEW_INPUTS + 3 * BK_MAX_RANK,
    WORD_ROOM = 8 * NODE_WORDS
};

typedef struct {
    Iteration *iteration;
    int64_t mark;
    uint64_t visit;
    SubgraphFrame stack[MAX_ROLLED_NODES];
    int depth, reached;
    /* What has yet to be hashed into the iteration's form. */
    int64_t words[WORD_ROOM];
    size_t word_count;
} Walk;

static bool can_repeat(const Node *node) {
    if (node->kind == NODE_VIEW)
        return node->attributes.view.edge != EDGE_ERROR;
    if (node->kind == NODE_REDUCE)
        return !node_is_long_reduction(node);
    return !node_is_pending(node) || (node_fuses(node) && !node_reads_stored(node));
}

static bool add_number(Iteration *iteration, int node, int axis) {
    if (iteration->number_count == MAX_ROLLED_NUMBERS)
        return false;
    iteration->numbers[iteration->number_count++] = (TripScalar){node, axis};
    return true;
}

/* Without edges, a view's starts decide nothing but addresses. */
static bool has_free_starts(const Node *node) {
    return node->kind == NODE_VIEW && node->attributes.view.edge == EDGE_NONE;
}

static void hash_words(Walk *walk) {
    Hash *form = &walk->iteration->form;
    *form = hash_extend(*form, walk->words, walk->word_count * sizeof *walk->words);
    walk->word_count = 0;
}

static bool describe(Walk *walk, const Node *node, bool is_leaf) {
    Iteration *iteration = walk->iteration;
    if (walk->word_count + NODE_WORDS + MAX_ROLLED_RESULTS > WORD_ROOM)
        hash_words(walk);
    int64_t *words = walk->words;
    size_t count = walk->word_count;
    bool fits = node->kind != NODE_CONSTANT || add_number(iteration, node->number, WHOLE_CONSTANT);
    NodeKind kind = is_leaf && node->kind != NODE_CONSTANT ? NODE_DATA : node->kind;
    words[count++] = (int64_t)kind << 16 | (int64_t)node->dtype << 8 | node->shape.rank;
    for (int axis = 0; axis < node->shape.rank; axis++)
        words[count++] = node->shape.dims[axis];
    for (int i = 0; !is_leaf && i < 2; i++)
        words[count++] = (int64_t)node->attributes.words[i];
    for (int i = 0; !is_leaf && i < node->input_count; i++)
        words[count++] = node->inputs[i]->number;
    for (int axis = 0; kind == NODE_VIEW && axis < node->inputs[0]->shape.rank; axis++) {
        const Coordinate *rule = &node->view->coordinates[axis];
        bool is_free = has_free_starts(node) && rule->kind != COORDINATE_INDEXED;
        words[count++] = (int64_t)rule->kind << 32 | rule->from;
        words[count++] = rule->step;
        words[count++] = is_free ? 0 : rule->start;
        fits &= !is_free || add_number(iteration, node->number, axis);
    }
    walk->word_count = count;
    return fits;
}

static bool is_leaf(const Walk *walk, const Node *node) {
    return !node_is_pending(node) || node->serial <= walk->mark;
}

static bool descend(Walk *walk, Node *node) {
    if (node->visit == walk->visit)
        return true;
    if (walk->reached++ == MAX_ROLLED_NODES || node->count == 0 || node->kind == NODE_FAILED ||
        (!is_leaf(walk, node) && !can_repeat(node)))
        return false;
    node->visit = walk->visit;
    walk->stack[walk->depth++] = (SubgraphFrame){node, 0};
    return true;
}

static bool add_result(Walk *walk, Node *result) {
    Iteration *iteration = walk->iteration;
    if (iteration->result_count == MAX_ROLLED_RESULTS || !descend(walk, result))
        return false;
    while (walk->depth > 0) {
        SubgraphFrame *top = &walk->stack[walk->depth - 1];
        Node *node = top->node;
        if (!is_leaf(walk, node) && top->next_input < node->input_count) {
            if (!descend(walk, node->inputs[top->next_input++]))
                return false;
            continue;
        }
        walk->depth--;
        node->number = iteration->count++;
        iteration->nodes[node->number] = node;
        iteration->is_leaf[node->number] = is_leaf(walk, node);
        for (int k = 0; !is_leaf(walk, node) && k < node->input_count; k++)
            iteration->inner_uses += !is_leaf(walk, node->inputs[k]);
        if (!describe(walk, node, is_leaf(walk, node)))
            return false;
    }
    for (int i = 0; i < iteration->result_count; i++)
        if (iteration->results[i] == result->number)
            return true;
    iteration->results[iteration->result_count++] = result->number;
    walk->words[walk->word_count++] = -1 - result->number;
    return true;
}

static Node *result_of(const Iteration *iteration, int i) {
    return iteration->nodes[iteration->results[i]];
}

static int verdict_place(Hash form) {
    return (int)(form.low % REMEMBERED_VERDICTS);
}

static bool is_known_as(const Roll *roll, Hash form, bool is_rollable) {
    int place = verdict_place(form);
    return hash_equal(roll->verdicts[place].form, form) &&
           roll->verdicts[place].is_rollable == is_rollable;
}

void roll_remember(Roll *roll, bool is_rollable) {
    int place = verdict_place(roll->last->form);
    roll->verdicts[place].form = roll->last->form;
    roll->verdicts[place].is_rollable = is_rollable;
}

/* Lists the iteration in the roll's spare room. NULL if it could not be a trip of any loop. */
static Iteration *read_iteration(Roll *roll, Graph *graph, int count, Node *const *kept) {
    Iteration *iteration = &roll->iterations[roll->last == roll->iterations];
    iteration->count = iteration->inner_uses = 0;
    iteration->result_count = iteration->number_count = 0;
    iteration->form = (Hash){0, 0};
    Walk walk;
    walk.iteration = iteration;
    walk.mark = roll->mark;
    walk.visit = ++graph->visit;
    walk.depth = walk.reached = 0;
    walk.word_count = 0;
    for (int i = 0; i < count; i++)
        if (!is_leaf(&walk, kept[i]) &&
            (kept[i]->count < 2 || !add_result(&walk, kept[i]) ||
             !shape_equal(&kept[i]->shape, &result_of(iteration, 0)->shape)))
            return NULL;
    hash_words(&walk);
    return iteration->result_count > 0 && !is_known_as(roll, iteration->form, false) ? iteration
                                                                                     : NULL;
}

static int place_among_results(const Iteration *iteration, const Node *node) {
    int i = iteration->result_count - 1;
    while (i >= 0 && result_of(iteration, i) != node)
        i--;
    return i;
}

/* Reshaping data makes a new node on the same buffer. */
static bool is_same_data(const Node *a, const Node *b) {
    return a == b || (a->kind == NODE_DATA && b->kind == NODE_DATA && a->buffer == b->buffer);
}

/* Each leaf must be a constant, what it was before, or a result of the iteration before. */
static bool find_carries(Roll *roll, const Iteration *next) {
    const Iteration *last = roll->last;
    Carry carries[MAX_ROLLED_RESULTS];
    int count = 0;
    for (int i = 0; i < next->count; i++) {
        const Node *leaf = next->nodes[i];
        if (!next->is_leaf[i] || leaf->kind == NODE_CONSTANT || is_same_data(leaf, last->nodes[i]))
            continue;
        int result = place_among_results(last, leaf);
        /* The first state is about to take this leaf's place, and must have no other. */
        if (result < 0 || last->nodes[i]->visit == leaf->visit)
            return false;
        carries[count++] = (Carry){i, last->results[result]};
    }
    size_t bytes = (size_t)count * sizeof *carries;
    if (count == 0 || (roll->trips > 1 &&
                       (count != roll->carry_count || memcmp(carries, roll->carries, bytes) != 0)))
        return false;
    memcpy(roll->carries, carries, bytes);
    roll->carry_count = count;
    return true;
}

/* Whether the iteration's own nodes have no references but each other's and `allowed` more. A later
 * walk may have numbered them anew. */
static bool is_private(const Iteration *iteration, int allowed) {
    int references = 0;
    for (int i = 0; i < iteration->count; i++)
        references += iteration->is_leaf[i] ? 0 : iteration->nodes[i]->references;
    return references == iteration->inner_uses + allowed;
}

bool roll_is_wanted(const Roll *roll) {
    return !is_private(roll->last, roll->last->result_count);
}

/* The last iteration will vanish, and the next one's temporaries will have other values. */
static bool is_unobserved(const Roll *roll, const Iteration *next) {
    int handles = 0, expected = 0, found = 0;
    for (int i = 0; i < next->result_count; i++) {
        handles += result_of(next, i)->handles;
        found += result_of(roll->last, i)->references - 1;
    }
    for (int i = 0; i < next->count; i++) {
        for (int k = 0; !next->is_leaf[i] && k < next->nodes[i]->input_count; k++) {
            const Node *input = next->nodes[i]->inputs[k];
            expected += place_among_results(roll->last, input) >= 0;
            expected += place_among_results(next, input) >= 0; /* as the last one's do */
        }
    }
    return found == expected && is_private(next, handles);
}

static void add_row(Roll *roll) {
    const Iteration *last = roll->last;
    uint64_t *row = roll_row(roll, roll->trips++);
    for (int i = 0; i < last->number_count; i++) {
        const Node *node = last->nodes[last->numbers[i].node];
        int axis = last->numbers[i].axis;
        row[i] =
            axis == WHOLE_CONSTANT ? node->bits : (uint64_t)node->view->coordinates[axis].start;
    }
}

/* Puts `replacement` in the place of a leaf. */
static void rewire(Iteration *iteration, Graph *graph, int place, Node *replacement) {
    Node *old = iteration->nodes[place];
    for (int i = place + 1; i < iteration->count; i++) {
        Node *node = iteration->nodes[i];
        for (int k = 0; !iteration->is_leaf[i] && k < node->input_count; k++) {
            if (node->inputs[k] == old) {
                node->inputs[k] = node_retain(replacement);
                node_release(graph, old);
            }
        }
    }
    iteration->nodes[place] = replacement;
}

static void release_results(const Iteration *iteration, Graph *graph) {
    for (int i = 0; i < iteration->result_count; i++)
        node_release(graph, result_of(iteration, i));
}

static void adopt(Roll *roll, Iteration *iteration) {
    for (int i = 0; i < iteration->result_count; i++)
        node_retain(result_of(iteration, i));
    roll->last = iteration;
    add_row(roll);
}

RollState roll_extend(Roll *roll, Graph *graph, int count, Node *const *kept) {
    Iteration *last = roll->last;
    Iteration *next = roll->trips > 0 ? read_iteration(roll, graph, count, kept) : NULL;
    if (!next || !hash_equal(next->form, last->form) || !find_carries(roll, next) ||
        !is_unobserved(roll, next))
        return ROLL_REFUSES;

    for (int i = 0; i < roll->carry_count; i++)
        rewire(next, graph, roll->carries[i].state, last->nodes[roll->carries[i].state]);
    release_results(last, graph);
    adopt(roll, next);
    roll->mark = graph->serial;
    for (int i = 0; i < next->result_count; i++) {
        result_of(next, i)->weight = next->count;
        result_of(next, i)->oldest = graph->serial - next->count;
    }
    bool is_due = roll->trips * next->count >= TRIAL_NODES && !is_known_as(roll, next->form, true);
    return is_due || roll->trips == MAX_TRIPS ? ROLL_IS_FULL : ROLL_GROWS;
}

void roll_drop(Roll *roll, Graph *graph) {
    if (roll->trips > 0)
        release_results(roll->last, graph);
    roll->trips = 0;
}

void roll_restart(Roll *roll, Graph *graph, int count, Node *const *kept) {
    roll_drop(roll, graph);
    Iteration *first = read_iteration(roll, graph, count, kept);
    roll->mark = graph->serial;
    if (!first)
        return;
    int handles = 0;
    for (int i = 0; i < first->result_count; i++)
        handles += result_of(first, i)->handles;
    if (is_private(first, handles))
        adopt(roll, first);
}

static Node *clone(Graph *graph, const Node *node, Node *const *copies) {
    Node *inputs[MAX_VIEW_INPUTS];
    for (int k = 0; k < node->input_count; k++)
        inputs[k] = copies[node->inputs[k]->number];
    return node_clone(graph, node, inputs);
}

static void set_numbers(Roll *roll, Node *const *nodes, int trip) {
    const uint64_t *row = roll_row(roll, trip);
    for (int i = 0; i < roll->last->number_count; i++) {
        TripScalar number = roll->last->numbers[i];
        if (number.axis == WHOLE_CONSTANT)
            nodes[number.node]->bits = row[i];
        else
            nodes[number.node]->view->coordinates[number.axis].start = (int64_t)row[i];
    }
}

/* A scalar that was pending when it was met is no constant, whatever it has become since. */
static bool has_constant_at(const Roll *roll, int place) {
    for (int i = 0; i < roll->last->number_count; i++)
        if (roll->last->numbers[i].node == place && roll->last->is_leaf[place])
            return true;
    return false;
}

/* Records one trip again. `states` goes from its inputs to its results, with a reference to each.
 */
static bool replay_trip(Roll *roll, Graph *graph, int trip, Node **states) {
    const Iteration *last = roll->last;
    Node *copies[MAX_ROLLED_NODES] = {0};
    for (int i = 0; i < roll->carry_count; i++)
        copies[roll->carries[i].state] = states[i];
    bool is_whole = true;
    for (int i = 0; is_whole && i < last->count; i++) {
        Node *node = last->nodes[i];
        bool is_shared = last->is_leaf[i] && !has_constant_at(roll, i);
        if (!copies[i])
            copies[i] = is_shared ? node_retain(node) : clone(graph, node, copies);
        is_whole = copies[i] != NULL;
    }
    if (is_whole)
        set_numbers(roll, copies, trip);
    for (int i = 0; i < roll->carry_count; i++)
        states[i] = is_whole ? node_retain(copies[roll->carries[i].result]) : NULL;
    for (int i = 0; i < last->count; i++)
        node_release(graph, copies[i]);
    return is_whole;
}

void roll_unroll(Roll *roll, Graph *graph) {
    Iteration *last = roll->last;
    int carry_count = roll->carry_count;
    Node *states[MAX_ROLLED_RESULTS] = {0};
    for (int i = 0; i < last->count; i++)
        last->nodes[i]->number = i;
    for (int i = 0; i < carry_count; i++)
        states[i] = node_retain(last->nodes[roll->carries[i].state]);
    bool is_whole = true;
    for (int trip = 0; is_whole && trip < roll->trips - 1; trip++)
        is_whole = replay_trip(roll, graph, trip, states);

    bk_error error;
    if (is_whole)
        set_numbers(roll, last->nodes, roll->trips - 1);
    else
        (void)FAIL_NO_MEMORY(&error);
    for (int i = 0; is_whole && i < carry_count; i++) {
        rewire(last, graph, roll->carries[i].state, states[i]);
        node_release(graph, states[i]);
    }
    for (int i = 0; !is_whole && i < last->result_count; i++)
        node_become_failed(graph, result_of(last, i), &error);
}
