/* The elements of one GENERATOR, DISTRIBUTION and type T, in the forms that kernels need. */

#define KIND PASTE(DISTRIBUTION, PASTE(_, T))
#define DRAW(form) PASTE(PASTE(random_##form##_, GENERATOR), PASTE(_, KIND))
#define BLOCK PASTE(random_block_, GENERATOR)
#define PAIR PASTE(random_pair_, KIND)
#define PER_GROUP (128 / WIDTH)

FN void DRAW(unpack)(u64 low, u64 high, T *out) {
#if WIDTH == 32
    PAIR((u32)low, (u32)(low >> 32), out);
    PAIR((u32)high, (u32)(high >> 32), out + 2);
#else
    PAIR(low, high, out);
#endif
}

/* The 16 bytes of elements of one group. */
FN void DRAW(group)(u64 seed, u64 stream, u64 group, T *out) {
    RandomBlock block = BLOCK(seed, stream, group);
    DRAW(unpack)(block.low, block.high, out);
}

/* Element i, counted from first_group. It selects, because a GPU would index an array in memory. */
FN T DRAW(element)(u64 seed, u64 stream, u64 first_group, u64 i) {
    RandomBlock block = BLOCK(seed, stream, first_group + i / PER_GROUP);
    T pair[2];
#if WIDTH == 32
    u64 words = m_select_u64((i & 2) != 0, block.high, block.low);
    PAIR((u32)words, (u32)(words >> 32), pair);
#else
    PAIR(block.low, block.high, pair);
#endif
    return M(select)((i & 1) != 0, pair[1], pair[0]);
}

/* The elements of RANDOM_BATCH groups. One copy of this serves all the draws of a kernel. */
COLD_FN void DRAW(batch)(u64 seed, u64 stream, u64 first_group, T *out) {
    RandomBatch batch;
    PASTE(random_batch_, GENERATOR)(seed, stream, first_group, &batch);
    VECTORIZE
    for (i64 i = 0; i < RANDOM_BATCH; i++)
        DRAW(unpack)(batch.low[i], batch.high[i], out + i * PER_GROUP);
}

/* `count` elements from element i on. Whole batches that start at a group are not copied. */
FN void DRAW(strip)(u64 seed, u64 stream, u64 first_group, u64 i, T *out, int count) {
    int size = RANDOM_BATCH * PER_GROUP;
    u64 group = first_group + i / PER_GROUP;
    for (int at = -(int)(i % PER_GROUP); at < count; at += size, group += RANDOM_BATCH) {
        if (at >= 0 && at + size <= count) {
            DRAW(batch)(seed, stream, group, out + at);
            continue;
        }
        T spare[RANDOM_BATCH * PER_GROUP];
        DRAW(batch)(seed, stream, group, spare);
        for (int j = m_maximum_i32(at, 0), end = m_minimum_i32(at + size, count); j < end; j++)
            out[j] = spare[j - at];
    }
}

#undef KIND
#undef DRAW
#undef BLOCK
#undef PAIR
#undef PER_GROUP
