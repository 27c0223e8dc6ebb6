/* Powers and roots. */

/* Has no special cases of its own: 0^0, 1^inf and inf^0 are NaN because 0 inf is. */
FN T M(powr)(T x, T y) {
    FAST_FORM(estimate_powr(x, y));
    return M(exp_of_pair)(M(pair_times)(M(log_as_pair)(x), y));
}

FN T M(pow)(T x, T y) {
    T a = M(abs)(x);
    T size = M(select)((a == 1) | (y == 0), K(1.0), M(powr)(a, y));
    T if_whole = M(flip_sign)(size, HW(bits)(M(select)(M(is_odd)(y), x, K(0.0))));
    T otherwise = M(select)((x < 0) & (x >= LOWEST), M(quiet_nan)(), size);
    return M(select)(M(rint)(y) == y, if_whole, otherwise);
}

FN PAIR M(pair_from_i32)(i32 n) {
    return M(ordered_sum)((T)(n & ~0xff), (T)(n & 0xff));
}

/* `size` with the sign of x if n is odd. */
FN T M(sign_if_odd)(T size, T x, i32 n) {
    return M(flip_sign)(size, HW(bits)(x) & (WORD)n << (WIDTH - 1));
}

FN T M(pown)(T x, i32 n) {
    PAIR y = M(pair_from_i32)(n);
    T size = M(exp_of_pair)(M(pair_mul)(M(log_as_pair)(M(abs)(x)), y));
    return M(select)(y.hi == 0, K(1.0), M(sign_if_odd)(size, x, n));
}

FN T M(rootn)(T x, i32 n) {
    PAIR y = M(pair_from_i32)(n);
    T radicand = M(sign_if_odd)(x, x, n); /* still negative if there is no real root */
    T size = M(exp_of_pair)(M(pair_div)(M(log_as_pair)(radicand), y));
    return M(select)(y.hi == 0, M(quiet_nan)(), M(sign_if_odd)(size, x, n));
}

/* With |x| = 2^(3k) w, a polynomial gives half the digits of cbrt w, and Newton's step the rest. */
FN T M(cbrt)(T x) {
    T a = M(abs)(x);
    SPLIT split = M(split)(a);
    T rounded = M(fma)(split.exponent, CONSTANT(THIRD), EXP_ROUNDER);
    T spare = M(fma)(rounded - EXP_ROUNDER, K(-3.0), split.exponent); /* -1, 0 or 1 */
    T w = M(mul)(K(1.0) + split.f, M(exp_power)(spare + EXP_ROUNDER, 0));
    T spare_root = M(select)(spare > 0, CONSTANT(CBRT_2), CONSTANT(CBRT_HALF));
    T root = M(mul)(POLY(cbrt)(split.f), M(select)(spare == 0, K(1.0), spare_root));

    PAIR square = M(exact_product)(root, root);
    T excess = M(fma)(square.lo, root, M(fma)(square.hi, root, -w));
    root = M(fma)(excess / square.hi, -CONSTANT(THIRD), root);
    root = M(with_sign_of)(M(mul)(root, M(exp_power)(rounded, 0)), x);
    return M(select)((a > 0) & (a <= HIGHEST), root, x);
}

FN T M(hypot)(T x, T y) {
    T a = M(abs)(x), b = M(abs)(y);
    T larger = M(select)(a > b, a, b), smaller = M(select)(a > b, b, a);
    /* Keeps the squares in range. */
    T scale = M(select)(larger < BY_TYPE(0x1p-50, 0x1p-400), BY_TYPE(0x1p100, 0x1p700), K(1.0));
    scale = M(select)(larger > BY_TYPE(0x1p50, 0x1p400), BY_TYPE(0x1p-100, 0x1p-700), scale);
    T inverse_scale = HW(from_bits)(2 * HW(bits)(K(1.0)) - HW(bits)(scale));
    larger = M(mul)(larger, scale);
    smaller = M(mul)(smaller, scale);
    T root = M(sqrt)(M(fma)(larger, larger, M(mul)(smaller, smaller)));
    return M(select)(M(isinf)(x) | M(isinf)(y), M(infinity)(), M(mul)(root, inverse_scale));
}
