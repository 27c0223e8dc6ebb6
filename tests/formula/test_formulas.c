/* Formulas from C: binding, precedence, numbers and the cache. test_eval.py covers
 * the functions. */
#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "api/context.h"
#include "formula/environment.h"
#include "support/locales.h"
#include "support/support.h"

static bk_array constant(bk_context cx, const char *text) {
    return bk_formula_named(cx, text, 0, NULL, NULL);
}

static void operands_bind_in_order_of_first_appearance(bk_context cx) {
    bk_array x = bk_iota(cx, BK_F32, 3), p = bk_full_like(x, 10);
    assert_elements(bk_formula("x + alpha * p - x * x", x, 0.5, p), float, 5, 5, 3);
    assert_elements(bk_formula("y = a - b; y / c", p, x, 2), float, 5, 4.5F, 4);
    assert_elements(bk_formula("(b, unused, a) -> a - b", p, 0, x), float, -10, -9, -8);
    assert_elements(bk_formula("(e, pi) -> e * pi", x, 2), float, 0, 2, 4);
    assert_elements(bk_formula_in(cx, "arange(n) * k", 3, 4), int64_t, 0, 4, 8);
}

static void operands_bind_by_name(bk_context cx) {
    const char *names[] = {"unused", "e", "x"};
    bk_operand operands[] = {BK_OPERAND(1), BK_OPERAND(3), BK_OPERAND(bk_iota(cx, BK_I32, 3))};
    assert_elements(bk_formula_named(cx, "x - e", 3, names, operands), int32_t, -3, -2, -1);
}

static void several_results_may_replace_their_operands(bk_context cx) {
    bk_array a = bk_iota(cx, BK_I32, 2), b = bk_full_like(a, 5), count;
    assert_int_equal(
        bk_formula_into(BK_RESULTS(&a, &b, &count), "(a, b) -> b, a + b, len(a)", a, b), BK_OK);
    assert_elements(a, int32_t, 5, 5);
    assert_elements(b, int32_t, 5, 6);
    assert_elements(count, int64_t, 2);
}

static void each_result_is_a_handle_of_its_own(bk_context cx) {
    bk_array x = bk_iota(cx, BK_U8, 2), first, second;
    bk_formula_into(BK_RESULTS(&first, &second), "x, x", x);
    bk_release(first);
    assert_elements(second, uint8_t, 0, 1);
    assert_elements(x, uint8_t, 0, 1);
}

static void temporaries_are_released(bk_context cx) {
    bk_array x = bk_from(cx, BK_F64, BK_SHAPE(4), BK_ITEMS(double, 0, 1, 2, 3));
    uint64_t before = stats_of(cx).live_bytes;
    bk_array y = bk_formula("a = cumsum(x) * [2.0]; zeros(i64(a[3])) + sum(a)", x);
    assert_shape(y, BK_SHAPE(12));
    bk_release(y);
    bk_sync(cx);
    assert_int_equal(stats_of(cx).live_bytes, before);
}

static void every_op_of_the_table_is_a_function(bk_context cx) {
    static const char *const parameters[] = {"", "a", "a, b", "a, b, c"};
    static const char *const literals[] = {"", "5", "5, 2", "5, 2, 7"};
    bk_operand operands[] = {BK_OPERAND(bk_scalar(cx, BK_I64, 5)),
                             BK_OPERAND(bk_scalar(cx, BK_I64, 2)),
                             BK_OPERAND(bk_scalar(cx, BK_I64, 7))};
    int index = 0;
    for (const char *name; (name = bk_op_name(index)); index++) {
        int arity = bk_op_arity(name);
        bk_array expected = bk_apply_at(name, name, arity, operands);
        char text[64];
        snprintf(text, sizeof text, "%s(%s)", name, parameters[arity]);
        assert_same_array(bk_formula_at(name, cx, text, arity, operands), expected);
        snprintf(text, sizeof text, "%s(%s)", name, literals[arity]);
        assert_same_array(bk_cast(constant(cx, text), bk_dtype_of(expected)), expected);
    }
    assert_true(index > 80);
}

/* The C compiler is the oracle, for literals and again for arrays. */
#define assert_as_in_c(expression)                                                          \
    do {                                                                                    \
        assert_int_equal(bk_integer(constant(cx, "a = 29; b = -6; c = 3; " #expression)),   \
                         (expression));                                                     \
        assert_int_equal(                                                                   \
            bk_integer(constant(cx, "a = i64(29); b = i64(-6); c = i64(3); " #expression)), \
            (expression));                                                                  \
    } while (0)

#pragma GCC diagnostic ignored "-Wparentheses"
static void precedence_is_that_of_c(bk_context cx) {
    const int64_t a = 29, b = -6, c = 3;
    assert_as_in_c(a - b - c);
    assert_as_in_c(a / b * c + a % b - -a % c);
    assert_as_in_c(a + c << c - 1);
    assert_as_in_c(b >> 1 < c << 1);
    assert_as_in_c(a | b ^ c & a);
    assert_as_in_c(a & c == 3);
    assert_as_in_c(a > b == c > b);
    assert_as_in_c(a || b && !c);
    assert_as_in_c(~a * -b + !c + +a);
    assert_as_in_c(a < b ? 1 : b < c ? 2 : 3);
    assert_as_in_c(a > b ? b > c ? 1 : 2 : 3 + c);
}

static void scalars_take_the_type_of_the_array(bk_context cx) {
    bk_array x = bk_ones(cx, BK_F32, BK_SHAPE(1));
    assert_elements(bk_formula("x * (0.1 + 0.2) * sqrt(4)", x), float, (float)(0.1 + 0.2) * 2);
    assert_elements(bk_formula("u8(x) + (1 << 8) / 2 + 127", x), uint8_t, 0);
    assert_elements(bk_formula("u64(x) * 0xFFFFFFFFFFFFFFFF", x), uint64_t, UINT64_MAX);
    assert_elements(bk_formula("i64(x) * -9223372036854775808", x), int64_t, INT64_MIN);
    assert_elements(bk_formula("i32(x) * 0.5", x), double, 0.5);
    assert_elements(bk_formula("(x + 6.5) % 2", x), float, 1.5F);
}

static void check_numbers(bk_context cx) {
    assert_elements(constant(cx, "[0.25, .5, 3., 1e3, 1.5E-3, 0x1.8p1, 0.1, 0.3, 5e-324, 1e-999]"),
                    double, 0.25, .5, 3., 1e3, 1.5E-3, 0x1.8p1, 0.1, 0.3, 5e-324, 0);
    assert_elements(constant(cx, "[1,5] * 0.25 /* two items */ # and a comment"), double, 0.25,
                    1.25);
    assert_elements(constant(cx, "1.0 / 3"), double, 0x1.5555555555555p-2);
}

static void numbers_ignore_the_rounding_mode(bk_context cx) {
    fesetround(FE_UPWARD);
    bk_array numbers = constant(cx, "[0.3, 1.0 / 3]");
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(mode, FE_UPWARD);
    assert_elements(numbers, double, 0.3, 0x1.5555555555555p-2);
    check_numbers(cx);
}

static void numbers_ignore_the_locale(bk_context cx) {
    use_decimal_comma();
    check_numbers(cx);
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
}

static void a_text_is_parsed_once(bk_context cx) {
    bk_array x = bk_iota(cx, BK_I32, 1);
    char text[16];
    for (int i = 0; i < 100; i++) {
        snprintf(text, sizeof text, "x + %d", i % 2); /* one address, two texts */
        assert_int_equal(bk_integer(bk_formula(text, x)), i % 2);
    }
    assert_int_equal(context_find(cx.id)->formulas->texts_parsed, 2);
}

static void endless_new_texts_take_bounded_memory(bk_context cx) {
    bk_array x = bk_iota(cx, BK_I32, 1);
    char text[32];
    for (int i = 0; i < 30000; i++) {
        snprintf(text, sizeof text, "x + %d", i);
        bk_release(bk_formula(text, x));
    }
    assert_in_range(context_find(cx.id)->formulas->cache.arena.bytes, 1, 10 << 20);
    assert_int_equal(bk_integer(bk_formula("x + 7", x)), 7);
}

static int stencil_and_sum(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    (void)input;
    bk_formula_into(BK_RESULTS(&results[0], &results[1]),
                    "u[1:-1, :] = (u[:-2, :] + u[2:, :]) / 2; u, sum(u > 0 ? sqrt(u) : -u, 0)",
                    bk_normal(cx, bk_seed(1), BK_F32, BK_SHAPE(37, 21)));
    return 2;
}

static void devices_agree(bk_context cx) {
    assert_matches_ref(cx, stencil_and_sum, NULL);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(operands_bind_in_order_of_first_appearance),
        ON_REF(operands_bind_by_name),
        ON_REF(several_results_may_replace_their_operands),
        ON_REF(each_result_is_a_handle_of_its_own),
        ON_REF(temporaries_are_released),
        ON_REF(every_op_of_the_table_is_a_function),
        ON_REF(precedence_is_that_of_c),
        ON_REF(scalars_take_the_type_of_the_array),
        ON_REF(numbers_ignore_the_rounding_mode),
        ON_REF(numbers_ignore_the_locale),
        ON_REF(a_text_is_parsed_once),
        ON_REF(endless_new_texts_take_bounded_memory),
        ON_EACH_KIND(devices_agree),
    };
    return run_device_tests(tests);
}
