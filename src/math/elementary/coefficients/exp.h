/* Generated from scripts/sollya/exp.sollya, which says what each of these approximates. */
#pragma once
/* clang-format off */

#define LN2_HI_f32 (0x1.62e4p-1f)
#define LN2_LO_f32 (0x1.7f7d1cp-20f)
#define LOG10_2_HI_f32 (0x1.344p-2f)
#define LOG10_2_LO_f32 (0x1.3509f8p-18f)
#define LOG2_10_f32 (0x1.a934fp1f)
#define LOG2_E_HI_f32 (0x1.715476p0f)
#define LOG2_E_LO_f32 (0x1.4ae0cp-26f)
#define LN10_HI_f32 (0x1.26bb1cp1f)
#define LN10_LO_f32 (-0x1.12aabap-25f)

/* Approximation error 2^-28 */
FN f32 poly_exp_f32(f32 x) {
    f32 p = 0x1.6a604ap-10f;
    p = m_fma_f32(p, x, 0x1.123ac8p-7f);
    p = m_fma_f32(p, x, 0x1.5558ap-5f);
    p = m_fma_f32(p, x, 0x1.55549p-3f);
    p = m_fma_f32(p, x, 0x1.fffffcp-2f);
    return p;
}

/* Approximation error 2^-30 */
FN f32 poly_expm1_f32(f32 x) {
    f32 p = 0x1.9e0ca4p-13f;
    p = m_fma_f32(p, x, 0x1.6d4388p-10f);
    p = m_fma_f32(p, x, 0x1.111306p-7f);
    p = m_fma_f32(p, x, 0x1.5554fp-5f);
    p = m_fma_f32(p, x, 0x1.555554p-3f);
    p = m_fma_f32(p, x, 0x1p-1f);
    return p;
}

/* Approximation error 2^-28 */
FN f32 poly_exp2_f32(f32 x) {
    f32 p = 0x1.3fabfep-13f;
    p = m_fma_f32(p, x, 0x1.5f0ccap-10f);
    p = m_fma_f32(p, x, 0x1.3b3098p-7f);
    p = m_fma_f32(p, x, 0x1.c6af74p-5f);
    p = m_fma_f32(p, x, 0x1.ebfbd8p-3f);
    p = m_fma_f32(p, x, 0x1.62e43p-1f);
    return p;
}

#define LN2_HI_f64 (0x1.62e42fefa4p-1)
#define LN2_LO_f64 (-0x1.8432a1b0e2634p-43)
#define LOG10_2_HI_f64 (0x1.34413509f8p-2)
#define LOG10_2_LO_f64 (-0x1.80433b83b532ap-44)
#define LOG2_10_f64 (0x1.a934f0979a371p1)
#define LOG2_E_HI_f64 (0x1.71547652b82fep0)
#define LOG2_E_LO_f64 (0x1.777d0ffda0d24p-56)
#define LN10_HI_f64 (0x1.26bb1bbb55516p1)
#define LN10_LO_f64 (-0x1.f48ad494ea3e9p-53)

/* Approximation error 2^-57 */
FN f64 poly_exp_f64(f64 x) {
    f64 square = m_mul_f64(x, x);
    f64 p = 0x1.28ae3e030198dp-22;
    p = m_fma_f64(p, square, 0x1.a0199921d1704p-16);
    p = m_fma_f64(p, square, 0x1.6c16c1848904bp-10);
    f64 rest = 0x1.ad8d590fc30fcp-26;
    rest = m_fma_f64(rest, square, 0x1.71df1d1450403p-19);
    rest = m_fma_f64(rest, square, 0x1.a01a012dcb0c3p-13);
    rest = m_fma_f64(rest, square, 0x1.111111112725fp-7);
    p = m_fma_f64(p, x, rest);
    p = m_fma_f64(p, x, 0x1.5555555550688p-5);
    p = m_fma_f64(p, x, 0x1.55555555554fcp-3);
    p = m_fma_f64(p, x, 0x1.000000000000ap-1);
    return p;
}

/* Approximation error 2^-61 */
FN f64 poly_expm1_f64(f64 x) {
    f64 square = m_mul_f64(x, x);
    f64 p = 0x1.1f1a66d04bda4p-29;
    p = m_fma_f64(p, square, 0x1.27e5132ae412ap-22);
    p = m_fma_f64(p, square, 0x1.a01a018e103dap-16);
    p = m_fma_f64(p, square, 0x1.6c16c16c1ab03p-10);
    f64 rest = 0x1.af5f5eb2c41p-26;
    rest = m_fma_f64(rest, square, 0x1.71ddf7f7e5e53p-19);
    rest = m_fma_f64(rest, square, 0x1.a01a01b00a5ddp-13);
    rest = m_fma_f64(rest, square, 0x1.111111110f64bp-7);
    p = m_fma_f64(p, x, rest);
    p = m_fma_f64(p, x, 0x1.555555555554dp-5);
    p = m_fma_f64(p, x, 0x1.5555555555559p-3);
    p = m_fma_f64(p, x, 0x1p-1);
    return p;
}

/* Approximation error 2^-57 */
FN f64 poly_exp2_f64(f64 x) {
    f64 square = m_mul_f64(x, x);
    f64 p = 0x1.e96c003b960d1p-32;
    p = m_fma_f64(p, square, 0x1.b52527b1d38d8p-24);
    p = m_fma_f64(p, square, 0x1.ffcbfc6419472p-17);
    p = m_fma_f64(p, square, 0x1.5d87fe789f11dp-10);
    f64 rest = 0x1.e61da9b910f7p-28;
    rest = m_fma_f64(rest, square, 0x1.62bfc627a96fap-20);
    rest = m_fma_f64(rest, square, 0x1.4309130f7bdb7p-13);
    rest = m_fma_f64(rest, square, 0x1.3b2ab6fb9fd79p-7);
    p = m_fma_f64(p, x, rest);
    p = m_fma_f64(p, x, 0x1.c6b08d704a12ap-5);
    p = m_fma_f64(p, x, 0x1.ebfbdff82c5a6p-3);
    p = m_fma_f64(p, x, 0x1.62e42fefa39efp-1);
    return p;
}
