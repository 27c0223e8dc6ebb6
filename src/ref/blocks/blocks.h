/*
 * The interpreter at speed. Nodes that need only each other's elements of the same number share a
 * pass, which takes a block of elements through all of them while it is in cache. So only what
 * another pass reads, or the caller wants, is ever whole in memory. The bits are ref_compute's.
 */
#pragma once

#include "base/arena.h"
#include "ref/element_loops.h"

enum { BLOCK_ELEMENTS = 2048 };

typedef struct {
    IntList members; /* by number, ascending */
    int64_t count;   /* of elements that go through it, or 0 for one node that is computed whole */
} Pass;

typedef struct Reducer Reducer;

/* Nodes go by their numbers, in which inputs come first. All work is inside the arena. */
typedef struct {
    Arena *arena;
    int count;
    Node *const *nodes; /* NULL for those that are not to be computed */
    /* Whole arrays. The caller gives those that a pass reads, and room for those that it stores. */
    const void **elements;
    LIST(Pass) passes;
    const Node *culprit; /* the gather that has met a bad index */

    const ElementLoops *loops;
    int *slots; /* 1 + the place in `buffers` of a node that is not stored, or 0 */
    LIST(void *) buffers;
    Reducer **reducers;
} Blocks;

Blocks blocks_new(Arena *arena, int count, Node *const *nodes, const void **elements);
/* Divides the nodes, none of them a loop's, into passes in the order to run them.
 * `is_stored` marks those that are wanted, and gains those that later passes read. */
void blocks_divide(Blocks *blocks, bool *is_stored);
bool blocks_run(Blocks *blocks, const Pass *pass, bk_error *error);
/* Without dividing: computes one node from whole inputs. */
bool blocks_compute(Blocks *blocks, const Node *node, bk_error *error);

/* Whether any block of it can be computed by itself, so that it need not be stored. */
bool node_goes_by_blocks(const Node *node);
/* The count of a pass that computes it. */
int64_t pass_count(const Node *node);
/* Roughly what computing it takes, apart from storing it. */
double blocks_seconds(const Node *node);
