/* A group is TEAMS teams of TEAM threads. Each team has a row, and its lanes in local memory. */
#if IS_INTERLEAVED
#define TEAM_ID (THREAD_ID % TEAMS)
#define MEMBER (THREAD_ID / TEAMS)
#define LANE(lane) lanes[(lane)*TEAMS + TEAM_ID]
#else
#define TEAM_ID (THREAD_ID / TEAM)
#define MEMBER (THREAD_ID % TEAM)
#define LANE(lane) lanes[TEAM_ID * LANES + (lane)]
#endif

#define UNROLL_SOME _Pragma("unroll 8")

/* Gives WIDTH terms. A kernel with edges has packs of one. */
FN void compute_terms(PARAMETERS, State *s, Index first, Terms *terms) {
    seek_term(ARGUMENTS, s, first);
#if HAS_EDGES
    if (!is_interior(ARGUMENTS, s)) {
        run_point(ARGUMENTS, s, terms);
        return;
    }
#endif
    run_pack(ARGUMENTS, s, terms);
}

/* Leaves the totals in lane 0, for member 0. */
FN void halve_lanes(LOCAL Totals *lanes) {
    UNROLL
    for (int upper = LANES / 2; upper > 0; upper /= 2) {
        group_barrier();
        for (int lane = MEMBER; lane < upper; lane += TEAM)
            LANE(lane) = combine(LANE(lane), LANE(lane + upper));
    }
}
