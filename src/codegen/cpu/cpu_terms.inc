/* Takes the terms of a block into its lanes, with vectors along the row. */
#define terms_in_rounds OWN(terms_in_rounds)
#define run_terms OWN(run_terms)
#define run_stretch OWN(run_stretch)
#define fill_lanes OWN(fill_lanes)
#define halve_lanes OWN(halve_lanes)

/* How many of the terms from `first` on make whole rounds of the lanes, and are alike. With the
 * count of a strip fixed, the lanes stay in registers from one round to the next. */
FN int terms_in_rounds(PARAMETERS, State *s, Index first, int terms) {
    seek_term(ARGUMENTS, s, first);
    return HOLDS_LANES ? (int)LEAST(room(ARGUMENTS, s), terms) & -LANES : 0;
}

/* The first of the terms goes to lane 0. */
FN void run_terms(PARAMETERS, State *s, Index first, int terms, Lanes *lanes) {
    for (int term = 0; term < terms;) {
        int lane = term & (LANES - 1);
        seek_term(ARGUMENTS, s, first + term);
        term += run_strip(ARGUMENTS, s, LEAST(LANES - lane, terms - term), lanes, lane);
    }
}

FN void run_stretch(PARAMETERS, State *s, i64 first, i64 count, Lanes *lanes) {
    int whole = terms_in_rounds(ARGUMENTS, s, (Index)first, (int)count);
    for (int term = 0; term < whole; term += LANES) {
        seek_term(ARGUMENTS, s, (Index)first + term);
        run_interior(ARGUMENTS, s, LANES, lanes, 0);
        end_of_trip();
    }
    run_terms(ARGUMENTS, s, (Index)first + whole, (int)count - whole, lanes);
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
