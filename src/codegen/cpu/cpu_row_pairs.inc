/*
 * Folds a block of two rows in step, since memory delivers two streams faster than one. The body
 * stores nothing, so a last row on its own can be taken twice.
 */
#define fold_tile OWN(fold_tile)

#define STACK_DEPTH 2

FN void fold_tile(PARAMETERS, State *s, Index row, int rows, Index first, int terms, Lanes *lanes) {
    clear_lanes(&lanes[0], LANES);
    clear_lanes(&lanes[1], LANES);
    int whole = terms_in_rounds(ARGUMENTS, s, first, terms);
    for (int term = 0; term < whole; term += LANES) {
        seek_term(ARGUMENTS, s, first + term);
        seek_row(ARGUMENTS, s, row);
        run_interior(ARGUMENTS, s, LANES, &lanes[0], 0);
        seek_row(ARGUMENTS, s, row + rows - 1);
        run_interior(ARGUMENTS, s, LANES, &lanes[1], 0);
        end_of_trip();
    }
    KEEP_LOOP
    for (int i = 0; i < rows; i++) {
        seek_row(ARGUMENTS, s, row + i);
        run_terms(ARGUMENTS, s, first + whole, terms - whole, &lanes[i]);
        halve_lanes(&lanes[i], 1);
        set_lane(lanes, i, get_lane(&lanes[i], 0));
    }
}
