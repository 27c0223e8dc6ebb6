/* Builds FUNCTION, its slow path and its strip from FUNCTION_reduced and ESTIMATE. */

COLD_FN T VARIANT(_far_)(T x) {
    return VARIANT(_reduced_)(x, M(reduce_far)(M(abs)(x)));
}

FN T VARIANT(_)(T x) {
    FAST_FORM(ESTIMATE(x));
    if (M(is_far)(x))
        return VARIANT(_far_)(x);
    return VARIANT(_reduced_)(x, M(reduce_near)(M(abs)(x)));
}

FN void VARIANT(_strip_)(const T *a, T *out, int count) {
    WORD any_far = 0;
    VECTORIZE
    for (int i = 0; i < count; i++) {
        out[i] = VARIANT(_reduced_)(a[i], M(reduce_near)(M(abs)(a[i])));
        any_far |= (WORD)M(is_far)(a[i]);
    }
    for (int i = 0; any_far && i < count; i++)
        if (M(is_far)(a[i]))
            out[i] = VARIANT(_far_)(a[i]);
}

#undef FUNCTION
#undef ESTIMATE
