/* Logarithms. Each writes its operand as 2^exponent (1 + f), with 1 + f from sqrt(1/2)
 * to sqrt(2). */

typedef struct {
    T exponent, f;
} SPLIT;

/* For a positive normal x, which stands for x / 2^lift. */
FN SPLIT M(split_normal)(T x, T lift) {
    WORD least = HW(bits)(CONSTANT(SQRT_HALF));
    WORD moved = HW(bits)(x) + (HW(bits)(K(1.0)) - least);
    T planted = HW(from_bits)(HW(bits)(ROUNDER) | moved >> FRACTION_BITS);
    SPLIT split = {planted - (ROUNDER + EXPONENT_BIAS + lift),
                   HW(from_bits)((moved & (HW(bits)(LEAST_NORMAL) - 1)) + least) - K(1.0)};
    return split;
}

/* For a positive finite x. Any other gives finite nonsense. */
FN SPLIT M(split)(T x) {
    flag subnormal = x < LEAST_NORMAL;
    T normal = M(select)(subnormal, M(mul)(x, K(0x1p60)), x);
    return M(split_normal)(normal, M(select)(subnormal, K(60.0), K(0.0)));
}

/* `usual` for a positive finite x, and otherwise what every logarithm gives. */
FN T M(log_special)(T x, T usual) {
    T not_positive = M(select)(x == 0, -M(infinity)(), M(quiet_nan)());
    return M(select)(x > 0, M(select)(x > HIGHEST, x, usual), not_positive);
}

/* log(1 + f) - f + addend. */
FN T M(log_curve)(T f, T addend) {
#if WIDTH == 32
    return M(fma)(M(mul)(f, f), M(fma)(POLY(log)(f), f, K(-0.5)), addend);
#else
    /* The division saves a dozen terms. */
    T s = f / (K(2.0) + f), square = M(mul)(s, s), half_f = M(mul)(f, K(0.5));
    T cubic = M(fma)(s, M(fma)(square, POLY(log)(square), M(mul)(half_f, f)), addend);
    return M(fma)(-half_f, f, cubic);
#endif
}

FN T M(log_of_split)(SPLIT x, T addend) {
    T curve = M(log_curve)(x.f, M(fma)(x.exponent, CONSTANT(LN2_LO), addend));
    return M(fma)(x.exponent, CONSTANT(LN2_HI), x.f + curve);
}

FN T M(log)(T x) {
    FAST_FORM(estimate_log(x));
    return M(log_special)(x, M(log_of_split)(M(split)(x), K(-0.0)));
}

/* log(1 + f) factor + addend, for a small addend. */
FN T M(log_times)(T f, PAIR factor, T addend) {
    T rest = M(fma)(M(log_curve)(f, K(-0.0)), factor.hi, M(fma)(f, factor.lo, addend));
    return M(fma)(f, factor.hi, rest);
}

FN T M(log2)(T x) {
    FAST_FORM(hw_estimate_log2_f32(x));
    SPLIT split = M(split)(x);
    PAIR factor = M(pair)(CONSTANT(LOG2_E_HI), CONSTANT(LOG2_E_LO));
    return M(log_special)(x, split.exponent + M(log_times)(split.f, factor, K(-0.0)));
}

FN T M(log10)(T x) {
    FAST_FORM(estimate_log10(x));
    SPLIT split = M(split)(x);
    PAIR factor = M(pair)(CONSTANT(LOG10_E_HI), CONSTANT(LOG10_E_LO));
    T fraction = M(log_times)(split.f, factor, M(mul)(split.exponent, CONSTANT(LOG10_2_LO)));
    return M(log_special)(x, M(fma)(split.exponent, CONSTANT(LOG10_2_HI), fraction));
}

/* log((1 + x) / 2^lift), for a finite x above -1. */
FN T M(log1p_lifted)(T x, T lift) {
    T sum = K(1.0) + x;
    return M(log_of_split)(M(split_normal)(sum, lift), (x - (sum - K(1.0))) / sum);
}

FN T M(log1p)(T x) {
    T usual = M(select)(M(abs)(x) < BY_TYPE(0x1p-24, 0x1p-53), x, M(log1p_lifted)(x, K(0.0)));
    return M(log_special)(K(1.0) + x, usual);
}

/*
 * log x to about a dozen bits more than T holds, which is what a power needs. With u = 2f / (2 +
 * f), log(1 + f) is u + u^3 (1/12 + u^2 P(u^2)), and all but P is done in pairs.
 */
FN PAIR M(log_as_pair)(T x) {
    SPLIT split = M(split)(x);
    T f = split.f, reciprocal = M(moderate_reciprocal)(M(fma)(f, K(0.5), K(1.0)));
    T u = M(mul)(f, reciprocal);
    T u_lo = M(mul)(M(fma)(M(mul)(u, K(-0.5)), f, f - u), reciprocal);

    PAIR square = M(exact_product)(u, u);
    PAIR factor = M(ordered_fma)(square.hi, POLY(log_precise)(square.hi), CONSTANT(TWELFTH_HI));
    factor.lo += CONSTANT(TWELFTH_LO);
    PAIR curve = M(pair_mul)(M(pair_times)(square, u), factor);
    T slope = M(fma)(M(fma)(square.hi, K(0.0625), K(0.25)), square.hi, K(1.0));

    PAIR linear = M(ordered_sum)(M(mul)(split.exponent, CONSTANT(LN2_HI)), u);
    PAIR sum = M(ordered_sum)(linear.hi, curve.hi);
    T rest = M(fma)(u_lo, slope, curve.lo) + (linear.lo + sum.lo);
    sum = M(ordered_sum)(sum.hi, M(fma)(split.exponent, CONSTANT(LN2_LO), rest));
    return M(pair)(M(log_special)(x, sum.hi), sum.lo);
}
