/*
 * Each thread scans one run of RADIX elements, and a group takes as many whole pieces as it has
 * threads for. Pieces are numbered by slab, then place along the line, then column. A result is
 * the scan of its run, combined with one carry for each level, from the lowest up.
 *
 * A long contiguous line has ONE_PIECE in each group. Knowing so halves the work of indexing.
 */
#define TILE (GROUP_SIZE * RADIX)
/* Skips a word now and then, so that threads a run apart use different banks. */
#define PADDED(i) ((i) + (int)((u32)(i) / (sizeof(T) == 8 ? 16U : 32U)))

/* Where the tile has a thread's i-th element, when neighbours are to touch neighbours. */
#define STRIPE(i)                                                      \
    (GROUP_SIZE % 32 == 0 ? PADDED(THREAD_ID) + (i)*PADDED(GROUP_SIZE) \
                          : PADDED((i)*GROUP_SIZE + THREAD_ID))

/* Combines `count` totals, fewer than RADIX, in turn. */
FN T fold_totals(LOCAL const T *totals, int stride, int count) {
    T carry = IDENTITY;
    UNROLL
    for (int i = 0; i < RADIX - 1; i++)
        if (i < count)
            carry = COMBINE(carry, totals[i * stride]);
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
    SHARED T run_totals[GROUP_SIZE];
    SHARED T set_totals[GROUP_SIZE];
    /* Contiguous pieces pass through here, so that neighbouring threads touch neighbours. */
    SHARED T tile[CONTIGUOUS ? PADDED(TILE) : 1];

    i64 stride = CONTIGUOUS ? 1 : inner;
    int runs = ONE_PIECE ? GROUP_SIZE : ((int)piece_length + RADIX - 1) / RADIX;
    int per_group = GROUP_SIZE / runs;
    int member = ONE_PIECE ? 0 : CONTIGUOUS ? THREAD_ID / runs : THREAD_ID % per_group;
    int run = CONTIGUOUS ? THREAD_ID - member * runs : THREAD_ID / per_group;
    i64 first_number = GROUP_ID * per_group;
    i64 end_number = lesser(first_number + per_group, outer * pieces * stride);
    i64 number = first_number + member;
    flag is_busy = ONE_PIECE || (number < end_number && run < runs);

    i64 column = number % stride, piece = number / stride % pieces, slab = number / stride / pieces;
    i64 line = slab * stride + column;
    i64 along = piece * piece_length + run * RADIX;
    i64 start = (slab * length + along) * stride + column;
    int count = is_busy && along < length ? (int)lesser(length - along, RADIX) : 0;
    if (ONE_PIECE) /* The tile's padding stands in for what is past the end. */
        count = RADIX;

    T values[RADIX];
#if CONTIGUOUS
#if ONE_PIECE
    i64 tile_start = slab * length + piece * TILE;
    i64 tile_end = slab * length + lesser((piece + 1) * TILE, length);
#define RUN_ELEMENT(memory, i) tile[PADDED(run * RADIX) + (i)]
#else
    i64 tile_start = piece_start(first_number, length, piece_length, pieces);
    i64 tile_end = piece_start(end_number, length, piece_length, pieces);
#define RUN_ELEMENT(memory, i) tile[PADDED((int)(start - tile_start) + (i))]
#endif
    source += tile_start + THREAD_ID;
    result += tile_start + THREAD_ID;
    int left = (int)(tile_end - tile_start) - THREAD_ID;
    UNROLL
    for (int i = 0; i < RADIX; i++)
        values[i] = i * GROUP_SIZE < left ? (T)source[i * GROUP_SIZE] : IDENTITY;
    UNROLL
    for (int i = 0; i < RADIX; i++)
        tile[STRIPE(i)] = values[i];
    group_barrier();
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

    /* The threads of a piece are `apart`, from `leader` on. */
    int apart = CONTIGUOUS ? 1 : per_group, leader = THREAD_ID - run * apart;
    int in_set = is_busy ? (u32)run % RADIX : 0, set = is_busy ? (u32)run / RADIX : 0;
    run_totals[THREAD_ID] = total;
    group_barrier();
    T run_carry = fold_totals(run_totals + THREAD_ID - in_set * apart, apart, in_set);
    total = COMBINE(run_carry, total);
    if (in_set == RADIX - 1)
        set_totals[leader + set * apart] = total;
    group_barrier();
    T set_carry = fold_totals(set_totals + leader, apart, set);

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
    for (int i = 0; i < RADIX; i++)
        if (i * GROUP_SIZE < left)
            result[i * GROUP_SIZE] = tile[STRIPE(i)];
#endif
#endif
}
