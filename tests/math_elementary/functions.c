#include "math_elementary/functions.h"

#include <math.h>
#include <stdlib.h>

#include "support/framework.h"

/* MPFR gives +inf for -0, where IEEE 754 and 1 / sqrt(x) give -inf. */
static int oracle_rsqrt(mpfr_ptr result, mpfr_srcptr a, mpfr_rnd_t rounding) {
    mpfr_sqrt(result, a, rounding);
    return mpfr_ui_div(result, 1, result, rounding);
}

static int oracle_lgamma(mpfr_ptr result, mpfr_srcptr a, mpfr_rnd_t rounding) {
    int sign;
    return mpfr_lgamma(result, &sign, a, rounding);
}

static int oracle_pown(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr n, mpfr_rnd_t rounding) {
    return mpfr_pow_si(result, a, mpfr_get_si(n, rounding), rounding);
}

static int oracle_rootn(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr n, mpfr_rnd_t rounding) {
    return mpfr_rootn_si(result, a, mpfr_get_si(n, rounding), rounding);
}

/* MPFR 4.2 takes powr(1, NaN) for 1, where IEEE 754 and OpenCL give NaN. */
static int oracle_powr(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t rounding) {
    return mpfr_nan_p(b) ? mpfr_set(result, b, rounding) : mpfr_powr(result, a, b, rounding);
}

static int oracle_normal_cdf(mpfr_ptr result, mpfr_srcptr a, mpfr_rnd_t rounding) {
    mpfr_sqrt_ui(result, 2, rounding);
    mpfr_div(result, a, result, rounding);
    mpfr_neg(result, result, rounding);
    mpfr_erfc(result, result, rounding);
    return mpfr_div_2ui(result, result, 1, rounding);
}

/* Newton's step for log cdf(x) = log tail, which is concave and so converges from any start. */
static double step_towards_quantile(mpfr_ptr x, mpfr_srcptr tail) {
    MPFR_DECL_INIT(cdf, 160);
    MPFR_DECL_INIT(step, 160);
    MPFR_DECL_INIT(inverse_density, 160);
    oracle_normal_cdf(cdf, x, MPFR_RNDN);
    mpfr_sqr(inverse_density, x, MPFR_RNDN);
    mpfr_div_2ui(inverse_density, inverse_density, 1, MPFR_RNDN);
    mpfr_exp(inverse_density, inverse_density, MPFR_RNDN);
    mpfr_mul_d(inverse_density, inverse_density, sqrt(2 * M_PI), MPFR_RNDN);

    mpfr_div(step, tail, cdf, MPFR_RNDN);
    mpfr_log(step, step, MPFR_RNDN);
    mpfr_mul(step, step, cdf, MPFR_RNDN);
    mpfr_mul(step, step, inverse_density, MPFR_RNDN);
    mpfr_add(x, x, step, MPFR_RNDN);
    return fabs(mpfr_get_d(step, MPFR_RNDN) / mpfr_get_d(x, MPFR_RNDN));
}

static int oracle_normal_quantile(mpfr_ptr result, mpfr_srcptr a, mpfr_rnd_t rounding) {
    double p = mpfr_get_d(a, rounding), tail = p > 0.5 ? 1 - p : p;
    if (tail == 0.5)
        return mpfr_set_d(result, 0, rounding);
    if (!(tail > 0))
        return mpfr_set_d(result, tail == 0 ? copysign(INFINITY, p - 0.5) : NAN, rounding);
    MPFR_DECL_INIT(exact_tail, 53);
    mpfr_set_d(exact_tail, tail, rounding);
    mpfr_set_d(result, -sqrt(-2 * log(2 * tail)), rounding);
    while (step_towards_quantile(result, exact_tail) > 0x1p-40) {
    }
    return mpfr_setsign(result, result, p < 0.5, rounding);
}

/* clang-format off */
const Function functions[] = {
    {OP_exp,             mpfr_exp,               NULL,           1,   -750, 750},
    {OP_exp2,            mpfr_exp2,              NULL,           1,   -1080, 1080},
    {OP_exp10,           mpfr_exp10,             NULL,           1,   -330, 330},
    {OP_expm1,           mpfr_expm1,             NULL,           1.5, -50, 720},
    {OP_log,             mpfr_log,               NULL,           1,   0, 4},
    {OP_log2,            mpfr_log2,              NULL,           1.5, 0, 4},
    {OP_log10,           mpfr_log10,             NULL,           1.5, 0, 4},
    {OP_log1p,           mpfr_log1p,             NULL,           1,   -1, 4},
    {OP_pow,             NULL,                   mpfr_pow,       1,   -2, 4},
    {OP_powr,            NULL,                   oracle_powr,    1,   0, 4},
    {OP_pown,            NULL,                   oracle_pown,    1,   -4, 4},
    {OP_rootn,           NULL,                   oracle_rootn,   1,   -100, 100},
    {OP_rsqrt,           oracle_rsqrt,           NULL,           1.5, 0, 4},
    {OP_cbrt,            mpfr_cbrt,              NULL,           1,   -8, 8},
    {OP_hypot,           NULL,                   mpfr_hypot,     1.5, -4, 4},
    {OP_fmod,            NULL,                   mpfr_fmod,      0,   -100, 100},
    {OP_remainder,       NULL,                   mpfr_remainder, 0,   -100, 100},
    {OP_sin,             mpfr_sin,               NULL,           1.5, -2e5, 2e5},
    {OP_cos,             mpfr_cos,               NULL,           1.5, -2e5, 2e5},
    {OP_tan,             mpfr_tan,               NULL,           1.5, -2e5, 2e5},
    {OP_sinpi,           mpfr_sinpi,             NULL,           2,   -4, 4},
    {OP_cospi,           mpfr_cospi,             NULL,           2,   -4, 4},
    {OP_tanpi,           mpfr_tanpi,             NULL,           1.5, -4, 4},
    {OP_asin,            mpfr_asin,              NULL,           1.5, -1, 1},
    {OP_acos,            mpfr_acos,              NULL,           1.5, -1, 1},
    {OP_atan,            mpfr_atan,              NULL,           2,   -4, 4},
    {OP_atan2,           NULL,                   mpfr_atan2,     2,   -4, 4},
    {OP_asinpi,          mpfr_asinpi,            NULL,           2.5, -1, 1},
    {OP_acospi,          mpfr_acospi,            NULL,           1.5, -1, 1},
    {OP_atanpi,          mpfr_atanpi,            NULL,           2,   -4, 4},
    {OP_atan2pi,         NULL,                   mpfr_atan2pi,   2,   -4, 4},
    {OP_sinh,            mpfr_sinh,              NULL,           2,   -720, 720},
    {OP_cosh,            mpfr_cosh,              NULL,           1.5, -720, 720},
    {OP_tanh,            mpfr_tanh,              NULL,           1.5, -20, 20},
    {OP_asinh,           mpfr_asinh,             NULL,           2,   -4, 4},
    {OP_acosh,           mpfr_acosh,             NULL,           2.5, 1, 4},
    {OP_atanh,           mpfr_atanh,             NULL,           2,   -1, 1},
    {OP_erf,             mpfr_erf,               NULL,           1.5, -6, 6},
    {OP_erfc,            mpfr_erfc,              NULL,           5,   -6, 28},
    {OP_normal_cdf,      oracle_normal_cdf,      NULL,           5,   -39, 9},
    {OP_normal_quantile, oracle_normal_quantile, NULL,           2.5, 0, 1},
    {OP_tgamma,          mpfr_gamma,             NULL,           1.5, -190, 175},
    {OP_lgamma,          oracle_lgamma,          NULL,           2,   -20, 20},
};
/* clang-format on */
const int function_count = sizeof functions / sizeof *functions;

int test_each_function(const char *group, void (*test)(void **state), int most_operands) {
    struct CMUnitTest tests[OP_COUNT];
    size_t count = 0;
    for (const Function *function = functions; function < functions + function_count; function++)
        if (op_infos[function->op].arity <= most_operands)
            tests[count++] = (struct CMUnitTest){.name = op_infos[function->op].name,
                                                 .test_func = test,
                                                 .initial_state = (void *)function};
    const char *pattern = getenv("BECK_TEST_FILTER");
    if (pattern && *pattern)
        cmocka_set_test_filter(pattern);
    return _cmocka_run_group_tests(group, tests, count, NULL, NULL) != 0;
}
