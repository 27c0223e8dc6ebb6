/* Reduces angles that are not negative to whole quarter turns and a rest within pi/4 of zero. */

typedef struct {
    WORD quarters; /* only the low two bits count */
    PAIR rest;
} ANGLE;

FN ANGLE M(angle)(WORD quarters, PAIR rest) {
    ANGLE angle = {quarters, rest};
    return angle;
}

/* Whether reduce_near would not do. */
FN flag M(is_far)(T x) {
    return M(abs)(x) > BY_TYPE(0x1p17, 0x1p40);
}

/* Subtracts a multiple of pi/2, held in three parts. */
FN ANGLE M(reduce_near)(T a) {
    T rounded = M(fma)(a, 2 * CONSTANT(INVERSE_PI_HI), ROUNDER), k = rounded - ROUNDER;
    PAIR middle = M(exact_product)(k, -CONSTANT(HALF_PI_LO));
    PAIR rest = M(ordered_sum)(M(fma)(k, -CONSTANT(HALF_PI_HI), a), middle.hi);
    rest.lo += M(fma)(k, -CONSTANT(HALF_PI_REST), middle.lo);
    return M(angle)(HW(bits)(rounded), rest);
}

#if WIDTH == 32 /* once for both types */
/* The 64 bits of two_over_pi_words that start at this one. */
FN u64 two_over_pi_bits(i32 first) {
    i32 word = first >> 6, shift = first & 63;
    return two_over_pi_words[word] << shift | two_over_pi_words[word + 1] >> 1 >> (63 - shift);
}
#endif

/* The fraction 0.high low, which is in binary. */
FN PAIR M(pair_from_fraction)(u64 high, u64 low) {
    PAIR sum = M(pair)(K(0.0), K(0.0));
    T weight = K(1.0);
    for (int piece = 0; piece < 6; piece++) {
        weight = M(mul)(weight, K(0x1p-21));
        PAIR next = M(ordered_sum)(sum.hi, M(mul)((T)(i32)(high >> 43), weight));
        sum = M(pair)(next.hi, sum.lo + next.lo);
        high = high << 21 | low >> 43;
        low <<= 21;
    }
    return sum;
}

/*
 * Payne and Hanek's method. a is an integer times a power of two, so the earlier bits of 2/pi add
 * only whole turns to their product. The next 192 give it as a fixed-point number, of which the top
 * two bits count quarter turns.
 */
FN ANGLE M(reduce_far)(T a) {
    WORD leading = HW(bits)(LEAST_NORMAL);
    u64 integer = (HW(bits)(a) & (leading - 1)) | leading;
    i32 exponent = (i32)(HW(bits)(a) >> FRACTION_BITS) - EXPONENT_BIAS - FRACTION_BITS;
    i32 first = 64 + exponent - 2;

    u64 middle = two_over_pi_bits(first + 64);
    u64 carried = hw_mul_hi_u64(integer, two_over_pi_bits(first + 128));
    u64 low = integer * middle + carried;
    u64 high = integer * two_over_pi_bits(first) + hw_mul_hi_u64(integer, middle);
    high += (u64)(low < carried);

    /* From half a quarter on, count back from the next. */
    u64 back = high >> 61 & 1, invert = 0 - back;
    PAIR fraction = M(pair_from_fraction)((high << 2 | low >> 62) ^ invert, low << 2 ^ invert);
    PAIR rest = M(pair_mul)(fraction, M(pair)(CONSTANT(HALF_PI_HI), CONSTANT(HALF_PI_LO)));
    rest = M(ordered_sum)(M(select)(M(isinf)(a), M(quiet_nan)(), rest.hi), rest.lo);
    return M(angle)((WORD)((high >> 62) + back),
                    M(pair_select)(back != 0, M(pair_neg)(rest), rest));
}

/* For the angle pi a. Only the final product rounds. */
FN ANGLE M(reduce_half_turns)(T a) {
    T in_turn = M(fma)(M(rint)(M(mul)(a, K(0.5))), K(-2.0), a);
    T rounded = M(fma)(in_turn, K(2.0), ROUNDER);
    T rest = M(fma)(rounded - ROUNDER, K(-0.5), in_turn);
    return M(angle)(HW(bits)(rounded),
                    M(pair_times)(M(pair)(CONSTANT(PI_HI), CONSTANT(PI_LO)), rest));
}
