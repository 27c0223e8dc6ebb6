/* Repeatable random choices, by SplitMix64: independent of the generators under test. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Dice;

static inline uint64_t dice_bits(Dice *dice) {
    uint64_t bits = dice->state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return bits ^ (bits >> 31);
}

/* Unrelated dice for each pair of a seed and a purpose. */
static inline Dice dice_for(uint64_t seed, uint64_t purpose) {
    Dice dice = {seed};
    dice.state = dice_bits(&dice) + purpose;
    return (Dice){dice_bits(&dice)};
}

/* From `low` to `high`, both included. */
static inline int64_t dice_between(Dice *dice, int64_t low, int64_t high) {
    __extension__ unsigned __int128 span = (uint64_t)(high - low + 1);
    return low + (int64_t)(span * dice_bits(dice) >> 64);
}

static inline int dice_below(Dice *dice, int count) {
    return (int)dice_between(dice, 0, count - 1);
}

static inline bool dice_chance(Dice *dice, int percent) {
    return dice_below(dice, 100) < percent;
}

/* In [0, 1). */
static inline double dice_fraction(Dice *dice) {
    return (double)(dice_bits(dice) >> 11) * 0x1p-53;
}

#define DICE_PICK(dice, list) ((list)[dice_below(dice, (int)(sizeof(list) / sizeof((list)[0])))])
