/* Generated from scripts/sollya/box_muller.sollya, which says what each of these approximates. */
#pragma once
/* clang-format off */

/* Approximation error 2^-22 */
FN f32 poly_radius_f32(f32 x) {
    f32 p = 0x1.9e7a9ap-3f;
    p = m_fma_f32(p, x, -0x1.4c5a7ap-2f);
    p = m_fma_f32(p, x, 0x1.614202p-2f);
    p = m_fma_f32(p, x, -0x1.978964p-2f);
    p = m_fma_f32(p, x, 0x1.ff62bcp-2f);
    p = m_fma_f32(p, x, -0x1.5559f8p-1f);
    p = m_fma_f32(p, x, 0x1.00007ap0f);
    p = m_fma_f32(p, x, -0x1.fffffep0f);
    return p;
}

/* Approximation error 2^-25 */
FN f32 poly_quarter_sin_f32(f32 x) {
    f32 p = 0x1.407998p-13f;
    p = m_fma_f32(p, x, -0x1.328004p-8f);
    p = m_fma_f32(p, x, 0x1.466b26p-4f);
    p = m_fma_f32(p, x, -0x1.4abbd8p-1f);
    p = m_fma_f32(p, x, 0x1.921fb6p0f);
    return p;
}

/* Approximation error 2^-24 */
FN f32 poly_quarter_cos_f32(f32 x) {
    f32 p = 0x1.c1ac2ep-11f;
    p = m_fma_f32(p, x, -0x1.54f172p-6f);
    p = m_fma_f32(p, x, 0x1.03bcdp-2f);
    p = m_fma_f32(p, x, -0x1.3bd3a2p0f);
    p = m_fma_f32(p, x, 0x1.fffffep-1f);
    return p;
}

/* Approximation error 2^-59 */
FN f64 poly_radius_f64(f64 x) {
    f64 p = -0x1.2f0e2fecddf27p-2;
    p = m_fma_f64(p, x, -0x1.39a0cacdba5efp-2);
    p = m_fma_f64(p, x, -0x1.7466490c96211p-2);
    p = m_fma_f64(p, x, -0x1.c71c51d23ffebp-2);
    p = m_fma_f64(p, x, -0x1.249249423f312p-1);
    p = m_fma_f64(p, x, -0x1.999999997f70ep-1);
    p = m_fma_f64(p, x, -0x1.5555555555594p0);
    p = m_fma_f64(p, x, -0x1p2);
    return p;
}

/* Approximation error 2^-54 */
FN f64 poly_quarter_sin_f64(f64 x) {
    f64 p = 0x1.8f9e5a085a082p-38;
    p = m_fma_f64(p, x, -0x1.6f0536efc7098p-31);
    p = m_fma_f64(p, x, 0x1.e8f023f73b57bp-25);
    p = m_fma_f64(p, x, -0x1.e30741a6ba9a8p-19);
    p = m_fma_f64(p, x, 0x1.5078346ab756fp-13);
    p = m_fma_f64(p, x, -0x1.32d2cce5e66ebp-8);
    p = m_fma_f64(p, x, 0x1.466bc67759fccp-4);
    p = m_fma_f64(p, x, -0x1.4abbce625be39p-1);
    p = m_fma_f64(p, x, 0x1.921fb54442d18p0);
    return p;
}

/* Approximation error 2^-57 */
FN f64 poly_quarter_cos_f64(f64 x) {
    f64 p = 0x1.167c2b6d41893p-34;
    p = m_fma_f64(p, x, -0x1.b695b651cf483p-28);
    p = m_fma_f64(p, x, 0x1.f9d2561ecdb23p-22);
    p = m_fma_f64(p, x, -0x1.a6d1efd029efp-16);
    p = m_fma_f64(p, x, 0x1.e1f506815e381p-11);
    p = m_fma_f64(p, x, -0x1.55d3c7e3c0267p-6);
    p = m_fma_f64(p, x, 0x1.03c1f081b59a7p-2);
    p = m_fma_f64(p, x, -0x1.3bd3cc9be45dcp0);
    p = m_fma_f64(p, x, 0x1p0);
    return p;
}
