#include "plan/subgraph.h"

#include <string.h>

#include "base/numbers.h"
#include "graph/view.h"

enum {
    /* A temporary this light is cheaper to compute again than to store, if no array is
     * behind it. */
    LIGHT_WEIGHT = 8,
    /* An expansion this heavy is probably the state of a loop, which would grow without end. */
    HEAVY_WEIGHT = 64,
    /* From this size on, planning again costs less than wrapping or reflecting at every element. */
    LEAST_WITH_EXACT_EDGES = 1 << 16,
    LIKELY_TRIPS = 32 /* of an element that stops by itself */
};

typedef struct {
    Subgraph *subgraph;
    Graph *graph;
    int count, kept_count;
    Node *const *wanted;
} Trace;

static void add_word(Subgraph *subgraph, uint64_t word) {
    LIST_PUSH(&subgraph->arena, subgraph->words, word);
}

/* Along the points' own axes, a loop's kernel must know exactly where it reads what it carries. */
static bool may_take_start(const Node *view, int axis) {
    Edge edge = view->attributes.view.edge;
    return view_start_is_movable(view, axis) &&
           (edge == EDGE_NONE || edge == EDGE_FILL || view->count < LEAST_WITH_EXACT_EDGES) &&
           (!view->inputs[0]->open_loops || view_length(view, axis) == 1);
}

static void describe(Subgraph *subgraph, Node *node) {
    add_word(subgraph, (uint64_t)node->kind | (uint64_t)node->dtype << 8 |
                           (uint64_t)node->shape.rank << 16 | (uint64_t)node->input_count << 32);
    for (int axis = 0; axis < node->shape.rank; axis++)
        add_word(subgraph, (uint64_t)node->shape.dims[axis]);
    if (!node_is_pending(node))
        return;
    add_word(subgraph, node->attributes.words[0]);
    add_word(subgraph, node->attributes.words[1]);
    for (int i = 0; i < node->input_count; i++)
        add_word(subgraph, (uint64_t)node->inputs[i]->number);
    if (!node_has_view(node))
        return;
    node->moving_starts = 0;
    for (int axis = 0; axis < node->inputs[0]->shape.rank; axis++) {
        const Coordinate *coordinate = &node->view->coordinates[axis];
        bool is_left_out = may_take_start(node, axis);
        if (is_left_out)
            LIST_PUSH(&subgraph->arena, subgraph->starts, (MovableStart){node, axis});
        add_word(subgraph, (uint64_t)coordinate->kind << 32 | (uint64_t)coordinate->from << 16 |
                               (uint64_t)coordinate->start_input << 1 | is_left_out);
        add_word(subgraph, is_left_out ? 0 : (uint64_t)coordinate->start);
        add_word(subgraph, (uint64_t)coordinate->step);
    }
}

/* A loop with a scalar condition is costed as one trip, since it may end at once. */
static double likely_trips(const Node *loop) {
    if (loop_is_conditional(loop) && !loop_stops_by_element(loop))
        return 1;
    int64_t most = loop_is_conditional(loop) ? LIKELY_TRIPS : MAX_TRIPS;
    return (double)(loop->inputs[LOOP_COUNT]->kind == NODE_CONSTANT
                        ? min_i64(loop_count(loop), most)
                        : most);
}

static void measure(Subgraph *subgraph, Node *node) {
    double terms = node->kind == NODE_REDUCE ? (double)node_term_count(node) : 1;
    const Node *points = node->kind == NODE_UPDATE && node->open_loops ? node->inputs[1] : node;
    *(node->open_loops ? &subgraph->trip_work : &subgraph->work) +=
        (double)points->count * terms * node_cost(node);
    subgraph->types |= 1U << node->dtype;
    subgraph->is_scalar &=
        node->shape.rank == 0 && (node_is_pointwise(node) || node_is_parameter(node) ||
                                  node->kind == NODE_LOOP || node->kind == NODE_FINAL);
    subgraph->has_trivial |= node->count == 0;
    if (node_is_call(node))
        *(node->kind == NODE_LOOP ? &subgraph->loop : &subgraph->kernel) = node;

    /* Inputs may have been stored since this was recorded. */
    node->footprint = 0;
    for (int i = 0; i < node->input_count; i++) {
        const Node *input = node->inputs[i];
        int64_t footprint = node_is_pending(input) ? input->footprint : input->count;
        if (footprint > node->footprint)
            node->footprint = footprint;
        subgraph->types |= 1U << input->dtype;
        subgraph->entries.items[input->number].uses++;
    }
}

static void append(Subgraph *subgraph, Node *node) {
    node->number = subgraph->entries.count;
    LIST_PUSH(&subgraph->arena, subgraph->entries, (SubgraphEntry){.node = node});
    describe(subgraph, node);
    if (node_is_pending(node))
        measure(subgraph, node);
    subgraph->has_trivial |= node->kind == NODE_FAILED;
}

static void descend(Subgraph *subgraph, Node *node, uint64_t visit) {
    if (node->visit == visit)
        return;
    node->visit = visit;
    LIST_PUSH(&subgraph->arena, subgraph->stack, (SubgraphFrame){node, 0});
}

static void add_root(Subgraph *subgraph, Node *root, bool is_wanted, uint64_t visit) {
    if (!root || !node_is_pending(root))
        return;
    descend(subgraph, root, visit);
    while (subgraph->stack.count) {
        SubgraphFrame *top = &subgraph->stack.items[subgraph->stack.count - 1];
        if (top->next_input < top->node->input_count) {
            descend(subgraph, top->node->inputs[top->next_input++], visit);
        } else {
            subgraph->stack.count--;
            append(subgraph, top->node);
        }
    }
    subgraph->entries.items[root->number].is_root = true;
    subgraph->entries.items[root->number].is_wanted |= is_wanted;
}

static bool repays_storing(const Node *node) {
    if (node_cost(node) == 0)
        return false;
    if (node_is_expansion(node))
        return node->weight > HEAVY_WEIGHT;
    return node->count <= node->footprint || node->weight > LIGHT_WEIGHT;
}

/* A temporary that an earlier plan computed in passing, and that outlives this one too, is stored
 * now. Only the topmost are, since nothing new needs those beneath. */
static void root_shared_temporaries(Subgraph *subgraph) {
    SubgraphEntry *entries = subgraph->entries.items;
    for (int i = subgraph->entries.count - 1; i >= 0; i--) {
        SubgraphEntry *entry = &entries[i];
        Node *node = entry->node;
        entry->outlives = node->references > entry->uses;
        if (!node_is_pending(node))
            continue;
        bool reached = entry->reached || entry->is_root;
        if (reached && node->was_inlined && entry->outlives && !subgraph->loop &&
            repays_storing(node))
            entry->is_root = true;
        else if (reached)
            for (int k = 0; k < node->input_count; k++)
                entries[node->inputs[k]->number].reached = true;
        if (entry->is_root)
            add_word(subgraph, (uint64_t)i);
    }
}

static bool trace(void *state, bk_error *error) {
    (void)error;
    const Trace *job = state;
    Subgraph *subgraph = job->subgraph;
    uint64_t visit = ++job->graph->visit;
    for (int i = 0; i < job->count; i++)
        add_root(subgraph, job->wanted[i], true, visit);
    for (int i = 0; i < job->kept_count; i++)
        add_root(subgraph, job->graph->kept[i], false, visit);
    add_word(subgraph, UINT64_MAX);
    root_shared_temporaries(subgraph);
    if (subgraph->loop)
        subgraph->work += subgraph->trip_work * likely_trips(subgraph->loop);
    subgraph->key =
        hash_bytes(subgraph->words.items, (size_t)subgraph->words.count * sizeof(uint64_t));
    return true;
}

static bool run_trace(Trace *job, bk_error *error) {
    Subgraph *subgraph = job->subgraph;
    subgraph->entries.count = subgraph->starts.count = 0;
    subgraph->stack.count = subgraph->words.count = 0;
    subgraph->work = subgraph->trip_work = 0;
    subgraph->types = 0;
    subgraph->is_scalar = true;
    subgraph->has_trivial = false;
    subgraph->kernel = subgraph->loop = NULL;
    if (arena_run(&subgraph->arena, trace, job, error))
        return true;
    subgraph_free(subgraph);
    return false;
}

bool subgraph_trace(Subgraph *subgraph, Graph *graph, int count, Node *const *wanted,
                    bk_error *error) {
    return run_trace(&(Trace){subgraph, graph, count, graph->kept_count, wanted}, error);
}

bool subgraph_trace_loop(Subgraph *subgraph, Graph *graph, const Node *loop, bk_error *error) {
    return run_trace(&(Trace){subgraph, graph, loop_width(loop), 0, loop->finals}, error);
}

void subgraph_free(Subgraph *subgraph) {
    arena_free(&subgraph->arena);
    memset(subgraph, 0, sizeof *subgraph);
}
