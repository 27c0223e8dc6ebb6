/* Repeatable choices, so that a kernel meets the same problems in every process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Starts as any number. */
typedef struct {
    uint64_t state;
} Chance;

/* Two steps of Knuth's MMIX generator, whose upper halves are the random ones. */
static inline uint64_t chance_bits(Chance *chance) {
    uint64_t bits = 0;
    for (int half = 0; half < 2; half++) {
        chance->state = chance->state * UINT64_C(6364136223846793005) + 1442695040888963407U;
        bits = bits << 32 | chance->state >> 32;
    }
    return bits;
}

/* From 0 to below `count`, which is positive. */
static inline int64_t chance_below(Chance *chance, int64_t count) {
    return (int64_t)(chance_bits(chance) % (uint64_t)count);
}

static inline bool chance_one_in(Chance *chance, int count) {
    return chance_below(chance, count) == 0;
}
