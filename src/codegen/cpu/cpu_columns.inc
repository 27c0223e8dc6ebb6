/*
 * Folds a block of many rows with vectors across them, so here a Lanes has one lane of each row.
 * Visiting the lanes in bit-reversed order brings together those that halving would add, and a
 * short stack then stands in for all of them.
 */
#define next_reversed OWN(next_reversed)
#define fold_tile OWN(fold_tile)

#define STACK_DEPTH (LANES > 1 ? 8 : 1)

FN int next_reversed(int lane, int lanes) {
    int bit = lanes / 2;
    for (; lane & bit; bit /= 2)
        lane ^= bit;
    return lane | bit;
}

FN void fold_tile(PARAMETERS, State *s, Index row, int rows, Index first, int terms, Lanes *stack) {
#ifdef HOLDS_LOADS
    for (int done = 0, count; done < rows; done += count) {
        seek_row(ARGUMENTS, s, row + done);
        count = (int)LEAST(room(ARGUMENTS, s), rows - done);
        hold_loads(ARGUMENTS, s, count, done);
    }
#endif
    int used = lanes_for(terms), depth = 0, lane = 0;
    for (int visit = 0; visit < used; visit++) {
        Lanes *top = &stack[depth++];
        clear_lanes(top, rows);
        for (int term = lane; term < terms; term += LANES) {
            seek_term(ARGUMENTS, s, first + term);
            run_across(ARGUMENTS, s, row, rows, top, 0);
        }
        for (int carry = visit; carry & 1; carry /= 2) {
            depth--;
            merge_lanes(&stack[depth - 1], &stack[depth], 0, rows);
        }
        lane = next_reversed(lane, used);
    }
}
