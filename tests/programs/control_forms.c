/* Steps that decide where the graph is cut and what stays alive. */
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
    if (run->program->spelling.cuts == CUTS_NONE)
        return NO_ARRAY;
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
        if (run->program->spelling.cuts != CUTS_NONE)
            bk_release(run->arrays[source]);
        run->is_live[source] = false;
    }
    return NO_ARRAY;
}

const Form control_forms[] = {
    {"read", read_some, ROLE_EFFECT, 25, 1},
    {"keep", keep_some, ROLE_EFFECT, 25, 0},
    {"eval", eval_some, ROLE_EFFECT, 25, 1},
    {"release", release_source, ROLE_EFFECT, 30, 0},
    {0},
};
