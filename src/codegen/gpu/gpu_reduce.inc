/* A reducing kernel for GPUs. A group folds one block of a tile of rows. Groups that run together
 * follow a matrix through memory, if they read one along its rows. Otherwise they have the same
 * block of different rows, and so share in cache whatever all rows read. */
#define collect_run OWN(collect_run)

#if HAS_LEVELS
FN void collect_run(Level level, Index row, int count, LOCAL Totals *lanes) {
    ROLLED
    for (int lane = MEMBER; lane < LANES; lane += TEAM) {
        Totals totals = identity();
        IN_ORDER
        UNROLL_SOME
        for (int i = lane; i < count; i += LANES)
            totals = combine(totals, collect_totals(level, row, i));
        LANE(lane) = totals;
    }
}
#endif

typedef struct {
    Totals lanes[LANES * TEAMS];
    Terms stage[STAGE_ROOM];
    flag is_last;
} Shared;

FN void run_group(PARAMETERS, i64 group, LOCAL Shared *shared) {
    LOCAL Totals *lanes = shared->lanes;
#if !HAS_LEVELS
    Index tile = (Index)group, block = 0;
#elif FOLLOWS_ROWS
    Index tile = (Index)((u32)group / (u32)block_count), block = (Index)group - tile * block_count;
#else
    Index block = (Index)((u32)group / (u32)tile_count), tile = (Index)group - block * tile_count;
#endif
    Index row = tile * TEAMS + TEAM_ID;
    Index first = block * BLOCK;
    flag has_row = row < row_count;

    State state;
    begin(ARGUMENTS, &state);
    seek_row(ARGUMENTS, &state, row);
    fill_lanes(ARGUMENTS, &state, first, has_row ? (int)LEAST(term_count - first, BLOCK) : 0, lanes,
               shared->stage);
    halve_lanes(lanes, LANES);

#if HAS_LEVELS
    flag goes_on = 1;
    for (Level level = first_level(ARGUMENTS, block); level.count > 1;
         level = level_above(ARGUMENTS, level)) {
        if (has_row && MEMBER == 0) {
            publish_totals(level, row, LANE(0));
            if (TEAMS > 1)
                device_fence();
        }
        group_barrier_global();
        if (THREAD_ID == 0)
            shared->is_last = goes_on && completes_run(level, tile, 1);
        group_barrier_global();
        goes_on = shared->is_last;
        has_row &= goes_on;
        if (!goes_on && MAY_SKIP_BARRIERS)
            return;
        collect_run(level, row, has_row ? run_length(level) : 0, lanes);
        halve_lanes(lanes, LANES);
    }
#endif
    if (has_row && MEMBER == 0)
        finish_row(ARGUMENTS, &state, LANE(0));
}

#undef STAGE_ROOM
