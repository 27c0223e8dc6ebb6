/* The ways to write a loop around its body, and its listing. */
#include "programs/loop.h"

#include <string.h>

static int depth_of(const Nest *nest, const Loop *loop) {
    return (int)(loop - nest->loops);
}

static void copy_arrays(bk_array *to, const bk_array *from, int count) {
    memcpy(to, from, (size_t)count * sizeof *to);
}

void set_variable(Nest *nest, Loop *loop, int index, const Value *value) {
    Run *run = nest->run;
    nest->arrays[index] = value->array;
    if (nest->is_rehearsal && loop->type == LOOP_ASSIGN) {
        int depth = depth_of(nest, loop);
        say(run, "bk_assign(&held%d[%d], %s), s%d[%d] = held%d[%d];\n", depth, index,
            value->code.text, run->at, index, depth, index);
    } else if (nest->is_rehearsal) {
        say(run, "s%d[%d] = %s;\n", run->at, index, value->code.text);
    } else if (loop->held) {
        bk_assign(&loop->held[index], value->array);
        nest->arrays[index] = loop->held[index];
    }
    if (!nest->is_rehearsal && !loop->is_in_while && run->program->spelling.loops != LOOPS_AS_WHILE)
        run_cut_perhaps(run, nest->arrays[index], 5);
}

/* Gives each carried variable a handle of its own in the innermost scope. */
static void renew_handles(Nest *nest, const Loop *loop) {
    for (int i = loop->first; i < loop->first + loop->count; i++) {
        nest->arrays[i] = bk_cast(nest->arrays[i], nest->variables[i].dtype);
        say(nest->run, "s%d[%d] = bk_cast(s%d[%d], %s);\n", nest->run->at, i, nest->run->at, i,
            code_of_dtype(nest->variables[i].dtype).text);
    }
}

/* Assigns to the variables of `loop` those that `carrier` carries. */
static void assign_all(Nest *nest, Loop *loop, const Loop *carrier) {
    for (int i = carrier->first; i < carrier->first + carrier->count; i++) {
        Value value = variable_value(nest, i);
        set_variable(nest, loop, i, &value);
    }
}

/* A rehearsal makes one trip, and lists the head of the loop first. */
static int begin_trips(const Nest *nest, const Loop *loop) {
    int depth = depth_of(nest, loop);
    say(nest->run, "for (int i%d = 0; i%d < %d; i%d++) {\n", depth, depth, loop->trips, depth);
    return nest->is_rehearsal ? 1 : loop->trips;
}

static void run_with_keep(Nest *nest, Loop *loop, LoopSpelling spelling) {
    Run *run = nest->run;
    bk_array *states = nest->arrays + loop->first;
    Code list = code("BK_HERE, loop%d, %d, s%d + %d", depth_of(nest, loop), loop->count, run->at,
                     loop->first);
    bk_scope scope = bk_enter(run->cx);
    say(run, "bk_scope loop%d = bk_enter(cx);\n", depth_of(nest, loop));
    int trips = begin_trips(nest, loop);
    for (loop->trip = 0; loop->trip < trips; loop->trip++) {
        record_body(nest, loop);
        if (spelling == LOOPS_ON_HOST)
            bk_eval_at(BK_HERE, loop->count, states);
        if (spelling != LOOPS_UNROLLED)
            bk_keep_at(BK_HERE, scope, loop->count, states);
    }
    say(run, "bk_keep_at(%s);\n}\nbk_leave_at(%s);\n", list.text, list.text);
    bk_leave_at(BK_HERE, scope, loop->count, states);
}

static void run_with_assign(Nest *nest, Loop *loop) {
    Run *run = nest->run;
    int depth = depth_of(nest, loop);
    bk_array held[MAX_STATES] = {0};
    loop->held = held;
    say(run, "bk_array held%d[%d] = {0};\n", depth, nest->states);
    assign_all(nest, loop, loop);
    int trips = begin_trips(nest, loop);
    say(run, "bk_scope trip = bk_enter(cx);\n");
    for (loop->trip = 0; loop->trip < trips; loop->trip++) {
        bk_scope scope = bk_enter(run->cx);
        record_body(nest, loop);
        if (!nest->is_rehearsal)
            bk_discard(scope);
    }
    say(run, "bk_discard(trip);\n}\n");
    renew_handles(nest, loop);
    for (int i = loop->first; i < loop->first + loop->count; i++) {
        say(run, "bk_release(held%d[%d]);\n", depth, i);
        if (!nest->is_rehearsal)
            bk_release(held[i]);
    }
    loop->held = NULL;
}

/* The state of a bk_while is its counter, then its variables, then its outputs. */
typedef struct {
    Nest *nest;
    Loop *loop;
} Callbacks;

static void unpack(Nest *nest, Loop *loop, const bk_array *state) {
    loop->counter = state[0];
    copy_arrays(nest->arrays + loop->first, state + 1, loop->count);
    say(nest->run, "bk_array k%d = state[0];\nmemcpy(s%d + %d, state + 1, %d * sizeof *state);\n",
        depth_of(nest, loop), nest->run->at, loop->first, loop->count);
}

static void pack(const Nest *nest, const Loop *loop, bk_array *state) {
    copy_arrays(state + 1, nest->arrays + loop->first, loop->count);
    say(nest->run, "memcpy(state + 1, s%d + %d, %d * sizeof *state);\n", nest->run->at, loop->first,
        loop->count);
}

static bk_array condition(const bk_array *state, void *user) {
    const Callbacks *of = user;
    unpack(of->nest, of->loop, state);
    if (of->loop->type != LOOP_WHILE)
        return bk_lt(state[0], of->loop->trips);
    Value verdict = record_condition(of->nest, of->loop);
    /* bk_while refuses a condition that could stop none of its state. */
    bool stops_any = false;
    bk_shape flags = bk_shape_of(verdict.array);
    for (int i = 0; i <= of->loop->count; i++) {
        bk_shape shape = bk_shape_of(state[i]);
        stops_any |= shape_broadcasts_to(&flags, &shape);
    }
    say(of->nest->run, stops_any ? "return %s;\n" : "return bk_any(%s);\n", verdict.code.text);
    return stops_any ? verdict.array : bk_any(verdict.array);
}

static void body(bk_array *state, void *user) {
    const Callbacks *of = user;
    unpack(of->nest, of->loop, state);
    record_body(of->nest, of->loop);
    for (int i = 0, at = 1 + of->loop->count; i < of->loop->outputs; i++) {
        Value output = record_output(of->nest, of->loop, i);
        state[at + i] = output.array;
        say(of->nest->run, "state[%d] = %s;\n", at + i, output.code.text);
    }
    pack(of->nest, of->loop, state);
    state[0] = bk_add(state[0], 1);
    say(of->nest->run, "state[0] = bk_add(state[0], 1);\n");
}

/* The callbacks are GNU C's nested functions. */
static void list_while(Callbacks *of, bk_array *state) {
    Run *run = of->nest->run;
    const Loop *loop = of->loop;
    say(run, "bk_array condition(const bk_array *state, void *user) {\n");
    condition(state, of);
    say(run, "}\nvoid body(bk_array *state, void *user) {\n");
    body(state, of);
    say(run, "}\n");
    if (loop->outputs > 0)
        say(run, "bk_while_recording(condition, body, NULL, %d, %d, state, %d);\n", 1 + loop->count,
            loop->outputs, loop->trips);
    else
        say(run, "bk_while(condition, body, NULL, %d, state, %d);\n", 1 + loop->count, loop->trips);
    for (int i = 0, at = 1 + loop->count; i < loop->outputs; i++)
        state[at + i] = bk_expand_dims(state[at + i], 0);
}

/* `next` where a point goes on, and `old` elsewhere; or all of `next` if the flags do not fit. */
static bk_array where_going(bk_array goes_on, bk_array next, bk_array old) {
    bk_shape flags = bk_shape_of(goes_on), shape = bk_shape_of(next);
    return shape_broadcasts_to(&flags, &shape) ? bk_select(goes_on, next, old) : next;
}

/* Zeros, with a row for each trip that may come. A trip that is thrown away gives their shapes. */
static void begin_records(Callbacks *of, bk_array *state) {
    bk_array next[BK_MAX_LOOP_STATE];
    int count = 1 + of->loop->count;
    copy_arrays(next, state, count);
    body(next, of);
    for (int i = count; i < count + of->loop->outputs; i++) {
        bk_shape shape = bk_shape_of(bk_expand_dims(next[i], 0));
        shape.dims[0] = of->loop->trips;
        state[i] = bk_zeros(of->nest->run->cx, bk_dtype_of(next[i]), shape);
    }
}

/* What bk_while is defined to give, without it. */
static int64_t while_on_host(Callbacks *of, bk_array *state) {
    Loop *loop = of->loop;
    bk_context cx = of->nest->run->cx;
    int count = 1 + loop->count, all = count + loop->outputs;
    bk_scope scope = bk_enter(cx);
    if (loop->outputs > 0)
        begin_records(of, state);
    bk_array next[BK_MAX_LOOP_STATE + 1], goes_on = bk_scalar(cx, BK_BOOL, true);
    for (loop->trip = 0; loop->trip < loop->trips; loop->trip++) {
        goes_on = bk_and(goes_on, condition(state, of));
        if (!bk_true(bk_any(goes_on)))
            break;
        copy_arrays(next, state, count);
        body(next, of);
        for (int i = 0; i < all; i++) {
            next[i] = where_going(goes_on, next[i], i < count ? state[i] : bk_zeros_like(next[i]));
            if (i >= count)
                next[i] = bk_set_slice(state[i], next[i], BK_AT(loop->trip));
        }
        copy_arrays(state, next, all);
        next[all] = goes_on;
        bk_eval_at(BK_HERE, all + 1, next);
        bk_keep_at(BK_HERE, scope, all + 1, next);
    }
    bool is_in_callback = loop > of->nest->loops && loop[-1].is_in_while;
    for (int i = count; i < all && !is_in_callback; i++)
        state[i] = bk_slice(state[i], BK_RANGE(0, loop->trip));
    bk_leave_at(BK_HERE, scope, all, state);
    return loop->trip;
}

static void run_while(Nest *nest, Loop *loop, LoopSpelling spelling) {
    Run *run = nest->run;
    Callbacks of = {nest, loop};
    int count = 1 + loop->count;
    bk_array state[BK_MAX_LOOP_STATE] = {bk_from(run->cx, BK_I32, BK_SCALAR_SHAPE, &(int32_t){0})};
    say(run, "bk_array state[BK_MAX_LOOP_STATE] = {sample_integers(cx, BK_I32, BK_SCALAR_SHAPE, 0, "
             "0, 0)};\n");
    pack(nest, loop, state);
    int64_t trips = 0;
    if (nest->is_rehearsal)
        list_while(&of, state);
    else if (spelling == LOOPS_ON_HOST)
        trips = while_on_host(&of, state);
    else if (loop->outputs > 0)
        trips = bk_while_recording(condition, body, &of, count, loop->outputs, state, loop->trips);
    else
        trips = bk_while(condition, body, &of, count, state, loop->trips);
    unpack(nest, loop, state);
    for (int i = 0; i < loop->outputs; i++) {
        Value record = value_of(state[count + i], code("state[%d]", count + i));
        use_record(nest, loop, i, &record);
    }
    if (loop == nest->loops && loop->type == LOOP_WHILE && !nest->is_rehearsal) {
        Value made = value_of(bk_from(run->cx, BK_I64, BK_SCALAR_SHAPE, &trips), (Code){"trips"});
        run_read_later(run, &made);
    }
}

static LoopSpelling spelling_of(const Nest *nest, const Loop *loop) {
    const Spelling *spelling = &nest->run->program->spelling;
    LoopSpelling asked = nest->is_rehearsal ? LOOPS_AS_DRAWN : spelling->loops;
    if (asked == LOOPS_ON_HOST)
        return asked;
    if (loop->type == LOOP_WHILE)
        return LOOPS_AS_WHILE;
    bool may_be_while = loop->is_steady && depth_of(nest, loop) == nest->depth - 1 &&
                        loop->count < BK_MAX_LOOP_STATE && !loop->is_in_while;
    if (asked == LOOPS_AS_DRAWN || (asked == LOOPS_AS_WHILE && !may_be_while) ||
        (asked == LOOPS_WITH_ASSIGN && loop->is_in_while))
        return loop->type == LOOP_ASSIGN ? LOOPS_WITH_ASSIGN : LOOPS_WITH_KEEP;
    return asked;
}

void perform_loop(Nest *nest, Loop *loop) {
    LoopSpelling spelling = spelling_of(nest, loop);
    say(nest->run, "{\n");
    if (loop->type == LOOP_WHILE || spelling == LOOPS_AS_WHILE)
        run_while(nest, loop, spelling);
    else if (spelling == LOOPS_WITH_ASSIGN)
        run_with_assign(nest, loop);
    else
        run_with_keep(nest, loop, spelling);
    say(nest->run, "}\n");
    if (loop > nest->loops && loop[-1].held) {
        renew_handles(nest, loop);
        assign_all(nest, loop - 1, loop);
    }
}
