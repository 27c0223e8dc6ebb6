/* Repeatable choices, so that a kernel meets the same problems in every process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Starts as any number. */
typedef struct {
    uint64_t state;
} Rng;

/* Two steps of Knuth's MMIX generator, whose upper halves are the random ones. */
static inline uint64_t rng_bits(Rng *rng) {
    uint64_t bits = 0;
    for (int half = 0; half < 2; half++) {
        rng->state = rng->state * UINT64_C(6364136223846793005) + 1442695040888963407U;
        bits = bits << 32 | rng->state >> 32;
    }
    return bits;
}

/* From 0 to below `count`, which is positive. */
static inline int64_t rng_below(Rng *rng, int64_t count) {
    return (int64_t)(rng_bits(rng) % (uint64_t)count);
}

static inline bool rng_one_in(Rng *rng, int count) {
    return rng_below(rng, count) == 0;
}
