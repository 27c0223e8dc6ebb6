/*
 * The floating-point operations that the rest of src/math is built from. Other code calls these
 * where it could write `*`, unary `-` or `?:`, which some compilers get wrong or do not vectorise.
 */

FN T M(add)(T a, T b) {
    return a + b;
}

FN T M(sub)(T a, T b) {
    return a - b;
}

FN T M(mul)(T a, T b) {
    return HW(mul)(a, b);
}

FN T M(div)(T a, T b) {
    FAST_FORM(a * hw_estimate_reciprocal_f32(b));
    return a / b;
}

FN T M(neg)(T a) {
    return HW(neg)(a);
}

FN T M(abs)(T a) {
    return HW(abs)(a);
}

FN T M(sqrt)(T a) {
    FAST_FORM(hw_estimate_sqrt_f32(a));
    return HW(sqrt)(a);
}

FN T M(fma)(T a, T b, T c) {
    return HW(fma)(a, b, c);
}

FN T M(select)(flag condition, T a, T b) {
    WORD if_true = HW(bits)(a), if_false = HW(bits)(b);
    return HW(from_bits)(hw_select(condition, if_true, if_false));
}

FN T M(infinity)(void) {
    return HW(from_bits)(INFINITY_BITS);
}

FN T M(quiet_nan)(void) {
    return HW(from_bits)(NAN_BITS);
}

/* For an exponent in the normal range. */
FN T M(power_of_two)(i32 exponent) {
    return HW(from_bits)((WORD)(exponent + EXPONENT_BIAS) << FRACTION_BITS);
}

FN flag M(isnan)(T a) {
    return a != a;
}

FN flag M(isinf)(T a) {
    return M(abs)(a) > HIGHEST;
}

FN flag M(isfinite)(T a) {
    return M(abs)(a) <= HIGHEST;
}

/* The two choices differ only for zeros and NaN, where the union of their bits is the answer. */
FN T M(minimum)(T a, T b) {
#if WIDTH == 32
    if (HW_HAS_EXTREMES)
        return hw_minimum_f32(a, b);
#endif
    return HW(from_bits)(HW(bits)(M(select)(a < b, a, b)) | HW(bits)(M(select)(b < a, b, a)));
}

/* Likewise, but with the intersection of the sign bits. */
FN T M(maximum)(T a, T b) {
#if WIDTH == 32
    if (HW_HAS_EXTREMES)
        return hw_maximum_f32(a, b);
#endif
    WORD one = HW(bits)(M(select)(a > b, a, b)), other = HW(bits)(M(select)(b > a, b, a));
    return HW(from_bits)((one | other) ^ ((one ^ other) & SIGN_BIT));
}

/* Shows the sign of a NaN b, so the result must be NaN whenever b is. */
FN T M(with_sign_of)(T a, T b) {
    return HW(from_bits)((HW(bits)(a) & ~SIGN_BIT) | (HW(bits)(b) & SIGN_BIT));
}

FN T M(copysign)(T a, T b) {
    return M(with_sign_of)(a, M(select)(M(isnan)(b), K(0.0), b));
}

FN T M(rint)(T a) {
    return HW(rint)(a);
}

FN T M(floor)(T a) {
    if (HW_HAS_FLOOR)
        return HW(floor)(a);
    T nearest = M(rint)(a);
    return nearest - M(select)(nearest > a, K(1.0), K(0.0));
}

FN T M(ceil)(T a) {
    return M(neg)(M(floor)(M(neg)(a)));
}

FN T M(trunc)(T a) {
    if (HW_HAS_FLOOR)
        return HW(trunc)(a);
    return M(with_sign_of)(M(floor)(M(abs)(a)), a);
}
