/*
 * Shorter ways to the same bits, for the operands that nearly always occur. A GPU thread tries one
 * on its whole pack, and falls back on the `unusual` form if any operand is out of its range.
 */
#if WIDTH == 32

/* From 2^-100 up to 2^100, in one comparison. */
FN flag M(is_moderate)(T x) {
    return HW(bits)(x) - HW(bits)(K(0x1p-100)) < HW(bits)(K(0x1p100)) - HW(bits)(K(0x1p-100));
}

FN T M(sqrt_usual)(T x, flag *holds) {
    *holds &= M(is_moderate)(x);
    if (!HW_HAS_ESTIMATES)
        return M(sqrt)(x);
    T estimate = HW(estimate_rsqrt)(x), root = M(mul)(x, estimate);
    return M(fma)(M(fma)(-root, root, x), M(mul)(estimate, K(0.5)), root);
}

FN T M(rsqrt_usual)(T x, flag *holds) {
    return M(moderate_reciprocal)(M(sqrt_usual)(x, holds));
}

FN T M(exp_usual)(T x, flag *holds) {
    *holds &= M(abs)(x) < K(86.0);
    T rounded = M(exp_round)(x);
    return M(mul)(M(exp_fraction)(x, rounded), M(exp_power)(rounded, 0));
}

FN T M(log_usual)(T x, flag *holds) {
    *holds &= M(is_moderate)(x);
    return M(log_of_split)(M(split_normal)(x, K(0.0)), K(-0.0));
}

COLD_FN T M(sqrt_unusual)(T x) {
    return M(sqrt)(x);
}

COLD_FN T M(rsqrt_unusual)(T x) {
    return M(rsqrt)(x);
}

COLD_FN T M(exp_unusual)(T x) {
    return M(exp)(x);
}

COLD_FN T M(log_unusual)(T x) {
    return M(log)(x);
}
#endif
