/* Generated from scripts/sollya/inverse_trig.sollya, which says what each of these approximates. */
#pragma once
/* clang-format off */

/* Approximation error 2^-27 */
FN f32 poly_asin_f32(f32 x) {
    f32 p = 0x1.5959aap-5f;
    p = m_fma_f32(p, x, 0x1.8c415ap-6f);
    p = m_fma_f32(p, x, 0x1.747b72p-5f);
    p = m_fma_f32(p, x, 0x1.330206p-4f);
    p = m_fma_f32(p, x, 0x1.5555c8p-3f);
    return p;
}

/* Approximation error 2^-27 */
FN f32 poly_atan_f32(f32 x) {
    f32 p = -0x1.a43b3p-5f;
    p = m_fma_f32(p, x, 0x1.a01416p-4f);
    p = m_fma_f32(p, x, -0x1.224ba2p-3f);
    p = m_fma_f32(p, x, 0x1.997b1ep-3f);
    p = m_fma_f32(p, x, -0x1.555512p-2f);
    return p;
}

/* Approximation error 2^-55 */
FN f64 poly_asin_f64(f64 x) {
    f64 square = m_mul_f64(x, x);
    f64 p = -0x1.09d3283359a11p-6;
    p = m_fma_f64(p, square, 0x1.abcf5cd7f156ep-8);
    p = m_fma_f64(p, square, 0x1.c6fdc1aaa597cp-7);
    p = m_fma_f64(p, square, 0x1.6e89f440197a8p-6);
    f64 rest = 0x1.056d6c811e11dp-5;
    rest = m_fma_f64(rest, square, 0x1.3ff4a9908c2fbp-6);
    rest = m_fma_f64(rest, square, 0x1.8ec2fca60060dp-7);
    rest = m_fma_f64(rest, square, 0x1.1c6be1a68770cp-6);
    rest = m_fma_f64(rest, square, 0x1.f1c72c38fb342p-6);
    p = m_fma_f64(p, x, rest);
    p = m_fma_f64(p, x, 0x1.6db6db427a4f8p-5);
    p = m_fma_f64(p, x, 0x1.333333336e80fp-4);
    p = m_fma_f64(p, x, 0x1.555555555539p-3);
    return p;
}

/* Approximation error 2^-57 */
FN f64 poly_atan_f64(f64 x) {
    f64 square = m_mul_f64(x, x);
    f64 p = -0x1.c17fb6ad560d1p-6;
    p = m_fma_f64(p, square, -0x1.a39864e5a4c39p-5);
    p = m_fma_f64(p, square, -0x1.10f31f1dac3ebp-4);
    p = m_fma_f64(p, square, -0x1.745cf4cb39789p-4);
    f64 rest = 0x1.4b83dcb5d9702p-7;
    rest = m_fma_f64(rest, square, 0x1.56f5c027c5b34p-5);
    rest = m_fma_f64(rest, square, 0x1.dfe977c6dc21ep-5);
    rest = m_fma_f64(rest, square, 0x1.3b113dc14f3cdp-4);
    rest = m_fma_f64(rest, square, 0x1.c71c7090e8ec7p-4);
    p = m_fma_f64(p, x, rest);
    p = m_fma_f64(p, x, -0x1.249249215de3bp-3);
    p = m_fma_f64(p, x, 0x1.9999999991142p-3);
    p = m_fma_f64(p, x, -0x1.5555555555516p-2);
    return p;
}
