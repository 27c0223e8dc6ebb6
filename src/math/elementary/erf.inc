/*
 * The error function and the normal distribution. A tail is a Gaussian times a rational function,
 * N / (slope a N + M). The distribution has its own, because rounding x / sqrt(2) would cost its
 * far tail a hundred ulp.
 */

/* e^(a b) / 2^k, without rounding the product. */
FN T M(gaussian_fraction)(T a, T b, T rounded) {
    T k = rounded - EXP_ROUNDER;
    T r = M(fma)(a, b, M(mul)(k, -CONSTANT(LN2_HI)));
    return M(exp_small)(M(fma)(k, -CONSTANT(LN2_LO), r));
}

/* e^(a b) factor, for a product that is not positive. The result may be subnormal. */
FN T M(gaussian_times)(T a, T b, T factor) {
    T rounded = M(exp_round)(M(mul)(a, b));
    T lifted = M(mul)(M(gaussian_fraction)(a, b, rounded), M(exp_power)(rounded, 64));
    return M(mul)(M(mul)(lifted, factor), K(0x1p-64));
}

/* erfc |x|. */
FN T M(erfc_tail)(T x) {
    T a = M(at_most)(M(abs)(x), CONSTANT(ERFC_END));
    T n = POLY(erfc_n)(a);
    T lower = M(fma)(M(mul)(a, CONSTANT(SQRT_PI)), n, POLY(erfc_m)(a));
    return M(gaussian_times)(a, -a, M(moderate_div)(n, lower));
}

FN T M(erfc)(T x) {
    T tail = M(erfc_tail)(x);
    return M(select)(x < 0, K(2.0) - tail, tail);
}

FN T M(erf)(T x) {
    /* Stopping where the result is 1 keeps clear of subnormals, which slow some processors. */
    T a = M(at_most)(M(abs)(x), K(6.0));
    T small = M(fma)(POLY(erf)(M(mul)(a, a)), a, a);
    return M(with_sign_of)(M(select)(a < 1, small, K(1.0) - M(erfc_tail)(a)), x);
}

/* The probability of exceeding a, times e^(a^2 / 2). */
FN T M(normal_scaled_tail)(T a) {
    T n = POLY(normal_n)(a);
    return M(moderate_div)(n, M(fma)(M(mul)(a, CONSTANT(SQRT_2PI)), n, POLY(normal_m)(a)));
}

FN T M(normal_cdf)(T x) {
    T a = M(at_most)(M(abs)(x), CONSTANT(NORMAL_END));
    T tail = M(gaussian_times)(a, M(mul)(a, K(-0.5)), M(normal_scaled_tail)(a));
    return M(select)(x > 0, K(1.0) - tail, tail);
}

/* Improves a, at which the upper tail is about `tail`, by a step of third order. */
FN T M(quantile_step)(T a, T tail) {
    T half_a = M(mul)(a, K(0.5)), rounded = M(exp_round)(M(mul)(a, half_a));
    T growth = M(gaussian_fraction)(a, half_a, rounded);
    /* Both are the tail's excess at a, times e^(a^2 / 2). */
    T outer = M(fma)(-M(exp_scale)(tail, rounded), growth, M(normal_scaled_tail)(a));
    PAIR central_mass = M(ordered_sum)(K(0.5), -tail);
    T inner = M(fma)(a, -CONSTANT(NORMAL_PEAK), central_mass.hi);
    inner = M(fma)(-a, POLY(normal_centre)(M(mul)(a, a)), inner) + central_mass.lo;
    inner = M(mul)(inner, M(mul)(growth, M(exp_power)(rounded, 0)));

    T step = M(mul)(M(select)(a < K(1.4), inner, outer), CONSTANT(SQRT_2PI));
    return M(fma)(step, M(fma)(step, half_a, K(1.0)), a);
}

FN T M(normal_quantile)(T p) {
    T tail = M(select)(p > K(0.5), K(1.0) - p, p);
    T s = M(sqrt)(M(neg)(M(log_of_split)(M(split)(tail), K(-0.0))));
    T guess = POLY(quantile_upper)(s) / POLY(quantile_lower)(s);
    /* That is close only in absolute terms, so near zero the tangent is better. */
    T tangent = M(mul)(K(0.5) - tail, CONSTANT(SQRT_2PI));
    T a = M(quantile_step)(M(select)(tangent < K(0x1p-8), tangent, guess), tail);
    a = M(select)(tail > 0, a, M(select)(tail == 0, M(infinity)(), M(quiet_nan)()));
    return M(with_sign_of)(a, p - K(0.5));
}
