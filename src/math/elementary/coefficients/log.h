/* Generated from scripts/sollya/log.sollya, which says what each of these approximates. */
#pragma once
/* clang-format off */

#define SQRT_HALF_f32 (0x1.6a09e6p-1f)
#define LOG10_E_HI_f32 (0x1.bcb7b2p-2f)
#define LOG10_E_LO_f32 (-0x1.5b235ep-27f)
#define TWELFTH_HI_f32 (0x1.555556p-4f)
#define TWELFTH_LO_f32 (-0x1.555556p-29f)

/* Approximation error 2^-26 */
FN f32 poly_log_f32(f32 x) {
    f32 p = -0x1.2a6f78p-4f;
    p = m_fma_f32(p, x, 0x1.015974p-3f);
    p = m_fma_f32(p, x, -0x1.0e96ccp-3f);
    p = m_fma_f32(p, x, 0x1.239ce2p-3f);
    p = m_fma_f32(p, x, -0x1.5466fep-3f);
    p = m_fma_f32(p, x, 0x1.99944ep-3f);
    p = m_fma_f32(p, x, -0x1.000234p-2f);
    p = m_fma_f32(p, x, 0x1.55557p-2f);
    return p;
}

/* Approximation error 2^-43 */
FN f32 poly_log_precise_f32(f32 x) {
    f32 p = 0x1.8fedc8p-14f;
    p = m_fma_f32(p, x, 0x1.c644a6p-12f);
    p = m_fma_f32(p, x, 0x1.2493acp-9f);
    p = m_fma_f32(p, x, 0x1.999998p-7f);
    return p;
}

#define SQRT_HALF_f64 (0x1.6a09e667f3bcdp-1)
#define LOG10_E_HI_f64 (0x1.bcb7b1526e50ep-2)
#define LOG10_E_LO_f64 (0x1.95355baaafad3p-57)
#define TWELFTH_HI_f64 (0x1.5555555555555p-4)
#define TWELFTH_LO_f64 (0x1.5555555555555p-58)

/* Approximation error 2^-59 */
FN f64 poly_log_f64(f64 x) {
    f64 p = 0x1.2f036e00c94a8p-3;
    p = m_fma_f64(p, x, 0x1.39a1f25e27bf5p-3);
    p = m_fma_f64(p, x, 0x1.74663c7d6d9dp-3);
    p = m_fma_f64(p, x, 0x1.c71c5216a7ebfp-3);
    p = m_fma_f64(p, x, 0x1.24924941de7bap-2);
    p = m_fma_f64(p, x, 0x1.999999997ff41p-2);
    p = m_fma_f64(p, x, 0x1.5555555555592p-1);
    return p;
}

/* Approximation error 2^-73 */
FN f64 poly_log_precise_f64(f64 x) {
    f64 p = 0x1.eac00dc8b562p-23;
    p = m_fma_f64(p, x, 0x1.de3e277121fa3p-21);
    p = m_fma_f64(p, x, 0x1.11206a85c5fd6p-18);
    p = m_fma_f64(p, x, 0x1.3b1364e8b3e8ep-16);
    p = m_fma_f64(p, x, 0x1.745d1828e378ep-14);
    p = m_fma_f64(p, x, 0x1.c71c71c597671p-12);
    p = m_fma_f64(p, x, 0x1.2492492492f4cp-9);
    p = m_fma_f64(p, x, 0x1.9999999999996p-7);
    return p;
}
