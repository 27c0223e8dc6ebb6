/* A group is TEAMS teams of TEAM threads. Each team has a row, and its lanes in local memory. */
#define compute_terms OWN(compute_terms)
#define halve_lanes OWN(halve_lanes)

#define THREAD ((u32)THREAD_ID % GROUP_SIZE) /* so that the compiler knows its range */
#undef TEAM_ID
#undef MEMBER
#undef LANE
#if IS_INTERLEAVED
#define TEAM_ID ((int)(THREAD % TEAMS))
#define MEMBER ((int)(THREAD / TEAMS))
#define LANE(lane) lanes[(lane)*TEAMS + TEAM_ID]
#else
#define TEAM_ID ((int)(THREAD / TEAM))
#define MEMBER ((int)(THREAD % TEAM))
#define LANE(lane) lanes[TEAM_ID * LANES + (lane)]
#endif

#define UNROLL_SOME _Pragma("unroll 8")

/* Gives WIDTH terms. A kernel with edges has packs of one. */
FN void compute_terms(PARAMETERS, State *s, Index first, Terms *terms) {
    seek_term(ARGUMENTS, s, first);
#if HAS_EDGES
    if (!is_interior(ARGUMENTS, s)) {
        run_loose(ARGUMENTS, s, terms);
        return;
    }
#endif
    run_pack(ARGUMENTS, s, terms);
}

/* Leaves the totals of `count` lanes in lane 0, for member 0. */
FN void halve_lanes(LOCAL Totals *lanes, int count) {
    UNROLL
    for (int upper = count / 2; upper > 0; upper /= 2) {
        /* The threads that wrote these lanes, and those that read them, may be of one warp. */
        if (!IS_INTERLEAVED && (upper < count / 2 ? LEAST(2 * upper, TEAM) : TEAM) <= WARP_THREADS)
            warp_barrier();
        else
            group_barrier();
        UNROLL
        for (int first = 0; first < upper; first += TEAM) {
            int lane = first + MEMBER;
            if (lane < upper)
                LANE(lane) = combine(LANE(lane), LANE(lane + upper));
        }
    }
}
