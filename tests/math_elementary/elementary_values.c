/* What a user may count on beyond the error bounds, through the public interface. */
#include <math.h>

#include "support/support.h"

static bk_array whole_numbers(bk_context cx, bk_dtype type, int first, int last) {
    return bk_add(bk_iota(cx, type, last - first + 1), first);
}

static void logarithms_undo_exact_powers(bk_context cx) {
    for (bk_dtype type = BK_F32; type <= BK_F64; type++) {
        bool is_f32 = type == BK_F32;
        bk_array n = whole_numbers(cx, type, is_f32 ? -149 : -1074, is_f32 ? 127 : 1023);
        bk_array power = bk_ldexp(bk_ones_like(n), bk_cast(n, BK_I32));
        assert_same_array(bk_exp2(n), power);
        assert_same_array(bk_pow(2, n), power);
        assert_same_array(bk_log2(power), n);

        double decimal = 1;
        for (int digits = 0; digits <= (is_f32 ? 10 : 22); digits++) {
            assert_true(bk_value(bk_exp10(bk_scalar(cx, type, digits))) == decimal);
            assert_true(bk_value(bk_log10(bk_scalar(cx, type, decimal))) == digits);
            decimal *= 10;
        }
    }
}

static void whole_powers_and_roots_are_exact(bk_context cx) {
    for (bk_dtype type = BK_F32; type <= BK_F64; type++) {
        bk_array n = whole_numbers(cx, type, -255, 255);
        bk_array square = bk_mul(n, n), cube = bk_mul(square, n);
        assert_same_array(bk_pow(n, 2), square);
        assert_same_array(bk_pown(n, 3), cube);
        assert_same_array(bk_powr(square, 0.5), bk_abs(n));
        assert_same_array(bk_cbrt(cube), n);
        assert_same_array(bk_rootn(cube, 3), n);
        assert_same_array(bk_hypot(bk_mul(n, 3), bk_mul(n, 4)), bk_abs(bk_mul(n, 5)));
    }
}

static void gamma_gives_exact_factorials(bk_context cx) {
    double factorial = 1;
    for (int n = 1; n <= 23; n++) {
        assert_true(bk_value(bk_tgamma(bk_scalar(cx, BK_F64, n))) == factorial);
        if (n <= 14)
            assert_true(bk_value(bk_tgamma(bk_scalar(cx, BK_F32, n))) == factorial);
        factorial *= n;
    }
}

static void quarter_turns_are_exact(bk_context cx) {
    bk_array angle = bk_mul(bk_iota(cx, BK_F32, 5), 0.5);
    bk_array sine = bk_sinpi(angle), cosine = bk_cospi(angle);
    assert_elements(sine, float, 0, 1, 0, -1, 0);
    assert_elements(cosine, float, 1, 0, -1, 0, 1);
    assert_elements(bk_tanpi(angle), float, 0, INFINITY, -0.0F, -INFINITY, 0);
    assert_elements(bk_atan2pi(sine, cosine), float, 0, 0.5F, 1, -0.5F, 0);
}

static void integers_become_f64(bk_context cx) {
    bk_array n = bk_iota(cx, BK_I32, 3);
    assert_elements(bk_exp2(n), double, 1, 2, 4);
    assert_elements(bk_pow(n, n), double, 1, 1, 4);
    assert_elements(bk_normal_quantile(bk_mul(n, 0.5)), double, -INFINITY, 0, INFINITY);
}

/* The functions that use math/elementary/division.inc, on every `step`th f32 from 1 up to 4. */
static int divide_and_take_roots(bk_context cx, const void *step, bk_array results[MAX_RESULTS]) {
    int stride = *(const int *)step;
    bk_array bits = bk_mad(bk_iota(cx, BK_U32, (1 << 24) / stride), stride, 0x3f800000);
    bk_array x = bk_bitcast(bits, BK_F32);
    results[0] = bk_rsqrt(x);
    results[1] = bk_tanh(x);
    results[2] = bk_erfc(x);
    results[3] = bk_normal_cdf(bk_neg(x));
    results[4] = bk_powr(x, 60);
    return 5;
}

/* A wrong refinement of a GPU's estimate would show in only a few significands. */
static void refined_estimates_round_correctly(bk_context cx) {
    int stride = current_config()->is_gpu ? 1 : 4099;
    assert_matches_ref(cx, divide_and_take_roots, &stride);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(logarithms_undo_exact_powers),
        ON_REF(whole_powers_and_roots_are_exact),
        ON_REF(gamma_gives_exact_factorials),
        ON_REF(quarter_turns_are_exact),
        ON_REF(integers_become_f64),
        ON_CONFIGS(refined_estimates_round_correctly, CONFIGS_NATIVE),
    };
    return run_device_tests(tests);
}
