/* Counts the true elements in each chunk of a mask. */
KERNEL(i64 count, GLOBAL const u8 *mask, GLOBAL INDEX *counts) {
    FOR_EACH_ITEM(chunk, parts_of(count, CHUNK)) {
        i64 end = lesser((chunk + 1) * CHUNK, count);
        u32 found = 0;
        for (i64 i = chunk * CHUNK; i < end; i++)
            found += mask[i];
        counts[chunk] = found;
    }
}
