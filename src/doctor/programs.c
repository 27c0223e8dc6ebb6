/* The check of Beck's own kernels, which run here as they do for any program. */
#include <inttypes.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "beck/beck.h"
#include "doctor/checks.h"

enum { QUICK_PROGRAMS = 2 };

/* x is 300,007 f32 and m is 193 x 257 f32, uniform in [-1, 1); i is 300,007 i32 below 1000. */
static const char *const formulas[] = {
    "sum(x * x + x)",
    "m[1:-1, 1:-1] * 4 - m[:-2, 1:-1] - m[1:-1, 2:]",
    "sum(m, 0)",
    "argmax(m, 1)",
    "m @ m.T",
    "sin(1000 * x) + fmod(x, 0.3)",
    "normal(7, 100003, f32)",
    "x[i]",
    "x[x > 0]",
    "cumsum(x)",
    "sort(x)",
    "scatter_add(zeros(1000, f32), i, x)",
};

typedef struct {
    bk_context cx;
    bk_operand operands[3];
} Side;

typedef struct {
    Exam *exam;
    Side device, reference;
} Comparison;

static Side open_side(const char *device) {
    Side side = {.cx = bk_open(device)};
    bk_on_error(side.cx, NULL, NULL);
    bk_set(side.cx, "fast_math", "0");
    return side;
}

static void *read_all(Exam *exam, bk_array x) {
    size_t bytes = (size_t)bk_size(x) * dtype_size(bk_dtype_of(x));
    void *values = arena_allocate(&exam->arena, bytes + 1);
    bk_read(x, values, bytes);
    return values;
}

static void make_operands(Comparison *comparison) {
    static const char *const schedules[] = {"2 * uniform(1, 300007, f32) - 1",
                                            "2 * uniform(2, [193, 257], f32) - 1",
                                            "randint(3, 0, 1000, 300007, i32)"};
    for (int i = 0; i < COUNT_OF(schedules); i++) {
        bk_array x =
            bk_formula_named_at(NULL, comparison->reference.cx, schedules[i], 0, NULL, NULL);
        bk_shape shape = bk_shape_of(x);
        bk_array copy = bk_from_at(NULL, comparison->device.cx, bk_dtype_of(x), &shape,
                                   read_all(comparison->exam, x));
        comparison->reference.operands[i] = BK_OPERAND(x);
        comparison->device.operands[i] = BK_OPERAND(copy);
    }
}

static bk_array evaluate_on(const Side *side, const char *formula) {
    static const char *const names[] = {"x", "m", "i"};
    return bk_formula_named_at(NULL, side->cx, formula, COUNT_OF(names), names, side->operands);
}

static void judge_counters(Exam *exam, bk_context cx, const char *formula) {
    bk_stats stats;
    if (bk_get_stats(cx, &stats) == BK_OK && (stats.verify_failures || stats.fallbacks))
        exam_fault(exam, "%s: a kernel failed verification or its launch, which Beck worked around",
                   formula);
}

static bool compare_formula(Comparison *comparison, const char *formula, bk_error *error) {
    Exam *exam = comparison->exam;
    exam_step(exam);
    bk_array found = evaluate_on(&comparison->device, formula);
    bk_array expected = evaluate_on(&comparison->reference, formula);
    const void *found_values = read_all(exam, found), *expected_values = read_all(exam, expected);
    if (bk_take_error(comparison->reference.cx, error) != BK_OK ||
        bk_take_error(comparison->device.cx, error) != BK_OK) {
        error_prefix(error, "%s: ", formula);
        return false;
    }
    int64_t count = min_i64(bk_size(found), bk_size(expected));
    int64_t at = exam_compare(exam, bk_dtype_of(expected), found_values, expected_values, count);
    if (at >= 0 || bk_size(found) != bk_size(expected))
        exam_fault(exam, "%s differs from the interpreter's at element %" PRId64, formula,
                   at >= 0 ? at : count);
    judge_counters(exam, comparison->device.cx, formula);
    return true;
}

static bool compare_all(void *state, bk_error *error) {
    Comparison *comparison = state;
    make_operands(comparison);
    for (int i = 0; i < (comparison->exam->quick ? QUICK_PROGRAMS : COUNT_OF(formulas)); i++)
        if (!compare_formula(comparison, formulas[i], error))
            return false;
    return true;
}

bool run_programs(Exam *exam) {
    Comparison comparison = {exam, open_side(exam->device->info.id), open_side("ref")};
    /* A run of its own, so that the contexts are closed even if the arena runs out. */
    bool compared = arena_run(&exam->arena, compare_all, &comparison, exam->error);
    bk_close(comparison.device.cx);
    bk_close(comparison.reference.cx);
    return compared;
}
