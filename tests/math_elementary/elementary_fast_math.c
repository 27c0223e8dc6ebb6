/* With fast math, f32 results stay within the bounds of docs/math.md on every device. */
#include <math.h>

#include "support/support.h"

enum { COUNT = 1 << 13 };

/* The error allowed, in units of 2^-20, for operands x and y and the true result r. */
#define RELATIVE "abs(r)"
#define EXPONENTIAL "abs(r) * (1 + abs(log(r)))"
#define LOGARITHMIC "1 + abs(r)"
#define POWER "abs(r) * (1 + abs(y) + abs(log(abs(r))))"
#define OTHER "4 * (1 + abs(r))"

typedef struct {
    const char *name;
    double low, high; /* of x */
    const char *bound;
} Function;

static const Function estimated[] = {
    {"div", -1e6, 1e6, RELATIVE},    {"sqrt", 0, 1e6, RELATIVE},
    {"rsqrt", 1e-3, 10, RELATIVE},   {"exp", -80, 80, EXPONENTIAL},
    {"exp2", -120, 120, RELATIVE},   {"exp10", -35, 35, EXPONENTIAL},
    {"log", 1e-3, 4, LOGARITHMIC},   {"log2", 1e-3, 1e30, LOGARITHMIC},
    {"log10", 1e-3, 4, LOGARITHMIC}, {"pow", 0.01, 20, POWER},
    {"powr", 0.5, 2, POWER},         {"sin", -1000, 1000, "1 + abs(x)"},
    {"cos", -7, 7, "1 + abs(x)"},    {"tan", -1.5, 1.5, "2 * (1 + abs(x)) * (1 + r*r)"},
    {"tanh", -60, 60, "1"},
};

static const Function others[] = {
    {"expm1", -9, 9, OTHER},
    {"log1p", -0.9, 9, OTHER},
    {"cbrt", -99, 99, OTHER},
    {"hypot", -99, 99, OTHER},
    {"fmod", -99, 99, OTHER},
    {"sinpi", -99, 99, OTHER},
    {"tanpi", -0.4, 0.4, OTHER},
    {"asin", -1, 1, OTHER},
    {"acos", -1, 1, OTHER},
    {"atan2", -9, 9, OTHER},
    {"sinh", -9, 9, OTHER},
    {"asinh", -9, 9, OTHER},
    {"acosh", 1, 9, OTHER},
    {"atanh", -0.99, 0.99, OTHER},
    {"erf", -4, 4, OTHER},
    {"erfc", -4, 4, OTHER},
    {"tgamma", 0.1, 9, OTHER},
    {"lgamma", 0.1, 99, OTHER},
    {"normal_quantile", 1e-4, 0.9999, OTHER},
};

/* `x` in another context, widened. */
static bk_array widened(bk_context cx, bk_array x) {
    return bk_cast(bk_share(cx, x), BK_F64);
}

static bk_array between(bk_context cx, uint64_t seed, double low, double high) {
    return bk_add(low, bk_mul(high - low, bk_uniform(cx, bk_seed(seed), BK_F32, BK_SHAPE(COUNT))));
}

static bk_array applied(const char *name, bk_array x, bk_array y) {
    return bk_op_arity(name) == 1 ? bk_apply(name, x) : bk_apply(name, x, y);
}

static void check_functions(bk_context cx, const Function *functions, size_t count) {
    bk_context ref = open_ref();
    bk_set(cx, "fast_math", "1");
    bk_array y = between(cx, 2, -9, 9), operands[MAX_RESULTS], results[MAX_RESULTS];
    for (size_t i = 0; i < count; i++)
        operands[i] = between(cx, 1, functions[i].low, functions[i].high);
    bk_eval(y);
    bk_eval_at(BK_HERE, (int)count, operands);
    for (size_t i = 0; i < count; i++)
        results[i] = applied(functions[i].name, operands[i], y);
    bk_eval_at(BK_HERE, (int)count, results);
    assert_no_error(cx);

    for (size_t i = 0; i < count; i++) {
        bk_array x64 = widened(ref, operands[i]), y64 = widened(ref, y);
        bk_array exact = applied(functions[i].name, x64, y64);
        const char *const names[] = {"x", "y", "r"};
        const bk_operand values[] = {BK_OPERAND(x64), BK_OPERAND(y64), BK_OPERAND(exact)};
        bk_array bound = bk_formula_named(ref, functions[i].bound, 3, names, values);
        bk_array error = bk_abs(bk_sub(widened(ref, results[i]), exact));
        double worst = bk_value(bk_max(bk_div(error, bk_fma(bound, 0x1p-20, 0x1p-126))));
        assert_no_error(ref);
        if (!(worst <= 1))
            fail_with("%s errs by %g times its bound", functions[i].name, worst);
    }
    bk_close(ref);
}

static void estimated_functions_keep_their_bounds(bk_context cx) {
    check_functions(cx, estimated, sizeof estimated / sizeof *estimated);
}

static void other_functions_survive_contraction(bk_context cx) {
    check_functions(cx, others, sizeof others / sizeof *others);
}

static void normal_draws_stay_near_the_exact_ones(bk_context cx) {
    bk_context ref = open_ref();
    bk_set(cx, "fast_math", "1");
    bk_array fast = bk_normal(cx, bk_seed(1), BK_F32, BK_SHAPE(1 << 20));
    bk_array exact = bk_normal(ref, bk_seed(1), BK_F32, BK_SHAPE(1 << 20));
    bk_array error = bk_abs(bk_sub(widened(ref, fast), exact));
    assert_true(bk_value(bk_max(error)) <= 0x1p-10);
    assert_true(bk_value(bk_mean(error)) <= 0x1p-19);
    bk_close(ref);
}

static void special_values_are_kept(bk_context cx) {
    bk_set(cx, "fast_math", "1");
    bk_array x = bk_from(cx, BK_F32, BK_SHAPE(4), ((const float[]){0, INFINITY, -INFINITY, NAN}));
    bk_array results[] = {bk_exp(x), bk_log(x), bk_sqrt(x), bk_tanh(x), bk_div(1, x), bk_pow(x, 3)};
    bk_eval_at(BK_HERE, 6, results);
    assert_elements(results[0], float, 1, INFINITY, 0, NAN);
    assert_elements(results[1], float, -INFINITY, INFINITY, NAN, NAN);
    assert_elements(results[2], float, 0, INFINITY, NAN, NAN);
    assert_elements(results[3], float, 0, 1, -1, NAN);
    assert_elements(results[4], float, INFINITY, 0, -0.0F, NAN);
    assert_elements(results[5], float, 0, INFINITY, -INFINITY, NAN);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(estimated_functions_keep_their_bounds, CONFIGS_DEVICES),
        ON_CONFIGS(other_functions_survive_contraction, CONFIGS_DEVICES),
        ON_CONFIGS(normal_draws_stay_near_the_exact_ones, CONFIGS_DEVICES),
        ON_CONFIGS(special_values_are_kept, CONFIGS_DEVICES),
    };
    return run_device_tests(tests);
}
