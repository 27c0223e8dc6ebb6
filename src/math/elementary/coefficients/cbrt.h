/* Generated from scripts/sollya/cbrt.sollya, which says what each of these approximates. */
#pragma once
/* clang-format off */

#define CBRT_2_f32 (0x1.428a3p0f)
#define CBRT_HALF_f32 (0x1.965feap-1f)
#define THIRD_f32 (0x1.555556p-2f)

/* Approximation error 2^-16 */
FN f32 poly_cbrt_f32(f32 x) {
    f32 p = -0x1.357c06p-5f;
    p = m_fma_f32(p, x, 0x1.0d72bp-4f);
    p = m_fma_f32(p, x, -0x1.c8e702p-4f);
    p = m_fma_f32(p, x, 0x1.5536fp-2f);
    p = m_fma_f32(p, x, 0x1.000048p0f);
    return p;
}

#define CBRT_2_f64 (0x1.428a2f98d728bp0)
#define CBRT_HALF_f64 (0x1.965fea53d6e3dp-1)
#define THIRD_f64 (0x1.5555555555555p-2)

/* Approximation error 2^-30 */
FN f64 poly_cbrt_f64(f64 x) {
    f64 square = m_mul_f64(x, x);
    f64 p = -0x1.2c99cf96874ddp-6;
    p = m_fma_f64(p, square, -0x1.7db673f697cfcp-6);
    p = m_fma_f64(p, square, -0x1.5129031563bcfp-5);
    f64 rest = 0x1.6001d95f76197p-7;
    rest = m_fma_f64(rest, square, 0x1.460b870688a2dp-6);
    rest = m_fma_f64(rest, square, 0x1.ed45a597ceb5ep-6);
    rest = m_fma_f64(rest, square, 0x1.f9b20460d3539p-5);
    p = m_fma_f64(p, x, rest);
    p = m_fma_f64(p, x, -0x1.c71c626e26ce2p-4);
    p = m_fma_f64(p, x, 0x1.55555456668fcp-2);
    p = m_fma_f64(p, x, 0x1.fffffffecd90dp-1);
    return p;
}
