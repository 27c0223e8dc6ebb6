/* Sine, cosine and tangent. Called on the same operand, they share all but their last steps. */

/* sin r - r.hi. */
FN T M(sin_curve)(PAIR r) {
    T square = M(mul)(r.hi, r.hi);
    return M(fma)(M(mul)(square, r.hi), POLY(sin)(square), r.lo);
}

FN T M(sin_in_quarter)(WORD quarters, PAIR r) {
    T square = M(mul)(r.hi, r.hi);
    T sine = r.hi + M(sin_curve)(r), cosine = M(fma)(square, POLY(cos)(square), K(1.0));
    return M(flip_sign)(M(select)((quarters & 1) != 0, cosine, sine), quarters << (WIDTH - 2));
}

/* sin r in even quarters and cos r in odd ones, more precisely. */
FN PAIR M(sin_as_pair)(WORD quarters, PAIR r) {
    PAIR square = M(exact_product)(r.hi, r.hi);
    PAIR cosine = M(ordered_fma)(square.hi, POLY(cos)(square.hi), K(1.0));
    cosine.lo = M(fma)(-r.hi, r.lo, M(fma)(square.lo, K(-0.5), cosine.lo));
    r.lo = M(mul)(r.lo, cosine.hi);
    return M(pair_select)((quarters & 1) != 0, cosine, M(ordered_sum)(r.hi, M(sin_curve)(r)));
}

/* Each of these three takes x, and |x| reduced. */
FN T M(sin_reduced)(T x, ANGLE angle) {
    return M(flip_sign)(M(sin_in_quarter)(angle.quarters, angle.rest), HW(bits)(x));
}

FN T M(cos_reduced)(T x, ANGLE angle) {
    (void)x;
    return M(sin_in_quarter)(angle.quarters + 1, angle.rest);
}

FN T M(tan_reduced)(T x, ANGLE angle) {
    PAIR ratio = M(pair_div)(M(sin_as_pair)(angle.quarters, angle.rest),
                             M(sin_as_pair)(angle.quarters + 1, angle.rest));
    return M(flip_sign)(ratio.hi + ratio.lo, HW(bits)(x) ^ angle.quarters << (WIDTH - 1));
}

#define FUNCTION sin
#define ESTIMATE hw_estimate_sin_f32
#include "math/elementary/trig_paths.inc"
#define FUNCTION cos
#define ESTIMATE hw_estimate_cos_f32
#include "math/elementary/trig_paths.inc"
#define FUNCTION tan
#define ESTIMATE estimate_tan
#include "math/elementary/trig_paths.inc"

/* Adding zero makes the zeros positive. */
FN T M(sinpi)(T x) {
    ANGLE angle = M(reduce_half_turns)(M(abs)(x));
    return M(flip_sign)(M(sin_in_quarter)(angle.quarters, angle.rest) + K(0.0), HW(bits)(x));
}

FN T M(cospi)(T x) {
    return M(cos_reduced)(x, M(reduce_half_turns)(M(abs)(x))) + K(0.0);
}

FN T M(tanpi)(T x) {
    ANGLE angle = M(reduce_half_turns)(M(abs)(x));
    T on_axis = M(select)((angle.quarters & 1) != 0, M(infinity)(), K(0.0));
    on_axis = M(flip_sign)(on_axis, HW(bits)(x) ^ angle.quarters << (WIDTH - 2));
    return M(select)(angle.rest.hi == 0, on_axis, M(tan_reduced)(x, angle));
}
