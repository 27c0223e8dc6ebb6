/* Casts from an integer or a flag. Integers wrap, and floats are rounded to nearest. */

FN flag CAST_TO(flag)(T a) {
    return a != 0;
}

FN u8 CAST_TO(u8)(T a) {
    return (u8)a;
}

FN i32 CAST_TO(i32)(T a) {
    return (i32)a;
}

FN u32 CAST_TO(u32)(T a) {
    return (u32)a;
}

FN i64 CAST_TO(i64)(T a) {
    return (i64)a;
}

FN u64 CAST_TO(u64)(T a) {
    return (u64)a;
}

#if WIDTH == 64

/*
 * Two 24-bit pieces convert exactly, and their sum rounds once. A longer number first loses its low
 * 16 bits, of which rounding needs to know only whether any was set.
 */
FN f32 CAST_TO(f32)(T a) {
    if (HW_CASTS_64_BITS)
        return (f32)a;
    u64 size = (u64)M(abs)(a);
    flag is_long = size >> 48 != 0;
    u64 kept = m_select_u64(is_long, size >> 16 | (u64)((size & 0xffffU) != 0), size);
    f32 sum = m_mad_f32((f32)(i32)(kept >> 24), 0x1p24F, (f32)(i32)(kept & 0xffffffU));
    sum = m_mul_f32(sum, m_select_f32(is_long, 0x1p16F, 1.0F));
    return m_select_f32(M(is_negative)(a), m_neg_f32(sum), sum);
}

FN f64 CAST_TO(f64)(T a) {
    return HW(f64_from)(a);
}

#else

FN f32 CAST_TO(f32)(T a) {
    return (f32)a;
}

FN f64 CAST_TO(f64)(T a) {
    return (f64)a;
}

#endif
