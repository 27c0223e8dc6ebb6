/* The gamma function, by way of its logarithm held in a pair. */

/* log |x|. */
FN PAIR M(log_of_pair)(PAIR x) {
    PAIR logarithm = M(log_as_pair)(M(abs)(x.hi));
    return M(pair)(logarithm.hi, logarithm.lo + x.lo / x.hi);
}

/* lgamma(2 + t), for t within 1/2 of zero. */
FN PAIR M(lgamma_near_2)(T t) {
    PAIR slope = M(ordered_fma)(t, POLY(lgamma)(t), CONSTANT(LGAMMA_SLOPE_HI));
    slope.lo += CONSTANT(LGAMMA_SLOPE_LO);
    return M(pair_times)(slope, t);
}

/*
 * The product that links gamma(x) to gamma(2 + x - whole), for a whole number from 0 to 7: it is a
 * divisor below 2, and a factor from there on.
 */
FN PAIR M(gamma_recurrence)(T x, T whole) {
    PAIR product = M(pair_select)(whole == 0, M(ordered_sum)(K(1.0), x), M(pair)(K(1.0), K(0.0)));
    product =
        M(pair_times)(product, M(select)(whole < 2, x, M(select)(whole > 2, x - K(1.0), K(1.0))));
    UNROLL
    for (int back = 2; back <= 5; back++)
        product = M(pair_times)(product, M(select)(whole >= (T)(back + 2), x - (T)back, K(1.0)));
    return product;
}

/* (x - 1/2)(log x - 1) + (log 2 pi - 1) / 2, and a series in 1/x. */
FN PAIR M(lgamma_stirling)(T x, PAIR log_x) {
    PAIR log_less_1 = M(pair)(log_x.hi - K(1.0), log_x.lo);
    PAIR leading = M(pair_mul)(M(ordered_sum)(x, K(-0.5)), log_less_1);
    T inverse = K(1.0) / x;
    PAIR rest = M(ordered_fma)(inverse, POLY(stirling)(M(mul)(inverse, inverse)),
                               CONSTANT(STIRLING_OFFSET_HI));
    rest.lo += CONSTANT(STIRLING_OFFSET_LO);
    return M(pair_add)(leading, rest);
}

/* For x from -1/2 on. */
FN PAIR M(lgamma_direct)(T x) {
    T whole = M(rint)(x);
    flag is_large = whole > 7;
    PAIR logarithm =
        M(log_of_pair)(M(pair_select)(is_large, M(pair)(x, K(0.0)), M(gamma_recurrence)(x, whole)));
    PAIR link = M(pair_select)(whole < 2, M(pair_neg)(logarithm), logarithm);
    return M(pair_select)(is_large, M(lgamma_stirling)(x, logarithm),
                          M(pair_add)(M(lgamma_near_2)(x - whole), link));
}

/* Further down, |gamma(-a)| is pi / (a |sin pi a| gamma(a)). */
FN PAIR M(lgamma_as_pair)(T x) {
    flag reflected = x < K(-0.5);
    T a = M(select)(reflected, M(abs)(x), x);
    PAIR direct = M(lgamma_direct)(a);
    ANGLE angle = M(reduce_half_turns)(a);
    PAIR over_pi = M(pair_times)(M(pair)(CONSTANT(INVERSE_PI_HI), CONSTANT(INVERSE_PI_LO)), a);
    PAIR divisor = M(pair_mul)(M(sin_as_pair)(angle.quarters, angle.rest), over_pi);
    PAIR mirror = M(pair_neg)(M(pair_add)(direct, M(log_of_pair)(divisor)));
    return M(pair_select)(reflected, mirror, direct);
}

/* Includes minus infinity. */
FN flag M(is_negative_whole)(T x) {
    return (x < 0) & (M(rint)(x) == x);
}

FN T M(lgamma)(T x) {
    PAIR logarithm = M(lgamma_as_pair)(x);
    flag infinite = M(isinf)(logarithm.hi) | M(isinf)(x) | M(is_negative_whole)(x);
    return M(select)(infinite, M(infinity)(), logarithm.hi + logarithm.lo);
}

FN T M(tgamma)(T x) {
    T size = M(exp_of_pair)(M(lgamma_as_pair)(M(at_most)(x, K(200.0))));
    /* Below zero the sign alternates, starting with that of x. */
    T sign = M(select)(M(is_odd)(M(trunc)(x)), K(1.0), x);
    return M(select)(M(is_negative_whole)(x), M(quiet_nan)(), M(with_sign_of)(size, sign));
}
