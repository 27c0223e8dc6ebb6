/* Steps that decide where the graph is cut and what stays alive, and loops. */
#include "programs/forms.h"

/* The step's subject and some other live values. Each choice is independent of the rest, so that
 * it survives their shrinking. */
static int draw_steps(Run *run, int percent, int steps[MAX_STEPS]) {
    int count = 0, subject = run_resolve(run, run->step->operands[0]);
    for (int i = 0; i < run->at; i++) {
        Dice dice = dice_for(run->step->seed, 1000 + (uint64_t)i);
        if (run->is_live[i] && (i == subject || dice_chance(&dice, percent)))
            steps[count++] = i;
    }
    return count;
}

static bk_array read_some(Run *run, const Value *x) {
    (void)x;
    int steps[MAX_STEPS];
    run_read(run, draw_steps(run, 15, steps), steps);
    return NO_ARRAY;
}

static bk_array keep_some(Run *run, const Value *x) {
    (void)x;
    int steps[MAX_STEPS];
    run_keep(run, draw_steps(run, 50, steps), steps);
    return NO_ARRAY;
}

static bk_array eval_some(Run *run, const Value *x) {
    (void)x;
    int steps[MAX_STEPS], count = draw_steps(run, 15, steps);
    bk_array arrays[MAX_STEPS];
    if (count == 0 || dice_chance(run->dice, 15)) {
        say(run, "bk_sync(cx);\n");
        bk_sync(run->cx);
    } else {
        say(run, "bk_eval(%s);\n", run_arrays(run, count, steps, arrays).text);
        bk_eval_at(BK_HERE, count, arrays);
    }
    return NO_ARRAY;
}

/* Releases what the subject was made from, whose buffer it may then take. */
static bk_array release_source(Run *run, const Value *x) {
    (void)x;
    int subject = run_resolve(run, run->step->operands[0]);
    int source = subject < 0 ? subject : run_resolve(run, run->program->steps[subject].operands[0]);
    if (source >= 0) {
        say(run, "bk_release(v%d);\n", source);
        bk_release(run->arrays[source]);
        run->is_live[source] = false;
    }
    return NO_ARRAY;
}

typedef struct {
    bk_array x, y;
} LoopState;

/* A loop's body is listed as it is written here. */
#define BODY(name, ...)                                            \
    static const char name##_text[] = #__VA_ARGS__;                \
    static LoopState name(bk_context cx, int i, LoopState state) { \
        bk_array x = state.x, y = state.y;                         \
        (void)cx, (void)i;                                         \
        __VA_ARGS__;                                               \
        return (LoopState){x, y};                                  \
    }

/* clang-format off */
BODY(pointwise, x = bk_add(bk_div(x, 2), bk_mul(y, i % 7)))
BODY(coupled, y = bk_sub(y, bk_div(x, 8)); x = bk_add(x, bk_div(y, i % 3 + 2)))
BODY(swapping, bk_array sum = bk_add(x, y); y = x; x = bk_div(sum, 2))
BODY(alternating, x = i % 3 == 2 ? bk_maximum(x, y) : bk_sub(x, i % 5))
BODY(stencil, x = bk_add(bk_div(bk_add(bk_roll(x, 1, 0), bk_roll(x, -1, -1)), 2), y))
BODY(feedback, x = bk_sub(bk_add(x, y), bk_cast(bk_mean(x), bk_dtype_of(x))))
BODY(shifting, x = bk_set_slice(x, bk_slice(bk_add(x, y), BK_RANGE(0, -1)), BK_RANGE(1, BK_END)))
BODY(shrinking, x = bk_div(bk_add(bk_slice(x, BK_RANGE(1, BK_END)), bk_slice(x, BK_RANGE(0, -1))), 2))
BODY(walking, x = bk_add(x, bk_uniform(cx, bk_fold_in(bk_seed(1), (uint64_t)i), BK_F32, bk_shape_of(x))))
/* clang-format on */

static bk_array loop(Run *run, const Value *x) {
    static const struct {
        LoopState (*run)(bk_context cx, int i, LoopState state);
        const char *text;
    } bodies[] = {
        {pointwise, pointwise_text},     {coupled, coupled_text},     {swapping, swapping_text},
        {alternating, alternating_text}, {stencil, stencil_text},     {feedback, feedback_text},
        {shifting, shifting_text},       {shrinking, shrinking_text}, {walking, walking_text}};
    int body = dice_below(run->dice, COUNT_OF(bodies));
    int most = x->count > 20000 ? 6 : dice_chance(run->dice, 80) ? 12 : 150;
    int trips = (int)dice_between(run->values, 2, most);
    bk_dtype dtype = x->dtype == BK_BOOL ? BK_I32 : x->dtype;
    Value first = value_cast(x, dtype);
    Value second = draw_operand(run, 1, dtype, draw_thinner(run->dice, x->shape));
    say(run,
        "x = %s, y = %s, loop = bk_enter(cx);\n"
        "for (int i = 0; i < %d; i++) {\n    %s;\n    bk_keep(loop, x, y);\n}\n",
        first.code.text, second.code.text, trips, bodies[body].text);
    SAY_CALL(run, "bk_leave(loop, x)");

    LoopState state = {first.array, second.array};
    bk_scope scope = bk_enter(run->cx);
    for (int i = 0; i < trips; i++) {
        state = bodies[body].run(run->cx, i, state);
        bk_keep(scope, state.x, state.y);
    }
    return bk_leave(scope, state.x);
}

const Form control_forms[] = {
    {"read", read_some, ROLE_EFFECT, 25, 1}, {"keep", keep_some, ROLE_EFFECT, 25, 0},
    {"eval", eval_some, ROLE_EFFECT, 25, 1}, {"release", release_source, ROLE_EFFECT, 30, 0},
    {"loop", loop, ROLE_ALONG_AXES, 18, 2},  {0},
};
