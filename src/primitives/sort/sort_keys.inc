/* Sorts move each ELEMENT as plain bits, and order them by an unsigned KEY made from those. */
#define SIGN_BIT ((KEY)1 << (8 * sizeof(ELEMENT) - 1))
#define LAST_KEY (~(KEY)0)
#define INFINITE_BITS ((KEY)(sizeof(KEY) == 4 ? 0x7f800000UL : 0x7ff0000000000000UL))

FN KEY key_of(ELEMENT element) {
    KEY bits = element;
    if (!IS_FLOAT)
        return bits ^ (IS_SIGNED ? SIGN_BIT : 0) ^ (DESCENDING ? LAST_KEY : 0);

    /* A signed distance from the middle of the range, where both zeros meet. */
    KEY magnitude = bits & ~SIGN_BIT;
    KEY negate = -((DESCENDING ? ~bits : bits) >> (8 * sizeof(KEY) - 1));
    return (SIGN_BIT + ((magnitude ^ negate) - negate)) | -(KEY)(magnitude > INFINITE_BITS);
}

#ifdef DIGITS
/* What the kernels of a radix pass start with. `offsets` is (rows, DIGITS, tiles). */
#define RADIX_PARAMETERS                                                                       \
    i64 rows, i64 length, i64 tile_length, i64 tiles, i64 shift, GLOBAL const ELEMENT *source, \
        GLOBAL INDEX *offsets

FN u32 digit_of(ELEMENT element, i64 shift) {
    return (u32)(key_of(element) >> (int)shift) & (DIGITS - 1);
}

/* What a pass writes for an element. */
#define MOVED(element) (MOVES_KEYS ? (ELEMENT)key_of(element) : (element))

typedef struct {
    i64 row_start; /* in the array */
    i64 along;     /* its start in the row */
    i64 count;
    i64 first_offset; /* where `offsets` has its digit 0 */
} Tile;

FN Tile find_tile(i64 number, i64 length, i64 tile_length, i64 tiles) {
    i64 row = number / tiles, place = number - row * tiles;
    Tile tile;
    tile.row_start = row * length;
    tile.along = place * tile_length;
    tile.count = lesser(length - tile.along, tile_length);
    tile.first_offset = row * DIGITS * tiles + place;
    return tile;
}

/* Shares the digits among the threads of a group, in a way that compiles to no loop. */
#define FOR_OWN_DIGITS(digit) \
    UNROLL                    \
    for (int turn = 0, digit = THREAD_ID; turn < DIGITS / GROUP_SIZE; turn++, digit += GROUP_SIZE)
#endif
