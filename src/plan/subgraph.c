#include "plan/subgraph.h"

#include <string.h>

enum {
    /* A temporary this light is cheaper to compute again than to store, if no array is behind it.
     */
    LIGHT_WEIGHT = 8,
    /* An expansion this heavy is probably the state of a loop, which would grow without end. */
    HEAVY_WEIGHT = 64
};

typedef struct {
    Subgraph *subgraph;
    Graph *graph;
    int count;
    Node *const *wanted;
} Trace;

int node_cost(const Node *node) {
    if (node->kind == NODE_ELEMENTWISE)
        return op_infos[node->attributes.elementwise.op].cost;
    if (node->kind == NODE_RANDOM)
        return random_cost(node->attributes.random.distribution);
    /* A view is free, unless it combines arrays. */
    bool combines = node->kind == NODE_VIEW && node->input_count > 1 &&
                    node->inputs[node->input_count - 1]->count > 1;
    return kind_infos[node->kind].cost + combines;
}

static void add_word(Subgraph *subgraph, uint64_t word) {
    LIST_PUSH(&subgraph->arena, subgraph->words, word);
}

static void describe(Subgraph *subgraph, const Node *node) {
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
    for (int axis = 0; axis < node->inputs[0]->shape.rank; axis++) {
        const Coordinate *coordinate = &node->view->coordinates[axis];
        add_word(subgraph, (uint64_t)coordinate->kind << 32 | (uint32_t)coordinate->from);
        add_word(subgraph, (uint64_t)coordinate->start);
        add_word(subgraph, (uint64_t)coordinate->step);
    }
}

static void measure(Subgraph *subgraph, Node *node) {
    double terms = node->kind == NODE_REDUCE ? (double)node_term_count(node) : 1;
    subgraph->work += (double)node->count * terms * node_cost(node);
    subgraph->types |= 1U << node->dtype;
    subgraph->is_scalar &= node->shape.rank == 0 && node_is_pointwise(node);
    subgraph->has_trivial |= node->count == 0;
    if (node->kind == NODE_KERNEL)
        subgraph->kernel = node;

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
        if (reached && node->was_inlined && entry->outlives && repays_storing(node))
            entry->is_root = true;
        else if (reached)
            for (int k = 0; k < node->input_count; k++)
                entries[node->inputs[k]->number].reached = true;
        if (entry->is_root)
            add_word(subgraph, (uint64_t)i);
    }
}

/* The number of trips stays out of the key, and with it the shape of the table. */
static void add_loop(Subgraph *subgraph) {
    const Repeat *repeat = subgraph->loop.repeat;
    subgraph->loop.trips->number = repeat->trips;
    subgraph->loop.table->number = repeat->table;
    LIST_PUSH(&subgraph->arena, subgraph->entries, (SubgraphEntry){.node = subgraph->loop.trips});
    LIST_PUSH(&subgraph->arena, subgraph->entries, (SubgraphEntry){.node = subgraph->loop.table});
    subgraph->work *= (double)subgraph->loop.trips->bits;
    add_word(subgraph, UINT64_MAX - (uint64_t)repeat->carry_count);
    add_word(subgraph, (uint64_t)repeat->condition);
    for (int i = 0; i < repeat->carry_count; i++)
        add_word(subgraph,
                 (uint64_t)repeat->carries[i].state << 32 | (uint32_t)repeat->carries[i].result);
    for (int i = 0; i < repeat->scalar_count; i++)
        add_word(subgraph,
                 (uint64_t)repeat->scalars[i].node << 32 | (uint32_t)repeat->scalars[i].axis);
}

bool subgraph_refuse_repeat(bk_error *error) {
    return FAIL(error, BK_ERROR_ARGUMENT, "the loop cannot run as one kernel");
}

static bool trace(void *state, bk_error *error) {
    (void)error;
    const Trace *job = state;
    Subgraph *subgraph = job->subgraph;
    uint64_t visit = ++job->graph->visit;
    for (int i = 0; i < job->count; i++)
        add_root(subgraph, job->wanted[i], true, visit);
    for (int i = 0; i < job->graph->kept_count; i++)
        add_root(subgraph, job->graph->kept[i], false, visit);
    add_word(subgraph, UINT64_MAX);
    root_shared_temporaries(subgraph);
    if (subgraph->loop.repeat)
        add_loop(subgraph);
    subgraph->key =
        hash_bytes(subgraph->words.items, (size_t)subgraph->words.count * sizeof(uint64_t));
    return true;
}

bool subgraph_trace(Subgraph *subgraph, Graph *graph, int count, Node *const *wanted,
                    bk_error *error) {
    subgraph->entries.count = subgraph->stack.count = subgraph->words.count = 0;
    subgraph->work = 0;
    subgraph->types = 0;
    subgraph->is_scalar = true;
    subgraph->has_trivial = false;
    subgraph->kernel = NULL;
    Trace job = {subgraph, graph, count, wanted};
    if (arena_run(&subgraph->arena, trace, &job, error))
        return true;
    subgraph_free(subgraph);
    return false;
}

void subgraph_free(Subgraph *subgraph) {
    arena_free(&subgraph->arena);
    memset(subgraph, 0, sizeof *subgraph);
}
