/* Neither where a program is cut nor how it is written changes its bits. */
#include "programs/forms.h"
#include "support/support.h"

#include <string.h>

static const Spelling spellings[] = {
    {.loops = LOOPS_AS_DRAWN},
    {.cuts = CUTS_EXTRA, .loops = LOOPS_WITH_KEEP},
    {.cuts = CUTS_NONE, .loops = LOOPS_UNROLLED},
    {.loops = LOOPS_WITH_ASSIGN},
    {.loops = LOOPS_AS_WHILE},
    {.respells_views = true},
    {.cuts = CUTS_EXTRA, .loops = LOOPS_WITH_ASSIGN, .respells_views = true},
};

static void check_program(bk_context cx, bk_context ref, Program program) {
    Trace expected;
    program.spelling = (Spelling){.loops = LOOPS_ON_HOST};
    program_run(&program, ref, 0, NULL, &expected);
    assert_int_equal(expected.error.status, BK_OK);
    for (int i = 0; i < COUNT_OF(spellings); i++) {
        Trace trace;
        char how[BK_MESSAGE_SIZE];
        program.spelling = spellings[i];
        program_run(&program, cx, 0, NULL, &trace);
        bool differs = traces_differ(&trace, &expected, how, sizeof how);
        trace_free(&trace);
        if (differs)
            fail_with("seed %d in spelling %d: %s", (int)program.seed, i, how);
    }
    trace_free(&expected);
}

/* Each spelling has kernels of its own, so a compiler gets one program, with few trips. */
static void check_programs(bk_context cx, ProgramLimits limits) {
    need_f64();
    bool is_interpreted = strcmp(current_config()->name, "ref") == 0;
    uint64_t count = is_interpreted || wants_large_tests() ? 200 : 1;
    limits.trips = count > 1 ? 20 : 4;
    bk_context ref = open_ref();
    for (uint64_t seed = 1; seed <= count; seed++)
        check_program(cx, ref, program_draw(seed, limits));
    bk_close(ref);
}

static void programs_keep_their_bits(bk_context cx) {
    check_programs(cx, (ProgramLimits){.steps = 8, .elements = 100});
}

static void loops_keep_their_bits(bk_context cx) {
    check_programs(cx, (ProgramLimits){.steps = 3, .elements = 100, .loops = true});
}

int main(void) {
    const DeviceTest tests[] = {ON_CONFIGS(programs_keep_their_bits, CONFIGS_REF | CONFIGS_HOST),
                                ON_CONFIGS(loops_keep_their_bits, CONFIGS_REF | CONFIGS_HOST)};
    return run_device_tests(tests);
}
