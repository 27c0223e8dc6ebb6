/* The floating-point functions that are exact, or defined as a formula of basic operations. */

/* Adding a whole half would carry the float just below one half up to 1. */
FN T M(round)(T a) {
    T under_half = HW(from_bits)(HW(bits)(K(0.5)) - 1);
    return M(with_sign_of)(M(floor)(M(abs)(a) + under_half), a);
}

FN T M(sign)(T a) {
    T unit = M(with_sign_of)(M(select)(a == 0, K(0.0), K(1.0)), a);
    return M(select)(M(isnan)(a), K(0.0), unit);
}

FN flag M(signbit)(T a) {
    return M(copysign)(K(1.0), a) < 0;
}

FN flag M(isnormal)(T a) {
    return (M(abs)(a) >= LEAST_NORMAL) & M(isfinite)(a);
}

FN T M(fdim)(T a, T b) {
    return M(select)(a <= b, K(0.0), a - b);
}

FN T M(nextafter)(T a, T towards) {
    WORD outwards = (WORD)((a < towards) == (a > 0));
    T next = HW(from_bits)(HW(bits)(a) + 2 * outwards - 1);
    next = M(select)(a == 0, M(with_sign_of)(HW(from_bits)(1), towards), next);
    next = M(select)(a == towards, towards, next);
    return M(select)(M(isnan)(a) | M(isnan)(towards), M(quiet_nan)(), next);
}

/*
 * The part of an exponent to apply early, if it is out of range. A downward part leaves at least a
 * significand's worth for later, so that a product that has been rounded once ends as zero.
 */
FN i32 M(ldexp_excess)(i32 exponent) {
    i32 down = m_select_i32(exponent < 1 - EXPONENT_BIAS, FRACTION_BITS + 2 - EXPONENT_BIAS, 0);
    return m_select_i32(exponent > EXPONENT_BIAS, EXPONENT_BIAS, down);
}

FN T M(ldexp)(T a, i32 exponent) {
    i32 first = M(ldexp_excess)(exponent), second = M(ldexp_excess)(exponent - first);
    i32 rest = m_clamp_i32(exponent - first - second, 1 - EXPONENT_BIAS, EXPONENT_BIAS);
    a = M(mul)(M(mul)(a, M(power_of_two)(first)), M(power_of_two)(second));
    return M(mul)(a, M(power_of_two)(rest));
}

/* For a finite a other than 0. */
FN i32 M(exponent_of)(T a) {
    i32 lift = m_select_i32(M(abs)(a) < LEAST_NORMAL, FRACTION_BITS, 0);
    T normal = M(mul)(M(abs)(a), M(power_of_two)(lift));
    return (i32)(HW(bits)(normal) >> FRACTION_BITS) - EXPONENT_BIAS - lift;
}

FN i32 M(ilogb)(T a) {
    i32 exponent = m_select_i32(a == 0, -0x7fffffff - 1, M(exponent_of)(a));
    return m_select_i32(M(isfinite)(a), exponent, 0x7fffffff);
}

FN T M(logb)(T a) {
    T exponent = M(select)(a == 0, M(neg)(M(infinity)()), (T)M(exponent_of)(a));
    return M(select)(M(isfinite)(a), exponent, M(abs)(a));
}

FN T M(fmin)(T a, T b) {
    return M(minimum)(M(select)(M(isnan)(a), b, a), M(select)(M(isnan)(b), a, b));
}

FN T M(fmax)(T a, T b) {
    return M(maximum)(M(select)(M(isnan)(a), b, a), M(select)(M(isnan)(b), a, b));
}

FN T M(minmag)(T a, T b) {
    T unless_a = M(select)(M(abs)(b) < M(abs)(a), b, M(fmin)(a, b));
    return M(select)(M(abs)(a) < M(abs)(b), a, unless_a);
}

FN T M(maxmag)(T a, T b) {
    T unless_a = M(select)(M(abs)(b) > M(abs)(a), b, M(fmax)(a, b));
    return M(select)(M(abs)(a) > M(abs)(b), a, unless_a);
}

FN T M(clamp)(T a, T low, T high) {
    return M(fmin)(M(fmax)(a, low), high);
}

FN T M(mad)(T a, T b, T c) {
    return M(add)(M(mul)(a, b), c);
}

FN T M(weighted)(T a, T weight) {
    return M(select)(M(isinf)(a) & (weight == 0), K(0.0), M(mul)(a, weight));
}

/* Halves cannot overflow on the way, and weights keep an infinite end from making NaN. */
FN T M(mix)(T from, T to, T share) {
    T plain = M(mad)(to - from, share, from), start = M(mul)(from, K(0.5));
    T halved = M(mul)(M(mad)(M(mul)(to, K(0.5)) - start, share, start), K(2.0));
    T weighted = M(add)(M(weighted)(from, K(1.0) - share), M(weighted)(to, share));
    return M(select)(M(isfinite)(plain), plain, M(select)(M(isnan)(halved), weighted, halved));
}

FN T M(step)(T edge, T a) {
    return M(select)(a < edge, K(0.0), K(1.0));
}

FN T M(smoothstep)(T low, T high, T a) {
    T scale = M(select)(M(isinf)(high - low), K(0.5), K(1.0)), start = M(mul)(low, scale);
    T share = (M(mul)(a, scale) - start) / (M(mul)(high, scale) - start);
    T t = M(clamp)(share, K(0.0), K(1.0));
    return M(mul)(M(mul)(t, t), K(3.0) - (t + t));
}

FN T M(degrees)(T a) {
    return M(mul)(a, K(57.295779513082320876798));
}

FN T M(radians)(T a) {
    return M(mul)(a, K(0.017453292519943295769237));
}
