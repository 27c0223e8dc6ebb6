/* Builds FUNCTION and its strip from FUNCTION_short, and then forgets it. */

FN T VARIANT(_)(T x, T y) {
    if (M(is_long_division)(x, y))
        x = M(shorten_division)(x, y);
    return VARIANT(_short_)(x, y);
}

FN void VARIANT(_strip_)(const T *a, const T *b, T *out, int count) {
    WORD any_long = 0;
    VECTORIZE
    for (int i = 0; i < count; i++) {
        out[i] = VARIANT(_short_)(a[i], b[i]);
        any_long |= (WORD)M(is_long_division)(a[i], b[i]);
    }
    for (int i = 0; any_long && i < count; i++)
        out[i] = VARIANT(_)(a[i], b[i]);
}

#undef FUNCTION
