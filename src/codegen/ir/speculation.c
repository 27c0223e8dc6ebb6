#include "codegen/ir/speculation.h"

enum { LIGHT_COST = 32 };

bool suits_speculation(const Kernel *kernel, const Body *trip) {
    return points_stop_singly(kernel) && !body_has(trip, IR_STORE) && !body_has(trip, IR_CHECK) &&
           body_cost(trip, ALL_AXES) <= LIGHT_COST;
}

typedef struct {
    Body body;
    Value **carried;  /* by place: after the trips so far, or NULL before the first */
    Value *is_true;   /* which stands for the flag */
    Value *all_flags; /* the conjunction of its real values */
} Unrolling;

static Value *copy_value(Unrolling *unrolling, const Value *value, Value *const *copies) {
    Value *operands[MAX_OPERANDS] = {0}, pattern = *value;
    for (int k = 0; k < value->operand_count; k++)
        operands[k] = copies[value->operands[k]->id];
    if (value->opcode == IR_OP && operands[0] == unrolling->is_true &&
        (value->attributes.elementwise.op == OP_select ||
         value->attributes.elementwise.op == OP_logical_and))
        return operands[1];
    pattern.operands = operands;
    return ir_intern(&unrolling->body, &pattern);
}

static void append_trip(Unrolling *unrolling, const Body *trip, int earlier_trips) {
    Body *body = &unrolling->body;
    Value **copies = ARENA_NEW(body->arena, Value *, trip->values.count);
    for (int i = 0; i < trip->values.count; i++) {
        const Value *value = trip->values.items[i];
        if (value->opcode == IR_CARRY) {
            unrolling->carried[value->number] = copies[value->operands[0]->id];
            continue;
        }
        copies[i] = value->opcode == IR_CARRIED && earlier_trips > 0
                        ? unrolling->carried[value->number]
                        : copy_value(unrolling, value, copies);
        if (value->opcode == IR_TRIP && earlier_trips > 0)
            copies[i] = ir_op2(body, OP_add, copies[i],
                               ir_leaf(body, IR_LITERAL, value->dtype, earlier_trips));
        if (value->opcode == IR_CARRIED && value->number == LOOP_FLAG) {
            unrolling->all_flags = earlier_trips > 0 ? unrolling->all_flags : copies[i];
            copies[i] = unrolling->is_true;
        }
    }
    unrolling->all_flags =
        ir_op2(body, OP_logical_and, unrolling->all_flags, unrolling->carried[LOOP_FLAG]);
}

Body unguarded_trips(const PointLoop *loop, const Body *trip, int count) {
    Unrolling unrolling = {{.arena = trip->arena, .index_type = trip->index_type},
                           .carried = ARENA_NEW(trip->arena, Value *, loop->carried_count)};
    Body *body = &unrolling.body;
    unrolling.is_true = ir_leaf(body, IR_LITERAL, BK_BOOL, 1);
    for (int i = 0; i < count; i++)
        append_trip(&unrolling, trip, i);
    unrolling.carried[LOOP_FLAG] = unrolling.all_flags;
    for (int place = 0; place < loop->carried_count; place++)
        ir_unary(body, IR_CARRY, loop->carried[place].dtype, place, unrolling.carried[place]);
    body_prune(body);
    body_finish(body);
    return *body;
}
