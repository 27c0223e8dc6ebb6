/*
 * What src/math is written in, for C. dialect_opencl.h and dialect_cuda.h define the same names.
 * The library includes this file, and every kernel of the cpu back end starts with it.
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

#define FN static inline __attribute__((always_inline, unused))
/* For rare paths, which should not bloat their callers. */
#define COLD_FN static __attribute__((noinline, unused))
#define TABLE static const __attribute__((unused))

#define UNROLL _Pragma("GCC unroll 32")
/* Promises that no trip of the loop reads what another wrote. */
#ifdef __clang__
#define VECTORIZE _Pragma("clang loop vectorize(assume_safety)")
#else
#define VECTORIZE _Pragma("GCC ivdep")
#endif

#define hw_fma_f32 __builtin_fmaf
#define hw_fma_f64 __builtin_fma
#define hw_sqrt_f32 __builtin_sqrtf
#define hw_sqrt_f64 __builtin_sqrt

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

#endif
