/* The nodes of one context: making, counting and releasing them. */
#pragma once

#include "base/dtype.h"
#include "graph/node.h"

typedef struct NodeSlab NodeSlab;
typedef struct SpareView SpareView;

typedef struct {
    void (*release_buffer)(Buffer *buffer);
    NodeSlab *slabs;
    Node *free_nodes;
    SpareView *spare_views;
    int64_t serial; /* nodes made so far */
    uint64_t visit; /* walks made so far */
    /* Bytes of data that lost its last handle while pending nodes still need it. */
    size_t pinned_bytes;
    /* Pending nodes that bk_keep named, with NULL where one has since been computed or dropped. */
    Node **kept;
    int kept_count, kept_capacity;
    Node *padding_zeros[DTYPE_COUNT]; /* each with a reference, or NULL */
} Graph;

/* Empties every node, for when a call that holds references will never release them. */
void graph_abandon_nodes(Graph *graph);
/* Frees the graph's own memory, once every node is released. */
void graph_free(Graph *graph);

/*
 * A node with one reference, the caller's, and zeroed attributes and view. It takes references of
 * its own to the inputs. The caller has checked types and shapes. NULL if memory ran out.
 */
Node *node_new(Graph *graph, NodeKind kind, bk_dtype dtype, const bk_shape *shape, int input_count,
               Node *const *inputs);

/* The same for a NODE_KERNEL with a copy of `call`, and for the result of one of its arguments. */
Node *node_new_kernel(Graph *graph, const KernelCall *call, const bk_shape *threads,
                      int input_count, Node *const *inputs);
Node *node_new_result(Graph *graph, Node *kernel, int argument, const bk_shape *shape);
/* The same for a NODE_TRIP, a NODE_LOOP, and a loop's final, which may exist already. */
Node *node_new_trip(Graph *graph, int level, Node *first);
Node *node_new_loop(Graph *graph, int width, bool is_conditional, Node *const *inputs);
Node *node_final(Graph *graph, Node *loop, int place);
/* The same for a node that does what a pending one does, or for a constant, over these inputs.
 * It is not a NODE_TRIP. */
Node *node_clone(Graph *graph, const Node *node, Node *const *inputs);

static inline Node *node_retain(Node *node) {
    node->references++;
    return node;
}

/* For a node that has lost its last reference. */
void node_destroy(Graph *graph, Node *node);

/* Takes NULL too. */
static inline void node_release(Graph *graph, Node *node) {
    if (node && --node->references == 0)
        node_destroy(graph, node);
}

/* A handle is a reference that tells the runtime that the program can still name the value. */
static inline void node_add_handle(Node *node) {
    node->handles++;
    node->references++;
}

static inline void graph_unkeep(Graph *graph, Node *node) {
    if (node->kept_at)
        graph->kept[node->kept_at - 1] = NULL;
    node->kept_at = 0;
}

static inline void node_drop_handle(Graph *graph, Node *node) {
    if (--node->handles == 0) {
        graph_unkeep(graph, node);
        if (node->kind == NODE_DATA && node->references > 1)
            graph->pinned_bytes += node_bytes(node);
    }
    node_release(graph, node);
}

/* Turns a pending node into data, taking over one reference to `buffer`, and drops its inputs. */
void node_become_data(Graph *graph, Node *node, Buffer *buffer);
/* Turns a pending node into a constant. */
void node_become_constant(Graph *graph, Node *node, uint64_t bits);
/* Turns a pending node into a NODE_RESHAPE or a NODE_SHARD of `input`. */
void node_become_wrapper(Graph *graph, Node *node, NodeKind kind, Node *input);
/* Turns a pending node into one that can never be computed. */
void node_become_failed(Graph *graph, Node *node, const bk_error *cause);
/* Why a NODE_FAILED failed. */
bk_error node_failure(const Node *node);

/* Adds a pending node to the kept ones, or moves it to their end. False if memory ran out. */
bool graph_keep(Graph *graph, Node *node);
