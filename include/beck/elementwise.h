/*
 * Elementwise operations. Operands broadcast as in NumPy, and all but one may be C scalars. A
 * scalar takes the array's type, except that a float scalar with an integer or bool array gives
 * f64.
 */
#ifndef BECK_ELEMENTWISE_H
#define BECK_ELEMENTWISE_H

#include "beck/types.h"

/* Applies the elementwise operation called `name`. */
#define bk_apply(name, ...) bk_apply_at(BK_HERE, name, BK_OPERANDS(__VA_ARGS__))
BK_API bk_array bk_apply_at(const char *site, const char *name, int count,
                            const bk_operand *operands);

/* The name of the operation at `index`, counting from 0, or NULL past the last. */
BK_API const char *bk_op_name(int index);
/* How many operands an operation takes, or 0 if there is none of that name. */
BK_API int bk_op_arity(const char *name);

/* Arithmetic. Integers wrap, their division truncates, and dividing one by zero gives 0. */
#define bk_add(a, b) bk_apply("add", a, b)
#define bk_sub(a, b) bk_apply("sub", a, b)
#define bk_mul(a, b) bk_apply("mul", a, b)
#define bk_div(a, b) bk_apply("div", a, b)
#define bk_rem(a, b) bk_apply("rem", a, b) /* of integers, with the sign of a */
#define bk_neg(a) bk_apply("neg", a)
#define bk_abs(a) bk_apply("abs", a)
#define bk_sign(a) bk_apply("sign", a) /* -1, 1, a zero itself, or 0 for NaN */
#define bk_sqrt(a) bk_apply("sqrt", a)
#define bk_fma(a, b, c) bk_apply("fma", a, b, c) /* a*b + c, rounded once */
#define bk_mad(a, b, c) bk_apply("mad", a, b, c) /* a*b + c, rounded twice */

/* A scalar bound may lie beyond an integer type, on the side where it bounds nothing. */
#define bk_minimum(a, b) bk_apply("minimum", a, b) /* NaN wins, and -0 is below +0 */
#define bk_maximum(a, b) bk_apply("maximum", a, b)
/* As fmin(fmax(a, low), high): NaN gives `low`, and `high` wins if the bounds cross. */
#define bk_clamp(a, low, high) bk_apply("clamp", a, low, high)

/* NumPy's `//` and `mod`. The quotient is floored, so the remainder has the sign of b. */
#define bk_floor_div(a, b) bk_apply("floor_div", a, b)
#define bk_mod(a, b) bk_apply("mod", a, b)

/*
 * NumPy's `**`. Integers stay integers and wrap, and a negative exponent on them is an error; in an
 * array, it is found as a bad index is. A scalar exponent that is whole, from -16 to 16, is
 * multiplied out, and 0.5 is bk_sqrt. Other powers of floats are bk_pow's.
 */
#define bk_power(base, exponent) \
    bk_power_at(BK_HERE, BK_OPERAND_REF(base), BK_OPERAND_REF(exponent))
BK_API bk_array bk_power_at(const char *site, const bk_operand *base, const bk_operand *exponent);
/* The power of integers without that check: a negative exponent truncates, as 1 / a^-n does. */
#define bk_ipow(a, n) bk_apply("ipow", a, n)

/* Comparisons, which give bool. An integer array is compared by its value, with any operand. */
#define bk_eq(a, b) bk_apply("eq", a, b)
#define bk_ne(a, b) bk_apply("ne", a, b)
#define bk_lt(a, b) bk_apply("lt", a, b)
#define bk_le(a, b) bk_apply("le", a, b)
#define bk_gt(a, b) bk_apply("gt", a, b)
#define bk_ge(a, b) bk_apply("ge", a, b)

/* Logic, in which any nonzero value is true. */
#define bk_and(a, b) bk_apply("logical_and", a, b)
#define bk_or(a, b) bk_apply("logical_or", a, b)
#define bk_xor(a, b) bk_apply("logical_xor", a, b)
#define bk_not(a) bk_apply("logical_not", a)
#define bk_select(condition, a, b) bk_apply("select", condition, a, b)

/* The bits of integers. Counts are taken modulo the width. The first four also take bool. */
#define bk_bit_and(a, b) bk_apply("bit_and", a, b)
#define bk_bit_or(a, b) bk_apply("bit_or", a, b)
#define bk_bit_xor(a, b) bk_apply("bit_xor", a, b)
#define bk_bit_not(a) bk_apply("bit_not", a)
#define bk_shift_left(a, count) bk_apply("shift_left", a, count)
#define bk_shift_right(a, count) bk_apply("shift_right", a, count) /* extends a sign */
#define bk_rotate(a, count) bk_apply("rotate", a, count)           /* to the left */
#define bk_popcount(a) bk_apply("popcount", a)
#define bk_clz(a) bk_apply("clz", a) /* leading zeros; the width for 0 */

/* OpenCL's integer functions. Intermediate values do not overflow. */
#define bk_abs_diff(a, b) bk_apply("abs_diff", a, b) /* wraps if a signed type cannot hold it */
#define bk_add_sat(a, b) bk_apply("add_sat", a, b)
#define bk_sub_sat(a, b) bk_apply("sub_sat", a, b)
#define bk_mad_sat(a, b, c) bk_apply("mad_sat", a, b, c)
#define bk_hadd(a, b) bk_apply("hadd", a, b)     /* (a + b) >> 1 */
#define bk_rhadd(a, b) bk_apply("rhadd", a, b)   /* (a + b + 1) >> 1 */
#define bk_mul_hi(a, b) bk_apply("mul_hi", a, b) /* the high half of a*b */
#define bk_mad_hi(a, b, c) bk_apply("mad_hi", a, b, c)
#define bk_mul24(a, b) bk_apply("mul24", a, b) /* bk_mul, for operands of any size */
#define bk_mad24(a, b, c) bk_apply("mad24", a, b, c)

/* Rounding to whole numbers. From here on, integer operands become f64. */
#define bk_floor(a) bk_apply("floor", a)
#define bk_ceil(a) bk_apply("ceil", a)
#define bk_trunc(a) bk_apply("trunc", a)
#define bk_round(a) bk_apply("round", a) /* halves away from zero */
#define bk_rint(a) bk_apply("rint", a)   /* halves to even */

/* The parts of a float, as in C. A NaN counts as positive. */
#define bk_fabs(a) bk_apply("fabs", a)
#define bk_copysign(a, sign) bk_apply("copysign", a, sign)
#define bk_nextafter(a, towards) bk_apply("nextafter", a, towards)
#define bk_nan(a) bk_apply("nan", a) /* NaN, whatever a holds */
#define bk_ldexp(a, exponent) bk_apply("ldexp", a, exponent)
#define bk_ilogb(a) bk_apply("ilogb", a) /* i32: least for 0, greatest for infinity and NaN */
#define bk_logb(a) bk_apply("logb", a)

/* These four ignore one NaN, and order -0 below +0. The last two compare magnitudes first. */
#define bk_fmin(a, b) bk_apply("fmin", a, b)
#define bk_fmax(a, b) bk_apply("fmax", a, b)
#define bk_minmag(a, b) bk_apply("minmag", a, b)
#define bk_maxmag(a, b) bk_apply("maxmag", a, b)

/* OpenCL's common functions. */
#define bk_fdim(a, b) bk_apply("fdim", a, b)       /* a - b, or 0 if a <= b */
#define bk_mix(a, b, t) bk_apply("mix", a, b, t)   /* a + (b - a)*t */
#define bk_step(edge, a) bk_apply("step", edge, a) /* 0 if a < edge, else 1 */
#define bk_smoothstep(low, high, a) bk_apply("smoothstep", low, high, a)
#define bk_degrees(a) bk_apply("degrees", a)
#define bk_radians(a) bk_apply("radians", a)

/* The predicates of C and OpenCL, which give bool. */
#define bk_isnan(a) bk_apply("isnan", a)
#define bk_isinf(a) bk_apply("isinf", a)
#define bk_isfinite(a) bk_apply("isfinite", a)
#define bk_isnormal(a) bk_apply("isnormal", a)
#define bk_signbit(a) bk_apply("signbit", a)
#define bk_isequal(a, b) bk_apply("isequal", a, b)
#define bk_isnotequal(a, b) bk_apply("isnotequal", a, b)
#define bk_isless(a, b) bk_apply("isless", a, b)
#define bk_islessequal(a, b) bk_apply("islessequal", a, b)
#define bk_isgreater(a, b) bk_apply("isgreater", a, b)
#define bk_isgreaterequal(a, b) bk_apply("isgreaterequal", a, b)
#define bk_islessgreater(a, b) bk_apply("islessgreater", a, b)
#define bk_isordered(a, b) bk_apply("isordered", a, b)
#define bk_isunordered(a, b) bk_apply("isunordered", a, b)

/* Exponentials and logarithms. docs/math.md bounds the errors of these and all that follow. */
#define bk_exp(a) bk_apply("exp", a)
#define bk_exp2(a) bk_apply("exp2", a)
#define bk_exp10(a) bk_apply("exp10", a)
#define bk_expm1(a) bk_apply("expm1", a) /* exp(a) - 1 */
#define bk_log(a) bk_apply("log", a)
#define bk_log2(a) bk_apply("log2", a)
#define bk_log10(a) bk_apply("log10", a)
#define bk_log1p(a) bk_apply("log1p", a) /* log(1 + a) */

/* Powers, roots and remainders. */
#define bk_pow(a, b) bk_apply("pow", a, b)     /* C's, in floats; bk_power keeps integers */
#define bk_powr(a, b) bk_apply("powr", a, b)   /* exp(b log a), so NaN for a negative a */
#define bk_pown(a, n) bk_apply("pown", a, n)   /* for an integer n */
#define bk_rootn(a, n) bk_apply("rootn", a, n) /* likewise */
#define bk_rsqrt(a) bk_apply("rsqrt", a)       /* 1 / sqrt(a), rounded twice */
#define bk_cbrt(a) bk_apply("cbrt", a)
#define bk_hypot(a, b) bk_apply("hypot", a, b)
#define bk_fmod(a, b) bk_apply("fmod", a, b)           /* with the sign of a */
#define bk_remainder(a, b) bk_apply("remainder", a, b) /* from -|b|/2 to |b|/2 */

/* Circular functions, of angles in radians. */
#define bk_sin(a) bk_apply("sin", a)
#define bk_cos(a) bk_apply("cos", a)
#define bk_tan(a) bk_apply("tan", a)
#define bk_asin(a) bk_apply("asin", a)
#define bk_acos(a) bk_apply("acos", a)
#define bk_atan(a) bk_apply("atan", a)
#define bk_atan2(y, x) bk_apply("atan2", y, x)

/* The same, of angles in half turns: bk_sinpi(a) is sin(pi a). */
#define bk_sinpi(a) bk_apply("sinpi", a)
#define bk_cospi(a) bk_apply("cospi", a)
#define bk_tanpi(a) bk_apply("tanpi", a)
#define bk_asinpi(a) bk_apply("asinpi", a)
#define bk_acospi(a) bk_apply("acospi", a)
#define bk_atanpi(a) bk_apply("atanpi", a)
#define bk_atan2pi(y, x) bk_apply("atan2pi", y, x)

/* Hyperbolic functions. */
#define bk_sinh(a) bk_apply("sinh", a)
#define bk_cosh(a) bk_apply("cosh", a)
#define bk_tanh(a) bk_apply("tanh", a)
#define bk_asinh(a) bk_apply("asinh", a)
#define bk_acosh(a) bk_apply("acosh", a)
#define bk_atanh(a) bk_apply("atanh", a)

/* Special functions. */
#define bk_erf(a) bk_apply("erf", a)
#define bk_erfc(a) bk_apply("erfc", a)
#define bk_tgamma(a) bk_apply("tgamma", a)
#define bk_lgamma(a) bk_apply("lgamma", a)         /* log |tgamma(a)| */
#define bk_normal_cdf(a) bk_apply("normal_cdf", a) /* of the standard normal distribution */
#define bk_normal_quantile(p) bk_apply("normal_quantile", p) /* its inverse */

#endif
