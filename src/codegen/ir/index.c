#include "codegen/ir/index.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"

/* A sum in the making. Its operands are in the order of their ids. */
typedef struct {
    int64_t offset;
    int count;
    Value *operands[MAX_OPERANDS];
    int64_t factors[MAX_OPERANDS];
} Sum;

static int place_of(const Sum *sum, const Value *operand) {
    int at = 0;
    while (at < sum->count && sum->operands[at]->id < operand->id)
        at++;
    return at;
}

static void add_operand(Sum *sum, int64_t factor, Value *operand) {
    if (operand->range.low == operand->range.high) {
        sum->offset += factor * operand->range.low;
        return;
    }
    int at = place_of(sum, operand);
    size_t after = (size_t)(sum->count - at);
    if (after == 0 || sum->operands[at] != operand) {
        memmove(&sum->operands[at + 1], &sum->operands[at], after * sizeof(Value *));
        memmove(&sum->factors[at + 1], &sum->factors[at], after * sizeof(int64_t));
        sum->operands[at] = operand;
        sum->factors[at] = 0;
        sum->count++;
        after++;
    }
    sum->factors[at] += factor;
    if (sum->factors[at] == 0) {
        memmove(&sum->operands[at], &sum->operands[at + 1], (after - 1) * sizeof(Value *));
        memmove(&sum->factors[at], &sum->factors[at + 1], (after - 1) * sizeof(int64_t));
        sum->count--;
    }
}

/* No caller adds more indices than an array has axes, so there is always room to add them whole. */
static void add(Sum *sum, int64_t factor, Value *index) {
    bool fits = sum->count + index->operand_count + BK_MAX_RANK <= MAX_OPERANDS;
    if (index->opcode != IR_SUM || !fits) {
        add_operand(sum, factor, index);
        return;
    }
    sum->offset += factor * index->number;
    for (int i = 0; i < index->operand_count; i++)
        add_operand(sum, factor * index->factors[i], index->operands[i]);
}

/* Turns one (x / d) * d + x % d back into x, if there is any. */
static bool rejoin_division(Sum *sum) {
    for (int i = 0; i < sum->count; i++) {
        Value *remainder = sum->operands[i];
        if (remainder->opcode != IR_REMAINDER)
            continue;
        Value *quotient = remainder->operands[1];
        int64_t factor = sum->factors[i];
        int at = place_of(sum, quotient);
        if (sum->operands[at] != quotient || sum->factors[at] % remainder->number != 0 ||
            sum->factors[at] / remainder->number != factor)
            continue;
        add_operand(sum, -sum->factors[at], quotient);
        add_operand(sum, -factor, remainder);
        add(sum, factor, remainder->operands[0]);
        return true;
    }
    return false;
}

static Range range_of_sum(int64_t offset, int count, Value *const *operands,
                          const int64_t *factors) {
    Range range = {offset, offset};
    for (int i = 0; i < count; i++) {
        int64_t one = factors[i] * operands[i]->range.low;
        int64_t other = factors[i] * operands[i]->range.high;
        range.low += min_i64(one, other);
        range.high += max_i64(one, other);
    }
    return range;
}

Range index_range(const Value *index) {
    if (index->opcode != IR_SUM)
        return index->range;
    return range_of_sum(index->number, index->operand_count, index->operands, index->factors);
}

static Value *finish(Body *body, Sum *sum) {
    while (rejoin_division(sum)) {
    }
    if (sum->count == 1 && sum->factors[0] == 1 && sum->offset == 0)
        return sum->operands[0];
    Value pattern = {.opcode = IR_SUM,
                     .dtype = body->index_type,
                     .number = sum->offset,
                     .attributes.words = {0, 0},
                     .operand_count = sum->count,
                     .operands = sum->operands,
                     .factors = sum->factors};
    Value *value = ir_intern(body, &pattern);
    value->range = index_range(value);
    return value;
}

Value *index_variable(Body *body, int axis, int64_t extent) {
    Value *variable = ir_leaf(body, IR_VARIABLE, body->index_type, axis);
    variable->range = (Range){0, extent - 1};
    return variable;
}

Value *index_constant(Body *body, int64_t number) {
    return finish(body, &(Sum){.offset = number});
}

Value *index_linear(Body *body, int64_t start, int64_t step, Value *index) {
    Sum sum = {.offset = start};
    add(&sum, step, index);
    return finish(body, &sum);
}

Value *index_add(Body *body, Value *a, Value *b) {
    Sum sum = {0};
    add(&sum, 1, a);
    add(&sum, 1, b);
    return finish(body, &sum);
}

Value *index_between(Body *body, Value *integer, Range range) {
    Value *index = ir_cast(body, integer, body->index_type);
    index->range.low = max_i64(index->range.low, range.low);
    index->range.high = min_i64(index->range.high, range.high);
    return index;
}

Value *index_within(Body *body, Value *integer, int64_t extent) {
    return index_between(body, integer, (Range){0, extent - 1});
}

static double magnitude_of(Range range) {
    return fmax(fabs((double)range.low), fabs((double)range.high));
}

double index_magnitude(const Value *index) {
    if (index->opcode == IR_QUOTIENT || index->opcode == IR_REMAINDER)
        return (double)index->number;
    if (index->opcode != IR_SUM)
        return index->range.high == INT64_MAX ? 0 : magnitude_of(index->range);
    double magnitude = fabs((double)index->number);
    for (int i = 0; i < index->operand_count; i++)
        magnitude += fabs((double)index->factors[i]) * magnitude_of(index->operands[i]->range);
    return magnitude;
}

/* Multiples of the divisor pass straight into the quotient. What is left often lies between two
 * multiples, and needs no division at all. */
static Value *divide(Body *body, Value *index, int64_t divisor, Value **remainder) {
    Sum whole = {0}, quotient = {0}, rest = {0};
    add(&whole, 1, index);
    rest.offset = whole.offset;
    for (int i = 0; i < whole.count; i++) {
        if (whole.factors[i] % divisor == 0)
            add_operand(&quotient, whole.factors[i] / divisor, whole.operands[i]);
        else
            add_operand(&rest, whole.factors[i], whole.operands[i]);
    }
    Range range = range_of_sum(rest.offset, rest.count, rest.operands, rest.factors);
    quotient.offset = divide_down(range.low, divisor);
    rest.offset -= quotient.offset * divisor;
    *remainder = finish(body, &rest);

    int64_t most = divide_down(range.high, divisor) - quotient.offset;
    if (most > 0) {
        Value *part = ir_unary(body, IR_QUOTIENT, body->index_type, divisor, *remainder);
        part->range = (Range){0, most};
        add_operand(&quotient, 1, part);
        *remainder = ir_binary(body, IR_REMAINDER, body->index_type, divisor, *remainder, part);
        (*remainder)->range = (Range){0, divisor - 1};
    }
    return finish(body, &quotient);
}

static bool is_variable(const Value *value, int axis) {
    return value->opcode == IR_VARIABLE && value->number == axis;
}

int64_t index_factor(const Value *index, int axis) {
    if (index->opcode != IR_SUM)
        return is_variable(index, axis);
    for (int i = 0; i < index->operand_count; i++)
        if (is_variable(index->operands[i], axis))
            return index->factors[i];
    return 0;
}

bool index_is_contiguous(const Value *index, int axis) {
    if (index_factor(index, axis) != 1)
        return false;
    for (int i = 0; i < index->operand_count; i++)
        if (axis_in(index->operands[i]->varies, axis) && !is_variable(index->operands[i], axis))
            return false;
    return true;
}

bool index_is_aligned(const Value *index, int axis, int width, int shift) {
    if (!index_is_contiguous(index, axis))
        return false;
    for (int i = 0; i < index->operand_count; i++)
        if (index->factors[i] % width != 0 && !is_variable(index->operands[i], axis))
            return false;
    return ((index->opcode == IR_SUM ? index->number : 0) - shift) % width == 0;
}

void position_flatten(Body *body, const bk_shape *shape, Position *position) {
    Sum sum = {0};
    int64_t strides[BK_MAX_RANK];
    shape_strides(shape, strides);
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->dims[axis] > 1)
            add(&sum, strides[axis], position->coordinates[axis]);
    position->flat = finish(body, &sum);
}

Position position_from_flat(Body *body, const bk_shape *shape, Value *flat) {
    Position position = {.flat = flat};
    int64_t outer_count = shape_count(shape);
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        outer_count /= shape->dims[axis];
        if (shape->dims[axis] == 1)
            position.coordinates[axis] = index_constant(body, 0);
        else if (outer_count == 1)
            position.coordinates[axis] = flat;
        else
            flat = divide(body, flat, shape->dims[axis], &position.coordinates[axis]);
    }
    return position;
}

Position position_broadcast(Body *body, const bk_shape *shape, const Position *position,
                            const bk_shape *operand) {
    if (shape_equal(shape, operand))
        return *position;
    Position result = {0};
    int added = shape->rank - operand->rank;
    for (int axis = 0; axis < operand->rank; axis++)
        result.coordinates[axis] = operand->dims[axis] == 1 ? index_constant(body, 0)
                                                            : position->coordinates[added + axis];
    position_flatten(body, operand, &result);
    return result;
}
