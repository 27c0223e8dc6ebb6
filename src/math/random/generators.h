/*
 * The generators of Salmon, Moraes, Dror and Shaw (2011). The key is the seed, and the counter is
 * the group and then the stream, low words first.
 */
#pragma once

#include "math/basics.h"

/* The 128 bits that one counter yields. */
typedef struct {
    u64 low, high;
} RandomBlock;

/* The blocks of consecutive groups: enough to keep a vector unit busy. */
enum { RANDOM_BATCH = 32 };
typedef struct {
    u64 low[RANDOM_BATCH], high[RANDOM_BATCH];
} RandomBatch;

FN RandomBlock random_block_of(const u32 *x) {
    RandomBlock block = {(u64)x[1] << 32 | x[0], (u64)x[3] << 32 | x[2]};
    return block;
}

#define T u32
#include "math/random/philox_rounds.inc"
#undef T
#define T u32v
#include "math/random/philox_rounds.inc"
#undef T

FN RandomBlock random_block_philox(u64 seed, u64 stream, u64 group) {
    u32 x[4] = {(u32)group, (u32)(group >> 32), (u32)stream, (u32)(stream >> 32)};
    m_philox_u32(&x, 1, seed);
    return random_block_of(x);
}

enum { PHILOX_VECTORS = 4 };

/* In explicit vectors, because compilers do not find the widening product by themselves. */
FN void random_batch_philox(u64 seed, u64 stream, u64 first_group, RandomBatch *batch) {
    u32v streams = hw_equal_u32v(stream), x[PHILOX_VECTORS][4];
    for (int start = 0; start < RANDOM_BATCH; start += PHILOX_VECTORS * HW_LANE_COUNT) {
        UNROLL
        for (int v = 0, i = start; v < PHILOX_VECTORS; v++, i += HW_LANE_COUNT) {
            x[v][0] = hw_counting_u32v(first_group + (u64)i);
            x[v][1] = x[v][0] >> 32;
            x[v][2] = streams;
            x[v][3] = streams >> 32;
        }
        m_philox_u32v(x, PHILOX_VECTORS, seed);
        UNROLL
        for (int v = 0, i = start; v < PHILOX_VECTORS; v++, i += HW_LANE_COUNT) {
            hw_store_u32v(batch->low + i, x[v][1] << 32 | (x[v][0] & 0xffffffffU));
            hw_store_u32v(batch->high + i, x[v][3] << 32 | (x[v][2] & 0xffffffffU));
        }
    }
}

/* One round. Its pairs are words 0 and `one`, and words 2 and `other`. */
FN void threefry_round(u32 *x, int one, u32 one_turn, int other, u32 other_turn) {
    x[0] += x[one];
    x[one] = m_rotate_u32(x[one], one_turn) ^ x[0];
    x[2] += x[other];
    x[other] = m_rotate_u32(x[other], other_turn) ^ x[2];
}

FN void threefry_add_key(u32 *x, const u32 *key, u32 number) {
    x[0] += key[number % 5];
    x[1] += key[(number + 1) % 5];
    x[2] += key[(number + 2) % 5];
    x[3] += key[(number + 3) % 5] + number;
}

/* Threefry4x32-20, with the upper half of its key zero. */
FN RandomBlock random_block_threefry(u64 seed, u64 stream, u64 group) {
    u32 key[5] = {(u32)seed, (u32)(seed >> 32), 0, 0, (u32)(seed ^ seed >> 32) ^ 0x1bd11bdaU};
    u32 x[4] = {(u32)group, (u32)(group >> 32), (u32)stream, (u32)(stream >> 32)};
    threefry_add_key(x, key, 0);
    UNROLL
    for (u32 number = 1; number <= 5; number++) {
        flag odd = number % 2 != 0;
        threefry_round(x, 1, odd ? 10 : 6, 3, odd ? 26 : 20);
        threefry_round(x, 3, odd ? 11 : 17, 1, odd ? 21 : 11);
        threefry_round(x, 1, odd ? 13 : 25, 3, odd ? 27 : 10);
        threefry_round(x, 3, odd ? 23 : 18, 1, odd ? 5 : 20);
        threefry_add_key(x, key, number);
    }
    return random_block_of(x);
}

FN void random_batch_threefry(u64 seed, u64 stream, u64 first_group, RandomBatch *batch) {
    VECTORIZE
    for (int i = 0; i < RANDOM_BATCH; i++) {
        RandomBlock block = random_block_threefry(seed, stream, first_group + (u64)i);
        batch->low[i] = block.low;
        batch->high[i] = block.high;
    }
}
