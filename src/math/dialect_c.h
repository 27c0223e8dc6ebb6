/*
 * What src/math is written in, for C. dialect_opencl.h and dialect_cuda.h define the same names.
 * The library includes this file, and every kernel of the cpu back end starts with it.
 * docs/internals/math.md lists the compiler faults that it works around.
 */
#ifndef BECK_DIALECT_H
#define BECK_DIALECT_H

typedef unsigned char u8;
typedef int i32;
typedef unsigned int u32;
typedef long i64;
typedef unsigned long u64;
typedef float f32;
typedef double f64;
/* A bool in a register, 0 or 1. Narrower types would make vectorisers pack and unpack it. */
typedef int flag;

#ifdef FAST_MATH
/* In a kernel, where one call would keep a loop from vectorising. */
#define FN static inline __attribute__((always_inline, unused))
#else
#define FAST_MATH 0
#define FN static inline __attribute__((unused))
#endif
/* For rare paths and long loops, which should not bloat their callers. */
#define COLD_FN static __attribute__((noinline, unused))
#define TABLE static const __attribute__((unused))

#define UNROLL _Pragma("GCC unroll 32")
/* Promises that no trip of the loop reads what another wrote. */
#ifdef __clang__
#define VECTORIZE _Pragma("clang loop vectorize(assume_safety)")
#else
#define VECTORIZE _Pragma("GCC ivdep")
#endif
/* Marks a loop that folds floats into one variable, which a vectoriser must not reorder. */
#define IN_ORDER

/* Raw bits, which show a NaN's sign and payload. */
FN u32 hw_bits_f32(f32 value) {
    u32 bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}

FN u64 hw_bits_f64(f64 value) {
    u64 bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}

FN f32 hw_from_bits_f32(u32 bits) {
    f32 value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

FN f64 hw_from_bits_f64(u64 bits) {
    f64 value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

#define hw_fma_f32 __builtin_fmaf
#define hw_fma_f64 __builtin_fma
#define hw_sqrt_f32 __builtin_sqrtf
#define hw_sqrt_f64 __builtin_sqrt
#define hw_abs_f32 __builtin_fabsf
#define hw_abs_f64 __builtin_fabs
#define hw_rint_f32 __builtin_rintf
#define hw_rint_f64 __builtin_rint

/* Whether these are NVIDIA's approximations, which fast math takes as they are and exact math
 * refines just as its compiler does. If not, they are never called. */
#define HW_HAS_ESTIMATES 0
#define hw_estimate_reciprocal_f32(a) (1 / (a))
#define hw_estimate_rsqrt_f32(a) (1 / hw_sqrt_f32(a))
#define hw_estimate_sqrt_f32 __builtin_sqrtf
#define hw_estimate_exp2_f32 __builtin_exp2f
#define hw_estimate_log2_f32 __builtin_log2f
#define hw_estimate_sin_f32 __builtin_sinf
#define hw_estimate_cos_f32 __builtin_cosf

/* Whether these pass NaN on and put -0 below +0. If not, they are never called. */
#define HW_HAS_EXTREMES 0
#define hw_minimum_f32(a, b) (a)
#define hw_maximum_f32(a, b) (a)

/* Whether a cast to i32 and back is safe from becoming a truncation, which can give -0. */
#define HW_KEEPS_ROUND_TRIPS 1

/* Whether this conversion saturates and takes NaN to 0 by itself. */
#define HW_SATURATES 0
#define hw_i32_from_f32(a) ((i32)(a))

/* Whether floor and trunc vectorise. If not, they are built from rint. */
#if defined(__clang__) || defined(__aarch64__)
#define HW_HAS_FLOOR 1
#else
#define HW_HAS_FLOOR 0
#endif
#define hw_floor_f32 __builtin_floorf
#define hw_floor_f64 __builtin_floor
#define hw_trunc_f32 __builtin_truncf
#define hw_trunc_f64 __builtin_trunc

/* gcc fuses some products with their sums although told not to, but leaves an fma alone. */
#if defined(__FP_FAST_FMA) && !defined(__clang__) && !FAST_MATH
#define hw_mul_f32(a, b) __builtin_fmaf(a, b, -0.0F)
#define hw_mul_f64(a, b) __builtin_fma(a, b, -0.0)
#else
#define hw_mul_f32(a, b) ((a) * (b))
#define hw_mul_f64(a, b) ((a) * (b))
#endif

/* hw_select takes unsigned words. */
#ifdef __clang__
#define hw_neg_f32(a) (-(a))
#define hw_neg_f64(a) (-(a))
#define hw_select(condition, a, b) ((condition) ? (a) : (b))
#else
/* gcc folds a minus into an fma, which changes the sign of a zero. */
#define hw_neg_f32(a) hw_from_bits_f32(hw_bits_f32(a) ^ 0x80000000U)
#define hw_neg_f64(a) hw_from_bits_f64(hw_bits_f64(a) ^ 0x8000000000000000UL)
/* It also moves work into the arms of ?:, and then will not vectorise work that might trap. */
#define hw_select(condition, a, b) ((b) ^ (((a) ^ (b)) & -(__typeof__(a))(condition)))
#endif

/* Whether casts from 64-bit integers to f32 are correctly rounded and fast. hw_u64_from_* take
 * values from 0 up to but not including 2^64. */
#if defined(__AVX512DQ__) || defined(__aarch64__)
#define HW_CASTS_64_BITS 1
#define hw_f64_from_i64(a) ((f64)(a))
#define hw_f64_from_u64(a) ((f64)(a))
#define hw_u64_from_f64(a) ((u64)(a))
#else
#define HW_CASTS_64_BITS 0

/* Each half is planted in the significand of a power of two. Only the last addition rounds. */
FN f64 hw_f64_from_halves(u64 a, f64 bias) {
    if (FAST_MATH)
        return (f64)(u32)(a >> 32) * 0x1p32 - bias + (f64)(u32)a;
    f64 high = hw_from_bits_f64(hw_bits_f64(0x1p84) | a >> 32) - (0x1p84 + 0x1p52 + bias);
    return high + hw_from_bits_f64(hw_bits_f64(0x1p52) | (a & 0xffffffffU));
}
#define hw_f64_from_i64(a) hw_f64_from_halves((u64)(a) ^ 0x8000000000000000UL, 0x1p63)
#define hw_f64_from_u64(a) hw_f64_from_halves(a, 0)

FN u64 hw_u64_from_f64(f64 a) {
    u64 significand = hw_bits_f64(a) << 11 | 0x8000000000000000UL;
    u64 shift = 1086 - (hw_bits_f64(a) >> 52);
    return significand >> (shift & 63) & -(u64)(a >= 1);
}
#endif
#define hw_u64_from_f32(a) hw_u64_from_f64((f64)(a))

FN u32 hw_mul_hi_u32(u32 a, u32 b) {
    return (u32)((u64)a * b >> 32);
}
#define hw_mul_lo_u32(a, b) ((a) * (b))

/*
 * A vector of 32-bit words, each in the low half of a u64, which is where x86 wants the factors of
 * a widening product. The high halves may hold anything.
 */
#if defined(__AVX512F__)
#define HW_LANE_COUNT 8
#define HW_LANE_NUMBERS 0, 1, 2, 3, 4, 5, 6, 7
#elif defined(__AVX2__)
#define HW_LANE_COUNT 4
#define HW_LANE_NUMBERS 0, 1, 2, 3
#else
#define HW_LANE_COUNT 2
#define HW_LANE_NUMBERS 0, 1
#endif
typedef u64 u32v __attribute__((vector_size(8 * HW_LANE_COUNT)));
#define hw_equal_u32v(value) ((u32v){0} + (value))
#define hw_counting_u32v(first) ((u32v){HW_LANE_NUMBERS} + (first))

FN void hw_store_u32v(u64 *address, u32v value) {
    __builtin_memcpy(address, &value, sizeof value);
}

FN u32v hw_mul_lo_u32v(u32v a, u32 b) {
#if defined(__x86_64__) && !defined(__clang__)
    typedef int words __attribute__((vector_size(sizeof(u32v))));
    words x = (words)a, y = (words)hw_equal_u32v(b);
#if HW_LANE_COUNT == 8
    typedef long long products __attribute__((vector_size(sizeof(u32v))));
    return (u32v)__builtin_ia32_pmuludq512_mask(x, y, (products){0}, 0xff);
#elif HW_LANE_COUNT == 4
    return (u32v)__builtin_ia32_pmuludq256(x, y);
#else
    return (u32v)__builtin_ia32_pmuludq128(x, y);
#endif
#else
    return (a & 0xffffffffU) * b;
#endif
}
#define hw_mul_hi_u32v(a, b) (hw_mul_lo_u32v(a, b) >> 32)

/* By halves, because no vector unit has a 128-bit product. */
FN u64 hw_mul_hi_u64(u64 a, u64 b) {
    u64 a0 = a & 0xffffffffU, a1 = a >> 32, b0 = b & 0xffffffffU, b1 = b >> 32;
    u64 middle = a1 * b0 + (a0 * b0 >> 32);
    return a1 * b1 + (middle >> 32) + ((a0 * b1 + (middle & 0xffffffffU)) >> 32);
}

/* For b above 0. Vector units divide only floats, and f64 has enough bits to truncate rightly. */
FN u32 hw_div_u32(u32 a, u32 b) {
    return FAST_MATH ? a / b : (u32)((f64)a / (f64)b);
}

/* Each estimate falls short by under 2^-49 of the quotient, plus 1. */
FN u64 hw_div_u64(u64 a, u64 b) {
    if (FAST_MATH)
        return a / b;
    f64 reciprocal = (1 - 0x1p-50) / hw_f64_from_u64(b);
    u64 quotient = hw_u64_from_f64(hw_f64_from_u64(a) * reciprocal);
    quotient += hw_u64_from_f64(hw_f64_from_u64(a - quotient * b) * reciprocal);
    return quotient + (u64)(a - quotient * b >= b);
}

/* Without the customary final product, which gcc would turn into a scalar instruction. */
FN u32 hw_popcount_u32(u32 a) {
    a -= a >> 1 & 0x55555555U;
    a = (a & 0x33333333U) + (a >> 2 & 0x33333333U);
    a = (a + (a >> 4)) & 0x0f0f0f0fU;
    a += a >> 8;
    return (a + (a >> 16)) & 63;
}
#define hw_popcount_u64(a) (hw_popcount_u32((u32)(a)) + hw_popcount_u32((u32)((a) >> 32)))

/* From the exponent of a + 1/2, which gives 32 for 0. */
FN u32 hw_clz_u32(u32 a) {
    return 1054 - (u32)(hw_bits_f64((f64)a + 0.5) >> 52);
}

FN u32 hw_clz_u64(u64 a) {
    u32 high = (u32)(a >> 32), low = (u32)a;
    return hw_clz_u32(hw_select(high == 0, low, high)) + (u32)(high == 0) * 32;
}

#endif
