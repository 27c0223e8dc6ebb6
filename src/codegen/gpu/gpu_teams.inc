/* Each member of a team fills its own lanes, WIDTH at a time, in registers. */
#define fill_lanes OWN(fill_lanes)

#define STAGE_ROOM 1

FN void fill_lanes(PARAMETERS, State *s, Index first, int count, LOCAL Totals *lanes,
                   LOCAL Terms *stage) {
    ROLLED
    for (int lane = MEMBER * WIDTH; lane < LANES; lane += TEAM * WIDTH) {
        Totals totals[WIDTH];
        UNROLL
        for (int k = 0; k < WIDTH; k++)
            totals[k] = identity();
        IN_ORDER
        UNROLL_TERMS
        for (int term = lane; term < count; term += LANES) {
            Terms terms[WIDTH];
            compute_terms(ARGUMENTS, s, first + term, terms);
            UNROLL
            for (int k = 0; k < WIDTH; k++)
                totals[k] = accumulate(totals[k], terms[k]);
        }
        UNROLL
        for (int k = 0; k < WIDTH; k++)
            LANE(lane + k) = totals[k];
    }
}
