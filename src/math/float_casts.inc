/* Casts from a float. To an integer they truncate and saturate, and NaN gives 0. */

FN flag CAST_TO(flag)(T a) {
    return a != 0;
}

FN i32 CAST_TO(i32)(T a) {
#if WIDTH == 32
    if (HW_SATURATES)
        return hw_i32_from_f32(a);
#endif
    T size = M(abs)(a);
    flag is_cast = (size < K(0x1p31)) & (HW_KEEPS_ROUND_TRIPS | (size >= 1));
    i32 inside = (i32)M(select)(is_cast, a, K(0.0));
    inside = m_select_i32(a <= K(-0x1p31), -0x7fffffff - 1, inside);
    return m_select_i32(a >= K(0x1p31), 0x7fffffff, inside);
}

FN u8 CAST_TO(u8)(T a) {
    return (u8)m_clamp_i32(CAST_TO(i32)(a), 0, 0xff);
}

FN u32 CAST_TO(u32)(T a) {
    u32 inside = (u32)M(select)((a > 0) & (a < K(0x1p32)), a, K(0.0));
    return m_select_u32(a >= K(0x1p32), 0xffffffffU, inside);
}

FN u64 CAST_TO(u64)(T a) {
    u64 inside = HW(u64_from)(M(select)((a > 0) & (a < K(0x1p64)), a, K(0.0)));
    return m_select_u64(a >= K(0x1p64), 0xffffffffffffffffUL, inside);
}

FN i64 CAST_TO(i64)(T a) {
    i64 size = (i64)HW(u64_from)(M(select)(M(abs)(a) < K(0x1p63), M(abs)(a), K(0.0)));
    i64 inside = m_select_i64(a < 0, -size, size);
    inside = m_select_i64(a <= K(-0x1p63), -0x7fffffffffffffffL - 1, inside);
    return m_select_i64(a >= K(0x1p63), 0x7fffffffffffffffL, inside);
}

FN f32 CAST_TO(f32)(T a) {
    return (f32)a;
}

FN f64 CAST_TO(f64)(T a) {
    return (f64)a;
}
