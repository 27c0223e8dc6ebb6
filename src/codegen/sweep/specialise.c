/* A stage's values as a body of their own, without the tests that its premises decide. */
#include "base/numbers.h"
#include "codegen/ir/edges.h"
#include "codegen/ir/index.h"
#include "codegen/sweep/sweep.h"

typedef enum { IS_FALSE, IS_TRUE, IS_OPEN } Truth;

static Truth truth_of(const Value *flag) {
    return flag->opcode == IR_LITERAL ? (Truth)(flag->number != 0) : IS_OPEN;
}

static Truth is_at_most(Range a, Range b) {
    return a.high <= b.low ? IS_TRUE : a.low > b.high ? IS_FALSE : IS_OPEN;
}

static Truth negated(Truth truth) {
    return truth == IS_OPEN ? IS_OPEN : (Truth)!truth;
}

static Range range_of(const Value *index) {
    return index->opcode == IR_LITERAL && index->number == 0 ? (Range){0, 0} : index->range;
}

static bool is_modest(Range range) {
    return range.low > INT32_MIN / 2 && range.high < INT32_MAX / 2;
}

static Value *literal_of(Body *body, Truth truth) {
    return truth == IS_OPEN ? NULL : ir_leaf(body, IR_LITERAL, BK_BOOL, truth);
}

/* These two return NULL if nothing is decided. */
static Value *fold_indices(Body *body, Op op, Value *x, Value *y) {
    Range a = range_of(x), b = range_of(y);
    Truth x_first = is_at_most(a, b), y_first = is_at_most(b, a);
    if (op == OP_le || op == OP_gt)
        return literal_of(body, op == OP_le ? x_first : negated(x_first));
    if (op == OP_ge || op == OP_lt)
        return literal_of(body, op == OP_ge ? y_first : negated(y_first));
    if (op == OP_eq)
        return x_first == IS_FALSE || y_first == IS_FALSE ? literal_of(body, IS_FALSE) : NULL;
    if ((op == OP_minimum || op == OP_maximum) && (x_first == IS_TRUE || y_first == IS_TRUE))
        return (x_first == IS_TRUE) == (op == OP_minimum) ? x : y;
    if ((op == OP_add || op == OP_sub) && b.low == b.high && is_modest(a) && is_modest(b))
        return index_linear(body, op == OP_add ? b.low : -b.low, 1, x);
    return NULL;
}

static Value *fold(Body *body, const Value *value, Value *const *operands) {
    Op op = value->attributes.elementwise.op;
    if (op == OP_select)
        return truth_of(operands[0]) == IS_OPEN ? NULL : operands[2 - truth_of(operands[0])];
    for (int k = 0; k < 2 && (op == OP_logical_and || op == OP_logical_or); k++)
        if (truth_of(operands[k]) != IS_OPEN)
            return operands[truth_of(operands[k]) == (op == OP_logical_or) ? k : 1 - k];
    bool takes_indices =
        value->operand_count == 2 && value->attributes.elementwise.type == body->index_type;
    return takes_indices ? fold_indices(body, op, operands[0], operands[1]) : NULL;
}

static Value *copy_variable(Body *body, const Axis *axes, int axis, Premises premises) {
    int64_t period = axes[axis].extent;
    Value *variable =
        index_variable(body, axis, period + (axis == premises.axis ? premises.overrun : 0));
    if (!premises.is_interior)
        return confine_index(body, EDGE_WRAP, variable, period).coordinate;
    variable->range = axes[axis].interior;
    return variable;
}

static Value *copy_value(Body *body, const Value *value, Value *const *copies) {
    Value *operands[MAX_OPERANDS] = {0};
    for (int k = 0; k < value->operand_count; k++)
        operands[k] = copies[value->operands[k]->id];
    if (value->opcode == IR_SUM) {
        Value *sum = index_constant(body, value->number);
        for (int k = 0; k < value->operand_count; k++)
            sum = index_add(body, sum, index_linear(body, 0, value->factors[k], operands[k]));
        return sum;
    }
    Value *copy =
        value->opcode == IR_OP && value->operand_count > 1 ? fold(body, value, operands) : NULL;
    if (!copy) {
        Value pattern = *value;
        pattern.operands = operands;
        copy = ir_intern(body, &pattern);
    }
    copy->range.low = max_i64(range_of(copy).low, value->range.low);
    copy->range.high = min_i64(range_of(copy).high, value->range.high);
    return copy;
}

static bool is_never_made(const Value *value, Value *const *copies) {
    return value->opcode == IR_STORE && truth_of(copies[store_guard(value)->id]) == IS_FALSE;
}

Body *stage_body(Sweep *sweep, const Stage *stage, Premises premises) {
    const Kernel *kernel = &sweep->kernel;
    Body *body = ARENA_NEW(kernel->arena, Body, 1);
    *body = (Body){.arena = kernel->arena, .index_type = kernel->index_type};
    if (!sweep->copies)
        sweep->copies = ARENA_NEW(kernel->arena, Value *, kernel->edge.values.count);
    Value **copies = sweep->copies;
    for (int t = 0; t < stage->taps.count; t++) {
        const Value *value = stage->taps.items[t].value;
        copies[value->id] = ir_leaf(body, IR_TAP, value->dtype, t);
        copies[value->id]->range = value->range; /* the range of a sum of it must not overflow */
    }
    for (int i = 0; i < stage->values.count; i++) {
        const Value *value = stage->values.items[i];
        if (value->opcode == IR_VARIABLE)
            copies[value->id] = copy_variable(body, kernel->axes, (int)value->number, premises);
        else if (!is_never_made(value, copies))
            copies[value->id] = copy_value(body, value, copies);
        if (value == sweep->count)
            copies[value->id]->range = premises.counts;
    }
    for (int i = 0; i < stage->lines.count; i++) {
        const Value *value = sweep->lines.items[stage->lines.items[i]].value;
        ir_unary(body, IR_PUT, value->dtype, stage->taps.count + i, copies[value->id]);
    }
    body_prune(body);
    return body;
}

Range stage_thresholds(const Sweep *sweep, const Stage *stage) {
    Range thresholds = {INT64_MAX, 1};
    for (int i = 0; i < stage->values.count; i++) {
        const Value *value = stage->values.items[i];
        if (value->opcode == IR_OP && value->operands[0] == sweep->count &&
            value->attributes.elementwise.op == OP_ge) {
            thresholds.low = min_i64(thresholds.low, value->operands[1]->number);
            thresholds.high = max_i64(thresholds.high, value->operands[1]->number);
        }
    }
    return (Range){min_i64(thresholds.low, thresholds.high), thresholds.high};
}
