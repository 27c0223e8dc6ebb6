/* Variants of reductions and sparse products equal the interpreter: a few, or all in a
 * large run. */
#include "api/context.h"
#include "base/numbers.h"
#include "matmul/trials.h"
#include "runtime/state.h"
#include "support/support.h"
#include "tune/workload.h"

static int compute(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    const Work *work = input;
    return workload_apply(work, workload_matrix(cx, work, 1), workload_operand(cx, work, 1),
                          results);
}

/* A variant that was passed over would make the comparison an empty one. */
static void assert_variant_runs(bk_context cx, const Variant *variant, const Work *work) {
    PlanCache *cache = &context_find(cx.id)->session->plans;
    plan_cache_clear(cache);
    force_variant(cx, variant);
    assert_matches_ref(cx, compute, work);
    const Schedule *schedule =
        &cache->plans.items[cache->plans.count - 1]->plan.steps.items[0].schedule;
    assert_true(schedule->is_tuned);
    assert_int_equal(schedule->work.kind, work->kind);
    assert_true(variant_equal(&schedule->variant, variant));
}

/* Those that differ from an earlier one only in what the work ignores are left out. */
static bool is_distinct(const Variant *variant, WorkKind kind) {
    const Family *family = family_of(variant);
    for (int i = 0; i < family->parameter_count; i++)
        if (family->parameters[i].ignored_by & WORK_BIT(kind) &&
            variant->values[i] != family->parameters[i].candidates[0])
            return false;
    return true;
}

static int check_kind(bk_context cx, const Work *work, int every) {
    Target target = target_of(cx);
    FamilyId id = target.shape == SHAPE_CPU ? FAMILY_CHUNKS : FAMILY_TEAMS;
    int turn = 0, checked = 0;
    for (int64_t number = family_size(id) - 1; number >= 0; number--) {
        Variant variant = family_member(id, number);
        if (!variant_suits(&variant, &target, work) || !is_distinct(&variant, work->kind) ||
            turn++ % every != 0)
            continue;
        for (int which = 0; which < RAGGED_COUNT; which++) {
            Work ragged = workload_ragged(work, which);
            if (every == 1 || which == (checked + 1) % RAGGED_COUNT)
                assert_variant_runs(cx, &variant, &ragged);
        }
        checked++;
    }
    return checked;
}

static void variants_match_ref(bk_context cx) {
    bool is_thorough = wants_large_tests();
    int every = is_thorough ? 1 : current_config()->is_gpu ? 5 : 23;
    /* OpenCL compiles slowly, and in CPU shape it gets the same text as cpu. */
    bool is_echo = target_of(cx).dialect == DIALECT_OPENCL && target_of(cx).shape == SHAPE_CPU;
    for (WorkKind kind = is_echo && !is_thorough ? WORK_SPARSE_SUM : WORK_ROWS;
         kind <= WORK_SPARSE_SUM; kind++)
        for (bk_dtype dtype = BK_F32; dtype <= (target_of(cx).has_f64 ? BK_F64 : BK_F32); dtype++)
            if (is_thorough || ((int)kind + (int)dtype) % 2 == 0)
                assert_true(check_kind(cx, &(Work){.kind = kind, .dtype = dtype}, every) > 0);
}

/* Rows shorter than their staged group, which only a tuned variant gives. Few enough
 * for Oclgrind. */
static void small_staged_rows_match_ref(bk_context cx) {
    if (target_of(cx).shape != SHAPE_GPU)
        skip_because("only GPU-shaped kernels are staged");
    static const Work works[] = {{WORK_ROWS, BK_F32, 0, {3, 21}},
                                 {WORK_SPARSE_SUM, BK_F32, 0, {77, 5}}};
    for (int i = 0; i < COUNT_OF(works); i++)
        assert_variant_runs(cx, &(Variant){FAMILY_TEAMS, {128, 1, 4}}, &works[i]);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_EACH_KIND(variants_match_ref),
        ON_EACH_KIND(small_staged_rows_match_ref),
    };
    return run_device_tests(tests);
}
