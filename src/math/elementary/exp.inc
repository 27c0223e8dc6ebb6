/*
 * Exponentials. Each writes its result as 2^k p, with p between sqrt(1/2) and sqrt(2). The integer
 * k travels as `rounded`, which is k + EXP_ROUNDER, so that it is never converted.
 */

/* The low bits of `rounded` are then the sum of two biased exponents that make up k. */
#define EXP_ROUNDER (ROUNDER + 2 * EXPONENT_BIAS)
/* e^x overflows above this, and vanishes below its negative. */
#define EXP_LIMIT BY_TYPE(105.0, 746.0)

FN T M(within)(T x, T limit) {
    return M(at_least)(M(at_most)(x, limit), -limit);
}

/* 2^(k + offset), which must be normal. */
FN T M(exp_power)(T rounded, i32 offset) {
    return HW(from_bits)((HW(bits)(rounded) + (WORD)(offset - EXPONENT_BIAS)) << FRACTION_BITS);
}

/* 2^k p, in two steps so that it may overflow or be subnormal. */
FN T M(exp_scale)(T p, T rounded) {
    WORD both = HW(bits)(rounded), first = both >> 1;
    p = M(mul)(p, HW(from_bits)(first << FRACTION_BITS));
    return M(mul)(p, HW(from_bits)((both - first) << FRACTION_BITS));
}

FN T M(exp_round)(T x) {
    return M(fma)(x, CONSTANT(LOG2_E_HI), EXP_ROUNDER);
}

/* e^r, for r within log(2)/2 of zero. */
FN T M(exp_small)(T r) {
    return M(fma)(M(fma)(POLY(exp)(r), r, K(1.0)), r, K(1.0));
}

/* e^x / 2^k. */
FN T M(exp_fraction)(T x, T rounded) {
    T k = rounded - EXP_ROUNDER;
    return M(exp_small)(M(fma)(k, -CONSTANT(LN2_LO), M(fma)(k, -CONSTANT(LN2_HI), x)));
}

/* x - k log 2. */
FN PAIR M(exp_reduce)(PAIR x, T rounded) {
    T k = rounded - EXP_ROUNDER;
    return M(ordered_sum)(M(fma)(k, -CONSTANT(LN2_HI), x.hi), M(fma)(k, -CONSTANT(LN2_LO), x.lo));
}

/* Errs by well under an ulp, so it finds results that are exact. */
FN T M(exp_of_pair)(PAIR x) {
    x.lo = M(select)(M(abs)(x.hi) < EXP_LIMIT, x.lo, K(0.0));
    x.hi = M(within)(x.hi, EXP_LIMIT);
    T rounded = M(exp_round)(x.hi);
    PAIR r = M(exp_reduce)(x, rounded);
    PAIR linear = M(ordered_sum)(K(1.0), r.hi);
    T rest = M(fma)(M(mul)(r.hi, r.hi), POLY(exp)(r.hi), M(fma)(r.lo, linear.hi, linear.lo));
    return M(exp_scale)(linear.hi + rest, rounded);
}

FN T M(exp)(T x) {
    FAST_FORM(estimate_exp(x));
    x = M(within)(x, EXP_LIMIT);
    T rounded = M(exp_round)(x);
    return M(exp_scale)(M(exp_fraction)(x, rounded), rounded);
}

FN T M(exp2)(T x) {
    FAST_FORM(hw_estimate_exp2_f32(x));
    x = M(within)(x, BY_TYPE(151.0, 1076.0));
    T k = M(rint)(x), r = x - k;
    return M(exp_scale)(M(fma)(POLY(exp2)(r), r, K(1.0)), k + EXP_ROUNDER);
}

FN T M(exp10)(T x) {
    FAST_FORM(estimate_exp10(x));
    return M(exp_of_pair)(M(pair_times)(M(pair)(CONSTANT(LN10_HI), CONSTANT(LN10_LO)), x));
}

/* Half of the result is formed, because 2^k may overflow when the result does not. */
FN T M(expm1)(T x) {
    T bounded = M(at_least)(M(at_most)(x, BY_TYPE(89.0, 710.0)), K(-40.0));
    T rounded = M(exp_round)(bounded);
    PAIR r = M(exp_reduce)(M(pair)(bounded, K(0.0)), rounded);
    T curve = M(fma)(M(mul)(r.hi, r.hi), POLY(expm1)(r.hi), M(fma)(r.lo, r.hi, r.lo));
    T power = M(exp_power)(rounded, -1);
    T halved = M(fma)(power, curve, M(fma)(power, r.hi, power - K(0.5)));
    return M(select)(M(abs)(x) < K(0x1p-60), x, halved + halved);
}
