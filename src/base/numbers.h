/* Small integer helpers. */
#pragma once

#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int64_t min_i64(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* For a count of at least 0 and a positive size. */
static inline int64_t divide_up(int64_t count, int64_t size) {
    return count / size + (count % size != 0);
}

/* Rounds towards minus infinity, for a positive divisor. */
static inline int64_t divide_down(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

static inline int64_t round_up(int64_t count, int64_t size) {
    return divide_up(count, size) * size;
}

/* The least power of two that is at least `value`. */
static inline int64_t power_of_two_above(int64_t value) {
    return value <= 1 ? 1 : INT64_C(2) << (63 - __builtin_clzll((uint64_t)value - 1));
}
