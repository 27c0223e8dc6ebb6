/*
 * Sorts a vector's worth of rows at once, one in each lane, by Batcher's merge exchange: a fixed
 * sequence of comparisons, with no branch on the data. Old positions break ties.
 */
#define LANES ((int)(VECTOR_WIDTH / sizeof(KEY)))
/* Places that are filled together, while they stay in the nearest cache. */
#define STRIP 128

typedef KEY Lanes __attribute__((vector_size(VECTOR_WIDTH), aligned(sizeof(KEY))));

/* One place of all the rows: LANES keys, then their old positions. */
#define PLACE(i) (places + 2 * LANES * (i))

FN void order_pair(GLOBAL KEY *first, GLOBAL KEY *second) {
    GLOBAL Lanes *a = (GLOBAL Lanes *)first, *b = (GLOBAL Lanes *)second;
    Lanes key_a = a[0], key_b = b[0], old_a = a[1], old_b = b[1];
    Lanes swap = (Lanes)((key_b < key_a) | ((key_b == key_a) & (old_b < old_a)));
    Lanes key_change = (key_a ^ key_b) & swap, old_change = (old_a ^ old_b) & swap;
    a[0] = key_a ^ key_change;
    a[1] = old_a ^ old_change;
    b[0] = key_b ^ key_change;
    b[1] = old_b ^ old_change;
}

/* Orders each place whose `bit` equals `wanted` with the one that is `distance` after it. */
FN void order_pairs(GLOBAL KEY *places, int count, int bit, int wanted, int distance) {
    for (int i = wanted; i + distance < count; i = (((i | bit) + 1) & ~bit) | wanted)
        order_pair(PLACE(i), PLACE(i + distance));
}

FN void merge_exchange(GLOBAL KEY *places, int count) {
    int top = 1;
    while (2 * top < count)
        top *= 2;
    for (int bit = top; bit > 0; bit /= 2) {
        order_pairs(places, count, bit, 0, bit);
        for (int reach = top; reach > bit; reach /= 2)
            order_pairs(places, count, bit, bit, reach - bit);
    }
}

/* Fills `count` places, from rows that are `length` apart. Spare lanes repeat the first row. */
FN void load_strip(GLOBAL KEY *places, GLOBAL const ELEMENT *source, int lanes, i64 length,
                   int first_position, int count) {
    for (int lane = 0; lane < LANES; lane++) {
        GLOBAL const ELEMENT *row = source + (lane < lanes ? lane : 0) * length;
        KEY keys[STRIP];
        for (int i = 0; i < count; i++)
            keys[i] = key_of(row[i]);
        for (int i = 0; i < count; i++)
            PLACE(i)[lane] = keys[i];
    }
    for (int i = 0; i < count; i++) {
        GLOBAL Lanes *place = (GLOBAL Lanes *)PLACE(i);
        /* C and OpenCL share no other way to spell a vector of equal lanes. */
        place[1] = (place[0] & 0) + (KEY)(first_position + i);
    }
}

/* `scratch` has `length` places for each group. */
KERNEL(GLOBAL const ELEMENT *source, GLOBAL ELEMENT *elements, GLOBAL POSITION *positions, i64 rows,
       i64 length, GLOBAL KEY *scratch) {
    GLOBAL KEY *places = scratch + GROUP_ID * length * 2 * LANES;
    int count = (int)length;
    FOR_EACH_ITEM(batch, parts_of(rows, LANES)) {
        i64 first = batch * LANES * length;
        int lanes = (int)lesser(rows - batch * LANES, LANES);
        for (int done = 0; done < count; done += STRIP)
            load_strip(PLACE(done), source + first + done, lanes, length, done,
                       (int)lesser(count - done, STRIP));
        merge_exchange(places, count);
        for (int lane = 0; lane < lanes; lane++) {
            i64 start = first + lane * length;
            for (int i = 0; i < count; i++) {
                KEY old = PLACE(i)[LANES + lane];
                if (GIVES_ELEMENTS)
                    elements[start + i] = source[start + (i64)old];
                if (GIVES_POSITIONS)
                    positions[start + i] = (POSITION)old;
            }
        }
    }
}
