/* Generated from scripts/sollya/gamma.sollya, which says what each of these approximates. */
#pragma once
/* clang-format off */

#define STIRLING_OFFSET_HI_f32 (0x1.acfe3ap-2f)
#define STIRLING_OFFSET_LO_f32 (-0x1.e6d052p-27f)
#define LGAMMA_SLOPE_HI_f32 (0x1.b0ee6p-2f)
#define LGAMMA_SLOPE_LO_f32 (0x1.c824f4p-28f)

/* Approximation error 2^-29 */
FN f32 poly_lgamma_f32(f32 x) {
    f32 square = m_mul_f32(x, x);
    f32 p = 0x1.b01828p-14f;
    p = m_fma_f32(p, square, 0x1.0d27aep-11f);
    p = m_fma_f32(p, square, 0x1.7ab224p-9f);
    f32 rest = -0x1.0b139cp-12f;
    rest = m_fma_f32(rest, square, -0x1.36c0dp-10f);
    rest = m_fma_f32(rest, square, -0x1.e41072p-8f);
    p = m_fma_f32(p, x, rest);
    p = m_fma_f32(p, x, 0x1.5132bep-6f);
    p = m_fma_f32(p, x, -0x1.13dffcp-4f);
    p = m_fma_f32(p, x, 0x1.4a34ccp-2f);
    return p;
}

/* Approximation error 2^-25 */
FN f32 poly_stirling_f32(f32 x) {
    f32 p = 0x1.a5beeap-11f;
    p = m_fma_f32(p, x, -0x1.6c26dcp-9f);
    p = m_fma_f32(p, x, 0x1.555556p-4f);
    return p;
}

#define STIRLING_OFFSET_HI_f64 (0x1.acfe390c97d69p-2)
#define STIRLING_OFFSET_LO_f64 (0x1.3494bc9001442p-56)
#define LGAMMA_SLOPE_HI_f64 (0x1.b0ee6072093cep-2)
#define LGAMMA_SLOPE_LO_f64 (0x1.6cb90701fbfabp-58)

/* Approximation error 2^-59 */
FN f64 poly_lgamma_f64(f64 x) {
    f64 square = m_mul_f64(x, x);
    f64 p = 0x1.4f96d71e2646ep-24;
    p = m_fma_f64(p, square, 0x1.8dc7e2fc5bc5dp-23);
    p = m_fma_f64(p, square, 0x1.03a59ed266c4cp-20);
    p = m_fma_f64(p, square, 0x1.2560278341489p-18);
    p = m_fma_f64(p, square, 0x1.58101bed17401p-16);
    p = m_fma_f64(p, square, 0x1.a127a19971bddp-14);
    p = m_fma_f64(p, square, 0x1.0b36afa58f1e8p-11);
    p = m_fma_f64(p, square, 0x1.7add6ead6d753p-9);
    f64 rest = -0x1.090e7f768bc9cp-28;
    rest = m_fma_f64(rest, square, -0x1.16c1eeff40b1cp-23);
    rest = m_fma_f64(rest, square, -0x1.d0380d710ecbcp-22);
    rest = m_fma_f64(rest, square, -0x1.1266b4059bbd7p-19);
    rest = m_fma_f64(rest, square, -0x1.3cb441e7ead6cp-17);
    rest = m_fma_f64(rest, square, -0x1.78de98e43221ep-15);
    rest = m_fma_f64(rest, square, -0x1.d3fd4b65c8725p-13);
    rest = m_fma_f64(rest, square, -0x1.38ac5c2d592p-10);
    rest = m_fma_f64(rest, square, -0x1.e404fc218d915p-8);
    p = m_fma_f64(p, x, rest);
    p = m_fma_f64(p, x, 0x1.51322ac7d872ep-6);
    p = m_fma_f64(p, x, -0x1.13e001a55760ap-4);
    p = m_fma_f64(p, x, 0x1.4a34cc4a60fa6p-2);
    return p;
}

/* Approximation error 2^-54 */
FN f64 poly_stirling_f64(f64 x) {
    f64 p = 0x1.4044aec381b61p-8;
    p = m_fma_f64(p, x, -0x1.ed4d35ca75ae3p-10);
    p = m_fma_f64(p, x, 0x1.b917410d456bbp-11);
    p = m_fma_f64(p, x, -0x1.38131f70aac66p-11);
    p = m_fma_f64(p, x, 0x1.a01a014e4f09cp-11);
    p = m_fma_f64(p, x, -0x1.6c16c16c0f8edp-9);
    p = m_fma_f64(p, x, 0x1.5555555555555p-4);
    return p;
}
