/*
 * The vocabulary of type-generic code. A .inc file of src/math is included once for each type, with
 * T defined as that type, and these macros follow T. None of them reaches a kernel's source.
 */
#pragma once

#include "math/dialect_c.h"

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)

/* M(add) is m_add_f32, HW(fma) is hw_fma_f32 and K(0.5) is 0.5F. */
#define M(name) PASTE(m_##name##_, T)
#define HW(name) PASTE(hw_##name##_, T)
#define K(literal) PASTE(LITERAL_, T)(literal)
#define LITERAL_f32(literal) literal##F
#define LITERAL_f64(literal) literal

/* Starts a function that fast math replaces, for f32 and where the hardware has estimates. */
#define FAST_FORM(estimate) PASTE(FAST_FORM_, T)(estimate)
#define FAST_FORM_f32(estimate)        \
    if (FAST_MATH && HW_HAS_ESTIMATES) \
    return estimate
#define FAST_FORM_f64(estimate) (void)0

/* UNSIGNED is as wide as T. WORD is the unsigned type of a register that holds a T. */
/* clang-format off */
#define TRAITS_flag(pick) TRAITS_u8(pick)
#define TRAITS_u8(pick)  pick( 8, 0, u8,  u32, 32, 0U,                           0xffU)
#define TRAITS_i32(pick) pick(32, 1, u32, u32, 32, (-0x7fffffff - 1),            0x7fffffff)
#define TRAITS_u32(pick) pick(32, 0, u32, u32, 32, 0U,                           0xffffffffU)
#define TRAITS_i64(pick) pick(64, 1, u64, u64, 64, (-0x7fffffffffffffffL - 1),   0x7fffffffffffffffL)
#define TRAITS_u64(pick) pick(64, 0, u64, u64, 64, 0UL,                          0xffffffffffffffffUL)
#define TRAITS_f32(pick) pick(32, 1, u32, u32, 32, (-0x1.fffffep127F),           0x1.fffffep127F)
#define TRAITS_f64(pick) pick(64, 1, u64, u64, 64, (-0x1.fffffffffffffp1023),    0x1.fffffffffffffp1023)
/* clang-format on */
#define TRAIT_0(a, b, c, d, e, f, g) a
#define TRAIT_1(a, b, c, d, e, f, g) b
#define TRAIT_2(a, b, c, d, e, f, g) c
#define TRAIT_3(a, b, c, d, e, f, g) d
#define TRAIT_4(a, b, c, d, e, f, g) e
#define TRAIT_5(a, b, c, d, e, f, g) f
#define TRAIT_6(a, b, c, d, e, f, g) g

#define WIDTH PASTE(TRAITS_, T)(TRAIT_0)
#define IS_SIGNED PASTE(TRAITS_, T)(TRAIT_1)
#define UNSIGNED PASTE(TRAITS_, T)(TRAIT_2)
#define WORD PASTE(TRAITS_, T)(TRAIT_3)
#define WORD_WIDTH PASTE(TRAITS_, T)(TRAIT_4)
#define LOWEST PASTE(TRAITS_, T)(TRAIT_5)
#define HIGHEST PASTE(TRAITS_, T)(TRAIT_6)
#define HW_WORD(name) PASTE(hw_##name##_, WORD)

/* The fields of a float. */
#define FRACTION_BITS PASTE(FRACTION_BITS_, T)
#define FRACTION_BITS_f32 23
#define FRACTION_BITS_f64 52
#define EXPONENT_BIAS PASTE(EXPONENT_BIAS_, T)
#define EXPONENT_BIAS_f32 127
#define EXPONENT_BIAS_f64 1023
#define SIGN_BIT PASTE(SIGN_BIT_, T)
#define SIGN_BIT_f32 0x80000000U
#define SIGN_BIT_f64 0x8000000000000000UL
#define INFINITY_BITS PASTE(INFINITY_BITS_, T)
#define INFINITY_BITS_f32 0x7f800000U
#define INFINITY_BITS_f64 0x7ff0000000000000UL
#define NAN_BITS PASTE(NAN_BITS_, T)
#define NAN_BITS_f32 0x7fc00000U
#define NAN_BITS_f64 0x7ff8000000000000UL
#define LEAST_NORMAL PASTE(LEAST_NORMAL_, T)
#define LEAST_NORMAL_f32 0x1p-126F
#define LEAST_NORMAL_f64 0x1p-1022
