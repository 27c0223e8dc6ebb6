/* What src/math is written in, for OpenCL C 1.2. dialect_c.h explains the names. */
#pragma OPENCL FP_CONTRACT OFF
#if FAST_MATH
#pragma OPENCL FP_CONTRACT ON
#endif

typedef uchar u8;
typedef int i32;
typedef uint u32;
typedef long i64;
typedef ulong u64;
typedef float f32;
#if HAS_F64
typedef double f64;
#endif
typedef int flag;

#define FN static inline __attribute__((always_inline))
#define COLD_FN static __attribute__((noinline))
#define TABLE __constant

#define UNROLL _Pragma("unroll")
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define VECTORIZE _Pragma("clang loop vectorize(assume_safety)")
#else
#define VECTORIZE
#endif
/* Intel's CPU runtime splits a sum over lanes unasked, and does not say what it compiles for. */
#if defined(__clang__) && !defined(__NV_CL_C_VERSION)
#define IN_ORDER _Pragma("clang loop vectorize(disable) interleave(disable)")
#else
#define IN_ORDER
#endif

#define hw_bits_f32(a) as_uint((f32)(a))
#define hw_bits_f64(a) as_ulong((f64)(a))
#define hw_from_bits_f32(a) as_float((u32)(a))
#define hw_from_bits_f64(a) as_double((u64)(a))

#define hw_fma_f32(a, b, c) fma((f32)(a), (f32)(b), (f32)(c))
#define hw_fma_f64(a, b, c) fma((f64)(a), (f64)(b), (f64)(c))
#define hw_sqrt_f32(a) sqrt((f32)(a))
#define hw_sqrt_f64(a) sqrt((f64)(a))
#define hw_abs_f32(a) fabs((f32)(a))
#define hw_abs_f64(a) fabs((f64)(a))
#define hw_rint_f32(a) rint((f32)(a))
#define hw_rint_f64(a) rint((f64)(a))

#define HW_KEEPS_ROUND_TRIPS 0 /* Intel's CPU runtime does not */

#ifdef __NV_CL_C_VERSION
#define HW_SATURATES 1
FN i32 hw_i32_from_f32(f32 a) {
    i32 result;
    asm("cvt.rzi.s32.f32 %0, %1;" : "=r"(result) : "f"(a));
    return result;
}

#define HW_HAS_ESTIMATES 1

#define HW_ESTIMATE(name, instruction)                        \
    FN f32 hw_estimate_##name##_f32(f32 a) {                  \
        asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(a)); \
        return a;                                             \
    }
HW_ESTIMATE(reciprocal, "rcp")
HW_ESTIMATE(rsqrt, "rsqrt")
HW_ESTIMATE(sqrt, "sqrt")
HW_ESTIMATE(exp2, "ex2")
HW_ESTIMATE(log2, "lg2")
HW_ESTIMATE(sin, "sin")
HW_ESTIMATE(cos, "cos")

#define HW_HAS_EXTREMES 1

#define HW_EXTREME(name, instruction)                                         \
    FN f32 hw_##name##_f32(f32 a, f32 b) {                                    \
        f32 extreme;                                                          \
        asm(instruction ".f32 %0, %1, %2;" : "=f"(extreme) : "f"(a), "f"(b)); \
        return isunordered(a, b) ? NAN : extreme;                             \
    }
HW_EXTREME(minimum, "min")
HW_EXTREME(maximum, "max")
#else
#define HW_HAS_EXTREMES 0
#define hw_minimum_f32(a, b) (a)
#define hw_maximum_f32(a, b) (a)
#define HW_SATURATES 0
#define hw_i32_from_f32(a) ((i32)(a))
#define HW_HAS_ESTIMATES 0
#define hw_estimate_reciprocal_f32(a) (1 / (a))
#define hw_estimate_rsqrt_f32(a) (1 / hw_sqrt_f32(a))
#define hw_estimate_sqrt_f32 native_sqrt
#define hw_estimate_exp2_f32 native_exp2
#define hw_estimate_log2_f32 native_log2
#define hw_estimate_sin_f32 native_sin
#define hw_estimate_cos_f32 native_cos
#endif

#define HW_HAS_FLOOR 1
#define hw_floor_f32(a) floor((f32)(a))
#define hw_floor_f64(a) floor((f64)(a))
#define hw_trunc_f32(a) trunc((f32)(a))
#define hw_trunc_f64(a) trunc((f64)(a))

#define hw_mul_f32(a, b) ((a) * (b))
#define hw_mul_f64(a, b) ((a) * (b))
#define hw_neg_f32(a) (-(a))
#define hw_neg_f64(a) (-(a))
#define hw_select(condition, a, b) ((condition) ? (a) : (b))

/* Some implementations go by way of f64, and so round twice. */
#ifdef __NV_CL_C_VERSION
#define HW_CASTS_64_BITS 1
#else
#define HW_CASTS_64_BITS 0
#endif
#define hw_f64_from_i64(a) ((f64)(a))
#define hw_f64_from_u64(a) ((f64)(a))
#define hw_u64_from_f32(a) ((u64)(a))
#define hw_u64_from_f64(a) ((u64)(a))

typedef ulong8 u32v;
#define HW_LANE_COUNT 8
#define hw_equal_u32v(value) ((u32v)(value))
#define hw_counting_u32v(first) ((u32v)(0, 1, 2, 3, 4, 5, 6, 7) + (first))
#define hw_store_u32v(address, value) vstore8(value, 0, address)
#define hw_mul_lo_u32v(a, b) (((a) & (u64)0xffffffffU) * (u64)(b))
#define hw_mul_hi_u32v(a, b) (hw_mul_lo_u32v(a, b) >> 32)

#define hw_mul_lo_u32(a, b) ((a) * (b))
#define hw_mul_hi_u32(a, b) mul_hi((u32)(a), (u32)(b))
#define hw_mul_hi_u64(a, b) mul_hi((u64)(a), (u64)(b))
#define hw_div_u32(a, b) ((a) / (b))
#define hw_div_u64(a, b) ((a) / (b))
#define hw_popcount_u32(a) popcount((u32)(a))
#define hw_popcount_u64(a) ((u32)popcount((u64)(a)))
#define hw_clz_u32(a) clz((u32)(a))
#define hw_clz_u64(a) ((u32)clz((u64)(a)))
