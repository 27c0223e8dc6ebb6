/* The benchmark's workloads at their tiny sizes, and that their checks can fail. */
#include "bench/measure.h"
#include "support/support.h"

static uint64_t hash_on(bk_context cx, const Workload *workload) {
    Measurement measurement;
    bk_scope scope = bk_enter(cx);
    measure_workload(cx, workload, workload->sizes[SIZE_TINY], (Pace){0}, &measurement);
    assert_no_error(cx);
    bk_discard(scope);
    return measurement.hash;
}

static void every_workload_is_right_and_gives_the_bits_of_ref(bk_context cx) {
    bk_context ref = open_ref();
    for (const Workload *const *workload = workloads; *workload; workload++)
        if (hash_on(cx, *workload) != hash_on(ref, *workload))
            fail_with("%s differs from ref", (*workload)->name);
    bk_close(ref);
}

static const Workload *original;
static int spoiled_output;

static void run_spoiled(const Problem *problem, bk_array *out) {
    original->run(problem, out);
    bk_array x = out[spoiled_output];
    out[spoiled_output] = bk_cast(bk_mul(x, 0.9), bk_dtype_of(x));
}

static void a_wrong_answer_gets_no_time(bk_context cx) {
    for (int i = 0; (original = workloads[i]); i++)
        for (spoiled_output = 0; spoiled_output < original->outputs; spoiled_output++) {
            Workload spoiled = *original;
            spoiled.run = run_spoiled;
            Measurement measurement;
            if (measure_workload(cx, &spoiled, spoiled.sizes[SIZE_TINY], (Pace){0}, &measurement))
                fail_with("%s passes with output %d spoiled", spoiled.name, spoiled_output);
            assert_error(cx, BK_ERROR_NUMERICAL, "the answer is wrong");
        }
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(every_workload_is_right_and_gives_the_bits_of_ref,
                   wants_large_tests() ? CONFIGS_KINDS : CONFIGS_NATIVE),
        ON_REF(a_wrong_answer_gets_no_time),
    };
    return run_device_tests(tests);
}
