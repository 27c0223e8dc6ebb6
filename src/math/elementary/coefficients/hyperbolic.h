/* Generated from scripts/sollya/hyperbolic.sollya, which says what each of these approximates. */
#pragma once
/* clang-format off */

/* Approximation error 2^-31 */
FN f32 poly_sinh_f32(f32 x) {
    f32 p = 0x1.76771ep-19f;
    p = m_fma_f32(p, x, 0x1.a01c22p-13f);
    p = m_fma_f32(p, x, 0x1.1110eap-7f);
    p = m_fma_f32(p, x, 0x1.555556p-3f);
    return p;
}

/* Approximation error 2^-27 */
FN f32 poly_tanh_f32(f32 x) {
    f32 p = -0x1.758facp-8f;
    p = m_fma_f32(p, x, 0x1.5211c4p-6f);
    p = m_fma_f32(p, x, -0x1.b838ap-5f);
    p = m_fma_f32(p, x, 0x1.110704p-3f);
    p = m_fma_f32(p, x, -0x1.555532p-2f);
    return p;
}

/* Approximation error 2^-61 */
FN f64 poly_sinh_f64(f64 x) {
    f64 p = 0x1.b52ebddfa9c53p-41;
    p = m_fma_f64(p, x, 0x1.6118df717749ap-33);
    p = m_fma_f64(p, x, 0x1.ae646b4d5f193p-26);
    p = m_fma_f64(p, x, 0x1.71de3a40565e2p-19);
    p = m_fma_f64(p, x, 0x1.a01a01a0318d8p-13);
    p = m_fma_f64(p, x, 0x1.111111111104p-7);
    p = m_fma_f64(p, x, 0x1.5555555555556p-3);
    return p;
}

/* Approximation error 2^-56 */
FN f64 poly_tanh_f64(f64 x) {
    f64 square = m_mul_f64(x, x);
    f64 p = -0x1.0da4a0f0b86p-16;
    p = m_fma_f64(p, square, -0x1.df54cb712c3bcp-13);
    p = m_fma_f64(p, square, -0x1.7d689f11f3df3p-10);
    p = m_fma_f64(p, square, -0x1.226e1627b6e15p-7);
    f64 rest = 0x1.438fb8f54f75ep-14;
    rest = m_fma_f64(rest, square, 0x1.3365faf254712p-11);
    rest = m_fma_f64(rest, square, 0x1.d6cf279954ce4p-9);
    rest = m_fma_f64(rest, square, 0x1.664f477aa8e77p-6);
    p = m_fma_f64(p, x, rest);
    p = m_fma_f64(p, x, -0x1.ba1ba1b504efap-5);
    p = m_fma_f64(p, x, 0x1.111111110aca6p-3);
    p = m_fma_f64(p, x, -0x1.55555555554ffp-2);
    return p;
}
