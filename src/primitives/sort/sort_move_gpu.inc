/*
 * Moves a tile's elements to the places for their digits. The group first sorts the tile by digit
 * in local memory, so that neighbouring threads write neighbours. What it sorts are tags, which
 * hold a digit above a place in the tile, and it takes four bits of the digit at a time.
 */
#define TILE (GROUP_SIZE * ITEMS)
#define DIGIT_SHIFT 16
#define PLACE_MASK 0xffffU
/* A thread's 16 counters are the halves of 8 words. A ninth gives the scan an odd stride. */
#define WORDS 9
#define SET (GROUP_SIZE < 16 ? GROUP_SIZE : 16)
#define SETS (GROUP_SIZE / SET)
/* The places that a thread has when neighbours are to touch neighbours. */
#define STRIPE(i) ((i)*GROUP_SIZE + THREAD_ID)

/* The sum of `value` over the threads before this one, and over all in `*total`. */
FN u32 sum_of_earlier(u32 value, LOCAL u32 *sums, u32 *total) {
    LOCAL u32 *set_sums = sums + GROUP_SIZE;
    int set = THREAD_ID / SET, member = THREAD_ID % SET;
    u32 earlier = 0;
    sums[THREAD_ID] = value;
    group_barrier();
    UNROLL
    for (int i = 0; i < SET - 1; i++)
        earlier += i < member ? sums[set * SET + i] : 0;
    if (member == SET - 1)
        set_sums[set] = earlier + value;
    group_barrier();
    *total = 0;
    UNROLL
    for (int i = 0; i < SETS; i++) {
        earlier += i < set ? set_sums[i] : 0;
        *total += set_sums[i];
    }
    return earlier;
}

/* Replaces each count by the sum of those before it: by nibble, and then by thread. */
FN void scan_counters(LOCAL u32 *counters, LOCAL u32 *sums) {
    LOCAL u32 *stretch = counters + THREAD_ID * WORDS;
    u32 words[WORDS], sum = 0, total;
    UNROLL
    for (int i = 0; i < WORDS; i++) {
        words[i] = stretch[i];
        sum += words[i];
    }
    sum = sum_of_earlier(sum, sums, &total);
    sum += total << 16; /* The high halves come after all the low ones. */
    UNROLL
    for (int i = 0; i < WORDS; i++) {
        stretch[i] = sum;
        sum += words[i];
    }
}

#define COUNTER(tag) counters[((tag) >> bit & 7) * GROUP_SIZE + THREAD_ID]
#define COUNTER_SHIFT(tag) (((tag) >> bit & 8) * 2)

/* Sorts the tags, stably, by the four bits from `bit` up. */
FN void sort_by_nibble(LOCAL u32 *tags, int bit, LOCAL u32 *counters, LOCAL u32 *sums) {
    u32 own[ITEMS], earlier[ITEMS];
    UNROLL
    for (int i = 0; i < WORDS; i++)
        counters[STRIPE(i)] = 0;
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        own[i] = tags[THREAD_ID * ITEMS + i];
    UNROLL
    for (int i = 0; i < ITEMS; i++) {
        earlier[i] = COUNTER(own[i]);
        COUNTER(own[i]) = earlier[i] + (1U << COUNTER_SHIFT(own[i]));
    }
    group_barrier();
    scan_counters(counters, sums);
    group_barrier();
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        tags[(COUNTER(own[i]) + earlier[i]) >> COUNTER_SHIFT(own[i]) & PLACE_MASK] = own[i];
    group_barrier();
}

/* Whether a thread's i-th stripe is short of the tile's end. */
#define IS_INSIDE(i) ((i)*GROUP_SIZE < left)

#define WRITE_STRIPES(row, reach)                               \
    UNROLL                                                      \
    for (int i = 0; i < ITEMS; i++) {                           \
        INDEX to = bases[sorted[i] >> DIGIT_SHIFT] + STRIPE(i); \
        if (i * GROUP_SIZE < (reach))                           \
            row[to] = stage[sorted[i] & PLACE_MASK];            \
    }

/* Writes what the threads hold for their stripes of the tile to its places in `row`. A full tile
 * needs no branches, which would keep its reads from overlapping. */
#define MOVE(held, row)                 \
    do {                                \
        group_barrier();                \
        UNROLL                          \
        for (int i = 0; i < ITEMS; i++) \
            stage[STRIPE(i)] = held[i]; \
        group_barrier();                \
        if (tile.count == TILE) {       \
            WRITE_STRIPES(row, TILE)    \
        } else {                        \
            WRITE_STRIPES(row, left)    \
        }                               \
    } while (0)

/* While one group waits at a barrier, others must keep the multiprocessor busy. */
#undef KERNEL_BOUNDS
#define KERNEL_BOUNDS GROUP_SIZE, (sizeof(STAGED) == 4 ? 3 : 2)

KERNEL(RADIX_PARAMETERS, GLOBAL const INDEX *old_positions, GLOBAL ELEMENT *elements,
       GLOBAL POSITION *positions) {
    SHARED STAGED stage[TILE];
    SHARED u32 counters[WORDS * GROUP_SIZE];
    SHARED u32 sums[GROUP_SIZE + SETS];
    SHARED INDEX bases[DIGITS]; /* a place in the row, less that in the sorted tile */
    LOCAL u32 *tags = (LOCAL u32 *)stage;

    Tile tile = find_tile(GROUP_ID, length, tile_length, tiles);
    source += tile.row_start + tile.along + THREAD_ID;
    old_positions += tile.row_start + tile.along + THREAD_ID;
    elements += tile.row_start;
    positions += tile.row_start;
    int left = (int)tile.count - THREAD_ID;

    ELEMENT own[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        own[i] = IS_INSIDE(i) ? source[i * GROUP_SIZE] : 0;
    FOR_OWN_DIGITS(digit) {
        bases[digit] = offsets[tile.first_offset + digit * tiles];
    }
    /* Places past the end get the last digit, and so stay there. */
    UNROLL
    for (int i = 0; i < ITEMS; i++) {
        u32 digit = digit_of(own[i], shift) | (IS_INSIDE(i) ? 0 : DIGITS - 1);
        tags[STRIPE(i)] = digit << DIGIT_SHIFT | STRIPE(i);
        own[i] = MOVED(own[i]);
    }
    group_barrier();

    sort_by_nibble(tags, DIGIT_SHIFT, counters, sums);
    sort_by_nibble(tags, DIGIT_SHIFT + 4, counters, sums);

    INDEX origins[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        origins[i] = !HAS_POSITIONS ? (INDEX)tile.along + STRIPE(i)
                     : IS_INSIDE(i) ? old_positions[i * GROUP_SIZE]
                                    : 0;
    u32 sorted[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; i++) {
        sorted[i] = tags[STRIPE(i)];
        u32 before = tags[i > 0 || THREAD_ID > 0 ? STRIPE(i) - 1 : 0];
        if ((sorted[i] ^ before) > PLACE_MASK)
            bases[sorted[i] >> DIGIT_SHIFT] -= STRIPE(i);
    }
#if GIVES_ELEMENTS
    MOVE(own, elements);
#endif
#if GIVES_POSITIONS
    MOVE(origins, positions);
#endif
}
