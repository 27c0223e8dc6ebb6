/* What scans, sorts, quantiles and permutations mean: the interpreter against other answers. */
#include <math.h>
#include <stdlib.h>

#include "algorithms/arrays.h"

static void scans_run_along_any_axis(bk_context cx) {
    bk_array x = listed(cx, BK_I32, int32_t, BK_SHAPE(2, 3), 3, -1, 4, 1, 5, -9);
    assert_elements(bk_cumsum(x, 1), int64_t, 3, 2, 6, 1, 6, -3);
    assert_elements(bk_cumsum(x, 0), int64_t, 3, -1, 4, 4, 4, -5);
    assert_elements(bk_cumprod(x, -1), int64_t, 3, -3, -12, 1, 5, -45);
    assert_elements(bk_cummin(x, 1), int32_t, 3, -1, -1, 1, 1, -9);
    assert_elements(bk_cummax(x, 0), int32_t, 3, -1, 4, 3, 5, 4);
    assert_elements(bk_cumsum(bk_gt(x, 0), 1), int64_t, 1, 1, 2, 1, 2, 2);
    assert_elements(bk_cumsum(listed(cx, BK_U8, uint8_t, BK_SHAPE(2), 200, 200), 0), uint64_t, 200,
                    400);
    bk_array empty = bk_cumsum(bk_zeros(cx, BK_I32, BK_SHAPE(3, 0)), 1);
    assert_shape(empty, BK_SHAPE(3, 0));
    assert_int_equal(bk_dtype_of(empty), BK_I64);
}

static void exclusive_scans_start_with_the_identity(bk_context cx) {
    bk_array x = listed(cx, BK_I32, int32_t, BK_SHAPE(3), 3, -1, 4);
    assert_elements(bk_exclusive_scan(BK_SUM, x, 0), int64_t, 0, 3, 2);
    assert_elements(bk_exclusive_scan(BK_PRODUCT, x, 0), int64_t, 1, 3, -3);
    assert_elements(bk_exclusive_scan(BK_MIN, x, 0), int32_t, INT32_MAX, 3, -1);
    assert_elements(bk_exclusive_scan(BK_MAX, x, 0), int32_t, INT32_MIN, 3, 3);
    assert_elements(bk_exclusive_scan(BK_MAX, bk_cast(x, BK_F32), 0), float, -INFINITY, 3, 3);
    assert_elements(bk_exclusive_scan(BK_MIN, bk_gt(x, 0), 0), bool, true, true, false);
    assert_elements(bk_exclusive_scan(BK_MAX, bk_lt(x, 0), 0), bool, false, false, true);
}

static void scans_treat_zeros_and_nans_as_reductions_do(bk_context cx) {
    bk_array x = listed(cx, BK_F32, float, BK_SHAPE(4), -0.0F, 0, NAN, 1);
    assert_elements(bk_cumsum(x, 0), float, 0, 0, NAN, NAN);
    assert_elements(bk_cummin(x, 0), float, -0.0F, -0.0F, NAN, NAN);
    assert_elements(bk_cummax(x, 0), float, -0.0F, 0, NAN, NAN);
}

/* The manual's rule, read as a formula for one result: the sum of the first `count` elements. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static float documented_sum(const float *x, int64_t count) {
    if (count == 1)
        return 0.0F + x[0];
    int64_t part = 1;
    while (part * 16 < count)
        part *= 16;
    float sum = 0;
    for (int64_t start = 0; start < count; start += part)
        sum += documented_sum(x + start, count - start < part ? count - start : part);
    return sum;
}

static void float_scans_follow_the_documented_order(bk_context cx) {
    enum { COUNT = 70000 };
    bk_array x = sample_array(cx, BK_F32, BK_SHAPE(COUNT), SAMPLE_MODERATE, 1);
    float *terms = elements_of(x);
    float *sums = elements_of(bk_cumsum(x, 0));
    for (int64_t i = 0; i < COUNT; i += i < 600 ? 1 : 257)
        assert_true(sums[i] == documented_sum(terms, i + 1));
    free(terms);
    free(sums);
}

static void sums_of_positive_floats_never_fall(bk_context cx) {
    enum { COUNT = 300000 };
    bk_array x = bk_abs(sample_array(cx, BK_F32, BK_SHAPE(COUNT), SAMPLE_MODERATE, 1));
    bk_array sums = bk_cumsum(x, 0);
    bk_array before = bk_exclusive_scan(BK_SUM, x, 0);
    assert_true(bk_true(bk_all(bk_le(before, sums))));
    assert_same_array(bk_slice(before, BK_RANGE(1, BK_END)), bk_slice(sums, BK_RANGE(0, -1)));
    double exact = bk_value(bk_sum(bk_cast(x, BK_F64)));
    assert_true(fabs(bk_value(bk_slice(sums, BK_AT(-1))) / exact - 1) < 3e-7);
}

static void sorts_are_stable_with_nan_last(bk_context cx) {
    bk_array x = listed(cx, BK_F64, double, BK_SHAPE(8), NAN, 0, 2, -0.0, -INFINITY, -NAN, 2, 0);
    assert_elements(bk_argsort(x, 0), int64_t, 4, 1, 3, 7, 2, 6, 0, 5);
    assert_elements(bk_sort(x, 0), double, -INFINITY, 0, -0.0, 0, 2, 2, NAN, NAN);
    assert_elements(bk_argsort_with(x, 0, BK_DESCENDING), int64_t, 2, 6, 1, 3, 7, 4, 0, 5);
}

static void sorts_order_the_limits_of_integers(bk_context cx) {
    bk_array wide = listed(cx, BK_U64, uint64_t, BK_SHAPE(4), UINT64_MAX, 1, UINT64_MAX - 1, 0);
    assert_elements(bk_argsort(wide, 0), int64_t, 3, 1, 2, 0);
    bk_array whole = listed(cx, BK_I64, int64_t, BK_SHAPE(3), 0, INT64_MIN, INT64_MAX);
    assert_elements(bk_sort_with(whole, 0, BK_DESCENDING), int64_t, INT64_MAX, 0, INT64_MIN);
    assert_elements(bk_argsort(bk_ge(whole, 0), 0), int64_t, 1, 0, 2);
}

static void sorts_run_along_any_axis(bk_context cx) {
    bk_array x = listed(cx, BK_I32, int32_t, BK_SHAPE(2, 2, 2), 5, 1, 2, 7, 3, 4, 6, 0);
    assert_elements(bk_sort(x, 0), int32_t, 3, 1, 2, 0, 5, 4, 6, 7);
    assert_elements(bk_sort(x, 1), int32_t, 2, 1, 5, 7, 3, 0, 6, 4);
    assert_elements(bk_argsort(x, 2), int64_t, 1, 0, 0, 1, 0, 1, 1, 0);
    bk_array y = sample_array(cx, BK_F32, BK_SHAPE(5, 3, 4), SAMPLE_EDGES, 1);
    assert_same_array(bk_take_along_axis(y, bk_argsort(y, 0), 0), bk_sort(y, 0));
    assert_elements(bk_argsort(bk_ones(cx, BK_F32, BK_SHAPE(2, 1)), 1), int64_t, 0, 0);
    assert_shape(bk_argsort(bk_ones(cx, BK_F32, BK_SHAPE(0, 2)), 0), BK_SHAPE(0, 2));
}

/* The expected values are NumPy's. */
static void quantiles_interpolate(bk_context cx) {
    bk_array x = listed(cx, BK_I32, int32_t, BK_SHAPE(2, 4), 10, 7, 4, 1, 3, 2, 1, 9);
    assert_elements(bk_median(x, 1), double, 5.5, 2.5);
    assert_elements(bk_quantile(x, 1, 0), double, 10, 7, 4, 9);
    bk_array levels = listed(cx, BK_F64, double, BK_SHAPE(3), 0, 0.3, 0.95);
    assert_shape(bk_quantile(x, levels, 1), BK_SHAPE(3, 2));
    assert_elements(bk_quantile(x, levels, 1), double, 1, 1, 3.6999999999999997, 1.9,
                    9.549999999999999, 8.099999999999998);
    assert_elements(bk_median(bk_cast(bk_flatten(x), BK_F32), 0), float, 3.5F);
}

static void quantiles_meet_nans_and_infinities(bk_context cx) {
    bk_array x = listed(cx, BK_F32, float, BK_SHAPE(2, 3), 1, NAN, 2, 1, INFINITY, 2);
    assert_elements(bk_median(x, 1), float, NAN, 2);
    assert_elements(bk_quantile(x, 1, 1), float, NAN, INFINITY);
    bk_array levels = listed(cx, BK_F64, double, BK_SHAPE(4), -0.1, 0, 1.1, NAN);
    assert_elements(bk_quantile(bk_slice(x, BK_AT(1)), levels, 0), float, NAN, 1, NAN, NAN);
}

static void permutations_are_uniform(bk_context cx) {
    enum { ROWS = 24000, EXPECTED = ROWS / 24 };
    bk_array draws = bk_permutation(cx, bk_seed(7), BK_SHAPE(ROWS, 4));
    assert_true(bk_true(bk_all(bk_eq(bk_sort(draws, 1), bk_iota(cx, BK_I64, 4)))));

    bk_array weights = listed(cx, BK_I64, int64_t, BK_SHAPE(4), 64, 16, 4, 1);
    bk_array counts = bk_bincount(bk_sum(bk_mul(draws, weights), 1), 256);
    bk_array excess = bk_sub(bk_compact(counts, counts), EXPECTED);
    assert_int_equal(bk_size(excess), 24);
    /* With 23 degrees of freedom, chi-square passes 60 once in 25,000 times. */
    assert_true(bk_value(bk_sum(bk_mul(excess, excess))) / EXPECTED < 60);

    assert_same_array(bk_permutation(cx, bk_skip(bk_seed(7), 12), BK_SHAPE(5, 4)),
                      bk_slice(draws, BK_RANGE(3, 8)));
}

static void new_extents_need_no_new_kernels(bk_context cx) {
    uint64_t loaded = 0;
    for (int64_t length = 70; length < 80; length++) {
        bk_array x = sample_array(cx, BK_F32, BK_SHAPE(length + 30, length), SAMPLE_MODERATE, 1);
        bk_eval(bk_cumsum(x, 1), bk_argsort(x, 1));
        if (length == 70)
            loaded = stats_of(cx).kernels_loaded;
    }
    assert_true(stats_of(cx).launches >= 20);
    assert_int_equal(stats_of(cx).kernels_loaded, loaded);
}

static void bad_arguments_are_named(bk_context cx) {
    bk_array x = bk_iota(cx, BK_F32, 3);
    bk_cumsum(x, 1);
    assert_error(cx, BK_ERROR_SHAPE, "axis");
    bk_scan(BK_MEAN, x, 0);
    assert_error(cx, BK_ERROR_ARGUMENT, "BK_SUM");
    bk_sort(bk_sum(x), 0);
    assert_error(cx, BK_ERROR_SHAPE, "axis");
    bk_sort_with(x, 0, (bk_direction)bk_size(x));
    assert_error(cx, BK_ERROR_ARGUMENT, "direction");
    bk_quantile(x, 50, 0);
    assert_error(cx, BK_ERROR_ARGUMENT, "from 0 to 1");
    bk_median(bk_iota(cx, BK_F32, 0), 0);
    assert_error(cx, BK_ERROR_SHAPE, "empty");
    bk_permutation(cx, bk_seed(1), BK_SCALAR_SHAPE);
    assert_error(cx, BK_ERROR_SHAPE, "axis");
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(scans_run_along_any_axis),
        ON_REF(exclusive_scans_start_with_the_identity),
        ON_REF(scans_treat_zeros_and_nans_as_reductions_do),
        ON_REF(float_scans_follow_the_documented_order),
        ON_REF(sums_of_positive_floats_never_fall),
        ON_REF(sorts_are_stable_with_nan_last),
        ON_REF(sorts_order_the_limits_of_integers),
        ON_REF(sorts_run_along_any_axis),
        ON_CONFIGS(quantiles_interpolate, CONFIGS_REF | CONFIGS_NATIVE),
        ON_REF(quantiles_meet_nans_and_infinities),
        ON_CONFIGS(permutations_are_uniform, CONFIGS_REF | CONFIGS_NATIVE),
        ON_CONFIGS(new_extents_need_no_new_kernels, CONFIGS_NATIVE),
        ON_REF(bad_arguments_are_named),
    };
    return run_device_tests(tests);
}
