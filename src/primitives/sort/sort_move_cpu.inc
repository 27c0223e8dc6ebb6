/* Moves each element of a tile to the next free place for its digit. */
#define BATCH 256
/* There are too many streams for the processor to follow, so each asks for its next cache line. */
#define LINE 64

KERNEL(RADIX_PARAMETERS, GLOBAL const INDEX *old_positions, GLOBAL ELEMENT *elements,
       GLOBAL POSITION *positions) {
    FOR_EACH_ITEM(number, rows * tiles) {
        Tile tile = find_tile(number, length, tile_length, tiles);
        INDEX next[DIGITS];
        for (int digit = 0; digit < DIGITS; digit++)
            next[digit] = offsets[tile.first_offset + digit * tiles];

        for (i64 done = 0; done < tile.count; done += BATCH) {
            i64 along = tile.along + done, first = tile.row_start + along;
            int count = (int)lesser(tile.count - done, BATCH);
            u32 digits[BATCH];
            for (int i = 0; i < count; i++)
                digits[i] = digit_of(source[first + i], shift);
            for (int i = 0; i < count; i++) {
                i64 to = tile.row_start + (i64)next[digits[i]]++;
                if (GIVES_ELEMENTS) {
                    elements[to] = MOVED(source[first + i]);
                    EXPECT_WRITE(elements + to + LINE / sizeof(ELEMENT));
                }
                if (GIVES_POSITIONS) {
                    positions[to] = HAS_POSITIONS ? old_positions[first + i] : (INDEX)(along + i);
                    EXPECT_WRITE(positions + to + LINE / sizeof(POSITION));
                }
            }
        }
    }
}
