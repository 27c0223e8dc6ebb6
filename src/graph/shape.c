#include "graph/shape.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"

bool shape_check(const bk_shape *shape, bk_error *error) {
    if (shape->rank < 0 || shape->rank > BK_MAX_RANK)
        return FAIL(error, BK_ERROR_SHAPE, "rank %d is outside 0 to %d", shape->rank, BK_MAX_RANK);
    int64_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t extent = shape->dims[axis];
        if (extent < 0)
            return FAIL(error, BK_ERROR_SHAPE, "the shape %s has a negative extent",
                        shape_text(shape).text);
        if (extent > 0 && (__builtin_mul_overflow(count, extent, &count) || count > MAX_ELEMENTS))
            return FAIL(error, BK_ERROR_SHAPE, "the shape %s passes the limit of 2^56 elements",
                        shape_text(shape).text);
    }
    return true;
}

bool shape_broadcast(const bk_shape *a, const bk_shape *b, bk_shape *result) {
    const bk_shape *shorter = a->rank < b->rank ? a : b;
    bk_shape joint = a->rank < b->rank ? *b : *a;
    int64_t *aligned = joint.dims + (joint.rank - shorter->rank);
    for (int axis = 0; axis < shorter->rank; axis++) {
        int64_t extent = shorter->dims[axis];
        if (aligned[axis] == 1)
            aligned[axis] = extent;
        else if (extent != 1 && extent != aligned[axis])
            return false;
    }
    *result = joint;
    return true;
}

bool shape_broadcasts_to(const bk_shape *from, const bk_shape *to) {
    bk_shape joint;
    return shape_broadcast(from, to, &joint) && shape_equal(&joint, to);
}

bk_shape shape_squeezed(const bk_shape *shape) {
    AxisSet ones = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        ones |= (AxisSet)(shape->dims[axis] == 1) << axis;
    return shape_without(shape, ones);
}

bool shape_matches(const bk_shape *a, const bk_shape *b) {
    bk_shape first = shape_squeezed(a), second = shape_squeezed(b);
    return shape_equal(&first, &second);
}

bk_shape shape_stacked(const bk_shape *shape, int64_t rows) {
    bk_shape stacked = {shape->rank + 1, {rows}};
    for (int axis = 0; axis < shape->rank; axis++)
        stacked.dims[axis + 1] = shape->dims[axis];
    return stacked;
}

bk_shape shape_without(const bk_shape *shape, AxisSet axes) {
    bk_shape rest = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        if (!axis_in(axes, axis))
            rest.dims[rest.rank++] = shape->dims[axis];
    return rest;
}

void shape_strides(const bk_shape *shape, int64_t strides[BK_MAX_RANK]) {
    int64_t stride = 1;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        strides[axis] = stride;
        stride *= shape->dims[axis];
    }
}

ShapeText shape_text(const bk_shape *shape) {
    ShapeText result = {"("};
    char *next = result.text + 1;
    const char *end = result.text + sizeof result.text;
    for (int axis = 0; axis < shape->rank && axis < BK_MAX_RANK; axis++)
        next +=
            snprintf(next, (size_t)(end - next), "%s%" PRId64, axis ? ", " : "", shape->dims[axis]);
    *next = ')';
    return result;
}
