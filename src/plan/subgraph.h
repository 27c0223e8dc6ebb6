/* The part of the graph that some values need, in an order that depends on its structure alone. */
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "graph/graph.h"
#include "graph/loop.h"

/* Below this much work, a GPU spends longer starting and reporting than computing. */
enum { SMALL_WORK = 40 * 1000 * 1000 };

typedef struct {
    Node *node;
    int uses;       /* by other nodes of the subgraph */
    bool is_root;   /* it must be stored */
    bool is_wanted; /* the caller named it */
    bool outlives;  /* something outside the subgraph refers to it */
    bool reached;   /* the search for shared temporaries has come this far */
} SubgraphEntry;

typedef struct {
    Node *node;
    int next_input;
} SubgraphFrame;

/* A view's start that a plan could take as an argument. */
typedef struct {
    Node *view;
    int axis;
} MovableStart;

/* Starts zeroed, and is traced again and again so that its memory is reused. */
typedef struct {
    Arena arena;
    /* Inputs come before their users, and Node.number is a node's place here. */
    LIST(SubgraphEntry) entries;
    Hash key; /* of the structure, shapes and roots, but not of any value or of these starts */
    LIST(MovableStart) starts;
    double work;      /* roughly, in additions */
    double trip_work; /* of the nodes in loops' bodies, which `work` counts for the likely trips */
    unsigned types;   /* bit t is set if an operation makes or takes type t */
    bool is_scalar;   /* every operation is elementwise and of rank 0, or a loop of such */
    bool has_trivial; /* a node is failed, or is pending and empty: nothing can be planned */
    /* Its last NODE_KERNEL and NODE_LOOP outside any body, or NULL. Each is a call, which runs by
     * itself: a subgraph that is planned with one has its results for roots, and no other call. */
    const Node *kernel, *loop;

    LIST(SubgraphFrame) stack;
    LIST(uint64_t) words;
} Subgraph;

/* Traces the pending ones of `wanted`, which may be NULL, and the graph's kept nodes. */
bool subgraph_trace(Subgraph *subgraph, Graph *graph, int count, Node *const *wanted,
                    bk_error *error);
/* Traces a loop's finals alone. */
bool subgraph_trace_loop(Subgraph *subgraph, Graph *graph, const Node *loop, bk_error *error);
void subgraph_free(Subgraph *subgraph);

static inline bool node_is_call(const Node *node) {
    return (node->kind == NODE_KERNEL || node->kind == NODE_LOOP) && !node->open_loops;
}

/* Whether a node is large, and larger by more than a pad than any array that it comes from. */
static inline bool node_is_expansion(const Node *node) {
    return node->count - node->count / 4 > node->footprint && node->count > (1 << 20);
}
