/*
 * Folds a block of a few rows with vectors across them. There is room for all the lanes of all the
 * rows, lane by lane, so memory is read in order and each halving is one loop.
 */
#define fold_tile OWN(fold_tile)

#define STACK_DEPTH 1

FN void fold_tile(PARAMETERS, State *s, Index row, int rows, Index first, int terms, Lanes *lanes) {
    int used = lanes_for(terms);
    clear_lanes(lanes, used * rows);
    for (int term = 0; term < terms; term++) {
        seek_term(ARGUMENTS, s, first + term);
        run_across(ARGUMENTS, s, row, rows, lanes, (term & (LANES - 1)) * rows);
    }
    for (int upper = used / 2; upper > 0; upper /= 2)
        merge_lanes(lanes, lanes, upper * rows, upper * rows);
}
