#include "codegen/cpu/speculation.h"

#include "base/dtype.h"
#include "codegen/print/print_body.h"

enum {
    LIGHT_COST = 32,
    /* Carried values go through memory once for this many trips. With more, a vector's chain of
     * operations is too long for the processor to overlap it with the next one's. */
    UNROLLED_TRIPS = 2
};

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

/* Of the trips of a point that has stopped, only the flag is right. */
static Body unguarded_trips(const PointLoop *loop, const Body *trip) {
    Unrolling unrolling = {{.arena = trip->arena, .index_type = trip->index_type},
                           .carried = ARENA_NEW(trip->arena, Value *, loop->carried_count)};
    Body *body = &unrolling.body;
    unrolling.is_true = ir_leaf(body, IR_LITERAL, BK_BOOL, 1);
    for (int i = 0; i < UNROLLED_TRIPS; i++)
        append_trip(&unrolling, trip, i);
    unrolling.carried[LOOP_FLAG] = unrolling.all_flags;
    for (int place = 0; place < loop->carried_count; place++)
        ir_unary(body, IR_CARRY, loop->carried[place].dtype, place, unrolling.carried[place]);
    body_prune(body);
    body_finish(body);
    return *body;
}

static void print_copy(Printer *printer, const char *to, const char *from, bool spares_stopped) {
    const PointLoop *loop = printer->kernel->loop;
    Text *out = &printer->functions;
    for (int i = 0; i < loop->carried_count; i++)
        if (loop->carried[i].storage == STORAGE_UNIFORM)
            text_line(out, "%s->c%d = %s->c%d;", to, i, from, i);
    text_line(out, "VECTORIZE KEEP_LOOP for (int k = 0; k < count; k++) {");
    for (int i = 0; i < loop->carried_count; i++) {
        if (loop->carried[i].storage != STORAGE_POINT)
            continue;
        if (!spares_stopped)
            text_line(out, "%s->c%d[k] = %s->c%d[k];", to, i, from, i);
        else if (i != LOOP_FLAG)
            text_line(out, "%s->c%d[k] = select_%s(%s->c%d[k], %s->c%d[k], %s->c%d[k]);", to, i,
                      dtype_value_type(loop->carried[i].dtype), to, LOOP_FLAG, from, i, to, i);
    }
    text_line(out, "}");
}

void print_speculation(Printer *printer, const Body *trip, const char *name, int axis) {
    Body trips = unguarded_trips(printer->kernel->loop, trip);
    const char *trips_name = arena_format(printer->arena, "%s_trips", name);
    print_strip_loops(printer, &trips, trips_name, axis);

    Text *out = &printer->functions;
    printer_own(printer, name);
    text_line(out, "FN flag %s(PARAMETERS, const State *s, int count, Lanes *carried) {", name);
    text_line(out, "State state = *s;");
    text_line(out, "Lanes trial[1];");
    print_copy(printer, "trial", "carried", false);
    text_line(out, "IN_ORDER KEEP_LOOP for (; state.trip < s->trip + %d; state.trip += %d) {",
              SPECULATED_TRIPS, UNROLLED_TRIPS);
    text_line(out, "%s(ARGUMENTS, &state, count, trial, 0);", trips_name);
    text_line(out, "end_of_trip();");
    text_line(out, "}");
    text_line(out, "flag any_stopped = 0;");
    text_line(out, "VECTORIZE KEEP_LOOP for (int k = 0; k < count; k++)");
    text_line(out, "    any_stopped |= carried->c%d[k] ^ trial->c%d[k];", LOOP_FLAG, LOOP_FLAG);
    text_line(out, "if (any_stopped)");
    text_line(out, "    return 0;");
    print_copy(printer, "carried", "trial", true);
    text_line(out, "return 1;");
    text_line(out, "}\n");
}
