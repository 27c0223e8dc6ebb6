/* Takes the terms of a block into its lanes, with vectors along the row. */

/* Takes as many whole rounds of the lanes as are alike, and returns their terms. With the count
 * fixed, the lanes stay in registers from one round to the next. */
FN int run_rounds(PARAMETERS, State *s, Index first, int most, Lanes *lanes) {
    seek_term(ARGUMENTS, s, first);
    int terms = (int)LEAST(room(ARGUMENTS, s), most) & -LANES;
    for (int term = 0; term < terms; term += LANES) {
        seek_term(ARGUMENTS, s, first + term);
        run_interior(ARGUMENTS, s, LANES, lanes, 0);
        end_of_trip();
    }
    return terms;
}

/* The first of the terms goes to lane 0. */
FN void run_stretch(PARAMETERS, State *s, i64 first, i64 count, Lanes *lanes) {
    int terms = (int)count;
    int term = HOLDS_LANES ? run_rounds(ARGUMENTS, s, (Index)first, terms, lanes) : 0;
    while (term < terms) {
        int lane = term & (LANES - 1);
        seek_term(ARGUMENTS, s, (Index)first + term);
        term += run_strip(ARGUMENTS, s, LEAST(LANES - lane, terms - term), lanes, lane);
    }
}

FN void fill_lanes(PARAMETERS, State *s, Index row, Index first, int terms, Lanes *lanes) {
    clear_lanes(lanes, LANES);
    seek_row(ARGUMENTS, s, row);
#ifdef EACH_OUTPUT
    run_past_caches(ARGUMENTS, s, (i64)row * term_count, first, terms, lanes);
#else
    run_stretch(ARGUMENTS, s, first, terms, lanes);
#endif
}

FN void halve_lanes(Lanes *lanes, int remaining) {
    UNROLL
    for (int upper = LANES / 2; upper >= remaining; upper /= 2)
        merge_lanes(lanes, lanes, upper, upper);
}
