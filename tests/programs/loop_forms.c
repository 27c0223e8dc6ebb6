/* The step that is a nest of loops: its loops, its variables and their first values. */
#include "programs/loop.h"

/* Roughly the most elements that all the trips of a nest may make for one variable. */
enum { MAX_WORK = 200000 };

static int draw_trips(Dice *dice, int64_t most) {
    int ticket = dice_below(dice, 100);
    int64_t trips = ticket < 14   ? dice_between(dice, 0, 3)
                    : ticket < 50 ? dice_between(dice, 4, 12)
                    : ticket < 92 ? dice_between(dice, 13, 70)
                    : ticket < 98 ? dice_between(dice, 255, 530)
                                  : dice_between(dice, 4095, 4400);
    return (int)(trips <= most ? trips : min_i64(most, 3 + trips % 30));
}

static LoopKind draw_miss(Dice *dice, const Loop *loop) {
    /* The last four need a loop that the host runs. */
    LoopKind last = loop->is_in_while || loop->is_steady ? LOOP_GATHER : LOOP_SHRINKING;
    LoopKind miss = (LoopKind)dice_between(dice, LOOP_NEIGHBOUR, last);
    return dice_chance(dice, 35) ? miss : LOOP_KINDS;
}

static Loop draw_loop(Dice *dice, const Loop *outer, int64_t most_trips) {
    static const LoopKind types[] = {LOOP_KEEP,   LOOP_KEEP,  LOOP_KEEP,  LOOP_KEEP,
                                     LOOP_ASSIGN, LOOP_WHILE, LOOP_WHILE, LOOP_WHILE};
    static const LoopKind walks[] = {LOOP_FORWARDS,  LOOP_FORWARDS, LOOP_FORWARDS, LOOP_BACKWARDS,
                                     LOOP_BACKWARDS, LOOP_BY_TWOS,  LOOP_IRREGULAR};
    Loop loop = {.seed = dice_bits(dice)};
    loop.type = DICE_PICK(dice, types);
    loop.is_in_while = loop.type == LOOP_WHILE || (outer && outer->is_in_while);
    if (loop.is_in_while && loop.type == LOOP_ASSIGN)
        loop.type = LOOP_KEEP;
    loop.is_steady = dice_chance(dice, 15) || loop.type == LOOP_WHILE;
    loop.miss = draw_miss(dice, &loop);
    loop.walk = DICE_PICK(dice, walks);
    loop.trips = draw_trips(dice, most_trips);
    /* Only a long loop of these kinds becomes one kernel. */
    bool may_be_resident = loop.miss == LOOP_NEIGHBOUR || loop.miss == LOOP_REDUCTION;
    if (may_be_resident && loop.type != LOOP_WHILE && loop.trips > 12 && most_trips > 300)
        loop.trips = 258 + loop.trips % 40;
    if (loop.type == LOOP_WHILE) {
        loop.is_per_point = dice_chance(dice, 50);
        loop.outputs = dice_chance(dice, 35) ? 1 + dice_below(dice, MAX_OUTPUTS) : 0;
    }
    return loop;
}

static void draw_loops(Nest *nest, int64_t elements) {
    Run *run = nest->run;
    int depth = dice_chance(run->dice, 75) ? 1 : dice_chance(run->dice, 85) ? 2 : MAX_DEPTH;
    int64_t room = min_i64(MAX_WORK / max_i64(elements, 1) + 3, depth > 1 ? 600 : INT32_MAX);
    int longest = 0;
    for (Loop *loop = nest->loops; nest->depth < depth; loop++) {
        const Loop *outer = nest->depth++ > 0 ? loop - 1 : NULL;
        /* Each trip around a bk_while costs a wait, and around any loop, that loop's trips. */
        *loop = draw_loop(run->dice, outer, nest->depth < depth ? min_i64(room, 14) : room);
        room = room / max_i64(loop->trips, 1) + 2;
        loop->trips = (int)min_i64(loop->trips, run->step->trips);
        longest = (int)max_i64(longest, loop->trips);
        if (loop->miss == LOOP_SHRINKING && depth > 1)
            loop->miss = LOOP_KINDS;
    }
    run->step->trips = longest;
}

static bk_shape with_axis(bk_shape shape, int axis, int64_t extent) {
    for (int i = shape.rank++; i > axis; i--)
        shape.dims[i] = shape.dims[i - 1];
    shape.dims[axis] = extent;
    return shape;
}

static Variable variable_of(bk_dtype dtype, bk_shape shape, AxisSet walked) {
    return (Variable){dtype, shape, walked, shape_without(&shape, walked), false};
}

/* `extent` is that of a walked axis, or 0 for a variable with none. */
static Variable draw_variable(Nest *nest, Dice *dice, int64_t extent) {
    const Variable *first = nest->variables;
    bk_dtype dtype = dice_chance(dice, 80) ? first->dtype : draw_dtype(dice);
    int ticket = dice_below(dice, 100);
    bk_shape line = ticket < 76   ? first->line
                    : ticket < 88 ? draw_thinner(dice, first->line)
                    : ticket < 96 ? BK_SCALAR_SHAPE
                                  : BK_SHAPE(dice_between(dice, 2, 9));
    if (extent == 0)
        return variable_of(dtype, line, 0);
    int axis = dice_below(dice, line.rank + 1);
    bk_shape shape = with_axis(line, axis, extent);
    if (dice_chance(dice, 90) || extent > 40)
        return variable_of(dtype, shape, 1U << axis);
    int other = (int)max_i64(dice_between(dice, axis + 1, shape.rank), 0);
    return variable_of(dtype, with_axis(shape, other, extent), 1U << axis | 1U << other);
}

/* Mostly moderate data, which stays finite and needs no kernel. */
static Value draw_first_value(Nest *nest, Dice *dice, int index) {
    Run *run = nest->run;
    const Variable *variable = &nest->variables[index];
    if (dice_chance(dice, 10) && index < MAX_OPERANDS)
        return draw_operand(run, index, variable->dtype, variable->shape);
    if (dice_chance(dice, 15))
        return draw_filled(run, variable->dtype, variable->shape);
    return draw_sample(run, variable->dtype, variable->shape, SAMPLE_MODERATE);
}

static int draw_state_count(Nest *nest) {
    Dice *dice = nest->run->dice;
    int few = 1 + dice_below(dice, 2), most = MAX_STATES;
    if (dice_chance(dice, 25))
        few += 1 + dice_below(dice, 2);
    if (nest->loops[nest->depth - 1].is_in_while)
        most = BK_MAX_LOOP_STATE - 1 - MAX_OUTPUTS;
    int many = (int)dice_between(dice, 17, dice_chance(dice, 70) ? 40 : most);
    bool has_many = dice_chance(dice, 2) && !(nest->run->step->omitted >> OMIT_MANY_STATES & 1U);
    bool is_small = shape_count(&nest->variables[0].shape) * nest->run->step->trips < 20000;
    return has_many && is_small && nest->depth == 1 ? many : few;
}

/* The subject is the first state. It is either walked, or gives the others their line. */
static void draw_variables(Nest *nest, const Value *x) {
    Run *run = nest->run;
    const Loop *innermost = &nest->loops[nest->depth - 1];
    bool walks = dice_chance(run->dice, innermost->is_steady ? 10 : 60);
    int axis = dice_below(run->dice, x->shape.rank);
    bool is_walked = dice_chance(run->dice, 35) && walks && x->shape.dims[axis] > 0;
    int64_t extent = innermost->trips * (innermost->walk == LOOP_BY_TWOS ? 2 : 1) + 4;
    if (is_walked)
        extent = x->shape.dims[axis];
    nest->variables[0] = variable_of(x->dtype, x->shape, is_walked ? 1U << axis : 0);
    nest->arrays[0] = x->array;
    nest->states = draw_state_count(nest);
    nest->count = nest->states + 1 + dice_below(run->dice, 2);
    say(run, "bk_array s%d[] = {%s", run->at, x->code.text);
    for (int i = 1; i < nest->count; i++) {
        Dice dice = dice_for(run->step->seed, 2000 + (uint64_t)i);
        bool has_axis = walks && (dice_chance(&dice, i < 6 ? 60 : 5) || i == nest->states);
        nest->variables[i] = draw_variable(nest, &dice, has_axis ? extent : 0);
        if (i == nest->states - 1 && innermost->miss == LOOP_SHRINKING) {
            nest->variables[i] = variable_of(x->dtype, BK_SHAPE(min_i64(extent, 30)), 0);
            nest->variables[i].shrinks = true;
        }
        Value value = draw_first_value(nest, &dice, i);
        nest->arrays[i] = value.array;
        say(run, ",\n    %s", value.code.text);
    }
    say(run, "};\n");
}

/* An inner loop carries some of the states of the loop around it, and can read the rest. */
static void share_out_states(Nest *nest) {
    Run *run = nest->run;
    int first = 0, count = nest->states;
    for (Loop *loop = nest->loops; loop < nest->loops + nest->depth; loop++) {
        loop->first = first;
        loop->count = count;
        if (loop->trips > 12 && dice_chance(run->values, 20))
            loop->trips -= dice_below(run->values, 3);
        int fewer = dice_below(run->dice, count);
        first += dice_below(run->dice, fewer + 1);
        count -= fewer;
    }
}

static void note_loops(const Nest *nest) {
    for (const Loop *loop = nest->loops; loop < nest->loops + nest->depth; loop++) {
        note_kind(nest, loop->type);
        if (loop->trips < 4 || loop->trips > 256)
            note_kind(nest, loop->trips < 4      ? LOOP_FEW_TRIPS
                            : loop->trips > 4096 ? LOOP_PAST_4096
                                                 : LOOP_PAST_256);
        if (loop == nest->loops)
            continue;
        if (loop[-1].type == LOOP_WHILE)
            note_kind(nest, loop->type == LOOP_WHILE ? LOOP_WHILE_IN_WHILE : LOOP_PLAIN_IN_WHILE);
        else
            note_kind(nest, loop->type == LOOP_WHILE ? LOOP_WHILE_IN_PLAIN : LOOP_PLAIN_IN_PLAIN);
    }
}

static void note_states(const Nest *nest) {
    const Variable *first = nest->variables;
    if (nest->states > 16)
        note_kind(nest, LOOP_MANY_STATES);
    for (const Variable *state = first; state < first + nest->states; state++) {
        if (state->dtype != first->dtype)
            note_kind(nest, LOOP_MIXED_TYPES);
        if (!shape_equal(&state->line, &first->line))
            note_kind(nest, LOOP_MIXED_SHAPES);
    }
}

static void rehearse(Nest *nest) {
    Nest rehearsal = *nest;
    rehearsal.is_rehearsal = true;
    bk_scope scope = bk_enter(nest->run->cx);
    perform_loop(&rehearsal, rehearsal.loops);
    bk_discard(scope);
}

/* One state is the step's value. Most of the others are read at the end, and the rest are dead. */
static bk_array nest_of_loops(Run *run, const Value *x) {
    /* A walk adds two axes at most, and a record one. */
    Value flat = value_reshaped(x, x->shape.rank > BK_MAX_RANK - 3 ? BK_SHAPE(x->count) : x->shape);
    Value subject = value_cast(&flat, x->dtype == BK_BOOL ? BK_I32 : x->dtype);
    bk_scope scope = bk_enter(run->cx);
    say(run, "bk_scope nest%d = bk_enter(cx);\n", run->at);
    Nest nest = {.run = run};
    draw_loops(&nest, x->count);
    draw_variables(&nest, &subject);
    share_out_states(&nest);
    note_loops(&nest);
    note_states(&nest);

    Listing *listing = run->listing;
    if (listing)
        rehearse(&nest);
    run->listing = NULL;
    perform_loop(&nest, nest.loops);
    run->listing = listing;

    int result = dice_below(run->dice, nest.states);
    if (bk_size(nest.arrays[result]) > max_i64(run_limit(run), x->count))
        result = 0;
    for (int i = 0; i < nest.states; i++) {
        Value state = variable_value(&nest, i);
        if (dice_chance(run->dice, 80) && i != result)
            run_read_later(run, &state);
    }
    SAY_CALL(run, "bk_leave(nest%d, s%d[%d])", run->at, run->at, result);
    return bk_leave(scope, nest.arrays[result]);
}

const Form loop_forms[] = {{"loop", nest_of_loops, ROLE_ALONG_AXES, 14, 2}, {0}};
