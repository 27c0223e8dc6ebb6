/* Remainders, which are exact, and NumPy's floored division, which is made from them. */

/* Whether the quotient may be off by more than one, even with the division of fast math. */
FN flag M(is_long_division)(T x, T y) {
    return M(abs)(x / y) > BY_TYPE(0x1p20, 0x1p49);
}

/* a - quotient b, from 0 up to b. The whole quotient is right, or one too large. */
FN T M(left_over)(T a, T b, T quotient) {
    T rest = M(fma)(-quotient, b, a);
    return M(select)(a < b, a, M(select)(rest < 0, rest + b, rest));
}

/* Takes an even multiple of y from x, to leave a short division. */
COLD_FN T M(shorten_division)(T x, T y) {
    if (M(isinf)(x) | (y == 0))
        return M(quiet_nan)();
    T a = M(abs)(x), b = M(abs)(y), multiple = b;
    while (M(is_long_division)(a, multiple))
        multiple = M(mul)(multiple, BY_TYPE(0x1p18, 0x1p47));
    while (multiple > b) {
        a = M(left_over)(a, multiple, M(rint)(a / multiple));
        multiple = M(mul)(multiple, BY_TYPE(0x1p-18, 0x1p-47));
    }
    return M(with_sign_of)(a, x);
}

FN T M(fmod_short)(T x, T y) {
    return M(with_sign_of)(M(left_over)(M(abs)(x), M(abs)(y), M(rint)(M(abs)(x / y))), x);
}

FN T M(remainder_short)(T x, T y) {
    T a = M(abs)(x), b = M(abs)(y), quotient = M(rint)(M(abs)(x / y));
    T rest = M(select)(quotient == 0, a, M(fma)(-quotient, b, a));
    /* A true tie was rounded to even. A quotient that only rounded to a tie may be off by one. */
    rest = M(select)(M(abs)(rest + rest) > b, rest - M(with_sign_of)(b, rest), rest);
    return M(flip_sign)(rest, HW(bits)(x));
}

/* Whether a truncated division, which left `rest`, went above the floor. */
FN flag M(rounded_up)(T rest, T y) {
    return (rest != 0) & ((rest < 0) != (y < 0));
}

FN T M(mod_short)(T x, T y) {
    T rest = M(fmod_short)(x, y);
    return M(with_sign_of)(M(select)(M(rounded_up)(rest, y), rest + y, rest), y);
}

#define FUNCTION mod
#include "math/elementary/remainder_paths.inc"
#define FUNCTION fmod
#include "math/elementary/remainder_paths.inc"
#define FUNCTION remainder
#include "math/elementary/remainder_paths.inc"

/* Flooring x / y would be wrong where that rounds up to a whole number, as 1 / 0.1 does. */
FN T M(floor_div_given)(T x, T y, T rest) {
    T nearly = (x - rest) / y - M(select)(M(rounded_up)(rest, y), K(1.0), K(0.0));
    T below = M(floor)(nearly), quotient = x / y;
    T whole = below + M(select)(nearly - below > K(0.5), K(1.0), K(0.0));
    return M(select)(y == 0, quotient, M(copysign)(whole, quotient));
}

FN T M(floor_div)(T x, T y) {
    return M(floor_div_given)(x, y, M(fmod)(x, y));
}

FN void M(floor_div_strip)(const T *a, const T *b, T *out, int count) {
    M(fmod_strip)(a, b, out, count);
    VECTORIZE
    for (int i = 0; i < count; i++)
        out[i] = M(floor_div_given)(a[i], b[i], out[i]);
}
