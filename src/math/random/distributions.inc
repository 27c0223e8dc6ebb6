/* From two words to two elements, for a float T and for the unsigned type of its width. */

#define PAIR(distribution, type) PASTE(random_pair_##distribution##_, type)

FN void PAIR(bits, WORD)(WORD first, WORD second, WORD *out) {
    out[0] = first;
    out[1] = second;
}

#if WIDTH == 32
#define FROM_UNSIGNED(word) cast_u32_f32(word)
#define FROM_SIGNED(word) cast_i32_f32((i32)(word))
#else
#define FROM_UNSIGNED(word) cast_u64_f64(word)
#define FROM_SIGNED(word) cast_i64_f64((i64)(word))
#endif

/* As many of the top bits as convert exactly, so that 1 is never reached. */
FN T M(unit_interval)(WORD word) {
#if WIDTH == 32
    /* 24 bits are a multiple of the least subnormal as they stand, and cost this hardware
     * no more. */
    if (HW_HAS_ESTIMATES)
        return M(mul)(HW(from_bits)(word >> 8), K(0x1p125));
#endif
    T top = FROM_SIGNED(word >> (WIDTH - FRACTION_BITS - 1));
    return M(mul)(top, M(power_of_two)(-FRACTION_BITS - 1));
}

FN void PAIR(uniform, T)(WORD first, WORD second, T *out) {
    out[0] = M(unit_interval)(first);
    out[1] = M(unit_interval)(second);
}

/* For 0 or a number far from underflow: NVIDIA's own steps, without its branch for the others. */
FN T M(moderate_sqrt)(T a) {
#if WIDTH == 32
    if (HW_HAS_ESTIMATES && !FAST_MATH) {
        T inverse = hw_estimate_rsqrt_f32(a + K(0x1p-100)), root = M(mul)(a, inverse);
        return M(fma)(M(fma)(M(neg)(root), root, a), M(mul)(inverse, K(0.5)), root);
    }
#endif
    return M(sqrt)(a);
}

/*
 * sqrt(-2 log u) for u = (word | 1) / 2^WIDTH, which after rounding lies in (0, 1]. With no special
 * case to serve, it splits u into 2^-halvings times a number between sqrt(1/2) and sqrt(2).
 */
FN T M(normal_radius)(WORD word) {
    /* The estimate of a logarithm near 0 may have either sign. */
    FAST_FORM(M(sqrt)(M(abs)(hw_estimate_log2_f32((T)(word | 1) * 0x1p-32F) * 1.38629436F)));
    WORD root_half = HW(bits)(K(0.70710678118654752440));
    WORD fields = HW(bits)(FROM_UNSIGNED(word | 1)) - root_half;
    T halvings = (T)(WIDTH - (i32)(fields >> FRACTION_BITS));
    T near_one = HW(from_bits)((fields & (((WORD)1 << FRACTION_BITS) - 1)) + root_half);
#if WIDTH == 32
    T x = near_one - 1, rest = M(mul)(x, poly_radius_f32(x));
#else
    T x = (near_one - 1) / (near_one + 1), rest = M(mul)(x, poly_radius_f64(M(mul)(x, x)));
#endif
    return M(moderate_sqrt)(M(fma)(halvings, K(1.38629436111989061883), rest));
}

/*
 * Box and Muller's transform. The angle covers the right half of the circle, where it needs no
 * reduction, and the one bit that it leaves unused reflects the point through the origin.
 */
FN void PAIR(normal, T)(WORD first, WORD second, T *out) {
    T radius = HW(from_bits)(HW(bits)(M(normal_radius)(first)) | second << (WIDTH - 1));
#if WIDTH == 32
    if (FAST_MATH && HW_HAS_ESTIMATES) {
        T angle = FROM_SIGNED(second | 1) * (1.57079633F * 0x1p-31F);
        out[0] = radius * hw_estimate_cos_f32(angle);
        out[1] = radius * hw_estimate_sin_f32(angle);
        return;
    }
#endif
    T quarters = M(mul)(FROM_SIGNED(second | 1), M(power_of_two)(1 - WIDTH));
    T square = M(mul)(quarters, quarters);
    out[0] = M(mul)(radius, PASTE(poly_quarter_cos_, T)(square));
    out[1] = M(mul)(radius, M(mul)(quarters, PASTE(poly_quarter_sin_, T)(square)));
}

#undef PAIR
#undef FROM_UNSIGNED
#undef FROM_SIGNED
