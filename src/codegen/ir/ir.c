#include "codegen/ir/ir.h"

static Hash key_of(const Value *value) {
    uint64_t words[4 + 2 * MAX_OPERANDS];
    size_t count = 0;
    words[count++] = (uint64_t)value->opcode << 8 | (uint64_t)value->dtype;
    words[count++] = (uint64_t)value->number;
    words[count++] = value->attributes.words[0];
    words[count++] = value->attributes.words[1];
    for (int i = 0; i < value->operand_count; i++) {
        words[count++] = (uint64_t)value->operands[i]->id;
        if (value->factors)
            words[count++] = (uint64_t)value->factors[i];
    }
    return hash_bytes(words, count * sizeof *words);
}

static AxisSet variables_of(const Value *value) {
    AxisSet variables = value->opcode == IR_VARIABLE ? 1U << value->number : 0;
    if (value->opcode == IR_TOTAL || value->opcode == IR_TAP || value->opcode == IR_OWNED)
        variables = ~(AxisSet)0;
    if (value->opcode == IR_TRIP || value->opcode == IR_RELOAD)
        variables = 1U << TRIP_AXIS;
    for (int k = 0; k < value->operand_count; k++)
        variables |= value->operands[k]->varies;
    return variables;
}

Value *ir_intern(Body *body, const Value *pattern) {
    Hash key = key_of(pattern);
    int id = map_get(&body->known, key);
    if (id != MAP_ABSENT)
        return body->values.items[id];

    size_t count = (size_t)pattern->operand_count;
    Value *value = arena_copy(body->arena, pattern, sizeof *pattern);
    value->operands = arena_copy(body->arena, pattern->operands, count * sizeof(Value *));
    if (pattern->factors)
        value->factors = arena_copy(body->arena, pattern->factors, count * sizeof(int64_t));
    value->id = body->values.count;
    value->varies = variables_of(value);
    value->range = (Range){INT64_MIN, INT64_MAX};
    LIST_PUSH(body->arena, body->values, value);
    map_put(body->arena, &body->known, key, value->id);
    return value;
}

Value *ir_binary(Body *body, Opcode opcode, bk_dtype dtype, int64_t number, Value *a, Value *b) {
    Value pattern = {.opcode = opcode,
                     .dtype = dtype,
                     .number = number,
                     .attributes.words = {0, 0},
                     .operand_count = !a   ? 0
                                      : !b ? 1
                                           : 2,
                     .operands = (Value *[]){a, b}};
    return ir_intern(body, &pattern);
}

Value *ir_unary(Body *body, Opcode opcode, bk_dtype dtype, int64_t number, Value *a) {
    return ir_binary(body, opcode, dtype, number, a, NULL);
}

Value *ir_leaf(Body *body, Opcode opcode, bk_dtype dtype, int64_t number) {
    return ir_binary(body, opcode, dtype, number, NULL, NULL);
}

Value *ir_op(Body *body, Op op, bk_dtype type, int count, Value **operands) {
    Value pattern = {.opcode = IR_OP,
                     .dtype = op_result_type(op, type),
                     .attributes.words = {0, 0},
                     .operand_count = count,
                     .operands = operands};
    pattern.attributes.elementwise.op = op;
    pattern.attributes.elementwise.type = type;
    return ir_intern(body, &pattern);
}

Value *ir_op2(Body *body, Op op, Value *a, Value *b) {
    return ir_op(body, op, a->dtype, 2, (Value *[]){a, b});
}

Value *ir_select(Body *body, Value *condition, Value *if_true, Value *if_false) {
    return ir_op(body, OP_select, if_true->dtype, 3, (Value *[]){condition, if_true, if_false});
}

Value *ir_cast(Body *body, Value *value, bk_dtype dtype) {
    return value->dtype == dtype ? value : ir_unary(body, IR_CAST, dtype, 0, value);
}

Value *ir_zero(Body *body, bk_dtype dtype) {
    return ir_leaf(body, IR_LITERAL, dtype, 0);
}

Value *ir_shift(Body *body, Value *value, const int offsets[3]) {
    int64_t packed = 0;
    for (int axis = 0; axis < 3; axis++)
        packed |= (int64_t)(uint16_t)offsets[axis] << (16 * axis);
    return ir_unary(body, IR_SHIFT, value->dtype, packed, value);
}

void body_prune(Body *body) {
    int count = body->values.count;
    Value **values = arena_copy(body->arena, body->values.items, (size_t)count * sizeof(Value *));
    bool *live = ARENA_NEW(body->arena, bool, count);
    for (int i = count - 1; i >= 0; i--)
        if (live[i] || ir_is_effect(values[i]))
            for (int k = 0; k < values[i]->operand_count; k++)
                live[values[i]->operands[k]->id] = true;

    body->values.count = 0;
    for (int effects = 0; effects <= 1; effects++) {
        for (int i = 0; i < count; i++) {
            if (effects ? ir_is_effect(values[i]) : live[i]) {
                values[i]->id = body->values.count;
                body->values.items[body->values.count++] = values[i];
            }
        }
    }
    body->known = (Map){0};
}

void body_finish(Body *body) {
    for (int i = 0; i < body->values.count; i++)
        body->values.items[i]->varies = variables_of(body->values.items[i]);
}

int value_cost(const Value *value) {
    switch (value->opcode) {
    case IR_OP:
        return op_infos[value->attributes.elementwise.op].cost;
    case IR_RANDOM:
        return random_cost(value->attributes.random.distribution);
    case IR_SPARSE_ROW:
        return SPARSE_ROW_COST;
    case IR_VARIABLE:
    case IR_SUM:
    case IR_CARRIED:
        return 0;
    default:
        return 1;
    }
}

int body_cost(const Body *body, AxisSet variables) {
    int cost = 0;
    for (int i = 0; i < body->values.count; i++)
        if (body->values.items[i]->varies & variables)
            cost += value_cost(body->values.items[i]);
    return cost;
}

bool body_has(const Body *body, Opcode opcode) {
    for (int i = 0; i < body->values.count; i++)
        if (body->values.items[i]->opcode == opcode)
            return true;
    return false;
}
