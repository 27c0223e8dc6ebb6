/*
 * Shorter ways to the same bits, for the operands that nearly always occur. A GPU thread tries one
 * on its whole pack, and falls back on the `unusual` form if any operand is out of its range.
 */
#if WIDTH == 32

/* What a pack's operands have been like. It starts as {0, 1}. */
typedef struct {
    WORD farthest; /* past 2^-100, in bits: one instruction an operand, where two bounds take two */
    flag is_in_bounds;
} Survey;

FN flag M(were_usual)(Survey survey) {
    return survey.is_in_bounds & (survey.farthest < HW(bits)(K(0x1p100)) - HW(bits)(K(0x1p-100)));
}

/* From 2^-100 up to 2^100. */
FN void M(expect_moderate)(T x, Survey *survey) {
    WORD distance = HW(bits)(x) - HW(bits)(K(0x1p-100));
    survey->farthest = distance > survey->farthest ? distance : survey->farthest;
}

FN void M(expect_size)(T x, T least, T most, Survey *survey) {
    T size = M(abs)(x);
    survey->is_in_bounds &= (size >= least) & (size < most);
}

FN T M(div_usual)(T a, T b, Survey *survey) {
    if (HW_HAS_ESTIMATES) {
        M(expect_size)(a, K(0x1p-60), K(0x1p60), survey);
        M(expect_size)(b, K(0x1p-60), K(0x1p60), survey);
    }
    return M(moderate_div)(a, b);
}

FN T M(sqrt_usual)(T x, Survey *survey) {
    M(expect_moderate)(x, survey);
    if (!HW_HAS_ESTIMATES)
        return M(sqrt)(x);
    T estimate = HW(estimate_rsqrt)(x), root = M(mul)(x, estimate);
    return M(fma)(M(fma)(-root, root, x), M(mul)(estimate, K(0.5)), root);
}

FN T M(rsqrt_usual)(T x, Survey *survey) {
    return M(moderate_reciprocal)(M(sqrt_usual)(x, survey));
}

FN T M(exp_usual)(T x, Survey *survey) {
    survey->is_in_bounds &= M(abs)(x) < K(86.0);
    T rounded = M(exp_round)(x);
    return M(mul)(M(exp_fraction)(x, rounded), M(exp_power)(rounded, 0));
}

FN T M(log_usual)(T x, Survey *survey) {
    M(expect_moderate)(x, survey);
    return M(log_of_split)(M(split_normal)(x, K(0.0)), K(-0.0));
}

COLD_FN T M(div_unusual)(T a, T b) {
    return M(div)(a, b);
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
