/* Expressions that a compiler gets wrong unless src/math steps round it: docs/internals/math.md. */
#include <math.h>

#include "support/checks.h"
#include "support/device_tests.h"

/* One fault needs exactly two elements, and the others a vector loop and its remainder. */
static const int64_t counts[] = {2, 67};
enum { MAX_COUNT = 67 };

/* Stored elements, which a compiler cannot fold. */
static bk_array filled(bk_context cx, bk_dtype type, int64_t count, double value) {
    float singles[MAX_COUNT];
    double doubles[MAX_COUNT];
    for (int i = 0; i < MAX_COUNT; i++) {
        singles[i] = (float)value;
        doubles[i] = value;
    }
    return bk_from(cx, type, BK_SHAPE(count), type == BK_F32 ? (void *)singles : (void *)doubles);
}

#define assert_all(x, value) \
    assert_same_array(x, filled(bk_context_of(x), bk_dtype_of(x), bk_size(x), value))

static void for_each_case(bk_context cx, void (*check)(bk_context, bk_dtype, int64_t)) {
    for (bk_dtype type = BK_F32; type <= (current_config()->has_f64 ? BK_F64 : BK_F32); type++)
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
            check(cx, type, counts[i]);
}

/* The square of 1 + e is 1 + 2e + e^2, and rounding it loses the last term. */
static void check_alternating_sums(bk_context cx, bk_dtype type, int64_t count) {
    double e = type == BK_F32 ? 0x1p-13 : 0x1p-30;
    bk_array a = filled(cx, type, count, 1 + e), b = filled(cx, type, count, 1 + e);
    bk_array below = bk_sub(bk_mul(a, a), filled(cx, type, count, 1 + 2 * e));
    bk_array above = bk_add(bk_mul(b, b), filled(cx, type, count, -1 - 2 * e));
    bk_array fused = bk_fma(a, a, -1 - 2 * e);
    bk_eval(below, above, fused);
    assert_all(below, 0);
    assert_all(above, 0);
    assert_all(fused, e * e);
}

static void only_fma_fuses(bk_context cx) {
    for_each_case(cx, check_alternating_sums);
}

static void check_zero_signs(bk_context cx, bk_dtype type, int64_t count) {
    bk_array one = filled(cx, type, count, 1), zero = filled(cx, type, count, 0);
    bk_array minus_half = filled(cx, type, count, -0.5), minus_zero = filled(cx, type, count, -0.0);
    bk_array negated = bk_neg(bk_fma(one, one, filled(cx, type, count, -1)));
    bk_array less_size = bk_sub(0.0, bk_fabs(zero));
    bk_array less_integer = bk_sub(0.0, bk_cast(bk_cast(zero, BK_I32), type));
    bk_array round_trip = bk_cast(bk_cast(minus_half, BK_I32), type);
    bk_array least = bk_fmin(zero, minus_zero), greatest = bk_fmax(minus_zero, zero);
    bk_eval(negated, less_size, less_integer, round_trip, least, greatest);
    assert_all(negated, -0.0);
    assert_all(less_size, 0);
    assert_all(less_integer, 0);
    assert_all(round_trip, 0);
    assert_all(least, -0.0);
    assert_all(greatest, 0);
}

static void zeros_keep_their_signs(bk_context cx) {
    for_each_case(cx, check_zero_signs);
}

static void check_identities(bk_context cx, bk_dtype type, int64_t count) {
    bk_array infinite = filled(cx, type, count, INFINITY), one = filled(cx, type, count, 1);
    bk_array none = bk_mul(infinite, 0), gap = bk_sub(infinite, infinite);
    bk_array whole = bk_div(filled(cx, type, count, type == BK_F32 ? 41 : 49),
                            type == BK_F32 ? 41 : 49); /* by the reciprocal it falls short of 1 */
    bk_array absorbed = bk_sub(bk_add(one, 0x1p60), 0x1p60);
    bk_array saturated = bk_cast(bk_cast(gap, BK_I64), type);
    bk_eval(none, gap, whole, absorbed, saturated);
    assert_all(none, NAN);
    assert_all(gap, NAN);
    assert_all(whole, 1);
    assert_all(absorbed, 0);
    assert_all(saturated, 0);
}

static void nothing_is_simplified(bk_context cx) {
    for_each_case(cx, check_identities);
}

static void narrowing_survives_widening(bk_context cx) {
    need_f64();
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        bk_array x = bk_cast(bk_cast(filled(cx, BK_F64, counts[i], 0.1), BK_F32), BK_F64);
        assert_all(x, 0x1.99999ap-4);
    }
}

/* By way of f64 the last bit is lost, and the tie that remains goes down. */
static void long_integers_round_once(bk_context cx) {
    const int64_t past_tie = (INT64_C(1) << 60) + (INT64_C(1) << 36) + 1;
    bk_array x = bk_from(cx, BK_I64, BK_SHAPE(2), ((const int64_t[]){past_tie, -past_tie}));
    assert_elements(bk_cast(x, BK_F32), float, 0x1.000002p60F, -0x1.000002p60F);
}

static void signed_overflow_wraps(bk_context cx) {
    bk_array x = bk_from(cx, BK_I32, BK_SHAPE(2), ((const int32_t[]){INT32_MAX, 0}));
    assert_elements(bk_gt(bk_add(x, 1), x), bool, false, true);
}

int main(void) {
    const unsigned lists = CONFIGS_REF | CONFIGS_KINDS;
    const DeviceTest tests[] = {
        ON_CONFIGS(only_fma_fuses, lists),           ON_CONFIGS(zeros_keep_their_signs, lists),
        ON_CONFIGS(nothing_is_simplified, lists),    ON_CONFIGS(narrowing_survives_widening, lists),
        ON_CONFIGS(long_integers_round_once, lists), ON_CONFIGS(signed_overflow_wraps, lists),
    };
    return run_device_tests(tests);
}
