/* The functions of functions.h, and BK_FLAT. The expected values are NumPy's. */
#include <fenv.h>
#include <math.h>

#include "support/support.h"

#define VECTOR(dtype, type, ...) \
    bk_from(cx, dtype, BK_SHAPE(BK_COUNT(__VA_ARGS__)), BK_ITEMS(type, __VA_ARGS__))
#define REALS(...) VECTOR(BK_F64, double, __VA_ARGS__)
#define INTEGERS(...) VECTOR(BK_I32, int32_t, __VA_ARGS__)
#define COUNTING(...) counting(cx, BK_ITEMS(bk_shape, BK_SHAPE(__VA_ARGS__)))

/* 0, 1, 2, ... as i32. */
static bk_array counting(bk_context cx, const bk_shape *shape) {
    return bk_reshape(bk_iota(cx, BK_I32, bk_size(bk_zeros(cx, BK_I32, *shape))), *shape);
}

static void ranges(bk_context cx) {
    assert_elements(bk_arange(cx, 9, 2, -3), int64_t, 9, 6, 3);
    assert_elements(bk_arange(cx, 0, 1, 0.25), double, 0, 0.25, 0.5, 0.75);
    assert_elements(bk_arange(cx, UINT64_MAX - 1, 0x1p64, 1), uint64_t, UINT64_MAX - 1, UINT64_MAX);
    assert_elements(bk_arange(cx, -1e308, 1.7e308, 1e308), double, -1e308, 0, 1e308);
    assert_shape(bk_arange(cx, 3, 3, 1), BK_SHAPE(0));
    assert_elements(bk_linspace(cx, BK_F32, -1, 2, 4), float, -1, 0, 1, 2);
    assert_elements(bk_linspace_with(cx, BK_F64, 0, 1, 4, false), double, 0, 0.25, 0.5, 0.75);
    assert_elements(bk_linspace(cx, BK_I32, -3, 3, 5), int32_t, -3, -2, 0, 1, 3);
    assert_elements(bk_eye(cx, BK_U8, 2, 3), uint8_t, 1, 0, 0, 0, 1, 0);
}

static void the_rounding_mode_changes_nothing(bk_context cx) {
    fesetround(FE_UPWARD);
    bk_array thirds = bk_linspace_with(cx, BK_F64, 0, 1, 3, false);
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(mode, FE_UPWARD);
    assert_elements(thirds, double, 0, 0x1.5555555555555p-2, 0x1.5555555555555p-1);
}

static void elementwise(bk_context cx) {
    bk_array i = INTEGERS(-7, 70, 3);
    assert_elements(bk_square(i), int32_t, 49, 4900, 9);
    assert_elements(bk_clip(i, 0, INTEGERS(9, 8, 7)), int32_t, 0, 8, 3);
    assert_elements(bk_clip_at(NULL, i, NULL, BK_OPERAND_REF(4)), int32_t, -7, 4, 3);
    assert_true(bk_true(bk_isnan(bk_clip(REALS(NAN), 0, 1))));
    assert_elements(bk_left_shift(1, i), int32_t, 0, 0, 8);
    assert_elements(bk_left_shift(i, 32), int32_t, 0, 0, 0);
    assert_elements(bk_right_shift(-16, i), int32_t, -1, -1, -2);
    assert_elements(bk_right_shift(i, 33), int32_t, -1, 0, 0);
    assert_elements(bk_right_shift(i, 1), int32_t, -4, 35, 1);
    assert_elements(bk_bitwise_count(i), int32_t, 3, 3, 2);
}

static void spreads_and_norms(bk_context cx) {
    bk_array x = bk_reshape(REALS(1, -2, 3, 4), BK_SHAPE(2, 2)), v = REALS(3, 0, -4);
    assert_elements(bk_variance_with(x, 1), double, 7);
    assert_elements(bk_variance_with(x, 1, 0), double, 2, 18);
    assert_elements(bk_std_with(x, -6, 1), double, 0.75, 0.25);
    assert_shape(bk_std_at(NULL, x, 1, true, BK_LIST(int, 1)), BK_SHAPE(2, 1));
    assert_elements(bk_norm_with(v, 0), double, 2);
    assert_elements(bk_norm_with(v, 1), double, 7);
    assert_elements(bk_norm_with(v, INFINITY), double, 4);
    assert_true(fabs(bk_value(bk_norm_with(v, 3)) - cbrt(91)) < 1e-14);
    assert_elements(bk_norm_with(x, 1), double, 6);
    assert_elements(bk_norm_with(x, -INFINITY), double, 3);
    assert_elements(bk_norm_with(x, 1, 1, 0), double, 7);
    assert_elements(bk_norm_with(x, 1, 1), double, 3, 7);
}

static void products(bk_context cx) {
    assert_elements(bk_outer(INTEGERS(1, 2), COUNTING(3, 1)), int32_t, 0, 1, 2, 0, 2, 4);
    bk_array a = COUNTING(2, 2), product = bk_contract(a, COUNTING(2, 2, 2));
    assert_shape(product, BK_SHAPE(2, 2, 2));
    assert_elements(product, int32_t, 2, 3, 6, 7, 6, 11, 26, 31);
    assert_elements(bk_contract(a, INTEGERS(1, 1)), int32_t, 1, 5);
    assert_elements(bk_contract(bk_scalar(cx, BK_I32, 2), a), int32_t, 0, 2, 4, 6);
}

static void views_and_counts(bk_context cx) {
    bk_array x = COUNTING(2, 2), positions[2];
    assert_elements(bk_flip_all(x), int32_t, 3, 2, 1, 0);
    assert_elements(bk_flip_axes(x, -1), int32_t, 1, 0, 3, 2);
    assert_elements(bk_pad_sides(COUNTING(1, 1), bk_add(x, 1), 1), int32_t, 3, 1, 4, 3, 0, 4, 3, 2,
                    4);
    assert_elements(bk_bincount_all(INTEGERS(2, 0, 2), 1, 0), int64_t, 1, 0, 2);
    assert_elements(bk_bincount_all(INTEGERS(1, 1), REALS(0.5, 2), 3), double, 0, 2.5, 0);
    assert_int_equal(bk_nonzero_axes(x, positions), BK_OK);
    assert_elements(positions[0], int64_t, 0, 1, 1);
    assert_elements(positions[1], int64_t, 1, 0, 1);
}

static void flat_axes(bk_context cx) {
    bk_array x = bk_reshape(INTEGERS(4, 1, 3, 2), BK_SHAPE(2, 2)), i = INTEGERS(3, 0);
    assert_elements(bk_cumsum(x, BK_FLAT), int64_t, 4, 5, 8, 10);
    assert_elements(bk_sort(x, BK_FLAT), int32_t, 1, 2, 3, 4);
    assert_elements(bk_argsort(x, BK_FLAT), int64_t, 1, 3, 2, 0);
    assert_elements(bk_median(x, BK_FLAT), double, 2.5);
    assert_elements(bk_take(x, i, BK_FLAT), int32_t, 2, 4);
    assert_elements(bk_take_along_axis(x, i, BK_FLAT), int32_t, 2, 4);
    assert_elements(bk_concatenate(BK_FLAT, x, i), int32_t, 4, 1, 3, 2, 3, 0);
    assert_elements(bk_roll(x, 1, BK_FLAT), int32_t, 2, 4, 1, 3);
    assert_shape(bk_roll(x, 1, BK_FLAT), BK_SHAPE(2, 2));
}

static void subscripts(bk_context cx) {
    bk_array t = COUNTING(2, 2, 3), x = COUNTING(2, 3), i = INTEGERS(2, 0);
    assert_elements(bk_subscript(t, BK_ELLIPSIS, BK_AT(1)), int32_t, 1, 4, 7, 10);
    assert_elements(bk_subscript(t, BK_ALL, BK_AT(1), BK_BY(i)), int32_t, 5, 3, 11, 9);
    assert_elements(bk_subscript(t, BK_AT(1), BK_ALL, BK_BY(i)), int32_t, 8, 11, 6, 9);
    assert_elements(bk_subscript(x, BK_BY(bk_gt(x, 3))), int32_t, 4, 5);
    assert_elements(bk_subscript(x, BK_BY(bk_eq(i, 0)), BK_RANGE(1, 3)), int32_t, 4, 5);
    assert_elements(bk_set_subscript(x, i, BK_ALL, BK_BY(i)), int32_t, 0, 1, 2, 0, 4, 2);
    assert_elements(bk_set_subscript(x, 9, BK_BY(bk_eq(i, 0))), int32_t, 0, 1, 2, 9, 9, 9);
    assert_elements(bk_set_subscript(x, i, BK_BY(bk_gt(x, 3))), int32_t, 0, 1, 2, 3, 2, 0);
    assert_elements(bk_set_subscript(x, 9, BK_ELLIPSIS, BK_AT(0)), int32_t, 9, 1, 2, 9, 4, 5);
}

static void only_the_result_is_left(bk_context cx) {
    bk_array x = REALS(1, 2), i = INTEGERS(1, 0);
    uint64_t before = stats_of(cx).live_bytes;
    bk_array held = INTEGERS(3, 4);
    bk_array results[] = {bk_norm_with(held, 3), bk_subscript(held, BK_BY(i)),
                          bk_left_shift(held, 1), bk_clip_at(NULL, x, NULL, NULL),
                          bk_flip_axes_at(NULL, x, 0, &(int){0})};
    for (size_t n = 0; n < sizeof results / sizeof *results; n++)
        bk_release(results[n]);
    bk_release(held);
    bk_sync(cx);
    assert_int_equal(stats_of(cx).live_bytes, before);
    assert_elements(x, double, 1, 2);
}

/* The message has this line, and then `words`. */
#define assert_refused(call, status, words) \
    (assert_false(bk_is_valid(call)), assert_error(cx, status, BK_HERE ": " words))

static void errors_name_the_cause_and_the_line(bk_context cx) {
    bk_array x = COUNTING(2, 3), v = REALS(1, 2), on = bk_gt(v, 0), gone = REALS(1), each[2];
    bk_release(gone);
    assert_refused(bk_arange(cx, 0, 1, 0), BK_ERROR_ARGUMENT, "arange: the step is 0");
    assert_refused(bk_arange(cx, 0, v, 1), BK_ERROR_ARGUMENT, "arange: the start, stop and step");
    assert_refused(bk_arange(cx, 0, NAN, 1), BK_ERROR_ARGUMENT, "arange: this range has too many");
    assert_refused(bk_arange(cx, -1, 0x1p64, INT64_MAX), BK_ERROR_ARGUMENT, "arange: neither");
    assert_refused(bk_linspace(cx, (bk_dtype)99, 0, 1, 2), BK_ERROR_TYPE, "cast of f64 (2): 99");
    assert_refused(bk_clip(x, 0, v), BK_ERROR_SHAPE, "minimum of i32 (2, 3), f64 (2)");
    assert_refused(bk_left_shift(v, 1), BK_ERROR_TYPE, "shift_left of f64 (2)");
    assert_refused(bk_norm_with(x, 3), BK_ERROR_ARGUMENT, "norm: the order must be");
    assert_refused(bk_std_with(x, 1, 2), BK_ERROR_SHAPE, "std of i32 (2, 3): an array of rank 2");
    assert_refused(bk_outer(x, gone), BK_ERROR_HANDLE, "cast: the array has been released");
    assert_refused(bk_pad_sides(x, v, 1, 2, 3), BK_ERROR_ARGUMENT, "pad_sides: the number of");
    assert_refused(bk_bincount_all(v, 1, 0), BK_ERROR_TYPE, "bincount: expected integers");
    assert_refused(bk_slice(x, BK_BY(x)), BK_ERROR_ARGUMENT, "slice of i32 (2, 3): a slice takes");
    assert_refused(bk_subscript(x, BK_BY(gone)), BK_ERROR_HANDLE, "reshape: the array has been");
    assert_refused(bk_subscript(x, BK_ALL, BK_BY(on)), BK_ERROR_SHAPE, "subscript: beside other");
    assert_refused(bk_subscript(v, BK_ALL, BK_BY(x)), BK_ERROR_SHAPE, "subscript: there are more");
    assert_refused(bk_subscript(v, BK_ELLIPSIS, BK_ELLIPSIS), BK_ERROR_ARGUMENT, "subscript: only");
    assert_refused(bk_set_subscript(v, 0, BK_BY(bk_gt(x, 0))), BK_ERROR_SHAPE, "set_subscript:");

    bk_hash(bk_subscript_at("main.c:7", v, BK_LIST(bk_range, BK_BY(x))));
    assert_error(cx, BK_ERROR_INDEX, "main.c:7");
    assert_int_equal(bk_nonzero_axes(x, NULL), BK_ERROR_ARGUMENT);
    assert_int_equal(bk_nonzero_axes(x, each), BK_ERROR_ARGUMENT);
    assert_error(cx, BK_ERROR_ARGUMENT, "nonzero: the list of positions is NULL");
    assert_false(bk_is_valid(each[0]) || bk_is_valid(each[1]));
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(ranges),
        ON_REF(the_rounding_mode_changes_nothing),
        ON_REF(elementwise),
        ON_REF(spreads_and_norms),
        ON_REF(products),
        ON_REF(views_and_counts),
        ON_REF(flat_axes),
        ON_REF(subscripts),
        ON_REF(only_the_result_is_left),
        ON_REF(errors_name_the_cause_and_the_line),
    };
    return run_device_tests(tests);
}
