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
    assert_value(bk_formula("x - y", s.x, (&s)->x), 0);
    assert_value(bk_formula("x - y", (x), *&y), 9);
    const int a[] = {7, 3}, b = 2;
    assert_value(bk_formula_in(cx, "a - b", a[0], a[1]), 4);
    assert_value(bk_formula_in(cx, "a - b", (b)*b, b + a[0]), -5);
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

#define assert_misplaced(formula, complaint) (formula, assert_error(cx, BK_ERROR_INPUT, complaint))

static void a_name_counts_however_it_is_reached(bk_context cx) {
    const int x = 10, alpha = 2, p = 1, *n = &x, v[] = {0, 1};
    const struct { int x, p; } s = {x, p}, all[] = {{x, p}};
    const char *complaint = "operand 1 is spelt 'x', but by its place it would be 'alpha'";
    assert_misplaced(bk_formula_in(cx, "alpha * p + x", s.x, 2.0, s.p), complaint);
    assert_misplaced(bk_formula_in(cx, "alpha * p + x", (x), (alpha), (p)), complaint);
    assert_misplaced(bk_formula_in(cx, "alpha * p + x", -x, 2, 1), complaint);
    assert_misplaced(bk_formula_in(cx, "alpha * p + x", all[v[0]].x, 2, 1), complaint);
    assert_misplaced(bk_formula_in(cx, "alpha * p + x", (long long)((*all).x), 2, 1), complaint);
    assert_misplaced(bk_formula_in(cx, "a / n", *n, 2), "operand 1 is spelt 'n'");
    assert_misplaced(bk_formula_in(cx, "a / n", (double)*n, 2), "operand 1 is spelt 'n'");
    assert_misplaced(bk_formula_in(cx, "v / n", 2, v[1]), "operand 2 is spelt 'v'");
}

static void a_function_refuses_its_own_names_out_of_place(bk_context cx) {
    bk_array x = bk_scalar(cx, BK_I32, 10), y = bk_scalar(cx, BK_I32, 1);
    bk_define(cx, "unlisted", "y - x");
    bk_define(cx, "listed", "(y, x) -> y - x");
    bk_define(cx, "axpy", "alpha * p + x");
    assert_value(bk_formula("unlisted(y, x) + unlisted(3, x) + unlisted(x, x)", x, y), -9 - 7);
    assert_value(bk_formula("axpy(2 * x, -y, x)", x, y), -10);
    assert_value(bk_formula("listed(x, y)", x, y), 9);
    assert_misplaced(bk_formula("unlisted(x, y)", x, y),
                     "argument 1 is spelt 'x', but by its place it would be this function's 'y'");
    assert_misplaced(bk_formula("unlisted(x, 3)", x), "argument 1 is spelt 'x'");
    assert_misplaced(bk_formula("x.axpy(sum([1, 1], 0), 1 + 1)", x), "argument 1 is spelt 'x'");
    assert_misplaced(bk_formula("axpy(2, x[...], 1)", x), "argument 2 is spelt 'x'");
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(variables_with_the_names_bind_by_name),
        ON_REF(other_operands_bind_in_order),
        ON_REF(listed_names_bind_in_order_however_operands_are_spelt),
        ON_REF(a_name_out_of_place_among_other_operands_is_an_error),
        ON_REF(a_name_counts_however_it_is_reached),
        ON_REF(a_function_refuses_its_own_names_out_of_place),
    };
    return run_device_tests(tests);
}
