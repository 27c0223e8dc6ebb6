/* DRAWS(X) expands X(name, type, place in a table) for each kind of NODE_RANDOM. */
#pragma once

/* clang-format off */
#define DRAWS_OF(X, generator, GENERATOR) \
    X(generator##_bits_u32,    u32, [GENERATOR][BK_BITS][BK_U32]) \
    X(generator##_bits_u64,    u64, [GENERATOR][BK_BITS][BK_U64]) \
    X(generator##_uniform_f32, f32, [GENERATOR][BK_UNIFORM][BK_F32]) \
    X(generator##_uniform_f64, f64, [GENERATOR][BK_UNIFORM][BK_F64]) \
    X(generator##_normal_f32,  f32, [GENERATOR][BK_NORMAL][BK_F32]) \
    X(generator##_normal_f64,  f64, [GENERATOR][BK_NORMAL][BK_F64])
#define DRAWS(X) DRAWS_OF(X, philox, BK_PHILOX) DRAWS_OF(X, threefry, BK_THREEFRY)
/* clang-format on */
