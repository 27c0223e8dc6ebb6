/* Measures every elementary function against MPFR, and prints the worst error of each. */
#include <float.h>
#include <math.h>

#include "math_elementary/operands.h"
#include "support/device_tests.h"

/* The spacing of the type's numbers at this size. */
static double ulp_at(double size, bk_dtype type) {
    bool is_f32 = type == BK_F32;
    size = fmin(fmax(size, is_f32 ? FLT_MIN : DBL_MIN), is_f32 ? FLT_MAX : DBL_MAX);
    return ldexp(is_f32 ? FLT_EPSILON : DBL_EPSILON, ilogb(size));
}

/* In ulp. A wrong NaN, infinity or sign of zero is an infinite error. */
static double error_of(double found, mpfr_srcptr exact, bk_dtype type, double least_size) {
    double nearest = type == BK_F32 ? mpfr_get_flt(exact, MPFR_RNDN) : mpfr_get_d(exact, MPFR_RNDN);
    if (isnan(found) || isnan(nearest))
        return isnan(found) && isnan(nearest) ? 0 : INFINITY;
    if (isinf(found) || isinf(nearest) || mpfr_zero_p(exact))
        return found == nearest && !signbit(found) == !signbit(nearest) ? 0 : INFINITY;
    if (least_size == 0 && !signbit(found) != !signbit(nearest))
        return INFINITY;
    MPFR_DECL_INIT(error, 64);
    mpfr_sub_d(error, exact, found, MPFR_RNDN);
    double size = fmax(fabs(mpfr_get_d(exact, MPFR_RNDZ)), least_size);
    mpfr_div_d(error, error, ulp_at(size, type), MPFR_RNDN);
    return fabs(mpfr_get_d(error, MPFR_RNDN));
}

static double error_at(const Function *function, bk_dtype type, double a, double b, double found) {
    MPFR_DECL_INIT(first, 53);
    MPFR_DECL_INIT(second, 53);
    MPFR_DECL_INIT(exact, 96);
    mpfr_set_d(first, a, MPFR_RNDN);
    mpfr_set_d(second, b, MPFR_RNDN);
    if (function->unary)
        function->unary(exact, first, MPFR_RNDN);
    else
        function->binary(exact, first, second, MPFR_RNDN);
    return error_of(found, exact, type, error_floor(function->op, a));
}

/* Prints the first few results that are out of bounds. */
static double worst_error(const Function *function, bk_dtype type) {
    Operands operands = operands_make(function, type, wants_large_tests() ? 200000 : 4000);
    double worst = 0;
    for (int i = 0, printed = 0; i < operands.count; i++) {
        double a = element(operands.a, type, i), b = element(operands.b, operands.second_type, i);
        double found = element(operands.result, type, i);
        double error = error_at(function, type, a, b, found);
        if (error > function->bound && printed++ < 4)
            print_error("%s of %a, %a in %s is %a, off by %g ulp\n", op_infos[function->op].name, a,
                        b, bk_dtype_name(type), found, error);
        worst = fmax(worst, error);
    }
    operands_free(&operands);
    return worst;
}

static void stays_within_its_bounds(void **state) {
    const Function *function = *state;
    double in_f32 = worst_error(function, BK_F32), in_f64 = worst_error(function, BK_F64);
    print_message("%s: %.3f ulp in f32, %.3f in f64\n", op_infos[function->op].name, in_f32,
                  in_f64);
    mpfr_free_cache();
    assert_true(in_f32 <= function->bound);
    assert_true(in_f64 <= function->bound);
}

int main(void) {
    return test_each_function(__FILE__, stays_within_its_bounds, 2);
}
