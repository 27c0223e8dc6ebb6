/*
 * Scans pieces of lines, in bands of up to BAND neighbouring columns. A result is the scan of its
 * run of RADIX, combined with one carry for each level, from the lowest up. If nothing ROUNDS, the
 * order is free and one running total does.
 */
#define MAX_LEVELS 14
#define FOR_COLUMNS \
    VECTORIZE       \
    for (int column = 0; column < (BAND == 1 ? 1 : columns); column++)

typedef T Band[BAND];

FN void clear_band(T *band, int columns) {
    FOR_COLUMNS band[column] = IDENTITY;
}

/* Takes a row into the running totals, and yields that row of their scan. */
#define ADVANCE(totals, source_row, scan_row)                           \
    FOR_COLUMNS {                                                       \
        T before = (totals)[column];                                    \
        (totals)[column] = COMBINE(before, (T)(source_row)[column]);    \
        if (!ONLY_TOTALS)                                               \
            (scan_row)[column] = EXCLUSIVE ? before : (totals)[column]; \
    }

/* Scans `count` rows, at most RADIX, and takes their total into the lowest carry. */
FN void scan_run(GLOBAL const SOURCE *source, GLOBAL T *result, int count, i64 stride, int columns,
                 Band *carry, int levels) {
    Band totals, run[RADIX];
    clear_band(totals, columns);
    IN_ORDER
    for (int i = 0; i < count; i++)
        ADVANCE(totals, source + i * stride, run[i]);
    if (!ONLY_TOTALS) {
        for (int level = 0; level < levels; level++)
            for (int i = 0; i < count; i++)
                FOR_COLUMNS run[i][column] = COMBINE(carry[level][column], run[i][column]);
        for (int i = 0; i < count; i++)
            FOR_COLUMNS result[i * stride + column] = run[i][column];
    }
    FOR_COLUMNS carry[0][column] = COMBINE(carry[0][column], totals[column]);
}

/* Leaves the total of a whole piece in the last of its own `piece_levels` carries. */
FN void scan_piece(GLOBAL const SOURCE *source, GLOBAL T *result, i64 count, i64 stride,
                   int columns, Band *carry, int piece_levels, int levels) {
    i64 done = 0;
    while (done + RADIX <= count) {
        scan_run(source + done * stride, result + done * stride, RADIX, stride, columns, carry,
                 levels);
        done += RADIX;
        /* Like the digits of a counter, each full level passes into the next. */
        u64 parts = (u64)done / RADIX;
        for (int level = 1; level < piece_levels && parts % RADIX == 0; level++, parts /= RADIX) {
            FOR_COLUMNS carry[level][column] =
                COMBINE(carry[level][column], carry[level - 1][column]);
            clear_band(carry[level - 1], columns);
        }
    }
    if (done < count)
        scan_run(source + done * stride, result + done * stride, (int)(count - done), stride,
                 columns, carry, levels);
}

FN void scan_freely(GLOBAL const SOURCE *source, GLOBAL T *result, i64 count, i64 stride,
                    int columns, Band *carry, int levels) {
    Band totals;
    clear_band(totals, columns);
    for (int level = 0; level < levels; level++)
        FOR_COLUMNS totals[column] = COMBINE(carry[level][column], totals[column]);
    for (i64 i = 0; i < count; i++)
        ADVANCE(totals, source + i * stride, result + i * stride);
    FOR_COLUMNS carry[0][column] = totals[column];
}

KERNEL(GLOBAL const SOURCE *source, GLOBAL T *result, GLOBAL T *carries, i64 outer, i64 length,
       i64 inner, i64 piece_length, i64 pieces) {
    i64 stride = CONTIGUOUS ? 1 : inner;
    i64 bands = parts_of(stride, BAND);
    int piece_levels = 1;
    for (i64 span = RADIX * RADIX; ROUNDS && span < piece_length; span *= RADIX)
        piece_levels++;

    FOR_EACH_ITEM(item, outer * pieces * bands) {
        i64 first_column = item % bands * BAND;
        i64 slab = item / bands, piece = 0;
        if (pieces > 1) {
            piece = slab % pieces;
            slab /= pieces;
        }
        i64 line = slab * stride + first_column;
        int columns = (int)lesser(stride - first_column, BAND);

        Band carry[MAX_LEVELS];
        int levels = 0;
        while (levels < piece_levels)
            clear_band(carry[levels++], columns);
        GLOBAL const T *level = carries;
        for (i64 count = pieces, at = piece; !ONLY_TOTALS && count > 1; levels++) {
            FOR_COLUMNS carry[levels][column] = level[(line + column) * count + at];
            level += outer * stride * count;
            count = parts_of(count, RADIX);
            at /= RADIX;
        }

        i64 start = (slab * length + piece * piece_length) * stride + first_column;
        i64 count = lesser(length - piece * piece_length, piece_length);
        if (ROUNDS)
            scan_piece(source + start, result + start, count, stride, columns, carry, piece_levels,
                       levels);
        else
            scan_freely(source + start, result + start, count, stride, columns, carry, levels);
        if (ONLY_TOTALS)
            FOR_COLUMNS carries[(line + column) * pieces + piece] = carry[piece_levels - 1][column];
    }
}
