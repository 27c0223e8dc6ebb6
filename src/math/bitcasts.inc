/* Bit casts among a float T and the two integer types of its width. */

#if WIDTH == 32
#define SIGNED i32
#else
#define SIGNED i64
#endif
#define BITCAST(from, to) PASTE(PASTE(bitcast_, from), PASTE(_, to))

FN UNSIGNED BITCAST(T, UNSIGNED)(T a) {
    return HW(bits)(M(select)(M(isnan)(a), M(quiet_nan)(), a));
}

FN SIGNED BITCAST(T, SIGNED)(T a) {
    return (SIGNED)BITCAST(T, UNSIGNED)(a);
}

FN T BITCAST(T, T)(T a) {
    return a;
}

FN UNSIGNED BITCAST(UNSIGNED, UNSIGNED)(UNSIGNED a) {
    return a;
}

FN SIGNED BITCAST(UNSIGNED, SIGNED)(UNSIGNED a) {
    return (SIGNED)a;
}

FN T BITCAST(UNSIGNED, T)(UNSIGNED a) {
    return HW(from_bits)(a);
}

FN UNSIGNED BITCAST(SIGNED, UNSIGNED)(SIGNED a) {
    return (UNSIGNED)a;
}

FN SIGNED BITCAST(SIGNED, SIGNED)(SIGNED a) {
    return a;
}

FN T BITCAST(SIGNED, T)(SIGNED a) {
    return HW(from_bits)((UNSIGNED)a);
}

#undef SIGNED
#undef BITCAST
