/* Sound kernels pass, at sizes where only samples are compared, and the checks leave no trace. */
#include "subjects.h"
#include "support/support.h"

enum { LARGE = 600000, HUGE_ARRAY = 1 << 23 };

static bk_stats run_with(const char *verify, const Subject *subject, int64_t n, uint64_t *hash) {
    bk_context cx = config_open(current_config());
    bk_set(cx, "verify", verify);
    *hash = bk_hash(subject->compute(cx, n));
    bk_stats stats = stats_of(cx);
    assert_no_error(cx);
    bk_close(cx);
    return stats;
}

static void assert_unseen(const char *verify, const Subject *subject, int64_t n) {
    uint64_t hashes[2];
    bk_stats checked = run_with(verify, subject, n, &hashes[0]);
    bk_stats plain = run_with("off", subject, n, &hashes[1]);
    if (checked.verify_failures > 0 || hashes[0] != hashes[1])
        fail_msg("%s is not left alone", subject->name);
    assert_int_equal(checked.launches, plain.launches);
    assert_int_equal(checked.bytes_to_device, plain.bytes_to_device);
    assert_int_equal(checked.bytes_from_device, plain.bytes_from_device);
    assert_int_equal(checked.peak_bytes, plain.peak_bytes);
    assert_int_equal(checked.live_bytes, plain.live_bytes);
}

static void no_sample_raises_a_false_alarm(bk_context cx) {
    (void)cx;
    for (int i = 0; i < subject_count; i++)
        assert_unseen("all", &subjects[i], LARGE);
}

/* A driver's compiler is slow, so these are only the subjects that read its memory in new ways. */
static void samples_are_read_from_device_memory(bk_context cx) {
    (void)cx;
    static const char *const names[] = {"statistics", "stencil", "update", "loop"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_unseen("all", subject_named(names[i]), LARGE);
}

static void run_algorithms(bk_array x, bk_array targets) {
    for (int axis = 0; axis < 2; axis++)
        bk_eval(bk_cumsum(x, axis), bk_exclusive_scan(BK_SUM, x, axis), bk_cumprod(x, axis),
                bk_exclusive_scan(BK_MIN, x, axis));
    bk_eval(bk_sort(x, 1), bk_argsort_with(x, 1, BK_DESCENDING));
    bk_array mask = bk_gt(x, 0), bins = bk_slice(bk_flatten(x), BK_RANGE(0, 50));
    bk_eval(bk_compact(x, mask), bk_nonzero(mask),
            bk_put_with(bins, x, targets, 0, BK_ACCUMULATE, BK_BOUNDS_FILL),
            bk_put_with(bins, 3, targets, 0, BK_ACCUMULATE, BK_BOUNDS_FILL));
}

static void algorithms_pass_in_every_layout(bk_context cx) {
    if (!wants_large_tests())
        skip_because("it takes long; set BECK_TEST_LARGE=1");
    const bk_shape shapes[] = {
        {2, {1, 1048577}}, {2, {3, 65536}}, {2, {513, 517}}, {2, {70001, 3}}};
    const bk_dtype dtypes[] = {BK_F32, BK_U8};
    bk_set(cx, "verify", "all");
    for (int i = 0; i < 8; i++)
        run_algorithms(sample_array(cx, dtypes[i % 2], shapes[i / 2], SAMPLE_MODERATE, 1),
                       sample_integers(cx, BK_I64, shapes[i / 2], -20, 60, 2));
    assert_int_equal(stats_of(cx).verify_failures, 0);
}

static void a_first_launch_may_work_in_place(bk_context cx) {
    (void)cx;
    uint64_t hash;
    bk_stats stats = run_with("first", subject_named("in_place"), HUGE_ARRAY, &hash);
    assert_int_equal(stats.verify_failures, 0);
    assert_int_equal(stats.peak_bytes, HUGE_ARRAY * sizeof(float));
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(a_first_launch_may_work_in_place, CONFIGS_HOST),
        ON_CONFIGS(no_sample_raises_a_false_alarm,
                   wants_large_tests() ? CONFIGS_KINDS : CONFIGS_NATIVE),
        ON_CONFIGS(algorithms_pass_in_every_layout, CONFIGS_NATIVE),
        ON_EACH_KIND(samples_are_read_from_device_memory),
    };
    return run_device_tests(tests);
}
