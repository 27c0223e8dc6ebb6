/* Inverse circular functions. Each finds an arc, which is then given in radians or half turns. */

/* pi half_turns + rest, where half_turns is a multiple of 1/4. */
typedef struct {
    T half_turns;
    PAIR rest;
} ARC;

FN ARC M(arc)(T half_turns, PAIR rest) {
    ARC arc = {half_turns, rest};
    return arc;
}

/* pi half_turns - arc if the condition holds, and otherwise arc. */
FN ARC M(arc_reflect)(flag condition, T half_turns, ARC arc) {
    return M(arc)(M(select)(condition, half_turns - arc.half_turns, arc.half_turns),
                  M(pair_select)(condition, M(pair_neg)(arc.rest), arc.rest));
}

FN T M(arc_in_radians)(ARC arc) {
    PAIR whole = M(pair_times)(M(pair)(CONSTANT(PI_HI), CONSTANT(PI_LO)), arc.half_turns);
    PAIR sum = M(ordered_sum)(whole.hi, arc.rest.hi);
    return sum.hi + (sum.lo + (whole.lo + arc.rest.lo));
}

FN T M(arc_in_half_turns)(ARC arc) {
    T small =
        M(fma)(arc.rest.lo, CONSTANT(INVERSE_PI_HI), M(mul)(arc.rest.hi, CONSTANT(INVERSE_PI_LO)));
    return arc.half_turns + M(fma)(arc.rest.hi, CONSTANT(INVERSE_PI_HI), small);
}

/* asin |x|. Above 1/2, it is pi/2 - 2 asin sqrt((1 - |x|) / 2). */
FN ARC M(asin_arc)(T x) {
    T a = M(abs)(x);
    flag steep = a > K(0.5);
    T square = M(select)(steep, M(fma)(a, K(-0.5), K(0.5)), M(mul)(a, a));
    T root = M(sqrt)(square), linear = M(select)(steep, root + root, a);
    PAIR rest = M(pair)(linear, M(mul)(M(mul)(linear, square), POLY(asin)(square)));
    return M(arc_reflect)(steep, K(0.5), M(arc)(K(0.0), rest));
}

FN ARC M(acos_arc)(T x) {
    return M(arc_reflect)(x < 0, K(1.0), M(arc_reflect)(1, K(0.5), M(asin_arc)(x)));
}

/* atan(a / b), if neither is negative, one is positive and their sum overflows only with them. */
FN ARC M(atan_arc)(T a, T b) {
    flag steep = a > b;
    T smaller = M(select)(steep, b, a), larger = M(select)(steep, a, b);
    /* Near the diagonal, measure from it. The difference is exact. */
    flag diagonal = smaller + smaller > larger;
    T t = M(select)(diagonal, smaller - larger, smaller) /
          M(select)(diagonal, smaller + larger, larger);
    T square = M(mul)(t, t);
    PAIR rest = M(pair)(t, M(mul)(M(mul)(t, square), POLY(atan)(square)));
    return M(arc_reflect)(steep, K(0.5), M(arc)(M(select)(diagonal, K(0.25), K(0.0)), rest));
}

/* atan2(|y|, x). */
FN ARC M(atan2_arc)(T y, T x) {
    T a = M(abs)(y), b = M(abs)(x);
    T scale = M(select)((a > 1) & (b > 1), K(0.25), K(1.0));
    flag both_infinite = M(isinf)(x) & M(isinf)(y), both_zero = a + b == 0;
    a = M(select)(both_infinite, K(1.0), M(mul)(a, scale));
    b = M(select)(both_infinite | both_zero, K(1.0), M(mul)(b, scale));
    return M(arc_reflect)(M(with_sign_of)(K(1.0), x) < 0, K(1.0), M(atan_arc)(a, b));
}

FN T M(asin)(T x) {
    return M(with_sign_of)(M(arc_in_radians)(M(asin_arc)(x)), x);
}

FN T M(asinpi)(T x) {
    return M(with_sign_of)(M(arc_in_half_turns)(M(asin_arc)(x)), x);
}

FN T M(acos)(T x) {
    return M(arc_in_radians)(M(acos_arc)(x));
}

FN T M(acospi)(T x) {
    return M(arc_in_half_turns)(M(acos_arc)(x));
}

FN T M(atan)(T x) {
    return M(with_sign_of)(M(arc_in_radians)(M(atan_arc)(M(abs)(x), K(1.0))), x);
}

FN T M(atanpi)(T x) {
    return M(with_sign_of)(M(arc_in_half_turns)(M(atan_arc)(M(abs)(x), K(1.0))), x);
}

FN T M(atan2)(T y, T x) {
    return M(with_sign_of)(M(arc_in_radians)(M(atan2_arc)(y, x)), y);
}

FN T M(atan2pi)(T y, T x) {
    return M(with_sign_of)(M(arc_in_half_turns)(M(atan2_arc)(y, x)), y);
}
