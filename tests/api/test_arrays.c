/* The corners that the comparison with NumPy cannot reach: scalars, extremes and Beck's
 * own rules. */
#include <fenv.h>
#include <math.h>

#include "support/support.h"

#define VECTOR(cx, dtype, type, ...) \
    bk_from(cx, dtype, BK_SHAPE(BK_COUNT(__VA_ARGS__)), BK_ITEMS(type, __VA_ARGS__))

static void data_is_copied_and_bools_are_made_canonical(bk_context cx) {
    uint8_t bytes[] = {0, 2, 255};
    bk_array flags = bk_from(cx, BK_BOOL, BK_SHAPE(3), bytes);
    bytes[0] = 1;
    assert_elements(flags, uint8_t, 0, 1, 1);
    assert_elements(bk_bitcast(flags, BK_U8), uint8_t, 0, 1, 1);
}

static void scalars_take_the_arrays_type(bk_context cx) {
    bk_array bytes = VECTOR(cx, BK_U8, uint8_t, 1, 200);
    assert_elements(bk_add(bytes, 255), uint8_t, 0, 199);
    assert_elements(bk_mul(bytes, 0.5F), double, 0.5, 100);
    assert_elements(bk_add(bk_ones(cx, BK_F32, BK_SHAPE(1)), 0.1), float, 1.0F + 0.1F);
    assert_elements(bk_scalar(cx, BK_U64, UINT64_MAX), uint64_t, UINT64_MAX);
    assert_elements(bk_scalar(cx, BK_I64, INT64_MIN), int64_t, INT64_MIN);
    assert_elements(bk_scalar(cx, BK_I32, -2e9), int32_t, -2000000000);
    assert_elements(bk_scalar(cx, BK_F32, 1e300), float, INFINITY);
    assert_elements(bk_full_like(bytes, bk_sum(bytes)), uint8_t, 201, 201);
}

static void conditions_and_exponents_keep_out_of_promotion(bk_context cx) {
    bk_array x = VECTOR(cx, BK_F32, float, 0, 0.5F);
    assert_elements(bk_select(x, 7, -1), int64_t, -1, 7);
    assert_elements(bk_select(x, 7, 0.25), double, 0.25, 7);
    assert_elements(bk_select(0.5, x, 3), float, 0, 0.5F);
    assert_elements(bk_and(x, 1000), uint8_t, 0, 1);
    assert_elements(bk_ldexp(x, 3), float, 0, 4);
    bk_array huge = VECTOR(cx, BK_I64, int64_t, INT64_C(1) << 32, -(INT64_C(1) << 32), -3);
    assert_elements(bk_ldexp(1.0, huge), double, INFINITY, 0, 0.125);
}

static void the_callers_rounding_mode_changes_nothing(bk_context cx) {
    fesetround(FE_DOWNWARD);
    bk_array tenth = bk_scalar(cx, BK_F32, 0.1);
    bk_array third = bk_div(bk_scalar(cx, BK_F32, 1), 3);
    double large = bk_value(bk_scalar(cx, BK_U64, UINT64_MAX));
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(mode, FE_DOWNWARD);
    assert_elements(tenth, float, 0.1F);
    assert_elements(third, float, 0x1.555556p-2F);
    assert_true(large == 0x1p64);
}

static void scalars_are_read_as_by_casts(bk_context cx) {
    assert_int_equal(bk_integer(bk_full(cx, BK_F64, BK_SHAPE(1, 1), -2.9)), -2);
    assert_int_equal(bk_integer(bk_scalar(cx, BK_F64, 1e30)), INT64_MAX);
    assert_true(bk_true(bk_scalar(cx, BK_F32, NAN)));
    assert_false(bk_true(bk_scalar(cx, BK_F32, -0.0)));
}

static void several_arrays_are_read_at_once(bk_context cx) {
    bk_array x = bk_iota(cx, BK_I32, 3);
    bk_array arrays[] = {bk_neg(x), bk_sum(x), bk_slice(x, BK_RANGE(3, 3))};
    int32_t negated[3];
    int64_t sum;
    bk_destination to[] = {bk_into(negated, sizeof negated), bk_into(&sum, sizeof sum), {NULL, 0}};
    assert_int_equal(bk_read_many(3, arrays, to), BK_OK);
    assert_int_equal(negated[2], -2);
    assert_int_equal(sum, 3);
}

static void hashes_see_type_shape_and_bits_but_not_nans(bk_context cx) {
    bk_array zeros = bk_zeros(cx, BK_F32, BK_SHAPE(3000));
    uint64_t hash = bk_hash(zeros);
    assert_int_equal(bk_hash(bk_add(zeros, zeros)), hash);
    assert_int_not_equal(bk_hash(bk_cast(zeros, BK_U32)), hash);
    assert_int_not_equal(bk_hash(bk_reshape(zeros, BK_SHAPE(30, 100))), hash);
    assert_int_not_equal(bk_hash(bk_set_slice(zeros, -0.0, BK_AT(-1))), hash);
    bk_array odd_nan = bk_bitcast(VECTOR(cx, BK_U32, uint32_t, 0xffc00123), BK_F32);
    assert_int_equal(bk_hash(odd_nan), bk_hash(VECTOR(cx, BK_F32, float, NAN)));
}

static void extreme_subscripts_do_not_overflow(bk_context cx) {
    bk_array x = bk_iota(cx, BK_I32, 3);
    assert_elements(bk_slice(x, BK_STEP(-INT64_MAX, INT64_MAX, INT64_MAX)), int32_t, 0);
    assert_elements(bk_slice(x, BK_STEP(INT64_MAX, BK_END, INT64_MIN)), int32_t, 2);
    assert_elements(bk_roll(x, INT64_MIN, 0), int32_t, 2, 0, 1);
    assert_elements(bk_roll(x, INT64_MAX, 0), int32_t, 2, 0, 1);
}

static void extreme_indices_follow_their_rule(bk_context cx) {
    bk_array x = bk_iota(cx, BK_I32, 7);
    bk_array high = VECTOR(cx, BK_U64, uint64_t, UINT64_MAX, UINT64_C(1) << 63, 3);
    bk_array low = VECTOR(cx, BK_I64, int64_t, INT64_MIN, INT64_MAX, -1);
    assert_elements(bk_take_with(x, high, 0, BK_BOUNDS_CLAMP, 0), int32_t, 6, 6, 3);
    assert_elements(bk_take_with(x, high, 0, BK_BOUNDS_WRAP, 0), int32_t, 1, 1, 3);
    assert_elements(bk_take_with(x, high, 0, BK_BOUNDS_FILL, -5), int32_t, -5, -5, 3);
    assert_elements(bk_take_with(x, low, 0, BK_BOUNDS_CLAMP, 0), int32_t, 0, 6, 0);
    assert_elements(bk_take_with(x, low, 0, BK_BOUNDS_WRAP, 0), int32_t, 6, 0, 6);
}

static void extremes_order_zeros_and_propagate_nan(bk_context cx) {
    bk_array zeros = VECTOR(cx, BK_F32, float, 0.0F, -0.0F, 0.0F);
    assert_elements(bk_min(zeros), float, -0.0F);
    assert_elements(bk_max(bk_neg(zeros)), float, 0.0F);
    assert_elements(bk_argmin(zeros), int64_t, 0);
    assert_elements(bk_max(VECTOR(cx, BK_F32, float, 1, NAN, INFINITY)), float, NAN);
}

static void empty_arrays_work(bk_context cx) {
    bk_array none = bk_from(cx, BK_F64, BK_SHAPE(0, 2), NULL);
    assert_int_equal(bk_read(bk_sqrt(none), NULL, 0), BK_OK);
    assert_elements(bk_mean(none, 0), double, NAN, NAN);
    assert_elements(bk_norm(none), double, 0);
    assert_shape(bk_argmax(none, 1), BK_SHAPE(0));
    assert_elements(bk_take_with(none, bk_iota(cx, BK_I32, 1), 0, BK_BOUNDS_FILL, 4), double, 4, 4);
    assert_shape(bk_take(none, bk_iota(cx, BK_I32, 0), 0), BK_SHAPE(0, 2));
}

static void recording_stores_nothing(bk_context cx) {
    bk_array huge = bk_add(bk_iota(cx, BK_F64, INT64_C(1) << 56), 1);
    assert_int_equal(bk_extent(bk_reshape(huge, BK_SHAPE(4, -1)), -1), INT64_C(1) << 54);
    assert_int_equal(stats_of(cx).peak_bytes, 0);
    assert_int_equal(bk_eval(huge), BK_ERROR_MEMORY);
    assert_error(cx, BK_ERROR_MEMORY, "eval of f64");
}

static void reshaping_data_shares_it(bk_context cx) {
    bk_array x = VECTOR(cx, BK_I32, int32_t, 1, 2, 3, 4);
    uint64_t bytes = stats_of(cx).live_bytes;
    bk_array square = bk_reshape(x, BK_SHAPE(2, 2));
    bk_release(x);
    assert_elements(square, int32_t, 1, 2, 3, 4);
    assert_int_equal(stats_of(cx).peak_bytes, bytes);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(data_is_copied_and_bools_are_made_canonical),
        ON_REF(scalars_take_the_arrays_type),
        ON_REF(conditions_and_exponents_keep_out_of_promotion),
        ON_REF(the_callers_rounding_mode_changes_nothing),
        ON_REF(scalars_are_read_as_by_casts),
        ON_REF(several_arrays_are_read_at_once),
        ON_REF(hashes_see_type_shape_and_bits_but_not_nans),
        ON_REF(extreme_subscripts_do_not_overflow),
        ON_EACH_KIND(extreme_indices_follow_their_rule),
        ON_EACH_KIND(extremes_order_zeros_and_propagate_nan),
        ON_REF(empty_arrays_work),
        ON_REF(recording_stores_nothing),
        ON_REF(reshaping_data_shares_it),
    };
    return run_device_tests(tests);
}
