/* The generator reaches what it claims to, and the comparison and the shrinker work. */
#include "programs/forms.h"
#include "programs/shrink.h"
#include "support/support.h"

#include <string.h>

static const ProgramLimits small = {.steps = 12, .elements = 200};

static void run_and_forget(Program *program, bk_context cx, Listing *listing) {
    Trace trace;
    program_run(program, cx, 0, listing, &trace);
    trace_free(&trace);
    if (trace.error.status != BK_OK)
        fail_with("seed %d: %s", (int)program->seed, trace.error.message);
}

static void every_form_and_type_is_reached(bk_context cx) {
    enum { MAX_FORMS = 64 };
    int drawn[MAX_FORMS] = {0}, accepted[MAX_FORMS] = {0}, of_type[DTYPE_COUNT] = {0}, empty = 0;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        Program program = program_draw(seed, small);
        run_and_forget(&program, cx, NULL);
        for (const Step *step = program.steps; step < program.steps + program.count; step++) {
            int form = 0;
            while (form_at(form) != step->form)
                form++;
            drawn[form]++;
            accepted[form] += step->has_value || step->form->role == ROLE_EFFECT;
            of_type[step->dtype] += step->has_value;
            empty += step->has_value && shape_count(&step->shape) == 0;
        }
    }
    for (int form = 0; form_at(form); form++)
        if (accepted[form] < 5 || accepted[form] < drawn[form] * 3 / 4)
            fail_with("%s: %d accepted of %d", form_at(form)->name, accepted[form], drawn[form]);
    for (int dtype = 0; dtype < DTYPE_COUNT; dtype++)
        assert_in_range(of_type[dtype], 100, INT32_MAX);
    assert_in_range(empty, 100, 1500);
}

static void a_pass_repeats_and_differs_from_the_next(bk_context cx) {
    int differing = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        Program program = program_draw(seed, small);
        Trace traces[3];
        char how[BK_MESSAGE_SIZE];
        for (int i = 0; i < 3; i++)
            program_run(&program, cx, i / 2, NULL, &traces[i]);
        if (traces_differ(&traces[1], &traces[0], how, sizeof how))
            fail_with("seed %d: %s", (int)seed, how);
        differing += traces_differ(&traces[2], &traces[0], how, sizeof how);
        for (int i = 0; i < 3; i++)
            trace_free(&traces[i]);
    }
    assert_in_range(differing, 85, 100);
}

/* Stands for a fault in the flip of more than three elements. */
static bool flips_several(Program *program, void *cx) {
    run_and_forget(program, *(bk_context *)cx, NULL);
    for (const Step *step = program->steps; step < program->steps + program->count; step++)
        if (step->has_value && strcmp(step->form->name, "flip") == 0 &&
            shape_count(&step->shape) > 3)
            return true;
    return false;
}

static void a_failure_shrinks_to_its_cause(bk_context cx) {
    for (uint64_t seed = 0, shrunk = 0; shrunk < 10; seed++) {
        Program program = program_draw(seed, small);
        if (!flips_several(&program, &cx))
            continue;
        program_shrink(&program, flips_several, &cx);
        shrunk++;
        assert_true(flips_several(&program, &cx));
        int steps = 0;
        for (const Step *step = program.steps; step < program.steps + program.count; step++) {
            steps += !step->is_dropped;
            assert_true(step->is_dropped || shape_count(&step->shape) <= 8);
        }
        assert_in_range(steps, 1, 2);
        Listing listing = {0};
        run_and_forget(&program, cx, &listing);
        assert_non_null(strstr(listing.text, " = bk_flip("));
    }
}

static const ProgramLimits looping = {.steps = 3, .elements = 24, .loops = true};

static void every_kind_of_loop_is_reached(bk_context cx) {
    uint64_t kinds = 0;
    for (uint64_t seed = 0; seed < 500; seed++) {
        Program program = program_draw(seed, looping);
        run_and_forget(&program, cx, NULL);
        assert_true(program.loop_kinds != 0);
        kinds |= program.loop_kinds;
    }
    for (int kind = 0; kind < LOOP_KINDS; kind++)
        if (!(kinds >> kind & 1U))
            fail_with("no loop has %s", loop_kind_names[kind]);
}

/* Stands for a fault in states that rotate. */
static bool rotates(Program *program, void *cx) {
    program->loop_kinds = 0;
    run_and_forget(program, *(bk_context *)cx, NULL);
    return program->loop_kinds >> LOOP_ROTATION & 1U;
}

static void a_loop_shrinks_to_one_trip(bk_context cx) {
    static Listing before, after;
    for (uint64_t seed = 0, shrunk = 0; shrunk < 5; seed++) {
        Program program = program_draw(seed, looping);
        if (!rotates(&program, &cx))
            continue;
        before.length = after.length = 0;
        run_and_forget(&program, cx, &before);
        program_shrink(&program, rotates, &cx);
        run_and_forget(&program, cx, &after);
        shrunk++;
        assert_true(rotates(&program, &cx));
        assert_true(after.length < before.length);
        for (const Step *step = program.steps; step < program.steps + program.count; step++)
            assert_true(step->is_dropped || step->form != loop_forms || step->trips <= 1);
    }
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(every_form_and_type_is_reached), ON_REF(a_pass_repeats_and_differs_from_the_next),
        ON_REF(a_failure_shrinks_to_its_cause), ON_REF(every_kind_of_loop_is_reached),
        ON_REF(a_loop_shrinks_to_one_trip),
    };
    return run_device_tests(tests);
}
