/* Random keys as nodes, and the draws that are made from them. */
#pragma once

#include "api/call.h"

#include "beck/random.h"

/* A bk_key whose seed and stream are u64 nodes of rank 0. */
typedef struct {
    bk_generator generator;
    Node *seed, *stream;
    uint64_t offset;
} Key;

/* The call must have met its context, unless the key holds arrays. */
Key call_key(Call *call, const bk_key *key);

/* A NODE_RANDOM. Only the shape is checked. */
Node *build_draw(Call *call, const Key *key, bk_distribution distribution, bk_dtype dtype,
                 const bk_shape *shape);
