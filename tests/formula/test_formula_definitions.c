/* A program's own functions. */
#include <stdio.h>

#include "support/support.h"

static bk_array leaky(const bk_array *arguments, void *calls) {
    ++*(int *)calls;
    return bk_select(bk_gt(arguments[0], 0), arguments[0], bk_mul(arguments[0], arguments[1]));
}

/* Evaluates the text that it is given. */
static bk_array by_formula(const bk_array *arguments, void *text) {
    return bk_formula(text, arguments[0]);
}

static bk_array released(const bk_array *arguments, void *unused) {
    (void)unused;
    bk_array result = bk_neg(arguments[0]);
    bk_release(result);
    return result;
}

static void a_text_defines_a_function(bk_context cx) {
    assert_int_equal(bk_define(cx, "lerp", "(t, a, b) -> x = b - a; a + t * x"), BK_OK);
    assert_int_equal(bk_define(cx, "middle", "lerp(0.5, a, b)"), BK_OK);
    bk_array x = bk_iota(cx, BK_F32, 3);
    assert_elements(bk_formula("middle(x, 4) + x", x), float, 2, 3.5F, 5);
    assert_elements(bk_formula("x.middle(middle(1, 2))", x), float, 0.75F, 1.25F, 1.75F);
}

static void a_c_function_gets_scalars_as_arrays_of_the_common_type(bk_context cx) {
    int calls = 0;
    assert_int_equal(bk_define_function(cx, "leaky", 2, leaky, &calls), BK_OK);
    assert_elements(bk_formula("leaky(x - 1, 0.25)", bk_iota(cx, BK_F32, 3)), float, -0.25F, 0, 1);
    assert_elements(bk_formula_in(cx, "leaky(a, 3)", -2), int64_t, -6);
    assert_int_equal(calls, 2);
}

static void definitions_fuse_with_their_callers(bk_context cx) {
    int calls = 0;
    bk_define_function(cx, "leaky", 2, leaky, &calls);
    bk_define(cx, "cube", "x * x * x");
    bk_array x = bk_from(cx, BK_F32, BK_SHAPE(3), BK_ITEMS(float, -2, 0, 3));
    assert_elements(bk_formula("1 + cube(leaky(x, 0.5))", x), float, 0, 1, 28);
    assert_int_equal(stats_of(cx).launches, 1);
}

static void definitions_belong_to_one_context(bk_context cx) {
    bk_context other = open_ref();
    bk_define(other, "twice", "2 * x");
    bk_formula_in(cx, "twice(n)", 1);
    assert_error(cx, BK_ERROR_INPUT, "unknown function 'twice'");
    bk_define(cx, "twice", "x + x + 1");
    assert_int_equal(bk_integer(bk_formula_in(cx, "twice(n)", 1)), 3);
    assert_int_equal(bk_integer(bk_formula_in(other, "twice(n)", 1)), 2);
    bk_close(other);
}

static void bad_definitions_are_refused(bk_context cx) {
    bk_define(cx, "f", "x + 1");
    bk_define(cx, "f", "x + 2");
    assert_error(cx, BK_ERROR_ARGUMENT, "there is a function 'f' already");
    bk_define(cx, "sqrt", "x");
    assert_error(cx, BK_ERROR_ARGUMENT, "there is a function 'sqrt' already");
    bk_define(cx, "two words", "x");
    assert_error(cx, BK_ERROR_ARGUMENT, "'two words' is no name");
    bk_define(cx, "g", "1 + g(x)");
    assert_error(cx, BK_ERROR_INPUT, "column 5: unknown function 'g'");
    bk_define(cx, "g", "x, x");
    assert_error(cx, BK_ERROR_INPUT, "one result, not 2");
    bk_define_function(cx, "g", 1, NULL, NULL);
    assert_error(cx, BK_ERROR_ARGUMENT, "the function is NULL");
    bk_define_function(cx, "g", 0, released, NULL);
    assert_error(cx, BK_ERROR_ARGUMENT, "1 to 16 arguments, not 0");
    assert_int_equal(bk_integer(bk_formula_in(cx, "f(n)", 1)), 2);
}

static void an_error_within_is_blamed_on_the_call(bk_context cx) {
    bk_array x = bk_iota(cx, BK_F32, 3);
    bk_define(cx, "parity", "x & 1");
    bk_define_function(cx, "broken", 1, by_formula, "x + x[1:]");
    bk_define_function(cx, "released", 1, released, NULL);
    bk_formula("1 + parity(x)", x);
    assert_error(cx, BK_ERROR_TYPE, "column 5: in parity: bit_and of f32 (3)");
    bk_formula("1 + broken(x)", x);
    assert_error(cx, BK_ERROR_SHAPE, "column 5: in broken: add of f32 (3), f32 (2)");
    bk_formula("1 + released(x)", x);
    assert_error(cx, BK_ERROR_HANDLE, "column 5: in released: the function returned no live array");
    bk_formula("1 + parity(x, x)", x);
    assert_error(cx, BK_ERROR_INPUT, "column 5: parity takes 1 argument, not 2");
    bk_formula("partiy(x)", x);
    assert_error(cx, BK_ERROR_INPUT, "did you mean 'parity'?");
}

static void calls_nest_up_to_the_limit(bk_context cx) {
    bk_define(cx, "f1", "x + 1");
    for (int i = 2; i <= BK_FORMULA_MAX_CALL_DEPTH + 1; i++) {
        char name[16], text[32];
        snprintf(name, sizeof name, "f%d", i);
        snprintf(text, sizeof text, "f%d(x) + 1", i - 1);
        bk_define(cx, name, text);
    }
    assert_int_equal(bk_integer(bk_formula_in(cx, "f16(n)", 0)), 16);
    bk_formula_in(cx, "f17(n)", 0);
    assert_error(cx, BK_ERROR_INPUT, "in f17: functions call one another more than 16 deep");

    bk_define_function(cx, "endless", 1, by_formula, "endless(x)");
    bk_formula_in(cx, "endless(n)", 0);
    assert_error(cx, BK_ERROR_INPUT, "in endless: functions call one another more than 16 deep");
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(a_text_defines_a_function),
        ON_REF(a_c_function_gets_scalars_as_arrays_of_the_common_type),
        ON_CONFIGS(definitions_fuse_with_their_callers, CONFIGS_NATIVE),
        ON_REF(definitions_belong_to_one_context),
        ON_REF(bad_definitions_are_refused),
        ON_REF(an_error_within_is_blamed_on_the_call),
        ON_REF(calls_nest_up_to_the_limit),
    };
    return run_device_tests(tests);
}
