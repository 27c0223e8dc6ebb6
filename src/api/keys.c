/* Key derivation, as docs/random.md defines it. */
#include "beck/random.h"

#include "math/random/generators.h"

/* Changes the seed, so that a derived key is not made of bits that its parent's draws show. */
#define DERIVATION_MARK 0x6a09e667f3bcc908UL

/* A generator permutes its counters, so no two steps give one key. */
bk_key bk_derive_key(const bk_key *key, uint64_t step) {
    bk_key derived = *key;
    u64 seed = key->seed ^ DERIVATION_MARK;
    RandomBlock block = key->generator == BK_THREEFRY
                            ? random_block_threefry(seed, key->stream, step)
                            : random_block_philox(seed, key->stream, step);
    derived.seed = block.low;
    derived.stream = block.high;
    return derived;
}
