/* Integer operations. They work on unsigned words wherever a signed result could overflow. */

FN T M(select)(flag condition, T a, T b) {
    WORD if_true = (WORD)a, if_false = (WORD)b;
    return (T)hw_select(condition, if_true, if_false);
}

FN T M(add)(T a, T b) {
    return (T)((WORD)a + (WORD)b);
}

FN T M(sub)(T a, T b) {
    return (T)((WORD)a - (WORD)b);
}

FN T M(mul)(T a, T b) {
    return (T)((WORD)a * (WORD)b);
}

FN T M(mad)(T a, T b, T c) {
    return M(add)(M(mul)(a, b), c);
}

FN T M(fma)(T a, T b, T c) {
    return M(mad)(a, b, c);
}

FN T M(neg)(T a) {
    return M(sub)(0, a);
}

FN flag M(is_negative)(T a) {
#if IS_SIGNED
    return a < 0;
#else
    (void)a;
    return 0;
#endif
}

FN T M(abs)(T a) {
    return M(select)(M(is_negative)(a), M(neg)(a), a);
}

FN T M(sign)(T a) {
    return (T)((a > 0) - M(is_negative)(a));
}

FN T M(div)(T a, T b) {
    WORD dividend = (WORD)M(abs)(a), divisor = (WORD)M(select)(b == 0, 1, M(abs)(b));
    T quotient = (T)HW_WORD(div)(dividend, divisor);
    quotient = M(select)(M(is_negative)(a ^ b), M(neg)(quotient), quotient);
    return M(select)(b == 0, 0, quotient);
}

FN T M(rem)(T a, T b) {
    return M(select)(b == 0, 0, M(sub)(a, M(mul)(M(div)(a, b), b)));
}

/* Whether a truncated division, which left `rest`, went above the floor. */
FN flag M(rounded_up)(T rest, T b) {
    return (rest != 0) & M(is_negative)(rest ^ b);
}

FN T M(floor_div)(T a, T b) {
    return M(sub)(M(div)(a, b), (T)M(rounded_up)(M(rem)(a, b), b));
}

FN T M(mod)(T a, T b) {
    T rest = M(rem)(a, b);
    return M(add)(rest, M(select)(M(rounded_up)(rest, b), b, 0));
}

FN T M(minimum)(T a, T b) {
    return a < b ? a : b;
}

FN T M(maximum)(T a, T b) {
    return a > b ? a : b;
}

FN T M(clamp)(T a, T low, T high) {
    return M(minimum)(M(maximum)(a, low), high);
}

FN T M(bit_not)(T a) {
    return (T)~a;
}

FN T M(shift_left)(T a, T count) {
    return (T)((WORD)a << (count & (WIDTH - 1)));
}

/* A u8 shifts at the top of a word. At the bottom gcc narrows it to a shift that AVX2 lacks. */
FN T M(shift_right)(T a, T count) {
#if WIDTH == 8
    return (T)((WORD)a << 24 >> (count & 7) >> 24);
#else
    return a >> (count & (WIDTH - 1));
#endif
}

FN T M(rotate)(T a, T count) {
#if IS_SIGNED
    return M(shift_left)(a, count) | (T)((WORD)a >> (M(neg)(count) & (WIDTH - 1)));
#else
    return M(shift_left)(a, count) | M(shift_right)(a, M(neg)(count));
#endif
}

FN T M(popcount)(T a) {
    return (T)HW_WORD(popcount)((WORD)a);
}

FN T M(clz)(T a) {
    return (T)(HW_WORD(clz)((WORD)a) - (WORD_WIDTH - WIDTH));
}

/* Read as unsigned, a negative factor is 2^WIDTH too large, which adds the other to the top. */
FN T M(mul_hi)(T a, T b) {
    T high = (T)HW_WORD(mul_hi)((WORD)a << (WORD_WIDTH - WIDTH), (WORD)b);
    high = M(sub)(high, M(select)(M(is_negative)(a), b, 0));
    return M(sub)(high, M(select)(M(is_negative)(b), a, 0));
}

FN T M(abs_diff)(T a, T b) {
    return M(sub)(M(maximum)(a, b), M(minimum)(a, b));
}

FN T M(hadd)(T a, T b) {
    return (T)((a & b) + ((a ^ b) >> 1));
}

FN T M(rhadd)(T a, T b) {
    return (T)((a | b) - ((a ^ b) >> 1));
}

FN T M(add_sat)(T a, T b) {
    T sum = M(add)(a, b);
    flag falls = M(is_negative)(b);
    return M(select)((sum < a) == falls, sum, M(select)(falls, LOWEST, HIGHEST));
}

FN T M(sub_sat)(T a, T b) {
    T difference = M(sub)(a, b);
    flag rises = M(is_negative)(b);
    return M(select)((difference > a) == rises, difference, M(select)(rises, HIGHEST, LOWEST));
}

/* The sum at double width fits if its high half only extends the sign of its low half. */
FN T M(mad_sat)(T a, T b, T c) {
    T low = M(mad)(a, b, c);
    flag carry = (UNSIGNED)low < (UNSIGNED)c;
    T high = M(add)(M(mul_hi)(a, b), (T)(carry - M(is_negative)(c)));
    T limit = M(select)(M(is_negative)(high), LOWEST, HIGHEST);
    return M(select)(high == (T)-M(is_negative)(low), low, limit);
}

/* A negative power truncates, as 1 / a^-n does, so only those of 1 and -1 are not 0. */
FN T M(ipow_base)(T a, T n) {
    return M(select)(M(is_negative)(n) & (M(abs)(a) != 1), 0, a);
}

/* From the exponent's lowest bit up. The other way, gcc 12 may take `power * power * factor` for a
 * plain product, and split it among a vector's lanes. */
FN T M(ipow)(T a, T n) {
    T power = 1, base = M(ipow_base)(a, n);
    for (WORD bits = (WORD)n; bits != 0; bits >>= 1) {
        power = M(mul)(power, M(select)((bits & 1) != 0, base, 1));
        base = M(mul)(base, base);
    }
    return power;
}

/* The same for a run of elements, with the loops exchanged so that the inner one vectorises. It
 * goes from the highest bit down, which needs no room for the squares. */
FN void M(ipow_strip)(const T *a, const T *n, T *out, int count) {
    T bits = 0;
    for (int i = 0; i < count; i++) {
        out[i] = 1;
        bits |= n[i];
    }
    for (int bit = WIDTH - 1 - (int)M(clz)(bits); bit >= 0; bit--) {
        VECTORIZE
        for (int i = 0; i < count; i++) {
            T factor = M(select)(((WORD)n[i] >> bit & 1) != 0, M(ipow_base)(a[i], n[i]), 1);
            out[i] = M(mul)(M(mul)(out[i], out[i]), factor);
        }
    }
}
