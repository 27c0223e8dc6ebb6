/* Shapes and the broadcasting rule. */
#pragma once

#include "beck/types.h"

/* The most elements in an array, stored or not: bytes and index sums stay far from overflow. */
#define MAX_ELEMENTS (INT64_C(1) << 56)

/* Both ends belong to it. */
typedef struct {
    int64_t low, high;
} Range;

/* Bit i stands for axis i. */
typedef uint32_t AxisSet;

static inline bool axis_in(AxisSet axes, int axis) {
    return (axes >> axis) & 1U;
}

static inline int64_t shape_count(const bk_shape *shape) {
    int64_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        count *= shape->dims[axis];
    return count;
}

static inline bool shape_equal(const bk_shape *a, const bk_shape *b) {
    bool equal = a->rank == b->rank;
    for (int axis = 0; equal && axis < a->rank; axis++)
        equal = a->dims[axis] == b->dims[axis];
    return equal;
}

/* Refuses a bad rank, a negative extent, or nonzero extents whose product passes MAX_ELEMENTS. */
bool shape_check(const bk_shape *shape, bk_error *error);
/* False if the shapes do not broadcast. `result` may be either of them. */
bool shape_broadcast(const bk_shape *a, const bk_shape *b, bk_shape *result);
bool shape_broadcasts_to(const bk_shape *from, const bk_shape *to);
/* Without extents of 1. */
bk_shape shape_squeezed(const bk_shape *shape);
/* Whether they differ only by those. */
bool shape_matches(const bk_shape *a, const bk_shape *b);
/* With a new first axis, for which there is room. */
bk_shape shape_stacked(const bk_shape *shape, int64_t rows);
bk_shape shape_without(const bk_shape *shape, AxisSet axes);
/* Row-major strides, in elements. */
void shape_strides(const bk_shape *shape, int64_t strides[BK_MAX_RANK]);

typedef struct {
    char text[24 * BK_MAX_RANK];
} ShapeText;

/* "(2, 3)". */
ShapeText shape_text(const bk_shape *shape);
