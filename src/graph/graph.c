#include "graph/graph.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "graph/kernel_call.h"
#include "graph/loop.h"

enum {
    SLAB_NODES = 128,
    /* Nothing fuses across a user's kernel, so gathering iterations that have one would only keep
     * their arrays alive. It weighs as much as enough nodes to be cut at once. */
    KERNEL_WEIGHT = 96
};

struct NodeSlab {
    NodeSlab *previous;
    Node nodes[SLAB_NODES];
};

/* A view is large and mostly zeros, so a spare one is kept that way. */
struct SpareView {
    View view;
    SpareView *next;
};

static View *take_view(Graph *graph) {
    SpareView *spare = graph->spare_views ? graph->spare_views : calloc(1, sizeof *spare);
    if (!spare)
        return NULL;
    graph->spare_views = spare->next;
    return &spare->view;
}

static void recycle_view(Graph *graph, View *view, int source_rank) {
    SpareView *spare = (SpareView *)view;
    for (int axis = 0; axis < source_rank; axis++)
        view->coordinates[axis] = (Coordinate){0};
    view->complaint = NULL;
    spare->next = graph->spare_views;
    graph->spare_views = spare;
}

void graph_free(Graph *graph) {
    while (graph->spare_views)
        free(take_view(graph));
    while (graph->slabs) {
        NodeSlab *previous = graph->slabs->previous;
        free(graph->slabs);
        graph->slabs = previous;
    }
    free(graph->kept);
}

static void recycle(Graph *graph, Node *node) {
    node->next_free = graph->free_nodes;
    graph->free_nodes = node;
}

static bool add_slab(Graph *graph) {
    NodeSlab *slab = malloc(sizeof *slab);
    if (!slab)
        return false;
    slab->previous = graph->slabs;
    graph->slabs = slab;
    for (int i = SLAB_NODES - 1; i >= 0; i--) {
        slab->nodes[i].references = 0;
        recycle(graph, &slab->nodes[i]);
    }
    return true;
}

/* Adding up the inputs' weights counts shared nodes many times over, but no more nodes can lie
 * under this one than were made since the oldest of them. */
static inline void weigh(Graph *graph, Node *node) {
    int64_t serial = ++graph->serial, oldest = serial, weight = 1, footprint = 0;
    uint8_t open_loops = 0;
    bool is_whole = true;
    for (int i = 0; i < node->input_count; i++) {
        const Node *input = node->inputs[i];
        if (!node_is_pending(input)) {
            footprint = max_i64(footprint, input->count);
            continue;
        }
        is_whole &= input->spread == SPREAD_WHOLE;
        open_loops |= input->open_loops;
        weight += input->weight;
        oldest = min_i64(oldest, input->oldest);
        footprint = max_i64(footprint, input->footprint);
    }
    node->serial = serial;
    node->oldest = oldest;
    node->weight = (int32_t)min_i64(min_i64(weight, serial - oldest + 1), INT32_MAX);
    node->footprint = footprint;
    node->spread = is_whole ? SPREAD_WHOLE : SPREAD_UNDECIDED;
    node->open_loops = open_loops;
}

Node *node_new(Graph *graph, NodeKind kind, bk_dtype dtype, const bk_shape *shape, int input_count,
               Node *const *inputs) {
    if (!graph->free_nodes && !add_slab(graph))
        return NULL;
    bool has_view = kind_has(kind, HAS_VIEW);
    View *view = has_view ? take_view(graph) : NULL;
    Node **spilled =
        input_count > INLINE_INPUTS ? malloc((size_t)input_count * sizeof(Node *)) : NULL;
    if ((has_view && !view) || (input_count > INLINE_INPUTS && !spilled)) {
        free(view);
        free(spilled);
        return NULL;
    }

    Node *node = graph->free_nodes;
    graph->free_nodes = node->next_free;
    node->kind = kind;
    node->dtype = dtype;
    node->shape = *shape;
    node->count = shape_count(shape);
    node->attributes.words[0] = node->attributes.words[1] = 0;
    node->view = view;
    node->inputs = spilled ? spilled : node->inline_inputs;
    node->input_count = input_count;
    for (int i = 0; i < input_count; i++)
        node->inputs[i] = node_retain(inputs[i]);
    node->references = 1;
    node->handles = node->kept_at = 0;
    node->site = NULL;
    node->was_inlined = false;
    node->moving_starts = 0;
    node->visit = 0;
    weigh(graph, node);
    return node;
}

Node *node_new_kernel(Graph *graph, const KernelCall *call, const bk_shape *threads,
                      int input_count, Node *const *inputs) {
    KernelCall *copy = malloc(sizeof *copy);
    Node *node = copy ? node_new(graph, NODE_KERNEL, BK_BOOL, threads, input_count, inputs) : NULL;
    if (!node) {
        free(copy);
        return NULL;
    }
    *copy = *call;
    node->call = copy;
    node->weight += KERNEL_WEIGHT;
    graph->serial += KERNEL_WEIGHT;
    return node;
}

Node *node_new_result(Graph *graph, Node *kernel, int argument, const bk_shape *shape) {
    KernelCall *call = kernel->call;
    Node *node = node_new(graph, NODE_RESULT, call->arguments[argument].dtype, shape, 1, &kernel);
    if (node)
        node->attributes.result.argument = argument;
    call->results[argument] = node;
    return node;
}

Node *node_new_trip(Graph *graph, int level, Node *first) {
    Node *trip = node_new(graph, NODE_TRIP, BK_I32, &(bk_shape){0}, 1, &first);
    if (trip) {
        trip->attributes.loop.level = level;
        trip->open_loops |= loop_bit(trip);
    }
    return trip;
}

Node *node_new_loop(Graph *graph, int width, bool is_conditional, Node *const *inputs) {
    Node **finals = calloc((size_t)width, sizeof(Node *));
    Node *loop = finals ? node_new(graph, NODE_LOOP, BK_BOOL, &(bk_shape){0},
                                   LOOP_CARRIED + 2 * width, inputs)
                        : NULL;
    if (!loop) {
        free(finals);
        return NULL;
    }
    loop->finals = finals;
    loop->attributes.loop.width = width;
    loop->attributes.loop.level = inputs[LOOP_TRIP]->attributes.loop.level;
    loop->attributes.loop.is_conditional = is_conditional;
    loop->open_loops &= (uint8_t)~loop_bit(loop);
    return loop;
}

/* Nothing fuses across a loop, so to those who weigh the graph a final is as good as data. */
Node *node_final(Graph *graph, Node *loop, int place) {
    if (loop->finals[place])
        return node_retain(loop->finals[place]);
    const Node *carried = loop_carried(loop, place);
    Node *final = node_new(graph, NODE_FINAL, carried->dtype, &carried->shape, 1, &loop);
    if (final) {
        final->attributes.final.place = place;
        final->site = loop->site;
        final->weight = 1;
        final->oldest = final->serial;
        final->footprint = final->count;
    }
    return loop->finals[place] = final;
}

static Node *new_like(Graph *graph, const Node *node, Node *const *inputs) {
    if (node->kind == NODE_KERNEL)
        return node_new_kernel(graph, node->call, &node->shape, node->input_count, inputs);
    if (node->kind == NODE_RESULT)
        return node_new_result(graph, inputs[0], node->attributes.result.argument, &node->shape);
    if (node->kind == NODE_LOOP)
        return node_new_loop(graph, loop_width(node), loop_is_conditional(node), inputs);
    if (node->kind == NODE_FINAL)
        return node_final(graph, inputs[0], node->attributes.final.place);
    return node_new(graph, node->kind, node->dtype, &node->shape, node->input_count, inputs);
}

Node *node_clone(Graph *graph, const Node *node, Node *const *inputs) {
    Node *copy = new_like(graph, node, inputs);
    if (!copy)
        return NULL;
    copy->attributes = node->attributes;
    copy->site = node->site;
    if (node->spread != SPREAD_WHOLE)
        copy->spread = node->spread;
    if (node_has_view(node))
        *copy->view = *node->view;
    if (node->kind == NODE_KERNEL)
        memset((void *)copy->call->results, 0, sizeof copy->call->results);
    return copy;
}

/* Lets go of all that `node` holds. Inputs that this leaves unreferenced join the `dead` list. */
static Node *empty(Graph *graph, Node *node, Node *dead) {
    graph_unkeep(graph, node);
    if (node->kind == NODE_DATA && node->buffer) {
        graph->release_buffer(node->buffer);
    } else if (node->kind == NODE_FAILED) {
        free(node->failure);
    } else if (node_has_view(node)) {
        recycle_view(graph, node->view, node->inputs[0]->shape.rank);
    } else if (node->kind == NODE_KERNEL) {
        free(node->call);
    } else if (node->kind == NODE_LOOP) {
        free(node->finals);
    } else if (node->kind == NODE_FINAL && node->inputs[0]->kind == NODE_LOOP) {
        node->inputs[0]->finals[node->attributes.final.place] = NULL;
    } else if (node->kind == NODE_RESULT && node->inputs[0]->kind == NODE_KERNEL) {
        node->inputs[0]->call->results[node->attributes.result.argument] = NULL;
    }

    for (int i = 0; i < node->input_count; i++) {
        Node *input = node->inputs[i];
        if (--input->references == 0) {
            input->next_free = dead;
            dead = input;
        }
    }
    if (node->inputs != node->inline_inputs)
        free(node->inputs);
    node->inputs = node->inline_inputs;
    node->input_count = 0;
    return dead;
}

static void bury(Graph *graph, Node *dead) {
    while (dead) {
        Node *node = dead;
        dead = empty(graph, node, node->next_free);
        recycle(graph, node);
    }
}

void node_destroy(Graph *graph, Node *node) {
    node->next_free = NULL;
    bury(graph, node);
}

static void become(Graph *graph, Node *node, NodeKind kind) {
    bury(graph, empty(graph, node, NULL));
    node->kind = kind;
    node->open_loops = 0;
}

/* A node that this leaves unreferenced is destroyed, and so is passed over. */
void graph_abandon_nodes(Graph *graph) {
    for (NodeSlab *slab = graph->slabs; slab; slab = slab->previous)
        for (Node *node = slab->nodes; node < slab->nodes + SLAB_NODES; node++)
            if (node->references > 0 && node->kind != NODE_CONSTANT)
                become(graph, node, NODE_CONSTANT);
}

void node_become_data(Graph *graph, Node *node, Buffer *buffer) {
    become(graph, node, NODE_DATA);
    node->buffer = buffer;
}

void node_become_constant(Graph *graph, Node *node, uint64_t bits) {
    become(graph, node, NODE_CONSTANT);
    node->bits = bits;
}

void node_become_wrapper(Graph *graph, Node *node, NodeKind kind, Node *input) {
    node_retain(input);
    become(graph, node, kind);
    node->attributes.words[0] = node->attributes.words[1] = 0;
    node->inputs[node->input_count++] = input;
    weigh(graph, node);
}

void node_become_failed(Graph *graph, Node *node, const bk_error *cause) {
    bk_error *failure = malloc(sizeof *failure);
    if (failure)
        *failure = *cause;
    become(graph, node, NODE_FAILED);
    node->failure = failure;
}

bk_error node_failure(const Node *node) {
    if (node->failure)
        return *node->failure;
    return (bk_error){BK_ERROR_MEMORY, "the array could not be computed"};
}

static bool make_room_to_keep(Graph *graph) {
    int live = 0;
    for (int i = 0; i < graph->kept_count; i++) {
        Node *node = graph->kept[i];
        if (node) {
            graph->kept[live++] = node;
            node->kept_at = live;
        }
    }
    graph->kept_count = live;
    if (2 * live < graph->kept_capacity)
        return true;
    int capacity = 2 * graph->kept_capacity + 16;
    Node **kept = realloc(graph->kept, (size_t)capacity * sizeof(Node *));
    if (!kept)
        return false;
    graph->kept = kept;
    graph->kept_capacity = capacity;
    return true;
}

bool graph_keep(Graph *graph, Node *node) {
    if (graph->kept_count == graph->kept_capacity && !make_room_to_keep(graph))
        return false;
    graph_unkeep(graph, node);
    graph->kept[graph->kept_count++] = node;
    node->kept_at = graph->kept_count;
    return true;
}
