/* Formulas that lose no digits: quotients, powers, long integers and extreme ranges. */
#include "base/numbers.h"
#include "support/support.h"

/* x is -1 0 1 2 as f64, i is 0 1 2 3 4 5 as i64, and n is 5. */
static bk_array evaluate(bk_context cx, const char *text) {
    const char *names[] = {"x", "i", "n"};
    bk_operand operands[] = {BK_OPERAND(bk_sub(bk_iota(cx, BK_F64, 4), 1)),
                             BK_OPERAND(bk_iota(cx, BK_I64, 6)), BK_OPERAND(5)};
    return bk_formula_named(cx, text, 3, names, operands);
}

static void assert_truths(bk_context cx, const char *const *texts, int count) {
    for (int i = 0; i < count; i++) {
        bk_error error = {0};
        bool holds = bk_true(bk_all(evaluate(cx, texts[i])));
        if (bk_take_error(cx, &error) != BK_OK || !holds)
            fail_with("%s does not hold. %s", texts[i], error.message);
    }
}

static bk_array halve(const bk_array *arguments, void *unused) {
    (void)unused;
    return bk_mul(arguments[0], 0.5);
}

static void a_truncated_quotient_may_not_reach_a_float(bk_context cx) {
    /* clang-format off */
    static const char *const texts[] = {
        "sqrt(1/4)", "pow(2, 1/2)", "1/len(x) * sum(x)", "1/2 + 0.5", "x ** (1/2)", "4 ** (1/2)",
        "i ** (1/2)", "h = 1/n; g = -2 * h + 1; g * x", "x < n/2", "ceil(n/2)", "f64(1/2)",
        "i/2 * 1.0", "exp(-i*i/2)", "mean(i/2)", "sum(i/2) * 0.5", "(i/2)[1:].T + 0.0",
        "astype(i/2, f32)", "array(i/2) * 1.0", "[1/2, 1.0]", "[1/2, 1/3] * x[0]",
        "[1/2, 1][0] * x", "x > 0 ? 1/2 : x", "(x > 0 ? 1/2 : 1) * x", "x[0] = 1/2",
        "i[0] = 1/2; i * 1.0", "full(2, 1/2, f32)", "full_like(x, 1/2)", "quantile(x, 1/2)",
        "linspace(0, 1/2, 3)", "arange(0, 1, 1/4)", "arange(0, 3/2, 0.5)", "clip(x, 0, 1/2)",
        "pad(x, 1, constant_values=1/2)", "concatenate(x, i/2)", "(i/2)[:4] @ x", "norm(x, 3/2)",
        "scatter(x, [0], 1/2)", "third(n) * x", "halve(n/2)", "x * (1/0)",
        "arange(0, 5, 3/2, f64)", "arange(7/2, dtype=f64)", "arange(1, 7/2, f32)",
        "arange(1/2, 3) * 1.0", "arange(0, 5, 3/2) * 1.0",

        "sum(i32(i > 1)) / 6", "sum(i) / 6", "i64(sum(i > 1)) / i64(len(i))", "i / max(i)",
        "i / astype(sum(i), i32)", "i / sum(i) ** 2", "i / reshape(cumsum(i), -1, 1)",

        "sum(x > 0) / len(x)", "100 * sum(x > 0) / x.size", "m = x.shape[0]; sum(i) / (m - 1)",
        "sum(eye(2) > 0, 0) / len(x)", "bincount(i) / len(i)", "sum(i) / sum(i > 0)", "1 / len(x)",
        "4 * sum(uniform(1, n) < 0.5) / n", "sum(x > 0) / 4",
        "sum(x > 0) / len(x) > 0", "[sum(i) / prod(x.shape), 1]", "100 * (sum(i) / len(i))",
        "i / sum(i)", "h = bincount(i); h / sum(h)", "cumsum(i) / sum(i)", "i / cumsum(i) > 0",
        "sum(i > 1) / len(i) ** 2", "arange(4) / len(arange(4))", "i / (len(i) - 1)",
        "i / maximum(sum(i), 1)", "i / abs(-sum(i))", "i / (n > 0 ? sum(i) : 1)",
        "A = i[:, None] + i; A / sum(A, 1, keepdims=true)", "i / (cumsum(i) + bincount(i))"};
    /* clang-format on */
    bk_define(cx, "third", "a / 3");
    bk_define_function(cx, "halve", 1, halve, NULL);
    for (int i = 0; i < COUNT_OF(texts); i++) {
        if (bk_is_valid(evaluate(cx, texts[i])))
            fail_with("%s has a value", texts[i]);
        assert_error(cx, BK_ERROR_INPUT,
                     "as in 1.0/2 or f64(a)/b, and for a whole number write a // b");
    }
    evaluate(cx, "h = 1/n; g = 2 * h; g * x");
    assert_error(cx, BK_ERROR_INPUT, "column 6: dividing integers truncates");
}

static void a_quotient_that_stays_an_integer_is_that_of_c(bk_context cx) {
    /* clang-format off */
    static const char *const texts[] = {
        "-7/2 == -3", "(i - 3)/2 == [-1, -1, 0, 0, 0, 1]", "x[n/2] * 1.5 == 1.5",
        "x[i/2][5] == 1.0", "sum(x[:n/2]) == -1", "sum(ones(n/2)) == 2", "arange(n/2) * 0.5 < 1",
        "take(x, i/2) < 1.5", "roll(x, n/2)[0] == 1", "len(i/2) * 0.5 == 3", "4/2 * 0.5 == 1",
        "x * n/2 == x * 2.5", "i64(-n/2) * 0.5 == -1", "n//2 * 0.5 == 1", "(i/2 == 1) * 0.5 < 1",
        "(i/2 & 1) * 0.5 < 1", "(i/2 ? 1.0 : 2.0) > 0", "ldexp(1.0, n/2) == 4",
        "x[argmax(i) / len(x)] == 0", "size(i) / len(i) == 1", "len(i) / 4 == 1",
        "arange(0, 5, 3/2) == arange(5)", "arange(1, n/2) * 0.5 == 0.5",
        "i64(sum(i > 1) / len(i)) == 0",
        "sum(i) / 2 == 7", "sum(i > 0) / 2 == 2",
        "x[i / len(i)] == -1", "x[i / sum(i)] == -1", "(arange(12) / len(x))[11] == 2",
        "(i * len(x) + 1) / 4 == i", "(i / len(x))[5] == 1", "sum(x > 0) // len(x) == 0",
        "sum(x > 0) / f64(len(x)) == 0.5", "sum(x) / len(x) == 0.5"};
    /* clang-format on */
    assert_truths(cx, texts, COUNT_OF(texts));
}

static void operators_are_those_of_python(bk_context cx) {
    /* clang-format off */
    static const char *const texts[] = {
        "-2 ** 2 == -4", "2 ** 3 ** 2 == 512", "2 * 3 ** 2 == 18", "2 ** -1 == 0.5",
        "2 ** -1 ** 2 * 4 == 2", "-x[3] ** 2 == -4", "(-1) ** 2 ** 100 == 1", "0 ** 0 == 1",
        "-7 // 2 == -4", "7 // -2 * 2 == -8", "-7 mod 3 == 2", "1 + 7 mod -3 * 2 == -3",
        "mod = 3; mod mod 2 == mod(mod, 2)", "1 // 0.1 == 9", "-0.5 mod 2 == 1.5", "7 // 0 == 0"};
    /* clang-format on */
    assert_truths(cx, texts, COUNT_OF(texts));
}

static void scalars_are_exact(bk_context cx) {
    /* clang-format off */
    static const char *const texts[] = {
        "3 ** 39 == 4052555153018976267", "power(3, 39) - 1 == 4052555153018976266",
        "2 ** 64 - 1 == 0xFFFFFFFFFFFFFFFF", "-2 ** 63 // -1 == 1 << 63", "1 >> 64 == 0",
        "10 ** 20 * 1.0 == 1e20", "x[2] * 10 ** 20 == 1e20", "2 ** 53 + 1 != 2.0 ** 53",
        "2 ** 53 + 1 > 2.0 ** 53", "-1 < 2 ** 64 - 1", "minimum(-2**53 - 1, 2**63) == -2**53 - 1",
        "(n ? 2**63 + 1 : -1) - 2**63 == 1", "clip(2**63 + 1, -1, 2**64) - 2**63 == 1",
        "[1, 2**64 - 1][1:] - (2**64 - 2) == 1", "fmod(2**53 + 1, 2) == 1", "u64(i) < 2**64",
        "clip(u64(i), -1, 2**64) == i", "arange(2**64 - 2, 2**64) - (2**64 - 2) == [0, 1]",
        "dot(i32([2000000000]), 2) == 4000000000", "dot(2, u8([200])) == 400",
        "dot(f32([0.1]), 1) == 0.1",
        "arange(-2**63, 2**63, 2**63 + 1) == [-2**63, 1]"};
    /* clang-format on */
    assert_truths(cx, texts, COUNT_OF(texts));
}

static void integers_keep_their_digits_in_functions_of_floats(bk_context cx) {
    /* clang-format off */
    static const char *const exact[] = {
        "fmax(i, 1) / 2 == maximum(i, 1) * 0.5", "fmin(u64(i), -1) == -1", "round(i) / 2 == i * 0.5",
        "fmin([2**53 + 1], 1) == 1", "fmax(i32(i), 2**60) == 2**60", "floor(2**64) == 2**64",
        "remainder([2**53 + 1], 2) == 1", "remainder(2**53 + 1, 2) == 1", "remainder(-7, 2) == 1",
        "remainder(-2**53 - 3, -2) == 1", "remainder(5, 3) == -1", "[2.0 ** 64] < 2**64 + 1",
        "2**64 + 1 > f32([2.0 ** 64])", "f32([1e20]) != 10**20", "[2.0 ** 64] == 2**64"};
    static const char *const lossy[] = {
        "fmax([2**53 + 1], 1)", "fmin(1, [-2**53 - 1])", "fmax([2**53], [2**53 + 1])",
        "fmax(i32(i), 2**53 + 1)", "round([2**64 - 1])", "floor(i + 2**53)"};
    /* clang-format on */
    assert_truths(cx, exact, COUNT_OF(exact));
    for (int i = 0; i < COUNT_OF(lossy); i++) {
        bk_hash(evaluate(cx, lossy[i]));
        assert_error(cx, BK_ERROR_INDEX, "f64, which cannot hold this integer");
    }
    evaluate(cx, "round(2**53 + 1)");
    assert_error(cx, BK_ERROR_TYPE, "f64, which cannot hold this integer");
}

static void nothing_leaves_the_range_on_the_way(bk_context cx) {
    /* clang-format off */
    static const char *const texts[] = {
        "linspace(1e308, -1e308, 2) == [1e308, -1e308]", "linspace(-1e308, 1e308, 1) == -1e308",
        "linspace(0, 1e-323, 5) == [0, 0, 5e-324, 1e-323, 1e-323]",
        "arange(-1e308, 1.7e308, 1e308) == [-1e308, 0, 1e308]", "len(arange(0, 1, inf)) == 1",
        "abs(norm([3e200, 4e200], 3) / 1e200 - cbrt(91)) < 1e-14",
        "abs(norm(f32([3e-25, 4e-25]), 3) * 1e25 - cbrt(91)) < 1e-5",
        "abs(norm([3e-200, 4e-200], -2) * 1e200 - 2.4) < 1e-14", "norm([2, 3], 5000) == 3",
        "std([1e160, 3e160]) == 1e160", "abs(std([1e160, 3e160], ddof=1) / 1e160 - sqrt(2)) < 1e-15",
        "norm([0, 0], 3) == 0", "norm([inf, 1], 3) == inf", "norm([0, 1], -3) == 0",
        "abs([1e155] ** -2 / 1e-310 - 1) < 1e-9"};
    /* clang-format on */
    assert_truths(cx, texts, COUNT_OF(texts));
}

/* One list, so that a device compiles few kernels. */
static void devices_give_the_right_values(bk_context cx) {
    need_f64();
    assert_elements(evaluate(cx, "A = [[1, 2], [3, 4]];"
                                 "concatenate([linspace(-1e308, 1e308, 3), norm(A, 1), A[(0, 1)],"
                                 "             clip(u8([1, 200]), 0, 256)], None)"),
                    double, -1e308, 0, 1e308, 6, 2, 1, 200);
    assert_elements(evaluate(cx, "a = i64([3, -7]); [a ** 39 * [1, 0], a // 2, a mod 4,"
                                 "                   a + 9007199254740990 == u64(1 << 53)]"),
                    int64_t, 4052555153018976267, 0, 1, -4, 3, 1, 0, 0);
}

static void numpys_power_of_floats_has_the_bits_of_pow(bk_context cx) {
    bk_array x = bk_uniform(cx, bk_seed(1), BK_F32, BK_SHAPE(999));
    assert_same_array(bk_formula("power(x, 3)", x), bk_pow(x, 3));
    assert_same_array(bk_formula("x ** 3", x), bk_power(x, 3));
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(a_truncated_quotient_may_not_reach_a_float),
        ON_REF(a_quotient_that_stays_an_integer_is_that_of_c),
        ON_REF(operators_are_those_of_python),
        ON_REF(scalars_are_exact),
        ON_REF(integers_keep_their_digits_in_functions_of_floats),
        ON_REF(nothing_leaves_the_range_on_the_way),
        ON_EACH_KIND(devices_give_the_right_values),
        ON_REF(numpys_power_of_floats_has_the_bits_of_pow),
    };
    return run_device_tests(tests);
}
