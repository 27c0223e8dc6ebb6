/* What scatters, counts and compaction mean: the interpreter against other answers. */
#include <math.h>
#include <stdlib.h>

#include "algorithms/arrays.h"

#define indices(cx, ...) listed(cx, BK_I64, int64_t, BK_SHAPE(BK_COUNT(__VA_ARGS__)), __VA_ARGS__)

static void the_last_duplicate_wins(bk_context cx) {
    bk_array x = bk_iota(cx, BK_I32, 4);
    bk_array values = listed(cx, BK_I32, int32_t, BK_SHAPE(4), 10, 20, 30, 40);
    assert_elements(bk_scatter(x, values, indices(cx, 2, 0, 2, 0)), int32_t, 40, 1, 30, 3);
    assert_elements(bk_scatter_add(x, values, indices(cx, 2, 0, 2, 0)), int32_t, 60, 1, 42, 3);
    assert_elements(x, int32_t, 0, 1, 2, 3);
}

static void scatters_mirror_gathers(bk_context cx) {
    bk_array x = bk_zeros(cx, BK_F32, BK_SHAPE(2, 3));
    bk_array pair = listed(cx, BK_F32, float, BK_SHAPE(2), 1, 2);
    assert_elements(bk_scatter(x, pair, indices(cx, 1, 0), indices(cx, 0, 2)), float, 0, 0, 2, 1, 0,
                    0);
    assert_elements(bk_scatter(x, 7, indices(cx, 1)), float, 0, 0, 0, 7, 7, 7);
    assert_elements(bk_put(x, pair, indices(cx, 2, 0), 1), float, 2, 0, 1, 2, 0, 1);
    bk_array column = bk_expand_dims(indices(cx, 2, 1), 1);
    assert_elements(bk_put_along_axis(x, 5, column, 1), float, 0, 0, 5, 0, 5, 0);
    assert_same_array(bk_scatter(x, 1, bk_iota(cx, BK_I32, 0)), x);
}

static void indices_out_of_range_follow_the_mode(bk_context cx) {
    bk_array x = bk_zeros(cx, BK_I64, BK_SHAPE(3));
    bk_array at = indices(cx, -2, 1, 3);
    bk_array values = indices(cx, 1, 10, 100);
    assert_elements(bk_scatter_with(x, values, BK_ACCUMULATE, BK_BOUNDS_CLAMP, at), int64_t, 1, 10,
                    100);
    assert_elements(bk_scatter_with(x, values, BK_ACCUMULATE, BK_BOUNDS_WRAP, at), int64_t, 100, 11,
                    0);
    assert_elements(bk_scatter_with(x, values, BK_REPLACE, BK_BOUNDS_FILL, at), int64_t, 0, 10, 0);
}

static void a_bad_index_is_reported_and_spoils_nothing(bk_context cx) {
    bk_array x = indices(cx, 4, 5, 6);
    int64_t result[3];
    bk_read(bk_scatter(x, 9, indices(cx, 0, 3)), result, sizeof result);
    assert_error(cx, BK_ERROR_INDEX, "out of range");
    assert_elements(x, int64_t, 4, 5, 6);
}

static void float_sums_follow_the_documented_order(bk_context cx) {
    enum { COUNT = 30000, SIZE = 3, RUN = 4096 };
    bk_array x = sample_array(cx, BK_F32, BK_SHAPE(SIZE), SAMPLE_MODERATE, 1);
    bk_array values = sample_array(cx, BK_F32, BK_SHAPE(COUNT), SAMPLE_MODERATE, 1);
    bk_array at = sample_integers(cx, BK_I32, BK_SHAPE(COUNT), -1, SIZE - 1, 2);
    float *expected = elements_of(x);
    float *terms = elements_of(values);
    int32_t *targets = elements_of(at);
    for (int element = 0; element < SIZE; element++) {
        float runs[COUNT / RUN + 1] = {0};
        int seen = 0;
        for (int i = 0; i < COUNT; i++)
            if (targets[i] == element)
                runs[seen++ / RUN] += terms[i];
        for (int run = 0; run * RUN < seen; run++)
            expected[element] += runs[run];
    }
    assert_data(bk_scatter_with(x, values, BK_ACCUMULATE, BK_BOUNDS_FILL, at), expected,
                SIZE * sizeof(float));
    free(expected);
    free(terms);
    free(targets);

    bk_array zeros = bk_full(cx, BK_F32, BK_SHAPE(2), -0.0);
    assert_elements(bk_scatter_add(zeros, -0.0, indices(cx, 1)), float, -0.0F, 0);
}

static void bincount_counts_and_weighs(bk_context cx) {
    bk_array at = bk_reshape(indices(cx, 1, 3, 1, 0), BK_SHAPE(2, 2));
    assert_elements(bk_bincount(at, 5), int64_t, 1, 2, 0, 1, 0);
    bk_array weights = listed(cx, BK_F32, float, BK_SHAPE(2), 0.5F, 2);
    assert_elements(bk_bincount_weighted(at, weights, 4), float, 2, 1, 0, 2);
    assert_elements(bk_bincount_with(at, bk_gt(at, 0), 2, BK_BOUNDS_FILL), int64_t, 0, 2);
    assert_elements(bk_bincount(bk_iota(cx, BK_I32, 0), 2), int64_t, 0, 0);
}

static void masks_select_elements_and_rows(bk_context cx) {
    bk_array x = listed(cx, BK_F32, float, BK_SHAPE(3, 2), 0, 1.5F, NAN, -0.0F, -2, 0);
    assert_elements(bk_nonzero(x), int64_t, 1, 2, 4);
    assert_elements(bk_compact(x, bk_le(x, 0)), float, 0, -0.0F, -2, 0);
    bk_array rows = bk_compact(x, indices(cx, 7, 0, 1));
    assert_shape(rows, BK_SHAPE(2, 2));
    assert_elements(rows, float, 0, 1.5F, -2, 0);
    assert_shape(bk_compact(x, indices(cx, 0, 0, 0)), BK_SHAPE(0, 2));
    assert_shape(bk_compact(x, bk_scalar(cx, BK_BOOL, true)), BK_SHAPE(1, 3, 2));
    assert_elements(bk_nonzero(bk_scalar(cx, BK_I32, 3)), int64_t, 0);
    assert_shape(bk_nonzero(bk_iota(cx, BK_I32, 0)), BK_SHAPE(0));
}

static void a_dead_base_is_updated_in_place(bk_context cx) {
    enum { SIZE = 1 << 18, STEPS = 20 };
    bk_scope scope = bk_enter(cx);
    bk_array x = sample_integers(cx, BK_I64, BK_SHAPE(SIZE), 0, 0, 1);
    x = bk_add(x, 1);
    bk_keep(scope, x);
    bk_sync(cx);
    uint64_t peak_before = stats_of(cx).peak_bytes;
    for (int step = 0; step < STEPS; step++) {
        x = bk_scatter_add(x, step, indices(cx, 5, step, 5));
        bk_keep(scope, x);
    }
    assert_int_equal(bk_integer(bk_sum(x)), SIZE + 3 * STEPS * (STEPS - 1) / 2);
    assert_true(stats_of(cx).peak_bytes < peak_before + SIZE * sizeof(int64_t) / 2);
    bk_discard(scope);
}

static void bad_arguments_are_named(bk_context cx) {
    bk_array x = bk_iota(cx, BK_I32, 3);
    bk_scatter(x, x, indices(cx, 0, 1));
    assert_error(cx, BK_ERROR_SHAPE, "broadcast");
    bk_scatter(x, 1, bk_cast(x, BK_F32));
    assert_error(cx, BK_ERROR_TYPE, "integers");
    bk_scatter(x, 1, x, x);
    assert_error(cx, BK_ERROR_SHAPE, "more index arrays");
    bk_scatter_add(bk_gt(x, 0), true, x);
    assert_error(cx, BK_ERROR_TYPE, "bool");
    bk_put_with(x, 1, x, 0, (bk_combine)bk_size(x), BK_BOUNDS_WRAP);
    assert_error(cx, BK_ERROR_ARGUMENT, "combine");
    bk_bincount(x, -1);
    assert_error(cx, BK_ERROR_SHAPE, "negative");
    bk_bincount(x, 0);
    assert_error(cx, BK_ERROR_INDEX, "");
    bk_compact(x, indices(cx, 1, 0));
    assert_error(cx, BK_ERROR_SHAPE, "leading axes");
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(the_last_duplicate_wins, CONFIGS_REF | CONFIGS_NATIVE),
        ON_CONFIGS(scatters_mirror_gathers, CONFIGS_REF | CONFIGS_NATIVE),
        ON_REF(indices_out_of_range_follow_the_mode),
        ON_CONFIGS(a_bad_index_is_reported_and_spoils_nothing, CONFIGS_REF | CONFIGS_NATIVE),
        ON_REF(float_sums_follow_the_documented_order),
        ON_REF(bincount_counts_and_weighs),
        ON_CONFIGS(masks_select_elements_and_rows, CONFIGS_REF | CONFIGS_NATIVE),
        ON_CONFIGS(a_dead_base_is_updated_in_place, CONFIGS_NATIVE),
        ON_REF(bad_arguments_are_named),
    };
    return run_device_tests(tests);
}
