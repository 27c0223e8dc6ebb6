/* Which operand meets which name. */
#include "support/support.h"

#define assert_value(formula, expected) assert_int_equal(bk_integer(formula), expected)

static void variables_with_the_names_bind_by_name(bk_context cx) {
    bk_array x = bk_scalar(cx, BK_I32, 10), p = bk_scalar(cx, BK_I32, 1), sum, product;
    int alpha = 2, e = 3;
    assert_value(bk_formula("alpha * p + x", x, alpha, p), 12);
    assert_value(bk_formula("alpha * p + x", p, /* a, b */ x, alpha), 12);
    assert_value(bk_formula("alpha * p + x", alpha, p, x), 12);
    assert_value(bk_formula_in(cx, "e - alpha", alpha, e), 1);
    bk_formula_into(BK_RESULTS(&sum, &product), "y = alpha * p; y + x, y * x", x, p, alpha);
    assert_value(sum, 12);
    assert_value(product, 20);
}

static void other_operands_bind_in_order(bk_context cx) {
    bk_array x = bk_scalar(cx, BK_I32, 10), y = bk_scalar(cx, BK_I32, 1);
    struct {
        bk_array x, y;
    } s = {x, y};
    assert_value(bk_formula("a - b", x, y), 9);
    assert_value(bk_formula("x - b", x, 3), 7);
    assert_value(bk_formula("x - y", bk_add(y, y), bk_formula("y - x", x, y)), 11);
    assert_value(bk_formula("a - b - x", ',', (int)sizeof "\", x", x), ',' - 5 - 10);
    assert_value(bk_formula("x - y", s.x, s.y), 9);
    assert_value(bk_formula("a - x", s.x, s.y), 9);
    assert_value(bk_formula("y = 2 * a; y - b", x, y), 19);
}

static void listed_names_bind_in_order_however_operands_are_spelt(bk_context cx) {
    bk_array x = bk_scalar(cx, BK_I32, 10), y = bk_scalar(cx, BK_I32, 1);
    assert_value(bk_formula("(x, y) -> x - y", y, x), -9);
    assert_value(bk_formula("(x, y) -> x - y", x, x), 0);
    assert_value(bk_formula_at(BK_HERE, cx, "x - y", BK_OPERANDS(y, x)), -9);
}

static void a_name_out_of_place_among_other_operands_is_an_error(bk_context cx) {
    bk_array x = bk_scalar(cx, BK_I32, 10), y = bk_scalar(cx, BK_I32, 1);
    struct {
        bk_array x, y;
    } s = {x, y}, *p = &s;
    bk_formula("alpha * y + x", x, 2, y);
    assert_error(cx, BK_ERROR_INPUT,
                 "column 1: operand 1 is spelt 'x', but by its place it would be 'alpha'");
    bk_formula("x - y", x, x);
    assert_error(cx, BK_ERROR_INPUT, "operand 2 is spelt 'x'");
    bk_formula("x - y", s.y, p->x);
    assert_error(cx, BK_ERROR_INPUT, "operand 1 is spelt 'y'");
    bk_formula("x - y", y);
    assert_error(cx, BK_ERROR_INPUT, "1 operand for 2 names");
}

static void a_function_refuses_its_own_names_in_another_order(bk_context cx) {
    bk_array x = bk_scalar(cx, BK_I32, 10), y = bk_scalar(cx, BK_I32, 1);
    bk_define(cx, "unlisted", "y - x");
    bk_define(cx, "listed", "(y, x) -> y - x");
    assert_value(bk_formula("unlisted(y, x) + unlisted(x, 3)", x, y), -9 + 7);
    assert_value(bk_formula("listed(x, y)", x, y), 9);
    bk_formula("unlisted(x, y)", x, y);
    assert_error(cx, BK_ERROR_INPUT, "the names of unlisted in another order");
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(variables_with_the_names_bind_by_name),
        ON_REF(other_operands_bind_in_order),
        ON_REF(listed_names_bind_in_order_however_operands_are_spelt),
        ON_REF(a_name_out_of_place_among_other_operands_is_an_error),
        ON_REF(a_function_refuses_its_own_names_in_another_order),
    };
    return run_device_tests(tests);
}
