/* Generated from scripts/sollya/trig.sollya, which says what each of these approximates. */
#pragma once
/* clang-format off */

#define PI_HI_f32 (0x1.921fb6p1f)
#define PI_LO_f32 (-0x1.777a5cp-24f)
#define INVERSE_PI_HI_f32 (0x1.45f306p-2f)
#define INVERSE_PI_LO_f32 (0x1.b9391p-27f)
#define HALF_PI_HI_f32 (0x1.921fb6p0f)
#define HALF_PI_LO_f32 (-0x1.777a5cp-25f)
#define HALF_PI_REST_f32 (-0x1.ee59dap-50f)

/* Approximation error 2^-27 */
FN f32 poly_sin_f32(f32 x) {
    f32 p = -0x1.991ae2p-13f;
    p = m_fma_f32(p, x, 0x1.1106c4p-7f);
    p = m_fma_f32(p, x, -0x1.555544p-3f);
    return p;
}

/* Approximation error 2^-32 */
FN f32 poly_cos_f32(f32 x) {
    f32 p = 0x1.99a02ap-16f;
    p = m_fma_f32(p, x, -0x1.6c0b14p-10f);
    p = m_fma_f32(p, x, 0x1.555548p-5f);
    p = m_fma_f32(p, x, -0x1p-1f);
    return p;
}

#define PI_HI_f64 (0x1.921fb54442d18p1)
#define PI_LO_f64 (0x1.1a62633145c07p-53)
#define INVERSE_PI_HI_f64 (0x1.45f306dc9c883p-2)
#define INVERSE_PI_LO_f64 (-0x1.6b01ec5417056p-56)
#define HALF_PI_HI_f64 (0x1.921fb54442d18p0)
#define HALF_PI_LO_f64 (0x1.1a62633145c07p-54)
#define HALF_PI_REST_f64 (-0x1.f1976b7ed8fbcp-110)

/* Approximation error 2^-57 */
FN f64 poly_sin_f64(f64 x) {
    f64 p = 0x1.5d8d1fe5b925cp-33;
    p = m_fma_f64(p, x, -0x1.ae5e5114a021p-26);
    p = m_fma_f64(p, x, 0x1.71de355b4ef37p-19);
    p = m_fma_f64(p, x, -0x1.a01a019beebd7p-13);
    p = m_fma_f64(p, x, 0x1.111111110f74cp-7);
    p = m_fma_f64(p, x, -0x1.5555555555548p-3);
    return p;
}

/* Approximation error 2^-63 */
FN f64 poly_cos_f64(f64 x) {
    f64 p = -0x1.8f9e5e0715346p-37;
    p = m_fma_f64(p, x, 0x1.1ee9cafdc81bp-29);
    p = m_fma_f64(p, x, -0x1.27e4f7d6c81dep-22);
    p = m_fma_f64(p, x, 0x1.a01a019c6647dp-16);
    p = m_fma_f64(p, x, -0x1.6c16c16c14e3cp-10);
    p = m_fma_f64(p, x, 0x1.555555555554ap-5);
    p = m_fma_f64(p, x, -0x1p-1);
    return p;
}

/* The bits of 2/pi, starting with the 64 before the point. */
TABLE u64 two_over_pi_words[20] = {
    0UL,
    11743562013128004905UL,
    18169587780923219392UL,
    15808362127397457985UL,
    18325537948574664033UL,
    13196794004601950944UL,
    452944820249399836UL,
    18311050168422213438UL,
    16754012890938950788UL,
    16833452818741296705UL,
    4148332274289687028UL,
    11278244420634880059UL,
    2303758334597371919UL,
    17235013589178936607UL,
    7869616827067468215UL,
    5712322887342352941UL,
    8441921394348257659UL,
    4397547296490951402UL,
    7780917995555872008UL,
    6197850593633725355UL,
};
