#include "codegen/sweep/positions.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "codegen/ir/edges.h"

enum { WIDEST_EDGE = 2 * MAX_SHIFT };

Value *both(Body *body, Value *a, Value *b) {
    return !a ? b : !b ? a : ir_op2(body, OP_logical_and, a, b);
}

Value *choose(Body *body, Value *condition, Value *if_true, Value *if_false) {
    return !condition || if_true == if_false ? if_true
                                             : ir_select(body, condition, if_true, if_false);
}

static int64_t reduced(const Locator *locator, int axis, int64_t position) {
    int64_t period = locator->axes[axis].extent;
    return position - divide_down(position, period) * period;
}

/* Something changes between this position and the one before. */
static void note_border(Locator *locator, int axis, int64_t position) {
    Axis *along = &locator->axes[axis];
    int64_t border = reduced(locator, axis, position);
    int64_t near = min_i64(WIDEST_EDGE, along->extent / 3);
    if (border <= near)
        along->interior.low = max_i64(along->interior.low, border);
    else if (along->extent - border <= near)
        along->interior.high = min_i64(along->interior.high, border - 1);
}

static void note_span(Locator *locator, int axis, Range span) {
    locator->widest[axis] = max_i64(locator->widest[axis], range_length(span));
    note_border(locator, axis, span.low);
    note_border(locator, axis, span.high + 1);
}

static Value *compared(Locator *locator, int axis, Op op, int64_t position) {
    return ir_op2(locator->body, op, locator->variables[axis],
                  index_constant(locator->body, position));
}

Value *is_within(Locator *locator, int axis, Range range, const Range *known) {
    int64_t period = locator->axes[axis].extent;
    if (known && range.low <= known->low && known->high <= range.high)
        return NULL;
    locator->widest[axis] = max_i64(locator->widest[axis], range_length(known ? *known : range));
    if (range_length(range) >= period)
        return NULL;
    note_span(locator, axis, range);
    int64_t low = reduced(locator, axis, range.low), high = reduced(locator, axis, range.high);
    if (low == high)
        return compared(locator, axis, OP_eq, low);
    if (low > high)
        return ir_op2(locator->body, OP_logical_or, compared(locator, axis, OP_ge, low),
                      compared(locator, axis, OP_le, high));
    Range possible = {0, period - 1};
    if (known && known->low - range.low + low >= 0 && known->high - range.low + low < period)
        possible = (Range){known->low - range.low + low, known->high - range.low + low};
    return both(locator->body, possible.low < low ? compared(locator, axis, OP_ge, low) : NULL,
                possible.high > high ? compared(locator, axis, OP_le, high) : NULL);
}

/* The point's element on an aligned axis, and how far past that it is. */
static Position element_and_excess(Locator *locator, Alignment alignment, int64_t extent) {
    Body *body = locator->body;
    int axis = (int)alignment.axis;
    Range span = alignment_span(alignment, extent);
    int64_t first = reduced(locator, axis, span.low), period = locator->axes[axis].extent;
    note_span(locator, axis, span);
    Value *distance = index_linear(body, -first, 1, locator->variables[axis]);
    if (first + range_length(span) > period)
        distance = confine_index(body, EDGE_WRAP, distance, period).coordinate;
    distance = confine_index(body, EDGE_CLAMP, distance, range_length(span)).coordinate;
    return position_from_flat(body, &(bk_shape){2, {extent, alignment.step}}, distance);
}

Value *is_in_step(Locator *locator, Alignment alignment, int64_t extent) {
    if (alignment.step == 1 || extent == 1)
        return NULL;
    return ir_op2(locator->body, OP_eq,
                  element_and_excess(locator, alignment, extent).coordinates[1],
                  index_constant(locator->body, 0));
}

Position locate(Locator *locator, const bk_shape *shape, const Placement *placement) {
    Position position = {0};
    for (int axis = 0; axis < shape->rank; axis++) {
        Alignment alignment = placement->alignments[axis];
        position.coordinates[axis] =
            alignment.axis == NO_AXIS
                ? index_constant(locator->body, alignment.start)
                : element_and_excess(locator, alignment, shape->dims[axis]).coordinates[0];
    }
    position_flatten(locator->body, shape, &position);
    return position;
}

Value *shifted(Locator *locator, Value *value, const int64_t offsets[MESH_AXES]) {
    Value *source = value->opcode == IR_SHIFT ? value->operands[0] : value;
    int total[MESH_AXES] = {0};
    bool moves = false;
    for (int axis = 0; axis < MESH_AXES; axis++) {
        int64_t half = locator->axes[axis].extent / 2;
        int64_t offset = offsets[axis] + (source == value ? 0 : shift_offset(value, axis));
        offset = axis_in(source->varies, axis) ? reduced(locator, axis, offset + half) - half : 0;
        if (llabs(offset) > MAX_SHIFT)
            return NULL;
        total[axis] = (int)offset;
        moves |= offset != 0;
    }
    return moves ? ir_shift(locator->body, source, total) : source;
}
