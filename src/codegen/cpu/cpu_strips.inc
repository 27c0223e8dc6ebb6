/* Runs up to `most` points from the current one, as far as they are alike. Returns how many. */
#define run_strip OWN(run_strip)
#define run_across OWN(run_across)
#define lanes_for OWN(lanes_for)
#define clear_lanes OWN(clear_lanes)
#define merge_lanes OWN(merge_lanes)

FN int run_strip(PARAMETERS, const State *s, i64 most, Lanes *lanes, int lane) {
    i64 alike = room(ARGUMENTS, s);
    int count = (int)LEAST(LEAST(most, alike), STRIP);
#if HAS_EDGES
    if (!is_interior(ARGUMENTS, s)) {
        run_edge(ARGUMENTS, s, count, lanes, lane);
        return count;
    }
#endif
    run_interior(ARGUMENTS, s, count, lanes, lane);
    return count;
}

#ifdef LANES
/* Takes the current term of several rows into as many lanes. */
FN void run_across(PARAMETERS, State *s, Index row, int rows, Lanes *lanes, int lane) {
    for (int done = 0; done < rows;) {
        seek_row(ARGUMENTS, s, row + done);
        done += run_strip(ARGUMENTS, s, rows - done, lanes, lane + done);
    }
}

/* Lanes that get no term can be left out of the fold. */
FN int lanes_for(int terms) {
    int lanes = LANES;
    while (lanes / 2 >= terms)
        lanes /= 2;
    return lanes;
}

FN void clear_lanes(Lanes *lanes, int count) {
    VECTORIZE
    KEEP_LOOP
    for (int lane = 0; lane < count; lane++)
        set_lane(lanes, lane, identity());
}

/* Combines each of the first `count` lanes of `into` with a lane of `from`, counting
 * from `first`. */
FN void merge_lanes(Lanes *into, const Lanes *from, int first, int count) {
    VECTORIZE
    KEEP_LOOP
    for (int lane = 0; lane < count; lane++)
        set_lane(into, lane, combine(get_lane(into, lane), get_lane(from, first + lane)));
}
#endif
