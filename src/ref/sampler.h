/* The interpreter on demand: a few elements of a pending node, from only the elements they need. */
#pragma once

#include "base/map.h"
#include "graph/node.h"

/* Row-major numbers of elements. */
typedef struct {
    int64_t count;
    const int64_t *items;
} Indices;

static inline Indices spaced_indices(Arena *arena, int64_t first, int64_t count, int64_t stride) {
    int64_t *items = ARENA_NEW(arena, int64_t, count);
    for (int64_t i = 0; i < count; i++)
        items[i] = first + i * stride;
    return (Indices){count, items};
}

typedef struct Demand Demand;

/* The caller sets the first five members and zeroes the rest, and works inside the arena. */
typedef struct {
    Arena *arena;
    /* Fetches elements of a data node, or of a node for which `is_loaded` is set. */
    bool (*load)(void *state, const Node *node, Indices at, void *values, bk_error *error);
    void *state;
    const bool *is_loaded; /* by Node.number, or NULL */
    int64_t work_limit;    /* past which sampling fails with BK_ERROR_ARGUMENT */

    int64_t work; /* so far, roughly in additions */
    int trip;     /* of the demand in hand, counted from the loop's first */
    const Node *loop;
    Map known;
    Map elements; /* from one of a view's source to its place in `bits` */
    LIST(uint64_t) bits;
    LIST(Demand) demands;
    IntList stack;
} Sampler;

/* The elements, in the arena, or NULL. Each pending node that they need is of a kind that fuses,
 * an update, or part of one loop that has no condition. */
const void *ref_sample(Sampler *sampler, const Node *node, Indices at, bk_error *error);
/* What ref_block_total gives for one block of one of a reduction's elements. */
bool ref_sample_block(Sampler *sampler, const Node *node, int64_t row, int64_t block,
                      uint64_t *total, bk_error *error);
