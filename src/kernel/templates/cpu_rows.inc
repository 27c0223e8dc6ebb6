/* Folds a block with vectors along its row. A tile is one row. */
#define STACK_DEPTH 1

FN void fold_tile(PARAMETERS, State *s, Index row, int rows, Index first, int terms, Lanes *lanes) {
    int used = lanes_for(terms);
    clear_lanes(lanes, used);
    seek_row(ARGUMENTS, s, row);
    for (int term = 0; term < terms;) {
        int lane = term & (LANES - 1);
        seek_term(ARGUMENTS, s, first + term);
        term += run_strip(ARGUMENTS, s, LEAST(LANES - lane, terms - term), lanes, lane);
    }
    for (int upper = used / 2; upper > 0; upper /= 2)
        merge_lanes(lanes, lanes, upper, upper);
}
