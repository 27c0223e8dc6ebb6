/*
 * Quotients and roots. NVIDIA's compiler builds a correctly rounded one from an estimate and a few
 * fma, behind a branch for extreme operands that costs as much again. Where the operands are known
 * to be moderate, these take the same steps without the branch, and so give the same bits.
 */

/* 1 / a, for a from 2^-100 to 2^100 or NaN. */
FN T M(moderate_reciprocal)(T a) {
    FAST_FORM(hw_estimate_reciprocal_f32(a));
#if WIDTH == 32
    if (HW_HAS_ESTIMATES) {
        T estimate = HW(estimate_reciprocal)(a);
        return M(fma)(estimate, M(fma)(-a, estimate, K(1.0)), estimate);
    }
#endif
    return K(1.0) / a;
}

/* a / b, for a and b of sizes from 2^-60 to 2^60, or NaN. */
FN T M(moderate_div)(T a, T b) {
    FAST_FORM(M(div)(a, b));
#if WIDTH == 32
    if (HW_HAS_ESTIMATES) {
        T reciprocal = M(moderate_reciprocal)(b), quotient = M(mul)(a, reciprocal);
        return M(fma)(reciprocal, M(fma)(-b, quotient, a), quotient);
    }
#endif
    return a / b;
}

/* 1 / sqrt(x), with both roundings. */
FN T M(rsqrt)(T x) {
    FAST_FORM(hw_estimate_rsqrt_f32(x));
#if WIDTH == 32
    if (HW_HAS_ESTIMATES) {
        flag is_tiny = x < K(0x1p-100);
        T lifted = M(select)(is_tiny, M(mul)(x, K(0x1p64)), x);
        T estimate = HW(estimate_rsqrt)(lifted), root = M(mul)(lifted, estimate);
        root = M(fma)(M(fma)(-root, root, lifted), M(mul)(estimate, K(0.5)), root);
        /* Zero and infinity make the root NaN, but their estimates are exact. */
        T result = M(select)(M(isnan)(root), estimate, M(moderate_reciprocal)(root));
        return M(select)(is_tiny, M(mul)(result, K(0x1p32)), result);
    }
#endif
    return K(1.0) / M(sqrt)(x);
}
