/* The statements and expressions of one trip. */
#include "programs/loop.h"

#include "graph/ops.h"

#include <inttypes.h>

/* What a statement is drawn with. Nothing that is drawn may depend on the trip. */
typedef struct {
    Nest *nest;
    Run *run;
    Loop *loop;
    Dice dice, values;
    bk_dtype dtype;
    bk_shape line; /* its operands broadcast to this, and are then trimmed */
    int trimmed;   /* the axis, counted from the last as 1, that loses both ends; or 0 */
} Statement;

/* A C integer. */
typedef struct {
    int64_t value;
    Code code;
} Number;

typedef struct {
    int count;
    bk_range ranges[BK_MAX_RANK];
    Code code;
} Subscripts;

static Statement statement_for(Nest *nest, Loop *loop, int purpose) {
    uint64_t seed = loop->seed + (uint64_t)purpose;
    return (Statement){nest,
                       nest->run,
                       loop,
                       dice_for(seed, 0),
                       dice_for(seed, 1 + (uint64_t)nest->run->pass),
                       .trimmed = 0};
}

static int depth_of(const Statement *s, const Loop *loop) {
    return (int)(loop - s->nest->loops);
}

static Value temporary(Statement *s, bk_array array, const Code *expression) {
    if (!expression)
        return value_of(array, (Code){""});
    int number = s->nest->temporaries++;
    say(s->run, "bk_array t%d = %s;\n", number, expression->text);
    return value_of(array, code("t%d", number));
}

/* Gives an array a name in the listing. */
#define LET(s, array, ...) \
    temporary(s, array, (s)->nest->is_rehearsal ? (Code[]){code(__VA_ARGS__)} : NULL)

Value variable_value(const Nest *nest, int index) {
    return value_of(nest->arrays[index], code("s%d[%d]", nest->run->at, index));
}

static Value apply(Statement *s, Op op, const Value *values) {
    const OpInfo *info = &op_infos[op];
    bk_operand operands[MAX_ARITY];
    for (int i = 0; i < info->arity; i++)
        operands[i] = values[i].operand;
    return LET(s, bk_apply_at(BK_HERE, info->name, info->arity, operands), "bk_apply(\"%s\", %s)",
               info->name, code_of_values(info->arity, values).text);
}

#define APPLY(s, op, ...) apply(s, op, (const Value[]){__VA_ARGS__})

static Value whole(int64_t number) {
    return (Value){.operand = BK_OPERAND(number), .code = code("%" PRId64, number)};
}

static Value real(double number) {
    return (Value){.operand = BK_OPERAND(number), .code = code("%#.9g", number)};
}

/* Whether to put in the loop's miss here. */
static bool misses(Statement *s, LoopKind miss, int percent) {
    if (s->loop->miss != miss || !dice_chance(&s->dice, percent))
        return false;
    note_kind(s->nest, miss);
    return true;
}

/* Mostly the innermost loop that has a counter in C; NULL if none has. */
static const Loop *draw_counting_loop(Statement *s) {
    const Loop *found = NULL;
    for (int depth = depth_of(s, s->loop); depth >= 0; depth--)
        if (!s->nest->loops[depth].is_steady && (!found || dice_chance(&s->dice, 20)))
            found = &s->nest->loops[depth];
    return found;
}

static Number counter_of(const Statement *s, const Loop *loop) {
    return loop ? (Number){loop->trip, code("i%d", depth_of(s, loop))} : (Number){0, {"0"}};
}

/* The counter, or a number that stays fixed for a while and then changes. */
static Number draw_changing(Statement *s) {
    const Loop *loop = draw_counting_loop(s);
    Number i = counter_of(s, loop);
    if (!loop || dice_chance(&s->dice, 60))
        return i;
    note_kind(s->nest, LOOP_LATE_CHANGE);
    int64_t period = dice_between(&s->dice, 2, loop->trips + 2);
    return (Number){i.value / period, code("%s / %" PRId64, i.code.text, period)};
}

static Value draw_number(Statement *s) {
    bool is_float = dtype_is_float(s->dtype);
    if (s->loop->is_steady || dice_chance(&s->dice, 50)) {
        int64_t number = dice_between(&s->values, 1, 13);
        return is_float ? real((double)(2 * number - 13) / 8) : whole(number);
    }
    note_kind(s->nest, LOOP_NUMBERS);
    Number i = draw_changing(s);
    int64_t number = i.value % 7 + 1;
    if (is_float)
        return (Value){.operand = BK_OPERAND((double)number * 0.3),
                       .code = code("(%s %% 7 + 1) * 0.3", i.code.text)};
    return (Value){.operand = BK_OPERAND(number), .code = code("%s %% 7 + 1", i.code.text)};
}

/* A place at or near the counter, with `width` elements from it on. A walk that outlasts the axis
 * starts again. */
static Number draw_place(Statement *s, int64_t extent, int64_t width) {
    const Loop *loop = draw_counting_loop(s);
    Number i = counter_of(s, loop);
    LoopKind walk = loop ? loop->walk : LOOP_FORWARDS;
    if (loop)
        note_kind(s->nest, walk);
    if (walk == LOOP_BY_TWOS)
        i = (Number){2 * i.value, code("2 * %s", i.code.text)};
    if (walk == LOOP_IRREGULAR)
        i = (Number){i.value * i.value / 3, code("%s * %s / 3", i.code.text, i.code.text)};
    static const int offsets[] = {0, 0, 0, 0, 0, -1, -1, -1, 1, 1, -2, 2};
    int64_t places = extent - width + 1, margin = min_i64(2, (places - 1) / 2);
    int64_t offset = max_i64(-margin, min_i64(DICE_PICK(&s->dice, offsets), margin));
    int64_t span = places - 2 * margin;
    bool is_backwards = walk == LOOP_BACKWARDS;
    int64_t start = is_backwards ? margin + span - 1 - offset : margin + offset;
    return (Number){
        start + (is_backwards ? -1 : 1) * (i.value % span),
        code("%" PRId64 " %c %s %% %" PRId64, start, is_backwards ? '-' : '+', i.code.text, span)};
}

static void add_subscript(Subscripts *list, bk_range range, Code text) {
    list->ranges[list->count++] = range;
    code_add(&list->code, text);
}

/* Of the variable's line, trimmed as the statement is and then moved by `shift`. A `width` other
 * than 0 leaves the walked axes as windows. */
static Subscripts draw_subscripts(Statement *s, const Variable *variable, int shift, int width) {
    Subscripts list = {0};
    for (int axis = 0, from_last = variable->line.rank; axis < variable->shape.rank; axis++) {
        int64_t extent = variable->shape.dims[axis];
        if (axis_in(variable->walked, axis)) {
            Number at = draw_place(s, extent, max_i64(width, 1));
            if (width == 0)
                add_subscript(&list, BK_AT(at.value), code("BK_AT(%s)", at.code.text));
            else
                add_subscript(&list, BK_RANGE(at.value, at.value + width),
                              code("BK_RANGE(%s, %d + %s)", at.code.text, width, at.code.text));
        } else if (from_last-- == s->trimmed && extent > 1) {
            add_subscript(&list, BK_RANGE(1 + shift, extent - 1 + shift),
                          code("BK_RANGE(%d, %" PRId64 ")", 1 + shift, extent - 1 + shift));
        } else {
            add_subscript(&list, BK_ALL, (Code){"BK_ALL"});
        }
    }
    if (variable->walked & (variable->walked - 1))
        note_kind(s->nest, LOOP_TWO_AXES);
    return list;
}

static Value sliced(Statement *s, const Value *x, const Subscripts *list) {
    return LET(s, spelt_slice(s->run, x->array, list->count, list->ranges), "bk_slice(%s, %s)",
               x->code.text, list->code.text);
}

static Value reduced(Statement *s, const Value *x, int axis, bool keeps_axis) {
    return LET(s, bk_reduce_at(BK_HERE, BK_SUM, x->array, keeps_axis, 1, &axis),
               "bk_reduce%s(BK_SUM, %s, %d)", keeps_axis ? "_keeping" : "", x->code.text, axis);
}

static Value read_line(Statement *s, int index) {
    const Variable *variable = &s->nest->variables[index];
    Value x = variable_value(s->nest, index);
    if (!variable->walked && (!s->trimmed || variable->line.rank < s->trimmed))
        return x;
    int shift = s->trimmed && misses(s, LOOP_NEIGHBOUR, 50) ? 2 * dice_below(&s->dice, 2) - 1 : 0;
    int axis = variable->walked ? __builtin_ctz(variable->walked) : 0;
    bool is_window = variable->walked == 1U << axis && variable->shape.dims[axis] >= 3 &&
                     dice_chance(&s->dice, 8);
    Subscripts list = draw_subscripts(s, variable, shift, is_window ? 3 : 0);
    Value line = sliced(s, &x, &list);
    if (!is_window)
        return line;
    note_kind(s->nest, LOOP_WINDOW);
    return reduced(s, &line, axis, false);
}

static Value rolled(Statement *s, const Value *x, int axis) {
    Number shift = dice_chance(&s->dice, 50) ? draw_changing(s) : (Number){0, {"0"}};
    return LET(s, spelt_roll(s->run, x->array, shift.value + 1, axis), "bk_roll(%s, %s + 1, %d)",
               x->code.text, shift.code.text, axis);
}

/* Pads by two in all along the first axis, and cuts the middle out. */
static Value padded(Statement *s, const Value *x) {
    Number i = draw_changing(s);
    int64_t widths[2 * BK_MAX_RANK] = {i.value % 3, 2 - i.value % 3};
    Code list = code("%s %% 3, 2 - %s %% 3", i.code.text, i.code.text);
    for (int axis = 1; axis < x->shape.rank; axis++)
        code_add(&list, (Code){"0, 0"});
    bk_pad_mode mode = (bk_pad_mode)dice_below(&s->dice, BK_PAD_WRAP + 1);
    bk_array wide =
        bk_pad_at(BK_HERE, x->array, mode, BK_OPERAND_REF(0), 2 * x->shape.rank, widths);
    return LET(s, bk_slice(wide, BK_RANGE(1, -1)), "bk_slice(bk_pad(%s, %d, %s), BK_RANGE(1, -1))",
               x->code.text, (int)mode, list.text);
}

/* From any variable, at checked indices that `x` decides. */
static Value gathered(Statement *s, const Value *x) {
    int source = dice_below(&s->dice, s->nest->count);
    Value table = variable_value(s->nest, source);
    if (table.count == 0 || s->nest->variables[source].shrinks)
        return *x;
    Value scaled = APPLY(s, OP_mul, value_cast(x, BK_F32), whole(9));
    Value indices = APPLY(s, OP_mod, value_cast(&scaled, BK_I32), whole(table.count));
    return LET(s, bk_take(bk_flatten(table.array), indices.array, 0),
               "bk_take(bk_flatten(%s), %s, 0)", table.code.text, indices.code.text);
}

static bool broadcasts_to(const bk_shape *from, const bk_shape *to) {
    bk_shape both;
    return shape_broadcast(from, to, &both) && shape_equal(&both, to);
}

/* The line of a variable, with what the loop's miss may do to it. */
static Value read_variable(Statement *s, int index) {
    Value x = read_line(s, index);
    if (x.shape.rank > 0 && x.count > 0) {
        int axis = dice_below(&s->dice, x.shape.rank);
        if (!s->trimmed && misses(s, LOOP_NEIGHBOUR, 50))
            x = dice_chance(&s->dice, 60) ? rolled(s, &x, axis) : padded(s, &x);
        else if (misses(s, LOOP_REDUCTION, 30))
            x = reduced(s, &x, axis, true);
    }
    if (misses(s, LOOP_GATHER, 30))
        x = gathered(s, &x);
    return value_cast(&x, s->dtype);
}

static bk_shape trimmed_line(const Statement *s) {
    bk_shape shape = s->line;
    if (s->trimmed)
        shape.dims[shape.rank - s->trimmed] -= 2;
    return shape;
}

static Value draw_noise(Statement *s) {
    Number step = draw_changing(s);
    int seed = dice_below(&s->values, 1000);
    bk_key key = bk_fold_in(bk_seed((uint64_t)seed), (uint64_t)step.value);
    Code text = code("bk_fold_in(bk_seed(%d), %s)", seed, step.code.text);
    note_kind(s->nest, s->loop->is_in_while ? LOOP_ARRAY_KEYS : LOOP_KEYS);
    for (const Loop *loop = s->nest->loops; loop <= s->loop; loop++) {
        if (loop->type != LOOP_WHILE)
            continue;
        if (s->run->program->spelling.loops == LOOPS_ON_HOST)
            key = bk_fold_in(key, (uint64_t)loop->trip);
        else
            key = bk_fold_in(key, loop->counter);
        text = code("bk_fold_in(%s, k%d)", text.text, depth_of(s, loop));
    }
    bk_shape shape = trimmed_line(s);
    bk_dtype dtype = dtype_is_float(s->dtype) ? s->dtype : BK_U32;
    bk_distribution distribution = dtype == BK_U32 ? BK_BITS : BK_UNIFORM;
    Value noise = LET(s, bk_random(s->run->cx, key, distribution, dtype, shape),
                      "bk_%s(cx, %s, %s, %s)", dtype == BK_U32 ? "random_bits" : "uniform",
                      text.text, code_of_dtype(dtype).text, code_of_shape(&shape).text);
    return value_cast(&noise, s->dtype);
}

static Value draw_leaf(Statement *s) {
    const Nest *nest = s->nest;
    bool may_draw = !s->loop->is_steady || s->loop->is_in_while;
    if (dice_chance(&s->dice, 4) && may_draw)
        return draw_noise(s);
    if (dice_chance(&s->dice, 10) && s->loop->type == LOOP_WHILE) {
        Value counter = value_of(s->loop->counter, code("k%d", depth_of(s, s->loop)));
        return value_cast(&counter, s->dtype);
    }
    for (int i = 0, start = dice_below(&s->dice, nest->count); i < nest->count; i++) {
        int index = (start + i) % nest->count;
        const Variable *variable = &nest->variables[index];
        if (!variable->shrinks && broadcasts_to(&variable->line, &s->line))
            return read_variable(s, index);
    }
    Value number = draw_number(s);
    return LET(s, bk_scalar(s->run->cx, s->dtype, number.operand), "bk_scalar(cx, %s, %s)",
               code_of_dtype(s->dtype).text, number.code.text);
}

/* An op of the table that is quick to compile and suits the statement's type. */
static Op draw_any_op(Statement *s) {
    for (;;) {
        Op op = (Op)dice_below(&s->dice, OP_COUNT);
        const OpInfo *info = &op_infos[op];
        if (op_is_defined_for(op, s->dtype) && info->cost <= 40 && op != OP_nan &&
            info->signature != SIGNATURE_SCALE)
            return op;
    }
}

static Value draw_expression(Statement *s, int depth) {
    static const Op ops[] = {OP_add, OP_add, OP_sub,     OP_mul,     OP_mul,
                             OP_mul, OP_fma, OP_minimum, OP_maximum, OP_select};
    if (depth == 0 || dice_chance(&s->dice, 25))
        return draw_leaf(s);
    Op op = dice_chance(&s->dice, 90) ? DICE_PICK(&s->dice, ops) : draw_any_op(s);
    Value operands[MAX_ARITY] = {draw_expression(s, depth - 1)};
    for (int i = 1; i < op_infos[op].arity; i++)
        operands[i] = dice_chance(&s->dice, 45) && op != OP_select ? draw_number(s) : draw_leaf(s);
    if (op == OP_select)
        operands[0] = APPLY(s, OP_lt, operands[0], operands[1]);
    Value result = apply(s, op, operands);
    return value_cast(&result, s->dtype);
}

static Value fraction_of(Statement *s, const Value *x) {
    Value integer = APPLY(s, OP_trunc, *x);
    return APPLY(s, OP_sub, *x, integer);
}

static Value broadcast(Statement *s, const Value *x, bk_shape shape) {
    if (shape_equal(&x->shape, &shape))
        return *x;
    return LET(s, bk_broadcast(x->array, shape), "bk_broadcast(%s, %s)", x->code.text,
               code_of_shape(&shape).text);
}

static void aim_at(Statement *s, const Variable *variable) {
    s->dtype = variable->dtype == BK_BOOL ? BK_I32 : variable->dtype;
    s->line = variable->line;
}

/* Sums keep each trip's mark, and the fraction keeps a long loop's floats finite. */
static Value draw_update(Statement *s, int index, int depth) {
    Value value = draw_expression(s, depth);
    if (dice_chance(&s->dice, 85)) {
        Value old = read_variable(s, index);
        value = APPLY(s, dice_chance(&s->dice, 60) ? OP_add : OP_sub, value, old);
    }
    if (dtype_is_float(s->dtype) && (s->nest->depth > 1 || s->loop->trips > 8))
        value = fraction_of(s, &value);
    return value_cast(&value, s->nest->variables[index].dtype);
}

static void update(Statement *s, int index, int depth) {
    const Variable *variable = &s->nest->variables[index];
    Value x = variable_value(s->nest, index);
    if (variable->shrinks) {
        note_kind(s->nest, LOOP_SHRINKING);
        Value tail =
            sliced(s, &x, &(Subscripts){1, {BK_RANGE(1, BK_END)}, {"BK_RANGE(1, BK_END)"}});
        Value head = sliced(s, &x, &(Subscripts){1, {BK_RANGE(0, -1)}, {"BK_RANGE(0, -1)"}});
        Value larger = APPLY(s, OP_maximum, head, tail);
        set_variable(s->nest, s->loop, index, &larger);
        return;
    }
    aim_at(s, variable);
    int from_last = 1 + dice_below(&s->dice, s->line.rank);
    if (dice_chance(&s->dice, variable->walked ? 25 : 8) && s->line.rank > 0 &&
        s->line.dims[s->line.rank - from_last] > 2) {
        note_kind(s->nest, LOOP_INNER_PART);
        s->trimmed = from_last;
    }
    Value value = draw_update(s, index, depth);
    if (variable->walked || s->trimmed) {
        if (variable->walked)
            note_kind(s->nest, LOOP_WRITES_SLICES);
        Subscripts list = draw_subscripts(s, variable, 0, 0);
        value = LET(s, spelt_set_slice(s->run, x.array, &value.operand, list.count, list.ranges),
                    "bk_set_slice(%s, %s, %s)", x.code.text, value.code.text, list.code.text);
    }
    value = broadcast(s, &value, variable->shape);
    set_variable(s->nest, s->loop, index, &value);
}

/* Writes a line or a window along any axis, so across the lines of a walk too. */
static void write_across(Statement *s, int index) {
    const Variable *variable = &s->nest->variables[index];
    int axis = dice_below(&s->dice, variable->shape.rank), width = 2 * dice_below(&s->dice, 2);
    if (variable->shrinks || variable->shape.rank == 0 || variable->shape.dims[axis] < 2)
        return;
    note_kind(s->nest, width > 0 ? LOOP_WINDOW : LOOP_WRITES_SLICES);
    Variable turned = *variable;
    turned.walked = 1U << axis;
    Subscripts from = draw_subscripts(s, &turned, 0, width);
    Subscripts to = draw_subscripts(s, &turned, 0, width);
    aim_at(s, variable);
    Value x = variable_value(s->nest, index), part = sliced(s, &x, &from);
    Value sum = APPLY(s, OP_add, value_cast(&part, s->dtype), draw_number(s));
    Value value = value_cast(&sum, variable->dtype);
    value = LET(s, spelt_set_slice(s->run, x.array, &value.operand, to.count, to.ranges),
                "bk_set_slice(%s, %s, %s)", x.code.text, value.code.text, to.code.text);
    set_variable(s->nest, s->loop, index, &value);
}

/* next = f(old, now); old = now; now = next. False if no other state is like this one. */
static bool rotate(Statement *s, int old) {
    const Variable *variables = s->nest->variables;
    for (int now = s->loop->first; now < s->loop->first + s->loop->count; now++) {
        if (now == old || variables[now].dtype != variables[old].dtype || variables[now].shrinks ||
            variables[old].shrinks || variables[old].walked ||
            !shape_equal(&variables[now].shape, &variables[old].shape))
            continue;
        note_kind(s->nest, LOOP_ROTATION);
        aim_at(s, &variables[old]);
        Value next = draw_update(s, old, 1), current = variable_value(s->nest, now);
        next = broadcast(s, &next, variables[old].shape);
        /* It may be the very handle that the first assignment releases. */
        next = LET(s, bk_cast(next.array, next.dtype), "bk_cast(%s, %s)", next.code.text,
                   code_of_dtype(next.dtype).text);
        set_variable(s->nest, s->loop, old, &current);
        set_variable(s->nest, s->loop, now, &next);
        return true;
    }
    return false;
}

static int draw_state(Statement *s) {
    return s->loop->first + dice_below(&s->dice, s->loop->count);
}

/* What happens on one trip, or on every few. */
static void interrupt(Statement *s) {
    Loop *loop = s->loop;
    int index = draw_state(s), when = dice_below(&s->dice, loop->trips);
    int period = dice_chance(&s->dice, 70) ? loop->trips + 1 : loop->trips / 4 + 2;
    if (!s->nest->is_rehearsal && loop->trip % period != when % period)
        return;
    note_kind(s->nest, loop->miss);
    say(s->run, "if (i%d %% %d == %d) {\n", depth_of(s, loop), period, when % period);
    Value x = variable_value(s->nest, index);
    if (loop->miss == LOOP_ODD_TRIP) {
        update(s, index, 1);
    } else if (s->nest->is_rehearsal) {
        say(s->run, loop->miss == LOOP_READ ? "bk_hash(%s);\n" : "bk_hold(%s); /* read last */\n",
            x.code.text);
    } else {
        (loop->miss == LOOP_READ ? run_read_now : run_read_later)(s->run, &x);
    }
    say(s->run, "}\n");
}

/* An update of each state, perhaps a further write, the inner loop and the interruption. */
void record_body(Nest *nest, Loop *loop) {
    enum { UPDATES = MAX_STATEMENTS - 3, FURTHER = UPDATES, INNER, INTERRUPTION };
    int depth = (int)(loop - nest->loops), order[MAX_STATEMENTS];
    Dice dice = dice_for(loop->seed, 99);
    draw_order(&dice, MAX_STATEMENTS, order);
    for (const int *role = order; role < order + MAX_STATEMENTS; role++) {
        if (nest->run->step->omitted >> (depth * MAX_STATEMENTS + *role) & 1U)
            continue;
        Statement s = statement_for(nest, loop, *role);
        for (int i = *role; *role < UPDATES && i < loop->count; i += UPDATES) {
            s.trimmed = 0;
            bool is_light = loop->count > UPDATES || depth + 1 < nest->depth;
            if (!dice_chance(&s.dice, 15) || !rotate(&s, loop->first + i))
                update(&s, loop->first + i, is_light ? i % 2 : 2);
        }
        if (*role == FURTHER && dice_chance(&s.dice, 25))
            update(&s, draw_state(&s), 1);
        else if (*role == FURTHER && dice_chance(&s.dice, 10) && !loop->is_steady)
            write_across(&s, draw_state(&s));
        else if (*role == INNER && depth + 1 < nest->depth)
            perform_loop(nest, loop + 1);
        else if (*role == INTERRUPTION && loop->miss >= LOOP_HOLD && loop->miss <= LOOP_ODD_TRIP)
            interrupt(&s);
    }
}

/* A bound on the counter, or a test of each point that may fail and then hold again. */
Value record_condition(Nest *nest, Loop *loop) {
    Statement s = statement_for(nest, loop, MAX_STATEMENTS);
    Value counter = value_of(loop->counter, code("k%d", depth_of(&s, loop)));
    if (dice_chance(&s.dice, 50) && !loop->is_per_point)
        return APPLY(&s, OP_lt, counter, whole(loop->trips + dice_between(&s.values, -2, 1)));
    aim_at(&s, &nest->variables[draw_state(&s)]);
    s.dtype = BK_F32;
    Value scaled = APPLY(&s, OP_mul, draw_leaf(&s), real(2.375));
    Value share = APPLY(&s, OP_abs, fraction_of(&s, &scaled));
    Value bound = APPLY(&s, OP_mul, share, whole(loop->trips * dice_between(&s.dice, 1, 4)));
    if (dice_chance(&s.dice, 25)) /* so that some elements, or all, make no trip */
        bound = APPLY(&s, OP_sub, bound, whole(loop->trips * dice_between(&s.values, 1, 4)));
    Value holds = APPLY(&s, OP_le, value_cast(&counter, BK_F32), bound);
    if (loop->is_per_point) {
        if (holds.count != 1)
            note_kind(nest, LOOP_ARRAY_CONDITION);
        return holds;
    }
    return LET(&s, bk_any(holds.array), "bk_any(%s)", holds.code.text);
}

Value record_output(Nest *nest, Loop *loop, int index) {
    Statement s = statement_for(nest, loop, MAX_STATEMENTS + 1 + index);
    note_kind(nest, LOOP_RECORD);
    aim_at(&s, &nest->variables[draw_state(&s)]);
    return draw_expression(&s, 1);
}

void use_record(Nest *nest, Loop *loop, int index, const Value *record) {
    Statement s = statement_for(nest, loop, MAX_STATEMENTS + 1 + index);
    int state = draw_state(&s);
    if (loop == nest->loops && nest->is_rehearsal) {
        say(s.run, "bk_hold(%s); /* read last */\n", record->code.text);
    } else if (loop == nest->loops) {
        run_read_later(s.run, record);
    } else if (!nest->variables[state].walked) {
        Value x = variable_value(nest, state), total = reduced(&s, record, 0, false);
        Value sum = APPLY(&s, OP_add, x, total);
        sum = value_cast(&sum, x.dtype);
        set_variable(nest, loop, state, &sum);
    }
}
