#include "ref/strided.h"

#include "base/dtype.h"
#include "base/numbers.h"

/* Shorter runs do not repay a call of memcpy. */
enum { LONG_RUN = 16 };

/* It is inlined for each size. */
static inline void copy_each(void *to, int64_t to_step, const void *from, int64_t from_step,
                             int64_t count, size_t size) {
    for (int64_t i = 0; i < count; i++)
        copy_element(to, i * to_step, from, i * from_step, size);
}

void copy_run(void *to, int64_t to_step, const void *from, int64_t from_step, int64_t count,
              size_t size) {
    bool is_long = to_step == 1 && count > LONG_RUN;
    if (is_long && from_step == 1) {
        memcpy(to, from, (size_t)count * size);
        return;
    }
    /* Repeats of one element are doubled. */
    int64_t done = is_long && from_step == 0 ? LONG_RUN : count;
    if (size == 4)
        copy_each(to, to_step, from, from_step, done, 4);
    else if (size == 8)
        copy_each(to, to_step, from, from_step, done, 8);
    else
        copy_each(to, to_step, from, from_step, done, size);
    for (; done < count; done *= 2)
        memcpy(element_in(to, done, size), to, (size_t)min_i64(done, count - done) * size);
}

Strided strided_broadcast(const Node *node, const void *elements, const bk_shape *shape) {
    Strided operand = {elements, dtype_size(node->dtype), *shape, {0}};
    int64_t strides[BK_MAX_RANK];
    shape_strides(&node->shape, strides);
    int added = shape->rank - node->shape.rank;
    for (int axis = 0; axis < node->shape.rank; axis++)
        operand.strides[added + axis] = node->shape.dims[axis] == 1 ? 0 : strides[axis];
    return operand;
}

Strided strided_move_last(const Strided *operand, AxisSet axes) {
    Strided moved = *operand;
    int next_other = 0;
    int next_listed = shape_without(&operand->shape, axes).rank;
    for (int axis = 0; axis < operand->shape.rank; axis++) {
        int place = axis_in(axes, axis) ? next_listed++ : next_other++;
        moved.shape.dims[place] = operand->shape.dims[axis];
        moved.strides[place] = operand->strides[axis];
    }
    return moved;
}

int64_t strided_index(const Strided *operand, const int64_t *position) {
    int64_t index = 0;
    for (int axis = 0; axis < operand->shape.rank; axis++)
        index += position[axis] * operand->strides[axis];
    return index;
}

const void *strided_read(const Strided *operand, int64_t first, int64_t count, void *buffer) {
    const bk_shape *shape = &operand->shape;
    if (shape->rank == 0)
        return operand->elements;
    int last = shape->rank - 1;
    int64_t position[BK_MAX_RANK];
    find_position(shape, first, position);

    int64_t step = operand->strides[last];
    for (int64_t done = 0; done < count;) {
        int64_t index = strided_index(operand, position);
        int64_t run = min_i64(count - done, shape->dims[last] - position[last]);
        if (run == count && step == 1)
            return element_in(operand->elements, index, operand->size);
        copy_run(element_in(buffer, done, operand->size), 1,
                 element_in(operand->elements, index, operand->size), step, run, operand->size);
        done += run;
        position[last] += run - 1;
        advance_position(shape, position);
    }
    return buffer;
}
