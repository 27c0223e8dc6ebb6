/* Counter-based random numbers. Element i of a draw depends on the key and on i alone. */
#ifndef BECK_RANDOM_H
#define BECK_RANDOM_H

#include "beck/types.h"

/* The counter-based generators. */
typedef enum bk_generator { BK_PHILOX, BK_THREEFRY } bk_generator;

/* A plain value. Two draws with one key use the same bits: derive a key for each. */
typedef struct bk_key {
    bk_generator generator;
    uint64_t seed;
    uint64_t stream;
    uint64_t offset; /* the element at which draws start, so that pieces equal the whole */
} bk_key;

/* The key of a seed, for either generator. */
static inline bk_key bk_key_for(bk_generator generator, uint64_t seed) {
    bk_key key = {generator, seed, 0, 0};
    return key;
}

/* A Philox4x32-10 key. */
static inline bk_key bk_seed(uint64_t seed) {
    return bk_key_for(BK_PHILOX, seed);
}

/* The same key, with its draws starting `elements` further on. */
static inline bk_key bk_skip(bk_key key, uint64_t elements) {
    key.offset += elements;
    return key;
}

/*
 * An independent key for each value of `step`: a number, or an integer array of one element, which
 * gives the same draws. The offset carries over. A key that descends from an array holds handles in
 * place of its seed and stream, and so lasts as long as an array made by the same call would.
 */
#define bk_fold_in(key, step) bk_fold_in_at(BK_HERE, BK_ITEMS(bk_key, key), BK_OPERAND_REF(step))
BK_API bk_key bk_fold_in_at(const char *site, const bk_key *key, const bk_operand *step);

/* Whether the key holds handles. If so, copies them out, for bk_keep, bk_leave or bk_release. */
BK_API bool bk_key_arrays(const bk_key *key, bk_array arrays[2]);

/* What bk_random draws. */
typedef enum bk_distribution { BK_BITS, BK_UNIFORM, BK_NORMAL } bk_distribution;

/* Random u32 or u64; f32 or f64 in [0, 1); finite standard normal f32 or f64. */
#define bk_random_bits(cx, key, dtype, shape) bk_random(cx, key, BK_BITS, dtype, shape)
#define bk_uniform(cx, key, dtype, shape) bk_random(cx, key, BK_UNIFORM, dtype, shape)
#define bk_normal(cx, key, dtype, shape) bk_random(cx, key, BK_NORMAL, dtype, shape)
#define bk_random(cx, key, distribution, dtype, shape) \
    bk_random_at(BK_HERE, cx, BK_ITEMS(bk_key, key), distribution, dtype, BK_ITEMS(bk_shape, shape))
BK_API bk_array bk_random_at(const char *site, bk_context cx, const bk_key *key,
                             bk_distribution distribution, bk_dtype dtype, const bk_shape *shape);

/* Integers from `low` up to but not including `high`, unbiased to 2^-32. The bounds are whole C
 * scalars of any type, so all of u64 is from 0 up to 0x1p64. */
#define bk_randint(cx, key, dtype, shape, low, high)                                            \
    bk_randint_between_at(BK_HERE, cx, BK_ITEMS(bk_key, key), dtype, BK_ITEMS(bk_shape, shape), \
                          BK_OPERAND_REF(low), BK_OPERAND_REF(high))
BK_API bk_array bk_randint_between_at(const char *site, bk_context cx, const bk_key *key,
                                      bk_dtype dtype, const bk_shape *shape, const bk_operand *low,
                                      const bk_operand *high);

/* An i64 array whose every run along the last axis, of extent n, is a permutation of 0 to n - 1. */
#define bk_permutation(cx, key, shape) \
    bk_permutation_at(BK_HERE, cx, BK_ITEMS(bk_key, key), BK_ITEMS(bk_shape, shape))
BK_API bk_array bk_permutation_at(const char *site, bk_context cx, const bk_key *key,
                                  const bk_shape *shape);

#endif
