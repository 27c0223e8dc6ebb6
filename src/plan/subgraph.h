/* The part of the graph that some values need, in an order that depends on its structure alone. */
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "codegen/repeat.h"
#include "graph/graph.h"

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

/* The loop of which a subgraph is one trip, with the two nodes that it numbers after all others. */
typedef struct {
    const Repeat *repeat;
    Node *trips, *table;
} SubgraphLoop;

/* Starts zeroed, and is traced again and again so that its memory is reused. */
typedef struct {
    Arena arena;
    SubgraphLoop loop; /* set by the caller, and usually all NULL */
    /* Inputs come before their users, and Node.number is a node's place here. */
    LIST(SubgraphEntry) entries;
    Hash key;         /* of the structure, shapes and roots, but not of any value */
    double work;      /* roughly, in additions */
    unsigned types;   /* bit t is set if an operation makes or takes type t */
    bool is_scalar;   /* every operation is elementwise and of rank 0 */
    bool has_trivial; /* a node is failed, or is pending and empty: nothing can be planned */
    /* Its last NODE_KERNEL, or NULL. One that is planned has nothing else but that one's results.
     */
    const Node *kernel;

    LIST(SubgraphFrame) stack;
    LIST(uint64_t) words;
} Subgraph;

/* Traces the pending ones of `wanted` and the graph's kept nodes. */
bool subgraph_trace(Subgraph *subgraph, Graph *graph, int count, Node *const *wanted,
                    bk_error *error);
void subgraph_free(Subgraph *subgraph);
/* Fails with BK_ERROR_ARGUMENT, to say that the trips must be computed one by one. */
bool subgraph_refuse_repeat(bk_error *error);

/* Whether a node is large, and larger than any array that it is computed from. */
static inline bool node_is_expansion(const Node *node) {
    return node->count > node->footprint && node->count > (1 << 20);
}

/* The cost of one element or, of a reduction, one term, with the inputs at hand. */
int node_cost(const Node *node);
