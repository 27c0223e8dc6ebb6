/*
 * Sorts rows of up to LONGEST elements. An element's place is the number of those that go before
 * it, which is counted for a vector of elements at a time, without a branch.
 */
#define LANES ((int)(RANK_BYTES / sizeof(KEY)))

typedef KEY Keys __attribute__((vector_size(RANK_BYTES)));
typedef union {
    Keys vector;
    KEY lanes[LANES];
} Block;

/* The places of the block's keys, which are those from `first` on. A true comparison is -1. */
FN Keys rank_block(Keys own, const KEY *keys, int first, int count, Keys lane_numbers) {
    Keys places = own ^ own;
    int end = (int)lesser(first + LANES, count);
    for (int i = 0; i < first; i++)
        places -= (Keys)(keys[i] <= own);
    for (int i = first; i < end; i++)
        places -= (Keys)((keys[i] < own) | ((keys[i] == own) & ((KEY)(i - first) < lane_numbers)));
    for (int i = end; i < count; i++)
        places -= (Keys)(keys[i] < own);
    return places;
}

KERNEL(GLOBAL const ELEMENT *source, GLOBAL ELEMENT *elements, GLOBAL POSITION *positions, i64 rows,
       i64 length) {
    int count = (int)length;
    union {
        Keys vectors[LONGEST / LANES];
        KEY lanes[LONGEST];
    } keys, places;
    Block numbers;
    for (int i = 0; i < LANES; i++)
        numbers.lanes[i] = (KEY)i;
    for (int i = 0; i < LONGEST; i++)
        keys.lanes[i] = 0;

    FOR_EACH_ITEM(row, rows) {
        i64 start = row * length;
        for (int i = 0; i < count; i++)
            keys.lanes[i] = key_of(source[start + i]);
        for (int block = 0; block * LANES < count; block++)
            places.vectors[block] =
                rank_block(keys.vectors[block], keys.lanes, block * LANES, count, numbers.vector);
        for (int i = 0; i < count; i++) {
            if (GIVES_ELEMENTS)
                elements[start + places.lanes[i]] = source[start + i];
            if (GIVES_POSITIONS)
                positions[start + places.lanes[i]] = (POSITION)i;
        }
    }
}
