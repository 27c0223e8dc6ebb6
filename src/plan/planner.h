/* What the planner's passes share. Nodes go by their numbers in the subgraph. */
#pragma once

#include "codegen/fusion.h"
#include "plan/reasons.h"
#include "plan/subgraph.h"

/* How much code a kernel is, or may be. */
typedef struct {
    int arguments;
    int cost;
} Size;

/* Larger kernels take long to compile, and gain next to nothing. */
enum { MAX_ARGUMENTS = 256, MAX_COST = 2400 };

typedef struct {
    int node;
    bool is_aligned; /* each point reads only the element of its own number */
} Read;

/* A node and all that is computed along with it: everything under it, down to stored nodes. */
typedef struct {
    LIST(Read) reads;
    IntList inlined;
    Size size;
} Expression;

typedef struct Planner {
    Arena *arena;
    const Subgraph *subgraph;
    /* If the subgraph is one trip of a loop, the nodes that are computed before the first.
     * Otherwise NULL, and a loop's body is only shown, as part of it. */
    const bool *is_given;
    Size budget;
    bool *is_stored;
    StoreReason *reasons;
    LIST(Fusion) groups;      /* in the order they run */
    LIST(FusionBreak) breaks; /* one for each group */
    IntList steps;            /* likewise: the step that it became, or became a pass of */
    int *last_readers;        /* by node: the last group that reads it */

    /* The expression walk's. */
    Expression expression;
    LIST(Read) stack;
    int *marks;
    int walks;
} Planner;

static inline const Node *planner_node(const Planner *planner, int number) {
    return planner->subgraph->entries.items[number].node;
}

static inline bool planner_may_store(const Planner *planner, const Node *node) {
    return planner->is_given || !node->open_loops;
}

/* Whether a member is needed once the groups before `end` have run. */
static inline bool planner_outlasts(const Planner *planner, const Node *member, int end) {
    return planner->subgraph->entries.items[member->number].is_root ||
           planner->last_readers[member->number] >= end;
}

static inline bool size_fits(Size size, Size budget) {
    return size.arguments <= budget.arguments && size.cost <= budget.cost;
}

static inline Size size_sum(Size a, Size b) {
    return (Size){a.arguments + b.arguments, a.cost + b.cost};
}

/* What a pending node adds to a kernel by itself. */
Size node_size(const Node *node);
/* The expression lasts until the next call. */
const Expression *expression_of(Planner *planner, const Node *node);

/* Decides which nodes have elements in memory. Grouping spares some of them after all. */
void choose_stored(Planner *planner);
/* Gathers the stored nodes that are pending into kernels. */
void form_groups(Planner *planner);
/* Makes one step of the groups from `first` on that pass over the same rows in turn, as those of a
 * softmax do. Returns how many it took, or 0. */
int generate_row_passes(const Planner *planner, int first, Step *step);
/* How many small groups from `first` on might be one kernel, or 0 if too few. */
int stretch_length(Planner *planner, int first);
/* Makes one step of as many of those as it can. Returns how many it took, or 0. */
int generate_stretch(Planner *planner, int first, Arena *scratch, Step *step);
