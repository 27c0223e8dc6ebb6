/*
 * Folds a tile of rows so short that halving their lanes would take longer than filling them. Each
 * phase goes through all the rows, so that none waits for its own stores, and the last halvings
 * have vectors across the rows.
 */
#define fold_two OWN(fold_two)
#define fold_four OWN(fold_four)
#define fold_eight OWN(fold_eight)
#define fold_tile OWN(fold_tile)

#define LAST_LANES 8 /* what fold_eight takes */
#define STACK_DEPTH (BATCH_ROWS + 1)
#if LANES < 2 * LAST_LANES || LANE_ROOM < LANES || LANE_ROOM < BATCH_ROWS * LAST_LANES
#error The lanes do not fit
#endif

FN Totals fold_two(const Lanes *lanes, int lane) {
    return combine(get_lane(lanes, lane), get_lane(lanes, lane + 4));
}

FN Totals fold_four(const Lanes *lanes, int lane) {
    return combine(fold_two(lanes, lane), fold_two(lanes, lane + 2));
}

FN Totals fold_eight(const Lanes *lanes, int lane) {
    return combine(fold_four(lanes, lane), fold_four(lanes, lane + 1));
}

FN void fold_tile(PARAMETERS, State *s, Index row, int rows, Index first, int terms, Lanes *lanes) {
    Lanes *packed = &lanes[BATCH_ROWS];
    if (rows < BATCH_ROWS)
        clear_lanes(packed, BATCH_ROWS * LAST_LANES);
    KEEP_LOOP
    for (int i = 0; i < rows; i++)
        fill_lanes(ARGUMENTS, s, row + i, first, terms, &lanes[i]);
    KEEP_LOOP
    for (int i = 0; i < rows; i++) {
        halve_lanes(&lanes[i], 2 * LAST_LANES);
        VECTORIZE
        KEEP_LOOP
        for (int lane = 0; lane < LAST_LANES; lane++)
            set_lane(packed, i * LAST_LANES + lane,
                     combine(get_lane(&lanes[i], lane), get_lane(&lanes[i], LAST_LANES + lane)));
    }
    VECTORIZE
    KEEP_LOOP
    for (int i = 0; i < BATCH_ROWS; i++)
        set_lane(lanes, i, fold_eight(packed, i * LAST_LANES));
}
