/* Walks the nodes that are not whole, inputs first, and gives each its local form. */
#include "shard/lowering.h"

#include "graph/names.h"

/* Windows recurse through views, so a longer chain of them is cut. */
enum { MAX_VIEWS = 24 };

typedef struct {
    Node *node;
    int next_input;
} Frame;

typedef struct {
    uint64_t visit;
    LIST(Frame) stack;
} Walk;

static bool has_note(const Node *node) {
    return node->spread != SPREAD_WHOLE && node->kind != NODE_SPARSE_MATRIX;
}

static void descend(Lowering *lowering, Walk *walk, Node *node) {
    if (!has_note(node) || node->visit == walk->visit)
        return;
    node->visit = walk->visit;
    LIST_PUSH(&lowering->arena, walk->stack, (Frame){node, 0});
}

static void add_notes(Lowering *lowering, Walk *walk, Node *root) {
    descend(lowering, walk, root);
    while (walk->stack.count > 0) {
        Frame *top = &walk->stack.items[walk->stack.count - 1];
        Node *node = top->node;
        if (top->next_input < node->input_count) {
            descend(lowering, walk, node->inputs[top->next_input++]);
            continue;
        }
        walk->stack.count--;
        node->number = lowering->notes.count;
        LIST_PUSH(&lowering->arena, lowering->notes, (Note){.node = node});
        for (int i = 0; i < node->input_count; i++)
            if (has_note(node->inputs[i]))
                note_of(lowering, node->inputs[i])->uses++;
    }
}

/* A gather that checks its indices must check them all, whatever is wanted of it. */
static int count_views(const Lowering *lowering, const Note *note) {
    const Node *node = note->node;
    bool rearranges = node->kind == NODE_RESHAPE ||
                      (node->kind == NODE_VIEW && node->attributes.view.edge != EDGE_ERROR);
    if (!rearranges || note->is_root || node->spread != SPREAD_SHARDED)
        return 0;
    int views = 1;
    for (int i = 0; i < node->input_count; i++)
        views += has_note(node->inputs[i]) ? note_of(lowering, node->inputs[i])->views : 0;
    return views <= MAX_VIEWS ? views : 0;
}

static Node *lower_pointwise(Lowering *lowering, Node *node) {
    Node *inputs[MAX_ARITY];
    const Node *model = node;
    for (int i = 0; i < node->input_count; i++) {
        bool is_split = shares_rows(node->inputs[i], &node->shape);
        inputs[i] = (is_split ? lower_piece : lower_whole)(lowering, node->inputs[i]);
        if (!inputs[i])
            return NULL;
        model = is_split ? inputs[i] : model;
    }
    bk_shape shape =
        node->shape.rank == 1 ? model->shape : with_rows(node->shape, model->shape.dims[0]);
    Node *piece =
        build_node(&lowering->call, node->kind, node->dtype, &shape, node->input_count, inputs);
    if (piece)
        piece->attributes = node->attributes;
    return piece;
}

static Node *lower_sharded(Lowering *lowering, Node *node) {
    Node *rows = NULL;
    switch (node->kind) {
    case NODE_SHARD:
        return node->inputs[0];
    case NODE_SPARSE_ROWS:
        return lower_sparse_product(lowering, node);
    case NODE_RESHAPE:
    case NODE_VIEW:
        rows = lower_rearranged(lowering, node, owned_shares(lowering, node->shape.dims[0]));
        break;
    case NODE_UPDATE:
        rows = lower_update(lowering, node);
        break;
    case NODE_REDUCE:
        rows = lower_reduction(lowering, node);
        break;
    CASE_POINTWISE:
        return lower_pointwise(lowering, node);
    CASE_LEAF:
    case NODE_IOTA:
    case NODE_RANDOM:
    case NODE_PRIMITIVE:
    CASE_LOOP:
    case NODE_KERNEL:
    case NODE_RESULT:
    case NODE_SPARSE_MATRIX:
        return call_fail(&lowering->call, BK_ERROR_ARGUMENT, "%s cannot be sharded",
                         node_name(node));
    }
    return piece_of_rows(&lowering->call, rows, &node->shape);
}

/* Every rank does the same work, on whole inputs. */
static Node *lower_repeated(Lowering *lowering, Node *node) {
    Node **inputs = ARENA_NEW(&lowering->arena, Node *, node->input_count);
    for (int i = 0; i < node->input_count; i++)
        inputs[i] = lower_whole(lowering, node->inputs[i]);
    if (call_failed(&lowering->call))
        return NULL;
    if (node->kind == NODE_RESHAPE)
        return build_reshape(&lowering->call, inputs[0], &node->shape);
    Node *copy = call_own(&lowering->call, node_clone(lowering->call.context->graph, node, inputs));
    if (copy)
        copy->spread = SPREAD_WHOLE;
    return copy;
}

static Node *lower_derived(Lowering *lowering, Node *node) {
    if (node->spread == SPREAD_UNDECIDED || !has_sharded_input(node))
        return lower_repeated(lowering, node);
    if (node->kind == NODE_REDUCE && axis_in(node->attributes.reduce.axes, 0))
        return lower_reduction(lowering, node);
    if (node->kind != NODE_VIEW)
        return lower_repeated(lowering, node);
    return lower_rearranged(
        lowering, node,
        node->shape.rank ? equal_shares(lowering, (bk_rows){0, node->shape.dims[0]}) : NULL);
}

void lower_graph(Lowering *lowering, int count, Node *const *roots, int wanted_count) {
    Walk walk = {.visit = ++lowering->call.context->graph->visit};
    for (int i = 0; i < count; i++) {
        if (!has_note(roots[i]))
            continue;
        add_notes(lowering, &walk, roots[i]);
        note_of(lowering, roots[i])->is_root = true;
        note_of(lowering, roots[i])->is_wanted |= i < wanted_count;
    }
    for (int i = 0; i < lowering->notes.count && !call_failed(&lowering->call); i++) {
        Note *note = &lowering->notes.items[i];
        note->views = count_views(lowering, note);
        if (note->views)
            continue;
        lowering->stage = 0;
        bool is_sharded = note->node->spread == SPREAD_SHARDED;
        note->local = (is_sharded ? lower_sharded : lower_derived)(lowering, note->node);
        note->stage = lowering->stage;
    }
}
