/* Counts how often each digit occurs in each tile. */
#if GPU_SHAPED

KERNEL(RADIX_PARAMETERS) {
    SHARED u32 counts[DIGITS];
    Tile tile = find_tile(GROUP_ID, length, tile_length, tiles);
    GLOBAL const ELEMENT *elements = source + tile.row_start + tile.along;
    int count = (int)tile.count;

    ELEMENT own[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        own[i] = i * GROUP_SIZE + THREAD_ID < count ? elements[i * GROUP_SIZE + THREAD_ID] : 0;
    for (int digit = THREAD_ID; digit < DIGITS; digit += GROUP_SIZE)
        counts[digit] = 0;
    group_barrier();
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        if (i * GROUP_SIZE + THREAD_ID < count)
            atomic_add_u32(&counts[digit_of(own[i], shift)], 1);
    group_barrier();
    for (int digit = THREAD_ID; digit < DIGITS; digit += GROUP_SIZE)
        offsets[tile.first_offset + digit * tiles] = counts[digit];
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
