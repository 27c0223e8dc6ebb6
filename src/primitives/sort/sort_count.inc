/* Counts how often each digit occurs in each tile. */
#if GPU_SHAPED

KERNEL(RADIX_PARAMETERS) {
    SHARED u32 counts[DIGITS + 1]; /* The last is for places past the end. */
    Tile tile = find_tile(GROUP_ID, length, tile_length, tiles);
    source += tile.row_start + tile.along + THREAD_ID;
    int left = (int)tile.count - THREAD_ID;

    ELEMENT own[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        own[i] = i * GROUP_SIZE < left ? source[i * GROUP_SIZE] : 0;
    FOR_OWN_DIGITS(digit) {
        counts[digit] = 0;
    }
    group_barrier();
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        atomic_add_u32(counts + (i * GROUP_SIZE < left ? digit_of(own[i], shift) : DIGITS), 1);
    group_barrier();
    FOR_OWN_DIGITS(digit) {
        offsets[tile.first_offset + digit * tiles] = counts[digit];
    }
}

#else

/* Digits are found a batch at a time, which vectorises. */
#define BATCH 256

KERNEL(RADIX_PARAMETERS) {
    FOR_EACH_ITEM(number, rows * tiles) {
        Tile tile = find_tile(number, length, tile_length, tiles);
        GLOBAL const ELEMENT *elements = source + tile.row_start + tile.along;
        INDEX counts[DIGITS];
        for (int digit = 0; digit < DIGITS; digit++)
            counts[digit] = 0;
        for (i64 done = 0; done < tile.count; done += BATCH) {
            int count = (int)lesser(tile.count - done, BATCH);
            u32 digits[BATCH];
            for (int i = 0; i < count; i++)
                digits[i] = digit_of(elements[done + i], shift);
            for (int i = 0; i < count; i++)
                counts[digits[i]]++;
        }
        for (int digit = 0; digit < DIGITS; digit++)
            offsets[tile.first_offset + digit * tiles] = counts[digit];
    }
}

#endif
