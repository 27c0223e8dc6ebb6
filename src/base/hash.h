/* 128-bit hashes, wide enough to stand for what they hash. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t low, high;
} Hash;

Hash hash_bytes(const void *data, size_t bytes);
/* The hash of `first` followed by more data. */
Hash hash_extend(Hash first, const void *data, size_t bytes);
Hash hash_extend_string(Hash first, const char *string);

static inline bool hash_equal(Hash a, Hash b) {
    return a.low == b.low && a.high == b.high;
}
