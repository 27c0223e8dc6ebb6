/* Results that fit their type, though the plain formula overflows or underflows on the way. */
#include "base/numbers.h"
#include "support/dice.h"
#include "support/support.h"

#include <float.h>
#include <math.h>

#define VECTOR(cx, dtype, ...)                                                     \
    vector(cx, dtype, (int64_t)(sizeof((double[]){__VA_ARGS__}) / sizeof(double)), \
           (const double[]){__VA_ARGS__})

static bk_array vector(bk_context cx, bk_dtype dtype, int64_t count, const double *values) {
    bk_array x = bk_cast(bk_from(cx, BK_F64, BK_SHAPE(count), values), dtype);
    bk_eval(x);
    return x;
}

/* `x` repeated, as one vector in memory. */
static bk_array tiled(bk_array x, int64_t times) {
    x = bk_flatten(bk_broadcast(x, BK_SHAPE(times, bk_size(x))));
    bk_eval(x);
    return x;
}

#define assert_near(x, expected, epsilons) check_near(__LINE__, x, expected, epsilons)
static void check_near(int line, bk_array x, long double expected, double epsilons) {
    bool is_single = bk_dtype_of(x) == BK_F32;
    long double actual = bk_value(x), least = is_single ? FLT_TRUE_MIN : DBL_TRUE_MIN;
    long double slack = epsilons * (is_single ? FLT_EPSILON : DBL_EPSILON) * fabsl(expected);
    if (!(fabsl(actual - expected) <= slack + (expected == 0 ? 0 : least)))
        fail_msg("line %d: %.17Lg should be %.17Lg", line, actual, expected);
}

static void norms_fit(bk_context cx) {
    need_f64();
    assert_near(bk_norm(VECTOR(cx, BK_F64, 3e200, 4e200)), 5e200, 1);
    assert_near(bk_norm(VECTOR(cx, BK_F64, 3e-200, -4e-200)), 5e-200, 1);
    assert_near(bk_norm(VECTOR(cx, BK_F64, DBL_MAX, 0)), DBL_MAX, 0);
    assert_elements(bk_norm(VECTOR(cx, BK_F64, 3 * DBL_TRUE_MIN, 4 * DBL_TRUE_MIN)), double,
                    5 * DBL_TRUE_MIN);
    assert_elements(bk_norm(VECTOR(cx, BK_F64, DBL_MAX, DBL_MAX)), double, INFINITY);
    assert_elements(bk_norm(VECTOR(cx, BK_F64, 1, -INFINITY)), double, INFINITY);
    assert_elements(bk_norm(VECTOR(cx, BK_F64, NAN, INFINITY)), double, NAN);
    assert_elements(bk_norm(VECTOR(cx, BK_F64, 0, -0.0)), double, 0);
    assert_near(bk_norm(VECTOR(cx, BK_F32, 3e20, 4e20)), 5e20, 1);
    assert_near(bk_norm(VECTOR(cx, BK_F32, 3e-25, 4e-25)), 5e-25, 1);
    assert_near(bk_norm(tiled(VECTOR(cx, BK_F32, 3e17, 4e17), 10000)), 5e19, 8);
    assert_near(bk_norm(tiled(VECTOR(cx, BK_F32, 3e-22, 4e-22), 10000)), 5e-20, 8);
}

static void means_and_spreads_fit(bk_context cx) {
    need_f64();
    assert_elements(bk_mean(VECTOR(cx, BK_F64, 1e308, 1e308)), double, 1e308);
    assert_elements(bk_mean(VECTOR(cx, BK_F64, 1e308, -INFINITY)), double, -INFINITY);
    assert_near(bk_mean(tiled(VECTOR(cx, BK_F32, 3e38, -1e38), 10000)), 1e38, 8);
    assert_near(bk_std(VECTOR(cx, BK_F64, 1e160, 3e160)), 1e160, 2);
    assert_near(bk_std(VECTOR(cx, BK_F64, 1e-170, 3e-170)), 1e-170, 2);
    assert_near(bk_std(VECTOR(cx, BK_F64, DBL_MAX, -DBL_MAX)), DBL_MAX, 1);
    assert_elements(bk_std(VECTOR(cx, BK_F64, 1, INFINITY)), double, NAN);
    assert_near(bk_variance(tiled(VECTOR(cx, BK_F32, 1e19, -1e19), 10000)), 1e38, 8);
    assert_elements(bk_variance(tiled(VECTOR(cx, BK_F32, 1.1e30), 20000)), float, 0);
    assert_elements(bk_std(tiled(VECTOR(cx, BK_F32, 1.1e30), 20000)), float, 0);
}

static void products_fit(bk_context cx) {
    need_f64();
    assert_near(bk_product(VECTOR(cx, BK_F64, 1e200, 1e-200, -1e200, 1e-200)), -1, 4);
    assert_near(bk_product(VECTOR(cx, BK_F64, 1e-160, 1e150, 1e-160, 1e150)), 1e-20, 4);
    assert_elements(bk_product(VECTOR(cx, BK_F64, 1e200, 0, -1e200, 1)), double, -0.0);
    assert_elements(bk_product(VECTOR(cx, BK_F64, INFINITY, 0, 1, 1)), double, NAN);
    assert_elements(bk_product(tiled(VECTOR(cx, BK_F32, 2, -0.5), 5001)), float, -1);
    assert_near(bk_product(tiled(VECTOR(cx, BK_F32, 10, 0.1), 5001)), powl(10.0L * 0.1F, 5001),
                10002);
    assert_elements(bk_product(tiled(VECTOR(cx, BK_F32, 1e30, 0), 5001)), float, 0);
    assert_elements(bk_product(tiled(VECTOR(cx, BK_F32, 1e-30, -INFINITY), 5001)), float,
                    -INFINITY);
}

static void quantiles_between_extremes(bk_context cx) {
    need_f64();
    assert_elements(bk_median(VECTOR(cx, BK_F64, 1, INFINITY), 0), double, INFINITY);
    assert_elements(bk_median(VECTOR(cx, BK_F64, 1, -INFINITY), 0), double, -INFINITY);
    assert_elements(bk_median(VECTOR(cx, BK_F64, INFINITY, -INFINITY), 0), double, NAN);
    assert_elements(bk_median(VECTOR(cx, BK_F64, -1e308, 1e308), 0), double, 0);
    assert_elements(bk_quantile(VECTOR(cx, BK_F64, -1e308, 1e308), 0.75, 0), double, 5e307);
    assert_elements(bk_quantile(VECTOR(cx, BK_F64, 1, INFINITY), 0, 0), double, 1);
    assert_elements(bk_quantile(VECTOR(cx, BK_F32, 1, INFINITY), 1e-60, 0), float, INFINITY);
    assert_elements(bk_quantile(VECTOR(cx, BK_F32, 1, -INFINITY), 1 - 1e-12, 0), float, -INFINITY);
}

static void blends_between_extremes(bk_context cx) {
    need_f64();
    bk_array from = VECTOR(cx, BK_F64, -1e308, -1e308, 1e308, INFINITY, 1, INFINITY, NAN);
    bk_array to = VECTOR(cx, BK_F64, 1e308, 1e308, 5e307, 1, INFINITY, INFINITY, INFINITY);
    bk_array share = VECTOR(cx, BK_F64, 0.5, 0, 4, 0.5, 0, 0.25, 1);
    assert_elements(bk_mix(from, to, share), double, 0, -1e308, -1e308, INFINITY, 1, INFINITY, NAN);
    assert_elements(bk_smoothstep(-1e308, 1e308, VECTOR(cx, BK_F64, -1e308, 0, 1e308)), double, 0,
                    0.5, 1);
}

enum { MOST_TERMS = 300 };

/* Rows of f32 at every scale of the type, against sums in long double. */
static void every_scale_is_accurate(bk_context cx) {
    Dice dice = {13};
    for (int trial = 0; trial < 3000; trial++) {
        bk_scope scope = bk_enter(cx);
        int count = 2 + dice_below(&dice, dice_chance(&dice, 50) ? 8 : MOST_TERMS - 2);
        int top = (int)dice_between(&dice, -145, 122), spread = 1 + dice_below(&dice, 40);
        float terms[MOST_TERMS];
        long double sum = 0, squares = 0, distances = 0;
        for (int i = 0; i < count; i++) {
            terms[i] = ldexpf((float)dice_fraction(&dice), top - dice_below(&dice, spread));
            sum += terms[i];
            squares += (long double)terms[i] * terms[i];
        }
        for (int i = 0; i < count; i++)
            distances += powl(terms[i] - sum / count, 2);
        bk_array x = bk_from(cx, BK_F32, BK_SHAPE(count), terms);
        assert_near(bk_mean(x), sum / count, 4);
        assert_near(bk_norm(x), sqrtl(squares), 4);
        assert_near(bk_std(x), sqrtl(distances / count), 8);
        bk_discard(scope);
    }
}

static void ordinary_data_has_the_bits_of_the_plain_formulas(bk_context cx) {
    const int64_t lengths[] = {1, 3, 100, 5000};
    for (bk_dtype dtype = BK_F32; dtype <= BK_F64; dtype++)
        for (int i = 0; i < COUNT_OF(lengths); i++) {
            int64_t n = lengths[i];
            bk_array x = bk_normal(cx, bk_seed(1), dtype, BK_SHAPE(40, n));
            bk_array sizes = bk_exp(bk_mul(bk_normal(cx, bk_seed(2), dtype, BK_SHAPE(40, 1)), 9));
            x = bk_mul(bk_add(x, 2), sizes);
            bk_array mean = bk_div(bk_sum(x, 1), n), d = bk_sub(x, bk_expand_dims(mean, 1));
            bk_array variance = bk_div(bk_vecdot(d, d), n);
            assert_same_array(bk_mean(x, 1), mean);
            assert_same_array(bk_variance(x, 1), variance);
            assert_same_array(bk_std(x, 1), bk_sqrt(variance));
            assert_same_array(bk_norm(x, 1), bk_sqrt(bk_vecdot(x, x)));
        }
}

static uint64_t launches_for(bk_array result) {
    uint64_t before = stats_of(bk_context_of(result)).launches;
    bk_eval(result);
    return stats_of(bk_context_of(result)).launches - before;
}

static void the_guards_take_no_pass_of_their_own(bk_context cx) {
    bk_array x = bk_uniform(cx, bk_seed(1), BK_F32, BK_SHAPE(20000));
    bk_eval(x);
    assert_int_equal(launches_for(bk_norm(x)), 1);
    assert_int_equal(launches_for(bk_mean(x)), 1);
    assert_int_equal(launches_for(bk_product(x)), 1);
    assert_int_equal(launches_for(bk_variance(x)), 2);
}

int main(void) {
    unsigned each_kind = CONFIGS_REF | CONFIGS_KINDS;
    const DeviceTest tests[] = {
        ON_CONFIGS(norms_fit, each_kind),
        ON_CONFIGS(means_and_spreads_fit, each_kind),
        ON_CONFIGS(products_fit, each_kind),
        ON_CONFIGS(quantiles_between_extremes, each_kind),
        ON_CONFIGS(blends_between_extremes, each_kind),
        ON_REF(every_scale_is_accurate),
        ON_REF(ordinary_data_has_the_bits_of_the_plain_formulas),
        ON_EACH_KIND(the_guards_take_no_pass_of_their_own),
    };
    return run_device_tests(tests);
}
