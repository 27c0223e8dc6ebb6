#include "programs/run.h"

#include "programs/forms.h"

#include <stdio.h>
#include <string.h>

const Form *form_at(int index) {
    static const Form *const lists[] = {source_forms,   arithmetic_forms, view_forms,
                                        indexing_forms, control_forms,    loop_forms};
    for (int i = 0; i < COUNT_OF(lists); i++)
        for (const Form *form = lists[i]; form->name; form++)
            if (index-- == 0)
                return form;
    return NULL;
}

int run_resolve(const Run *run, int operand) {
    operand = program_resolve(run->program, operand);
    return operand >= 0 && run->is_live[operand] ? operand : OPERAND_FRESH;
}

Code run_arrays(const Run *run, int count, const int *steps, bk_array *arrays) {
    Code names = {""};
    for (int i = 0; i < count; i++) {
        arrays[i] = run->arrays[steps[i]];
        code_add(&names, code("v%d", steps[i]));
    }
    return names;
}

/* The held arrays are read too, if `is_last`. */
static void read_steps(Run *run, int count, const int *steps, bool is_last) {
    Trace *trace = run->trace;
    int late = is_last ? run->late_count : 0;
    if (count + late == 0 || trace->count + count + late > MAX_READS)
        return;
    bk_array arrays[MAX_STEPS + MAX_LATE_READS];
    say(run, "/* read %s */\n", run_arrays(run, count, steps, arrays).text);
    memcpy(arrays + count, run->late_arrays, (size_t)late * sizeof *arrays);
    host_arrays_read(count + late, arrays, trace->arrays + trace->count);
    for (int i = 0; i < count; i++)
        snprintf(trace->names[trace->count++], READ_NAME_SIZE, "v%d", steps[i]);
    for (int i = 0; i < late; i++)
        memcpy(trace->names[trace->count++], run->late_names[i], READ_NAME_SIZE);
}

void run_read(Run *run, int count, const int *steps) {
    read_steps(run, count, steps, false);
}

static void name_read(char name[READ_NAME_SIZE], const Value *x) {
    snprintf(name, READ_NAME_SIZE, "%.*s", READ_NAME_SIZE - 1, x->code.text);
}

void run_read_now(Run *run, const Value *x) {
    Trace *trace = run->trace;
    if (trace->count >= MAX_READS - MAX_LATE_READS - MAX_STEPS)
        return;
    name_read(trace->names[trace->count], x);
    host_arrays_read(1, &x->array, &trace->arrays[trace->count++]);
}

void run_read_later(Run *run, const Value *x) {
    if (run->late_count == MAX_LATE_READS)
        return;
    say(run, "bk_hold(%s); /* read last */\n", x->code.text);
    name_read(run->late_names[run->late_count], x);
    run->late_arrays[run->late_count++] = bk_hold(x->array);
}

void run_cut_perhaps(Run *run, bk_array x, int percent) {
    if (run->program->spelling.cuts != CUTS_EXTRA || !dice_chance(&run->cuts, percent))
        return;
    if (dice_chance(&run->cuts, 50)) {
        bk_eval(x);
        return;
    }
    if (bk_is_valid(run->hold))
        bk_release(run->hold);
    run->hold = bk_hold(x);
}

void run_keep(Run *run, int count, const int *steps) {
    if (count == 0)
        return;
    bk_array arrays[MAX_STEPS];
    say(run, "bk_keep(scope, %s);\n", run_arrays(run, count, steps, arrays).text);
    if (run->program->spelling.cuts != CUTS_NONE)
        bk_keep_at(BK_HERE, run->scope, count, arrays);
    for (int i = 0; i < run->at; i++)
        run->is_live[i] = false;
    for (int i = 0; i < count; i++)
        run->is_live[steps[i]] = true;
}

/* Forms leave the rarer rules, such as that an empty axis has no maximum, to the library. */
static bool is_refusal(bk_status status) {
    return status == BK_ERROR_ARGUMENT || status == BK_ERROR_SHAPE || status == BK_ERROR_TYPE;
}

static void run_step(Run *run) {
    Step *step = run->step;
    Value x = step->form->role == ROLE_SOURCE ? (Value){0} : draw_subject(run);
    if (step->form->role == ROLE_ALONG_AXES && x.shape.rank == 0)
        x = value_reshaped(&x, BK_SHAPE(1));
    bk_array result = step->form->perform(run, step->form->role == ROLE_SOURCE ? NULL : &x);
    bool may_refuse = step->form->role != ROLE_EFFECT && !form_has_trips(step->form);
    if (may_refuse && is_refusal(bk_check(run->cx))) {
        bk_error error;
        bk_take_error(run->cx, &error);
        say(run, " /* refused: %s */\n", error.message);
    } else if (bk_is_valid(result)) {
        run->arrays[run->at] = result;
        run->is_live[run->at] = step->has_value = true;
        step->dtype = bk_dtype_of(result);
        step->shape = bk_shape_of(result);
        say(run, " /* %s %s */\n", bk_dtype_name(step->dtype), shape_text(&step->shape).text);
    }
}

static void cut_after_step(Run *run) {
    int steps[MAX_STEPS], count = 0;
    for (int i = 0; i <= run->at; i++)
        if (run->is_live[i])
            steps[count++] = i;
    if (run->step->has_value)
        run_cut_perhaps(run, run->arrays[run->at], 50);
    if (dice_chance(&run->cuts, 30))
        run_keep(run, count, steps);
}

static bool is_used(const Run *run, int index) {
    for (const Step *step = run->program->steps; step < run->program->steps + run->at; step++)
        for (int slot = 0; slot < MAX_OPERANDS; slot++)
            if (step->has_value && run_resolve(run, step->operands[slot]) == index)
                return true;
    return false;
}

static void read_results(Run *run) {
    Program *program = run->program;
    Dice dice = dice_for(program->seed, 1);
    bool keeps_first = dice_chance(&dice, 70);
    int results[MAX_STEPS], count = 0;
    for (int i = 0; i < program->count; i++) {
        if (!program->is_decided)
            program->steps[i].is_result = !is_used(run, i) || dice_chance(&dice, 10);
        if (program->steps[i].is_result && run->is_live[i])
            results[count++] = i;
    }
    program->is_decided = true;
    if (keeps_first)
        run_keep(run, count, results);
    read_steps(run, count, results, true);
}

void program_run(Program *program, bk_context cx, int pass, Listing *listing, Trace *trace) {
    Run run = {program, cx, bk_enter(cx), pass, listing, trace, .cuts = dice_for(program->seed, 2)};
    trace->count = 0;
    say(&run, "bk_scope scope = bk_enter(cx);\n");
    for (; run.at < program->count && bk_check(cx) == BK_OK; run.at++) {
        run.step = &program->steps[run.at];
        run.step->has_value = false;
        Dice dice = dice_for(run.step->seed, 0);
        Dice values = dice_for(run.step->seed, 1 + (uint64_t)pass);
        run.dice = &dice;
        run.values = &values;
        if (program->before_step)
            program->before_step(cx);
        if (!run.step->is_dropped)
            run_step(&run);
        if (program->spelling.cuts == CUTS_EXTRA)
            cut_after_step(&run);
    }
    if (bk_check(cx) == BK_OK)
        read_results(&run);
    trace->error.status = bk_take_error(cx, &trace->error);
    for (int i = 0; i < run.late_count; i++)
        if (bk_is_valid(run.late_arrays[i]))
            bk_release(run.late_arrays[i]);
    if (bk_is_valid(run.hold))
        bk_release(run.hold);
    bk_discard(run.scope);
}

void trace_free(Trace *trace) {
    host_arrays_free(trace->count, trace->arrays);
    trace->count = 0;
}

bool traces_differ(const Trace *actual, const Trace *expected, char *how, size_t size) {
    if (actual->error.status != BK_OK) {
        snprintf(how, size, "%s", actual->error.message);
        return true;
    }
    for (int i = 0; i < actual->count && i < expected->count; i++) {
        char difference[DIFFERENCE_TEXT_SIZE];
        if (host_arrays_differ(&actual->arrays[i], &expected->arrays[i], difference)) {
            snprintf(how, size, "%s: %s", actual->names[i], difference);
            return true;
        }
    }
    snprintf(how, size, "it read %d arrays, not %d", actual->count, expected->count);
    return actual->count != expected->count;
}
