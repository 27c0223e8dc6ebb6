/* Generated from scripts/sollya/erf.sollya, which says what each of these approximates. */
#pragma once
/* clang-format off */

#define SQRT_PI_f32 (0x1.c5bf8ap0f)
#define SQRT_2PI_f32 (0x1.40d932p1f)
#define NORMAL_PEAK_f32 (0x1.988454p-2f)
#define ERFC_END_f32 (0x1.44p3f)
#define NORMAL_END_f32 (0x1.c8p3f)

/* Approximation error 2^-29 */
FN f32 poly_erf_f32(f32 x) {
    f32 p = 0x1.4c5cb4p-14f;
    p = m_fma_f32(p, x, -0x1.a5197ap-11f);
    p = m_fma_f32(p, x, 0x1.542fecp-8f);
    p = m_fma_f32(p, x, -0x1.b7fec4p-6f);
    p = m_fma_f32(p, x, 0x1.ce2d52p-4f);
    p = m_fma_f32(p, x, -0x1.81274p-2f);
    p = m_fma_f32(p, x, 0x1.06eba8p-3f);
    return p;
}

/* Approximation error 2^-29 */
FN f32 poly_normal_centre_f32(f32 x) {
    f32 p = 0x1.d6bf66p-22f;
    p = m_fma_f32(p, x, -0x1.29cd18p-17f);
    p = m_fma_f32(p, x, 0x1.e1143cp-14f);
    p = m_fma_f32(p, x, -0x1.371ec8p-10f);
    p = m_fma_f32(p, x, 0x1.46cee4p-7f);
    p = m_fma_f32(p, x, -0x1.105832p-4f);
    p = m_fma_f32(p, x, -0x1.949f44p-27f);
    return p;
}

/* Approximation error 2^-24 */
FN f32 poly_erfc_n_f32(f32 x) {
    f32 p = 0x1.22de6p-5f;
    p = m_fma_f32(p, x, 0x1.f2ac12p-3f);
    p = m_fma_f32(p, x, 0x1.86a9dap-1f);
    p = m_fma_f32(p, x, 0x1.451b96p0f);
    p = m_fma_f32(p, x, 0x1p0f);
    return p;
}
FN f32 poly_erfc_m_f32(f32 x) {
    f32 p = 0x1.939d2cp-18f;
    p = m_fma_f32(p, x, 0x1.003788p-5f);
    p = m_fma_f32(p, x, 0x1.bf17dap-3f);
    p = m_fma_f32(p, x, 0x1.407304p-1f);
    p = m_fma_f32(p, x, 0x1p0f);
    return p;
}

/* Approximation error 2^-24 */
FN f32 poly_normal_n_f32(f32 x) {
    f32 p = 0x1.26d05ep-7f;
    p = m_fma_f32(p, x, 0x1.63b7c6p-4f);
    p = m_fma_f32(p, x, 0x1.88db9p-2f);
    p = m_fma_f32(p, x, 0x1.cd28e6p-1f);
    p = m_fma_f32(p, x, 0x1p0f);
    return p;
}
FN f32 poly_normal_m_f32(f32 x) {
    f32 p = 0x1.82a16ap-19f;
    p = m_fma_f32(p, x, 0x1.6f6188p-6f);
    p = m_fma_f32(p, x, 0x1.c2cfe2p-3f);
    p = m_fma_f32(p, x, 0x1.c7f5aep-1f);
    p = m_fma_f32(p, x, 0x1p1f);
    return p;
}

/* Approximation error 2^-15 */
FN f32 poly_quantile_upper_f32(f32 x) {
    f32 p = 0x1.6365cep1f;
    p = m_fma_f32(p, x, 0x1.549dbp2f);
    p = m_fma_f32(p, x, -0x1.761d26p1f);
    p = m_fma_f32(p, x, -0x1.6dd06cp1f);
    return p;
}
FN f32 poly_quantile_lower_f32(f32 x) {
    f32 p = 0x1.90a36ap-13f;
    p = m_fma_f32(p, x, 0x1.f4c5p0f);
    p = m_fma_f32(p, x, 0x1.f4c782p1f);
    p = m_fma_f32(p, x, 0x1p0f);
    return p;
}

#define SQRT_PI_f64 (0x1.c5bf891b4ef6bp0)
#define SQRT_2PI_f64 (0x1.40d931ff62706p1)
#define NORMAL_PEAK_f64 (0x1.9884533d43651p-2)
#define ERFC_END_f64 (0x1.b4p4)
#define NORMAL_END_f64 (0x1.34p5)

/* Approximation error 2^-56 */
FN f64 poly_erf_f64(f64 x) {
    f64 square = m_mul_f64(x, x);
    f64 p = 0x1.2978304266ff7p-34;
    p = m_fma_f64(p, square, 0x1.fc78cbccf6129p-27);
    p = m_fma_f64(p, square, 0x1.b9ee95850f6f5p-20);
    p = m_fma_f64(p, square, 0x1.f9a335388d2f5p-14);
    p = m_fma_f64(p, square, 0x1.565bcd12991cp-8);
    f64 rest = -0x1.46794feb16f44p-30;
    rest = m_fma_f64(rest, square, -0x1.5f9828c55da45p-23);
    rest = m_fma_f64(rest, square, -0x1.f4d333884b5cap-17);
    rest = m_fma_f64(rest, square, -0x1.c02db49b09506p-11);
    rest = m_fma_f64(rest, square, -0x1.b82ce312abf08p-6);
    p = m_fma_f64(p, x, rest);
    p = m_fma_f64(p, x, 0x1.ce2f21a04362dp-4);
    p = m_fma_f64(p, x, -0x1.812746b0379fdp-2);
    p = m_fma_f64(p, x, 0x1.06eba8214db69p-3);
    return p;
}

/* Approximation error 2^-62 */
FN f64 poly_normal_centre_f64(f64 x) {
    f64 square = m_mul_f64(x, x);
    f64 p = 0x1.7673eecc94355p-48;
    p = m_fma_f64(p, square, 0x1.64652e9459551p-38);
    p = m_fma_f64(p, square, 0x1.3873e3cdb3a4ep-29);
    p = m_fma_f64(p, square, 0x1.658a1e6685037p-21);
    p = m_fma_f64(p, square, 0x1.e42b0d5152e92p-14);
    f64 rest = -0x1.bb838ef4fb01ap-43;
    rest = m_fma_f64(rest, square, -0x1.f09955003e3c3p-34);
    rest = m_fma_f64(rest, square, -0x1.62221fe52744bp-25);
    rest = m_fma_f64(rest, square, -0x1.3ce8faabb1bb8p-17);
    rest = m_fma_f64(rest, square, -0x1.37403f6b9f035p-10);
    p = m_fma_f64(p, x, rest);
    p = m_fma_f64(p, x, 0x1.46d042976918p-7);
    p = m_fma_f64(p, x, -0x1.1058377e2ceep-4);
    p = m_fma_f64(p, x, -0x1.cc33ddf04a04cp-56);
    return p;
}

/* Approximation error 2^-56 */
FN f64 poly_erfc_n_f64(f64 x) {
    f64 square = m_mul_f64(x, x);
    f64 p = 0x1.08456d0cf54b4p-16;
    p = m_fma_f64(p, square, 0x1.e02199eb2ad9fp-9);
    p = m_fma_f64(p, square, 0x1.ebf2b40c5977bp-4);
    p = m_fma_f64(p, square, 0x1.18197fa2c871dp0);
    f64 rest = 0x1.6750f5ade4e64p-12;
    rest = m_fma_f64(rest, square, 0x1.99fcb536830ap-6);
    rest = m_fma_f64(rest, square, 0x1.afa6cfe33e318p-2);
    rest = m_fma_f64(rest, square, 0x1.09c681679449ep1);
    p = m_fma_f64(p, x, rest);
    p = m_fma_f64(p, x, 0x1.6273d22cc1835p1);
    p = m_fma_f64(p, x, 0x1.2eb4ce15903f4p1);
    p = m_fma_f64(p, x, 0x1p0);
    return p;
}
FN f64 poly_erfc_m_f64(f64 x) {
    f64 square = m_mul_f64(x, x);
    f64 p = 0x1.51ada9e92a66bp-54;
    p = m_fma_f64(p, square, 0x1.3e6f8c583295fp-12);
    p = m_fma_f64(p, square, 0x1.665db8b9b3018p-6);
    p = m_fma_f64(p, square, 0x1.689c34dfe23a9p-2);
    f64 rest = 0x1.d468934747e5fp-17;
    rest = m_fma_f64(rest, square, 0x1.a7aceeeda9ba2p-9);
    rest = m_fma_f64(rest, square, 0x1.a6d2cd2518d4p-4);
    rest = m_fma_f64(rest, square, 0x1.be0db98fb849cp-1);
    p = m_fma_f64(p, x, rest);
    p = m_fma_f64(p, x, 0x1.84ec5c6ba3e31p0);
    p = m_fma_f64(p, x, 0x1.b8878813fb3eap0);
    p = m_fma_f64(p, x, 0x1p0);
    return p;
}

/* Approximation error 2^-56 */
FN f64 poly_normal_n_f64(f64 x) {
    f64 square = m_mul_f64(x, x);
    f64 p = 0x1.f98d84d7fa72cp-22;
    p = m_fma_f64(p, square, 0x1.d1603d743d038p-13);
    p = m_fma_f64(p, square, 0x1.e16f3ccb8b42p-7);
    p = m_fma_f64(p, square, 0x1.14416ca673b6p-2);
    f64 rest = 0x1.e99b6b0f9f566p-17;
    rest = m_fma_f64(rest, square, 0x1.1a6f1fd44e221p-9);
    rest = m_fma_f64(rest, square, 0x1.2bea5bb0cb511p-4);
    rest = m_fma_f64(rest, square, 0x1.74000efff6c9ep-1);
    p = m_fma_f64(p, x, rest);
    p = m_fma_f64(p, x, 0x1.5ffc894afe096p0);
    p = m_fma_f64(p, x, 0x1.aa89a65e2e1edp0);
    p = m_fma_f64(p, x, 0x1p0);
    return p;
}
FN f64 poly_normal_m_f64(f64 x) {
    f64 square = m_mul_f64(x, x);
    f64 p = 0x1.a86a60087444cp-58;
    p = m_fma_f64(p, square, 0x1.32d0d52914319p-15);
    p = m_fma_f64(p, square, 0x1.5d2f4503ee229p-8);
    p = m_fma_f64(p, square, 0x1.628399037dc7ap-3);
    f64 rest = 0x1.3ccee8da71d3p-20;
    rest = m_fma_f64(rest, square, 0x1.2264c1fdeca24p-11);
    rest = m_fma_f64(rest, square, 0x1.24ad6feb06e19p-5);
    rest = m_fma_f64(rest, square, 0x1.37532a5d2f34bp-1);
    p = m_fma_f64(p, x, rest);
    p = m_fma_f64(p, x, 0x1.8168105ff7caep0);
    p = m_fma_f64(p, x, 0x1.35f29dfd6d60fp1);
    p = m_fma_f64(p, x, 0x1p1);
    return p;
}

/* Approximation error 2^-20 */
FN f64 poly_quantile_upper_f64(f64 x) {
    f64 p = 0x1.5369a86eb823p-2;
    p = m_fma_f64(p, x, 0x1.3cabcbf00b2f7p2);
    p = m_fma_f64(p, x, 0x1.e7c76b26ced7bp3);
    p = m_fma_f64(p, x, 0x1.11e6b7da39762p2);
    p = m_fma_f64(p, x, -0x1.a7a63c274a7d6p3);
    p = m_fma_f64(p, x, -0x1.a01491e573da5p1);
    return p;
}
FN f64 poly_quantile_lower_f64(f64 x) {
    f64 p = 0x1.51c83977d1256p-22;
    p = m_fma_f64(p, x, 0x1.dfeae2b321c27p-3);
    p = m_fma_f64(p, x, 0x1.c0482ec9f3fccp1);
    p = m_fma_f64(p, x, 0x1.6b798db8d700dp3);
    p = m_fma_f64(p, x, 0x1.112b64f92ba53p3);
    p = m_fma_f64(p, x, 0x1p0);
    return p;
}
