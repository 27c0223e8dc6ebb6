/* An operand as an operation sees it: broadcast to a shape, and perhaps with its axes reordered. */
#pragma once

#include "graph/node.h"

typedef struct {
    const void *elements;
    size_t size;
    bk_shape shape;
    int64_t strides[BK_MAX_RANK]; /* in elements, and 0 along an axis that repeats */
} Strided;

static inline void *element_in(const void *elements, int64_t index, size_t size) {
    return (char *)elements + index * (int64_t)size;
}

/* to[i * to_step] = from[i * from_step], for `count` elements of a size. */
void copy_run(void *to, int64_t to_step, const void *from, int64_t from_step, int64_t count,
              size_t size);

Strided strided_broadcast(const Node *node, const void *elements, const bk_shape *shape);
/* Moves these axes to the end, keeping their order. */
Strided strided_move_last(const Strided *operand, AxisSet axes);
/* Which element stands at a position. */
int64_t strided_index(const Strided *operand, const int64_t *position);
/* `count` elements in row-major order from number `first`, copied to `buffer` if need be. */
const void *strided_read(const Strided *operand, int64_t first, int64_t count, void *buffer);

/* The position of an element, from its row-major number. */
static inline void find_position(const bk_shape *shape, int64_t index, int64_t *position) {
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        position[axis] = index % shape->dims[axis];
        index /= shape->dims[axis];
    }
}

/* Moves a position on by one in row-major order. */
static inline void advance_position(const bk_shape *shape, int64_t *position) {
    for (int axis = shape->rank - 1; axis >= 0 && ++position[axis] == shape->dims[axis]; axis--)
        position[axis] = 0;
}
