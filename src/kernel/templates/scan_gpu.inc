/*
 * Each thread scans one run of RADIX elements, and a group takes as many whole pieces as it has
 * threads for. Pieces are numbered by slab, then place along the line, then column. A result is
 * the scan of its run, combined with one carry for each level, from the lowest up.
 */
#define TILE (GROUP_SIZE * RADIX)
/* Skips a word now and then, so that threads a run apart use different banks. */
#define PADDED(i) ((i) + (int)((u32)(i) / (sizeof(T) == 8 ? 16U : 32U)))

/* Combines `count` totals, fewer than RADIX, in turn. */
FN T fold_totals(LOCAL const T *totals, int first, int count) {
    T carry = IDENTITY;
    UNROLL
    for (int i = 0; i < RADIX - 1; i++)
        if (i < count)
            carry = COMBINE(carry, totals[PADDED(first + i)]);
    return carry;
}

FN void apply_carry(T *values, T carry) {
    UNROLL
    for (int i = 0; i < RADIX; i++)
        values[i] = COMBINE(carry, values[i]);
}

/* Where a piece starts, if its line is CONTIGUOUS. */
FN i64 piece_start(i64 number, i64 length, i64 piece_length, i64 pieces) {
    i64 line = number / pieces;
    return line * length + (number - line * pieces) * piece_length;
}

KERNEL(GLOBAL const SOURCE *source, GLOBAL T *result, GLOBAL T *carries, i64 outer, i64 length,
       i64 inner, i64 piece_length, i64 pieces) {
    SHARED T run_totals[PADDED(GROUP_SIZE)];
    SHARED T set_totals[PADDED(GROUP_SIZE)];
    /* Contiguous pieces pass through here, so that neighbouring threads touch neighbours. */
    SHARED T tile[CONTIGUOUS ? PADDED(TILE) : 1];

    i64 stride = CONTIGUOUS ? 1 : inner;
    int runs = ((int)piece_length + RADIX - 1) / RADIX;
    int per_group = GROUP_SIZE / runs;
    int member = CONTIGUOUS ? THREAD_ID / runs : THREAD_ID % per_group;
    int run = CONTIGUOUS ? THREAD_ID % runs : THREAD_ID / per_group;
    i64 first_number = GROUP_ID * per_group;
    i64 end_number = lesser(first_number + per_group, outer * pieces * stride);
    i64 number = first_number + member;
    flag is_busy = number < end_number && run < runs;

    i64 column = number % stride, piece = number / stride % pieces, slab = number / stride / pieces;
    i64 line = slab * stride + column;
    i64 along = piece * piece_length + run * RADIX;
    i64 start = (slab * length + along) * stride + column;
    int count = is_busy && along < length ? (int)lesser(length - along, RADIX) : 0;

    T values[RADIX];
#if CONTIGUOUS
    i64 tile_start = piece_start(first_number, length, piece_length, pieces);
    int tile_count = (int)(piece_start(end_number, length, piece_length, pieces) - tile_start);
    int in_tile = (int)(start - tile_start);
    UNROLL
    for (int i = 0; i < RADIX; i++) {
        int at = i * GROUP_SIZE + THREAD_ID;
        values[i] = at < tile_count ? (T)source[tile_start + at] : IDENTITY;
    }
    UNROLL
    for (int i = 0; i < RADIX; i++)
        tile[PADDED(i * GROUP_SIZE + THREAD_ID)] = values[i];
    group_barrier();
#define RUN_ELEMENT(memory, i) tile[PADDED(in_tile + (i))]
#else
#define RUN_ELEMENT(memory, i) memory[start + (i)*stride]
#endif

    UNROLL
    for (int i = 0; i < RADIX; i++)
        values[i] = i < count ? (T)RUN_ELEMENT(source, i) : IDENTITY;
    T total = IDENTITY;
    UNROLL
    for (int i = 0; i < RADIX; i++) {
        T before = total;
        total = COMBINE(total, values[i]);
        values[i] = EXCLUSIVE ? before : total;
    }

    int seat = member * runs;
    if (is_busy)
        run_totals[PADDED(seat + run)] = total;
    group_barrier();
    T run_carry = fold_totals(run_totals, seat + run - run % RADIX, is_busy ? run % RADIX : 0);
    total = COMBINE(run_carry, total);
    if (is_busy && run % RADIX == RADIX - 1)
        set_totals[PADDED(seat + run / RADIX)] = total;
    group_barrier();
    T set_carry = fold_totals(set_totals, seat, is_busy ? run / RADIX : 0);

#if ONLY_TOTALS
    if (is_busy && run == runs - 1)
        carries[line * pieces + piece] = COMBINE(set_carry, total);
#else
    apply_carry(values, run_carry);
    apply_carry(values, set_carry);
    GLOBAL const T *level = carries;
    for (i64 width = pieces, at = piece; is_busy && width > 1; at /= RADIX) {
        apply_carry(values, level[line * width + at]);
        level += outer * stride * width;
        width = parts_of(width, RADIX);
    }
    UNROLL
    for (int i = 0; i < RADIX; i++)
        if (i < count)
            RUN_ELEMENT(result, i) = values[i];
#if CONTIGUOUS
    group_barrier();
    UNROLL
    for (int i = 0; i < RADIX; i++) {
        int at = i * GROUP_SIZE + THREAD_ID;
        if (at < tile_count)
            result[tile_start + at] = tile[PADDED(at)];
    }
#endif
#endif
}
