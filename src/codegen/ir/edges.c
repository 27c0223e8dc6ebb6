#include "codegen/ir/edges.h"

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/ir/index.h"

static const Range any_integer = {INT64_MIN, INT64_MAX};

static Value *number_like(Body *body, const Value *like, int64_t number) {
    return number == 0 ? ir_zero(body, like->dtype)
                       : ir_cast(body, index_constant(body, number), like->dtype);
}

static Value *with_number(Body *body, Op op, Value *value, int64_t number) {
    return ir_op2(body, op, value, number_like(body, value, number));
}

static Value *is_inside(Body *body, Value *value, Range range, int64_t extent) {
    Value *from_start = with_number(body, OP_ge, value, 0);
    Value *to_end = with_number(body, OP_le, value, extent - 1);
    if (range.low >= 0 || range.high < extent)
        return range.low >= 0 ? to_end : from_start;
    return ir_op2(body, OP_logical_and, from_start, to_end);
}

static Value *clamped(Body *body, Value *value, Range range, int64_t extent) {
    if (range.high >= extent) /* first, since NVIDIA then needs one instruction for both */
        value = with_number(body, OP_minimum, value, extent - 1);
    return range.low < 0 ? with_number(body, OP_maximum, value, 0) : value;
}

static Value *wrapped(Body *body, Value *value, Range range, int64_t period) {
    if (range.low < -period || range.high >= 2 * period)
        value = with_number(body, OP_rem, value, period);
    else if (range.high >= period)
        value = ir_select(body, with_number(body, OP_ge, value, period),
                          with_number(body, OP_sub, value, period), value);
    if (range.low >= 0)
        return value;
    return ir_select(body, with_number(body, OP_lt, value, 0),
                     with_number(body, OP_add, value, period), value);
}

static Value *reflected(Body *body, Value *value, Range range, int64_t extent) {
    int64_t period = 2 * (extent - 1);
    Value *phase = wrapped(body, value, range, period);
    Value *mirror = ir_op2(body, OP_sub, number_like(body, phase, period), phase);
    return ir_op2(body, OP_minimum, phase, mirror);
}

static Confined confine(Body *body, Edge edge, Value *value, Range range, int64_t extent) {
    Confined confined = {0};
    if (edge == EDGE_FILL || edge == EDGE_ERROR)
        confined.is_inside = is_inside(body, value, range, extent);
    if (extent == 1)
        value = index_constant(body, 0);
    else if (edge == EDGE_WRAP)
        value = wrapped(body, value, range, extent);
    else if (edge == EDGE_REFLECT)
        value = reflected(body, value, range, extent);
    else if (edge != EDGE_NONE)
        value = clamped(body, value, range, extent);
    confined.coordinate = index_within(body, value, extent);
    return confined;
}

Confined confine_index(Body *body, Edge edge, Value *index, int64_t extent) {
    Range range = index_range(index);
    if (edge == EDGE_NONE || (range.low >= 0 && range.high < extent))
        return (Confined){index, NULL};

    bool is_outside = range.high < 0 || range.low >= extent;
    if (is_outside && edge == EDGE_FILL)
        return (Confined){NULL, NULL};
    if (is_outside && edge == EDGE_CLAMP)
        return (Confined){index_constant(body, range.high < 0 ? 0 : extent - 1), NULL};
    int64_t turns = divide_down(range.low, extent);
    if (edge == EDGE_WRAP && turns == divide_down(range.high, extent))
        return (Confined){index_linear(body, -turns * extent, 1, index), NULL};
    return confine(body, edge, index, range, extent);
}

Confined confine_integer(Body *body, Edge edge, Value *integer, int64_t extent) {
    Range range = any_integer;
    if (!dtype_is_signed(integer->dtype))
        range.low = 0;
    if (dtype_size(integer->dtype) < dtype_size(body->index_type))
        integer = ir_cast(body, integer, body->index_type);
    return confine(body, edge, integer, range, extent);
}

/* In the other order ptxas makes one instruction of both, and of a comparison with the bound too,
 * which it then gets wrong. */
Value *clamp_to_index(Body *body, Value *integer, Range range) {
    Value *at_least = with_number(body, OP_maximum, integer, range.low);
    return index_between(body, with_number(body, OP_minimum, at_least, range.high), range);
}

/* The values of `variable` for which start + step * variable lies in `target`. */
static Range solve(Range variable, int64_t start, int64_t step, Range target) {
    if (step < 0) {
        target = (Range){-target.high, -target.low};
        start = -start;
        step = -step;
    }
    return (Range){max_i64(variable.low, -divide_down(start - target.low, step)),
                   min_i64(variable.high, divide_down(target.high - start, step))};
}

static int64_t length_of(Range range) {
    return range.high - range.low + 1;
}

void narrow_to_one_course(Edge edge, Value *index, int64_t extent) {
    bool is_sum = index->opcode == IR_SUM && index->operand_count == 1;
    Value *variable = is_sum ? index->operands[0] : index;
    if (edge == EDGE_NONE || variable->opcode != IR_VARIABLE)
        return;
    int64_t start = is_sum ? index->number : 0, step = is_sum ? index->factors[0] : 1;

    Range reach = index_range(index);
    Range before = {edge == EDGE_WRAP ? -extent : reach.low, -1};
    Range after = {extent, edge == EDGE_WRAP ? 2 * extent - 1 : reach.high};
    const Range courses[] = {{0, extent - 1}, before, after};
    Range best = solve(variable->range, start, step, courses[0]);
    for (int i = 1; i < COUNT_OF(courses) && edge != EDGE_REFLECT; i++) {
        Range values = solve(variable->range, start, step, courses[i]);
        if (length_of(values) > length_of(best))
            best = values;
    }
    if (length_of(best) > 1 && 2 * length_of(best) >= length_of(variable->range))
        variable->range = best;
}
