/* The order lets only LANES threads add to a block, but any number can compute its terms. The whole
 * group does so, a round at a time, and passes them on through local memory. */
#define fill_lanes OWN(fill_lanes)

#define STAGE_ROOM (GROUP_SIZE * WIDTH)

FN void fill_lanes(PARAMETERS, State *s, Index first, int count, LOCAL Totals *lanes,
                   LOCAL Terms *stage) {
    Totals totals = identity();
    int own = THREAD_ID * WIDTH;
    ROLLED
    for (int done = 0; done < count; done += STAGE_ROOM) {
        int staged = LEAST(count - done, STAGE_ROOM);
        Terms terms[WIDTH];
        if (own < staged)
            compute_terms(ARGUMENTS, s, first + done + own, terms);
        group_barrier();
        if (own < staged) {
            UNROLL
            for (int k = 0; k < WIDTH; k++)
                stage[own + k] = terms[k];
        }
        group_barrier();
        if (THREAD_ID < LANES) {
            IN_ORDER
            UNROLL
            for (int base = 0; base < STAGE_ROOM; base += LANES)
                if (base + MEMBER < staged)
                    totals = accumulate(totals, stage[base + MEMBER]);
        }
    }
    if (THREAD_ID < LANES)
        LANE(THREAD_ID) = totals;
}
