/*
 * write_kernels FOLDER MAX_GROUP_SIZE HAS_F64
 *
 * Writes the OpenCL kernels that a GPU with these limits would get, each in a file that starts with
 * some facts about it. No GPU is needed: programs run on the host, and whatever they evaluate is
 * planned for the GPU too. They are the tuner's work for each family, the random programs and the
 * doctor's checks, so a new family, operation or kind of step needs nothing here.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codegen/family.h"
#include "cross/recorder.h"
#include "programs/forms.h"
#include "support/configs.h"
#include "tune/workload.h"

enum {
    PROGRAMS_PER_FORM = 40,
    COMPUTE_UNITS = 16 /* few enough that such programs get the kernels for large arrays too */
};

static void close_or_give_up(bk_context cx) {
    bk_error error;
    if (bk_take_error(cx, &error) != BK_OK)
        give_up(error.message);
    bk_close(cx);
}

/* The interpreter leaves a plain loop as it is. */
static void run_work(Work work) {
    for (int which = 0; which < RAGGED_COUNT; which++) {
        Work ragged = workload_ragged(&work, which);
        bk_context cx = work.kind == WORK_STENCIL ? bk_open("cpu") : open_ref();
        bk_array results[WORKLOAD_RESULTS];
        int count = workload_apply(&ragged, workload_matrix(cx, &ragged, 1),
                                   workload_operand(cx, &ragged, 2), results);
        bk_eval(results[count - 1]);
        close_or_give_up(cx);
    }
}

/* Whether a parameter has a value that no earlier variant gave it. Notes them all. */
static bool is_novel(const Variant *variant, unsigned *seen) {
    const Family *family = family_of(variant);
    bool novel = false;
    for (int i = 0; i < family->parameter_count; i++) {
        int candidate = 0;
        while (family->parameters[i].candidates[candidate] != variant->values[i])
            candidate++;
        novel |= !(seen[i] & 1U << candidate);
        seen[i] |= 1U << candidate;
    }
    return novel;
}

static void run_family(FamilyId id, Work work) {
    unsigned seen[COUNT_OF(recorder.gpu.forced_variant.values)] = {0};
    for (int64_t number = 0; number < family_size(id); number++) {
        recorder.gpu.forced_variant = family_member(id, number);
        if (variant_suits(&recorder.gpu.forced_variant, &recorder.gpu, &work) &&
            is_novel(&recorder.gpu.forced_variant, seen))
            run_work(work);
    }
    recorder.gpu.forced_variant = (Variant){.family = NO_FAMILY};
}

static void run_families(void) {
    recorder.purpose = "family";
    for (FamilyId id = NO_FAMILY + 1; id < FAMILY_END; id++)
        for (WorkKind kind = WORK_NONE + 1; kind < WORK_STENCIL; kind++)
            for (bk_dtype dtype = BK_F32; dtype <= BK_F64; dtype++)
                run_family(id, (Work){.kind = kind, .dtype = dtype});
    recorder.purpose = "sweep";
    recorder.gpu.sweeps = SWEEP_ALWAYS;
    run_work((Work){WORK_STENCIL, BK_F64, .extents = {1}});
    run_work((Work){WORK_STENCIL, BK_F32, .extents = {1, 1}});
    run_work((Work){WORK_STENCIL, BK_F32, .extents = {1, 1, 1}});
    recorder.gpu.sweeps = SWEEP_AUTO;
}

/* A random program whose second step is of this form. */
static void run_form(const Form *form, uint64_t seed) {
    static const int64_t budgets[] = {300, 9000, 100000};
    static Trace trace;
    Dice dice = dice_for(seed, 0);
    Program program = program_draw(seed, (ProgramLimits){.steps = 3, .elements = 1});
    program.budget = DICE_PICK(&dice, budgets);
    program.steps[1].form = form;
    for (int i = 0; i < program.count; i++)
        program.steps[i].shape = draw_shape(&dice, program.budget);
    bk_context cx = open_ref();
    program_run(&program, cx, 0, NULL, &trace);
    trace_free(&trace);
    close_or_give_up(cx);
}

static void run_forms(void) {
    uint64_t seed = 0;
    for (int i = 0; form_at(i); i++) {
        recorder.purpose = form_at(i)->name;
        for (int k = 0; k < PROGRAMS_PER_FORM; k++)
            run_form(form_at(i), ++seed);
    }
}

/* On cpu, since the interpreter leaves a plain loop as it is. */
static void run_plain_loop(void) {
    enum { TRIPS = 16, SIDE = 512 };
    recorder.purpose = "plain loop";
    bk_context cx = bk_open("cpu");
    bk_array table = sample_array(cx, BK_F32, BK_SHAPE(TRIPS, SIDE), SAMPLE_MODERATE, 1);
    bk_array places = sample_integers(cx, BK_I32, BK_SHAPE(SIDE, SIDE), 0, SIDE - 1, 2);
    bk_array x = bk_zeros(cx, BK_F32, BK_SHAPE(SIDE, SIDE));
    bk_scope scope = bk_enter(cx);
    for (int i = 0; i < TRIPS; i++) {
        bk_array taken = bk_take_with(bk_slice(table, BK_AT(i)), places, 0, BK_BOUNDS_FILL, 0);
        x = bk_add(bk_div(x, i + 3), taken);
        bk_keep(scope, x);
    }
    for (int i = 1; i < TRIPS; i++) {
        x = bk_set_slice(x, bk_sqrt(bk_slice(x, BK_AT(i - 1))), BK_AT(i));
        bk_keep(scope, x);
    }
    bk_eval(bk_leave(scope, x));
    close_or_give_up(cx);
}

static bk_array is_long(const bk_array *state, void *by_element) {
    return bk_gt(*(const bool *)by_element ? state[0] : bk_dot(state[0], state[0]), 0);
}

static void divide(bk_array *state, void *by_element) {
    state[0] = bk_div(state[0], *(const bool *)by_element ? state[0] : bk_sum(state[0]));
}

/* The longer has phases of several groups, which one takes in turn. */
static void run_small_loops(void) {
    static const int64_t lengths[] = {100, 1500};
    recorder.purpose = "small loop";
    recorder.joins = true;
    bk_context cx = open_ref();
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        bk_array x = sample_array(cx, BK_F32, BK_SHAPE(lengths[i]), SAMPLE_MODERATE, 1);
        record_array(bk_div(x, bk_sum(x)));
        bk_while(is_long, divide, &(bool){false}, 1, &x, 2);
        bk_while(is_long, divide, &(bool){true}, 1, &x, 2);
    }
    recorder.joins = false;
    close_or_give_up(cx);
}

static void plan_formula(const char *formula, bk_dtype dtype, int64_t length) {
    recorder.purpose = formula;
    bk_context cx = open_ref();
    bk_operand x = BK_OPERAND(bk_iota(cx, dtype, length));
    record_array(bk_formula_named_at(NULL, cx, formula, 1, (const char *[]){"x"}, &x));
    close_or_give_up(cx);
}

static void plan_formulas(void) {
    /* Their code is known well enough to show that a check can fail. */
    static const char *const probes[] = {"sum(x)", "3 / x", "sqrt(x)", "x * x + x"};
    for (int i = 0; i < COUNT_OF(probes); i++)
        for (bk_dtype dtype = BK_F32; dtype <= BK_F64; dtype++)
            plan_formula(probes[i], dtype, 1 << 20);
    plan_formula("sum(x[argsort(x)])", BK_F32, INT64_C(1) << 33); /* with indices of 64 bits */
    recorder.gpu.fast_math = true;
    plan_formula("exp(x) / sqrt(x) + sin(x) * log(x)", BK_F32, 1 << 20);
    recorder.gpu.fast_math = false;
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fprintf(stderr, "Usage: %s FOLDER MAX_GROUP_SIZE HAS_F64\n", argv[0]);
        return 2;
    }
    recorder.folder = argv[1];
    recorder.gpu = (Target){.dialect = DIALECT_OPENCL,
                            .shape = SHAPE_GPU,
                            .compute_units = COMPUTE_UNITS,
                            .max_group_size = (int32_t)strtol(argv[2], NULL, 10),
                            .group_size = 256,
                            .local_bytes = 64 << 10,
                            .argument_bytes = 1024,
                            .vector_bytes = 16,
                            .has_f64 = strcmp(argv[3], "1") == 0,
                            .has_exact_f32 = true,
                            .f64_extension = "cl_khr_fp64"};
    run_families();
    run_forms();
    run_plain_loop();
    run_small_loops();
    plan_formulas();
    record_doctor();
    return 0;
}
