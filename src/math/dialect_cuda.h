/*
 * What src/math is written in, for CUDA. dialect_c.h explains the names. No pragma turns
 * contraction off: the back end passes --fmad=false.
 */
typedef unsigned char u8;
typedef int i32;
typedef unsigned int u32;
typedef long long i64;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;
typedef int flag;

#define FN static __device__ __forceinline__
#define COLD_FN static __device__ __noinline__
#define TABLE static __device__ const

#define UNROLL _Pragma("unroll")
#define VECTORIZE
#define IN_ORDER

#define hw_bits_f32 __float_as_uint
#define hw_bits_f64(a) ((u64)__double_as_longlong(a))
#define hw_from_bits_f32 __uint_as_float
#define hw_from_bits_f64(a) __longlong_as_double((i64)(a))

#define hw_fma_f32 fmaf
#define hw_fma_f64(a, b, c) fma((f64)(a), (f64)(b), (f64)(c))
#define hw_sqrt_f32 sqrtf
#define hw_sqrt_f64(a) sqrt((f64)(a))
#define hw_abs_f32 fabsf
#define hw_abs_f64(a) fabs((f64)(a))
#define hw_rint_f32 rintf
#define hw_rint_f64(a) rint((f64)(a))

#define HW_KEEPS_ROUND_TRIPS 1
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

#define HW_HAS_EXTREMES (__CUDA_ARCH__ >= 800)

#define HW_EXTREME(name, instruction)                               \
    FN f32 hw_##name##_f32(f32 a, f32 b) {                          \
        asm(instruction ".NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b)); \
        return a;                                                   \
    }
HW_EXTREME(minimum, "min")
HW_EXTREME(maximum, "max")

#define HW_HAS_FLOOR 1
#define hw_floor_f32 floorf
#define hw_floor_f64(a) floor((f64)(a))
#define hw_trunc_f32 truncf
#define hw_trunc_f64(a) trunc((f64)(a))

#define hw_mul_f32(a, b) ((a) * (b))
#define hw_mul_f64(a, b) ((a) * (b))
#define hw_neg_f32(a) (-(a))
#define hw_neg_f64(a) (-(a))
#define hw_select(condition, a, b) ((condition) ? (a) : (b))

#define HW_CASTS_64_BITS 1
#define hw_f64_from_i64(a) ((f64)(a))
#define hw_f64_from_u64(a) ((f64)(a))
#define hw_u64_from_f32(a) ((u64)(a))
#define hw_u64_from_f64(a) ((u64)(a))

typedef u64 u32v;
#define HW_LANE_COUNT 1
#define hw_equal_u32v(value) (value)
#define hw_counting_u32v(first) (first)
#define hw_store_u32v(address, value) (*(address) = (value))
#define hw_mul_lo_u32v(a, b) ((u64)(u32)(a) * (b))
#define hw_mul_hi_u32v(a, b) (hw_mul_lo_u32v(a, b) >> 32)

#define hw_mul_lo_u32(a, b) ((a) * (b))
#define hw_mul_hi_u32 __umulhi
#define hw_mul_hi_u64 __umul64hi
#define hw_div_u32(a, b) ((a) / (b))
#define hw_div_u64(a, b) ((a) / (b))
#define hw_popcount_u32(a) ((u32)__popc(a))
#define hw_popcount_u64(a) ((u32)__popcll(a))
#define hw_clz_u32(a) ((u32)__clz((i32)(a)))
#define hw_clz_u64(a) ((u32)__clzll((i64)(a)))
