/* Hyperbolic functions and their inverses. */

/* Past this, x^2 + 1 and x^2 - 1 are as good as x^2. */
#define HYPERBOLIC_FAR BY_TYPE(0x1p13, 0x1p27)

/* e^a / 2, which overflows later than e^a. */
FN T M(half_exp)(T a) {
    a = M(at_most)(a, EXP_LIMIT);
    T rounded = M(exp_round)(a);
    return M(exp_scale)(M(exp_fraction)(a, rounded), rounded - K(1.0));
}

FN T M(sinh)(T x) {
    T a = M(abs)(x), square = M(mul)(a, a), rising = M(half_exp)(a);
    T small = M(fma)(M(mul)(square, a), POLY(sinh)(square), a);
    return M(with_sign_of)(M(select)(a < 1, small, rising - K(0.25) / rising), x);
}

FN T M(cosh)(T x) {
    T rising = M(half_exp)(M(abs)(x));
    return rising + K(0.25) / rising;
}

FN T M(tanh)(T x) {
    FAST_FORM(estimate_tanh(x));
    T a = M(abs)(x), square = M(mul)(a, a);
    T small = M(fma)(M(mul)(square, POLY(tanh)(square)), a, a);
    T twice = M(at_most)(a + a, K(40.0)), rounded = M(exp_round)(twice);
    T exp_plus_1 = M(fma)(M(exp_fraction)(twice, rounded), M(exp_power)(rounded, 0), K(1.0));
    T large = M(fma)(M(moderate_reciprocal)(exp_plus_1), K(-2.0), K(1.0));
    return M(with_sign_of)(M(select)(a < K(0.625), small, large), x);
}

/* log(1 + excess), unless a is so large that log 2a is the answer. */
FN T M(area)(T a, T excess) {
    flag is_large = a > HYPERBOLIC_FAR;
    T lift = M(select)(is_large, K(-1.0), K(0.0));
    T area = M(log1p_lifted)(M(select)(is_large, a - K(1.0), excess), lift);
    return M(select)(a <= HIGHEST, area, a);
}

FN T M(asinh)(T x) {
    T a = M(abs)(x);
    T excess = M(fma)(a, a / (K(1.0) + M(sqrt)(M(fma)(a, a, K(1.0)))), a);
    return M(with_sign_of)(M(area)(a, excess), x);
}

FN T M(acosh)(T x) {
    T excess = (x - K(1.0)) + M(sqrt)(M(fma)(x, x, K(-1.0)));
    return M(select)(x < 1, M(quiet_nan)(), M(area)(x, excess));
}

/* (1 + a) / (1 - a) is 1 + 2a + 2a^2 / (1 - a), of which only the last term is rounded. */
FN T M(atanh)(T x) {
    T a = M(abs)(x), gap = K(1.0) - a, twice = a + a;
    T area = M(mul)(M(log1p_lifted)(M(fma)(twice, a / gap, twice), K(0.0)), K(0.5));
    area = M(select)(a < 1, area, M(select)(a == 1, M(infinity)(), M(quiet_nan)()));
    return M(with_sign_of)(area, x);
}
