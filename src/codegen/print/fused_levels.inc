/*
 * A row of several blocks is folded in one launch. Each group publishes its block's totals and
 * takes a ticket; whichever draws the last of a run folds that run, and carries the result a level
 * up. So the order is fixed although the group is not, and no group ever waits for another.
 */
#define Parcel OWN(Parcel)
#define publish_partial OWN(publish_partial)
#define collect_partial OWN(collect_partial)
#define draws_last_ticket OWN(draws_last_ticket)
#define Level OWN(Level)
#define first_level OWN(first_level)
#define run_count OWN(run_count)
#define run_start OWN(run_start)
#define run_length OWN(run_length)
#define level_above OWN(level_above)
#define publish_totals OWN(publish_totals)
#define collect_totals OWN(collect_totals)
#define completes_run OWN(completes_run)

#if HAS_LEVELS
#define TOTALS_WORDS ((int)(sizeof(Totals) + 3) / 4)

typedef union {
    Totals totals;
    u32 words[TOTALS_WORDS];
} Parcel;

FN void publish_partial(GLOBAL u32 *partials, i64 place, Totals totals) {
    Parcel partial;
    partial.totals = totals;
    UNROLL
    for (int i = 0; i < TOTALS_WORDS; i++)
        publish_u32(partials + place * TOTALS_WORDS + i, partial.words[i]);
}

FN Totals collect_partial(GLOBAL u32 *partials, i64 place) {
    Parcel partial;
    UNROLL
    for (int i = 0; i < TOTALS_WORDS; i++)
        partial.words[i] = collect_u32(partials + place * TOTALS_WORDS + i);
    return partial.totals;
}

/* Announces that `count` more partials of `expected` are published. */
FN flag draws_last_ticket(GLOBAL u32 *ticket, int count, int expected) {
    device_fence();
    if ((int)atomic_add_u32(ticket, (u32)count) + count != expected)
        return 0;
    atomic_swap_u32(ticket, 0U);
    device_fence();
    return 1;
}

typedef struct {
    GLOBAL u32 *partials; /* `count` for each row */
    GLOBAL u32 *tickets;  /* for each tile, one for each run */
    Index count;
    Index block; /* the one in hand */
} Level;

FN Level first_level(PARAMETERS, Index block) {
    Level level = {partials, tickets, block_count, block};
    return level;
}

FN Index run_count(Level level) {
    return (level.count - 1) / FAN_IN + 1;
}

FN Index run_start(Level level) {
    return level.block / FAN_IN * FAN_IN;
}

FN int run_length(Level level) {
    return (int)LEAST(level.count - run_start(level), FAN_IN);
}

FN Level level_above(PARAMETERS, Level level) {
    Level above = {level.partials + (i64)row_count * level.count * TOTALS_WORDS,
                   level.tickets + (i64)tile_count * run_count(level), run_count(level),
                   level.block / FAN_IN};
    return above;
}

FN void publish_totals(Level level, Index row, Totals totals) {
    publish_partial(level.partials, (i64)row * level.count + level.block, totals);
}

/* The totals at a place in the run. */
FN Totals collect_totals(Level level, Index row, int place) {
    return collect_partial(level.partials, (i64)row * level.count + run_start(level) + place);
}

/* Announces some published blocks of a run. True if they complete it. */
FN flag completes_run(Level level, Index tile, int blocks) {
    return draws_last_ticket(level.tickets + (i64)tile * run_count(level) + level.block / FAN_IN,
                             blocks, run_length(level));
}
#endif
