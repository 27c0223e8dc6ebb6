/* Integers keep their values in comparisons with any type, in bounds and in powers. */
#include <float.h>
#include <math.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "support/support.h"

/* These lie at and beside the limits of the types and of the floats' whole numbers. */
static const long double numbers[] = {-INFINITY,
                                      -0x1p63L,
                                      -0x1p63L + 1,
                                      -0x1p53L - 1,
                                      -0x1p53L,
                                      -0x1p31L - 1,
                                      -0x1p31L,
                                      -1,
                                      -0.5L,
                                      0,
                                      1,
                                      2,
                                      255,
                                      256,
                                      0x1p24L,
                                      0x1p24L + 1,
                                      0x1p31L - 1,
                                      0x1p31L,
                                      0x1p32L - 1,
                                      0x1p32L,
                                      0x1p53L,
                                      0x1p53L + 1,
                                      0x1p63L - 1,
                                      0x1p63L,
                                      0x1p64L - 1,
                                      0x1p64L,
                                      INFINITY,
                                      NAN};
enum { COUNT = COUNT_OF(numbers) };

static const char *const comparisons[] = {"lt", "le", "eq", "ne", "ge", "gt"};

static bool holds(int comparison, long double a, long double b) {
    const bool truths[] = {a<b, a <= b, a == b, a != b, a >= b, a> b};
    return truths[comparison];
}

static bool has(bk_dtype type, long double x) {
    static const long double lowest[] = {0, 0, INT32_MIN, 0, INT64_MIN, 0};
    static const long double highest[] = {1, 255, INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX};
    if (dtype_is_float(type))
        return isnan(x) || x == (type == BK_F32 ? (float)x : (double)x);
    return x == truncl(x) && x >= lowest[type] && x <= highest[type];
}

static bk_operand scalar_of(bk_dtype type, long double x) {
    return dtype_is_float(type) ? bk_operand_of_float((double)x)
           : x < 0              ? bk_operand_of_signed((int64_t)x)
                                : bk_operand_of_unsigned((uint64_t)x);
}

/* The numbers that a type has, and 0 in place of the others. */
typedef struct {
    long double values[COUNT];
    bk_array array;
} Column;

static Column column_of(bk_context cx, bk_dtype type) {
    Column column;
    uint64_t words[COUNT];
    for (int i = 0; i < COUNT; i++) {
        column.values[i] = has(type, numbers[i]) ? numbers[i] : 0;
        words[i] = scalar_of(type, column.values[i]).as.u;
    }
    column.array =
        bk_cast(bk_from(cx, dtype_is_float(type) ? BK_F64 : BK_U64, BK_SHAPE(COUNT), words), type);
    return column;
}

static void check_arrays(bk_context cx, bk_dtype first, bk_dtype second) {
    Column a = column_of(cx, first), b = column_of(cx, second);
    bk_array results[COUNT_OF(comparisons)];
    for (int k = 0; k < COUNT_OF(comparisons); k++)
        results[k] = bk_apply(comparisons[k], bk_expand_dims(a.array, 1), b.array);
    bk_eval_at(BK_HERE, COUNT_OF(comparisons), results);
    for (int k = 0; k < COUNT_OF(comparisons); k++) {
        bool expected[COUNT * COUNT];
        for (int i = 0; i < COUNT * COUNT; i++)
            expected[i] = holds(k, a.values[i / COUNT], b.values[i % COUNT]);
        assert_data(results[k], expected, sizeof expected);
    }
}

static void arrays_of_any_types_compare_by_value(bk_context cx) {
    for (bk_dtype first = BK_BOOL; first <= BK_F64; first++)
        for (bk_dtype second = BK_BOOL; second <= BK_F64; second++)
            check_arrays(cx, first, second);
}

static void devices_compare_by_value(bk_context cx) {
    check_arrays(cx, BK_I64, BK_U64);
    check_arrays(cx, BK_F32, BK_I32);
}

static void check_scalar(const Column *column, bk_operand scalar, long double value) {
    for (int k = 0; k < COUNT_OF(comparisons); k++) {
        bool after[COUNT], before[COUNT];
        for (int i = 0; i < COUNT; i++) {
            after[i] = holds(k, column->values[i], value);
            before[i] = holds(k, value, column->values[i]);
        }
        assert_data(bk_apply(comparisons[k], column->array, scalar), after, sizeof after);
        assert_data(bk_apply(comparisons[k], scalar, column->array), before, sizeof before);
    }
}

static void integers_compare_with_any_scalar_by_value(bk_context cx) {
    for (bk_dtype type = BK_BOOL; type <= BK_U64; type++) {
        Column column = column_of(cx, type);
        for (int i = 0; i < COUNT; i++) {
            if (has(BK_I64, numbers[i]) || has(BK_U64, numbers[i]))
                check_scalar(&column, scalar_of(BK_I64, numbers[i]), numbers[i]);
            if (has(BK_F64, numbers[i]))
                check_scalar(&column, scalar_of(BK_F64, numbers[i]), numbers[i]);
        }
    }
}

static void floats_compare_with_integer_scalars_by_value(bk_context cx) {
    for (bk_dtype type = BK_F32; type <= BK_F64; type++) {
        Column column = column_of(cx, type);
        for (int i = 0; i < COUNT; i++)
            if (has(BK_I64, numbers[i]) || has(BK_U64, numbers[i]))
                check_scalar(&column, scalar_of(BK_I64, numbers[i]), numbers[i]);
    }
}

static void a_scalar_is_not_rounded_to_infinity_or_zero_to_be_compared(bk_context cx) {
    const double beyond[] = {1e39, -1e39, 1e300, -1e300, 1e-50, -1e-50, INFINITY, NAN, 0};
    Column column = column_of(cx, BK_F32);
    for (int i = 0; i < COUNT_OF(beyond); i++)
        check_scalar(&column, bk_operand_of_float(beyond[i]), beyond[i]);
    assert_true(bk_true(bk_lt(bk_scalar(cx, BK_F32, FLT_MAX), 1e39)));
    assert_true(bk_true(bk_eq(bk_scalar(cx, BK_F32, 0.1), 0.1)));
    assert_true(bk_true(bk_eq(bk_scalar(cx, BK_F32, 1e30), 1e30)));
    assert_true(bk_true(bk_le(bk_scalar(cx, BK_F32, 0.1), 0.1)));
}

static void a_bound_beyond_the_type_bounds_nothing(bk_context cx) {
    for (bk_dtype type = BK_U8; type <= BK_U64; type++) {
        bk_array x = column_of(cx, type).array;
        assert_same_array(bk_clamp(x, INT64_MIN, UINT64_MAX), x);
        assert_same_array(bk_minimum(UINT64_MAX, bk_maximum(x, INT64_MIN)), x);
    }
    bk_array bytes = bk_from(cx, BK_U8, BK_SHAPE(2), BK_ITEMS(uint8_t, 1, 200));
    assert_elements(bk_clamp(bytes, 7, 256), uint8_t, 7, 200);
    bk_maximum(bytes, 256);
    assert_error(cx, BK_ERROR_TYPE, "256 does not fit u8");
    bk_clamp(bytes, -2, -1);
    assert_error(cx, BK_ERROR_TYPE, "-1 does not fit u8");
}

static void fmod_rounds_no_integer(bk_context cx) {
    const int64_t odd = (INT64_C(1) << 53) + 1;
    bk_array a = bk_from(cx, BK_I64, BK_SHAPE(4), BK_ITEMS(int64_t, odd, -odd, -4, 1));
    bk_array b = bk_from(cx, BK_I64, BK_SHAPE(4), BK_ITEMS(int64_t, 2, 2, 2, 0));
    assert_elements(bk_fmod(a, b), double, 1, -1, -0.0, NAN);
}

static void remainder_rounds_no_integer(bk_context cx) {
    const bk_dtype types[] = {BK_I64, BK_U64};
    for (int k = 0; k < COUNT_OF(types); k++) {
        Column column = column_of(cx, types[k]);
        double expected[COUNT * COUNT];
        for (int i = 0; i < COUNT * COUNT; i++) {
            long double a = column.values[i / COUNT], b = column.values[i % COUNT];
            expected[i] = b == 0 ? NAN : (double)remainderl(a, b);
        }
        assert_data(bk_remainder(bk_expand_dims(column.array, 1), column.array), expected,
                    sizeof expected);
    }
}

static void a_long_exponent_stays_odd_or_even(bk_context cx) {
    const int64_t far = INT64_C(1) << 40;
    bk_array n = bk_from(cx, BK_I64, BK_SHAPE(5),
                         BK_ITEMS(int64_t, (1 << 24) + 1, far, far + 1, -far, -far - 1));
    assert_elements(bk_pown(-1, n), double, -1, 1, -1, 1, -1);
    assert_elements(bk_ldexp(1, n), double, INFINITY, INFINITY, INFINITY, 0, 0);
}

static void powers_of_integers_are_exact(bk_context cx) {
    bk_array three = bk_scalar(cx, BK_I64, 3);
    uint64_t expected = 1;
    for (int n = 0; n < 70; n++, expected *= 3) {
        assert_elements(bk_power(three, n), uint64_t, expected);
        assert_elements(bk_power(3, bk_scalar(cx, BK_I64, n)), uint64_t, expected);
    }
    bk_power(three, -1);
    assert_error(cx, BK_ERROR_ARGUMENT, "an integer has no negative powers");
    assert_elements(bk_power(three, -1.0), double, 1.0 / 3);
}

static void a_negative_exponent_in_an_array_is_an_error(bk_context cx) {
    bk_array n = bk_from(cx, BK_I32, BK_SHAPE(3), BK_ITEMS(int32_t, 0, 1, 30));
    assert_elements(bk_power(2, bk_sub(n, 0)), int32_t, 1, 2, 1 << 30);
    bk_hash(bk_power_at("main.c:7", BK_OPERAND_REF(2), BK_OPERAND_REF(bk_sub(n, 1))));
    assert_error(cx, BK_ERROR_INDEX, "main.c:7: an integer has no negative powers");
}

static void a_small_power_of_floats_is_its_products(bk_context cx) {
    bk_array x = bk_normal(cx, bk_seed(1), BK_F32, BK_SHAPE(999)), square = bk_mul(x, x);
    assert_same_array(bk_power(x, 2), square);
    assert_same_array(bk_power(x, 5.0), bk_mul(bk_mul(square, square), x));
    assert_same_array(bk_power(x, -1), bk_div(1, x));
    assert_same_array(bk_power(x, -3), bk_div(bk_div(1, square), x));
    assert_same_array(bk_power(bk_nan(x), 0), bk_ones_like(x));
    assert_same_array(bk_power(x, 0.5), bk_sqrt(x));
    assert_same_array(bk_power(x, 17), bk_pow(x, 17));
    assert_same_array(bk_power(x, 2.5), bk_pow(x, 2.5));
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(arrays_of_any_types_compare_by_value),
        ON_EACH_KIND(devices_compare_by_value),
        ON_REF(integers_compare_with_any_scalar_by_value),
        ON_REF(floats_compare_with_integer_scalars_by_value),
        ON_REF(a_scalar_is_not_rounded_to_infinity_or_zero_to_be_compared),
        ON_REF(a_bound_beyond_the_type_bounds_nothing),
        ON_REF(fmod_rounds_no_integer),
        ON_REF(remainder_rounds_no_integer),
        ON_REF(a_long_exponent_stays_odd_or_even),
        ON_REF(powers_of_integers_are_exact),
        ON_EACH_KIND(a_negative_exponent_in_an_array_is_an_error),
        ON_REF(a_small_power_of_floats_is_its_products),
    };
    return run_device_tests(tests);
}
