/*
 * A reducing kernel for GPUs, for one row of so few blocks that a group to each would leave the
 * device idle. A group takes a few lanes of a block, with a thread for each of their terms, and the
 * last group to finish folds all lanes of all blocks.
 */
#define OWN_LANES (LANES * GROUP_SIZE / BLOCK)
#define PARTS (LANES / OWN_LANES)
/* Lane l of block b has slot l * BLOCK_ROOM + b, so halving the slots folds lanes and
 * then blocks. */
#define SLOTS (LANES * BLOCK_ROOM)

typedef struct {
    Terms stage[GROUP_SIZE];
    Totals slots[SLOTS];
    flag is_last;
} Shared;

FN void run_group(PARAMETERS, i64 group, LOCAL Shared *shared) {
    LOCAL Terms *stage = shared->stage;
    LOCAL Totals *slots = shared->slots;
    /* Unsigned: after signed divisions here, PoCL 5 gives every thread the last one's THREAD_ID. */
    int block = (int)((u32)group / PARTS);
    int lane = (int)((u32)group % PARTS * OWN_LANES + THREAD % OWN_LANES);
    Index first = block * BLOCK + lane, term = first + (int)(THREAD / OWN_LANES) * LANES;

    State state;
    begin(ARGUMENTS, &state);
    seek_row(ARGUMENTS, &state, 0);
    if (term < term_count) {
        Terms terms;
        compute_terms(ARGUMENTS, &state, term, &terms);
        stage[THREAD_ID] = terms;
    }
    group_barrier();
    if (THREAD_ID < OWN_LANES) {
        Totals totals = identity();
        int count = (int)LEAST((term_count - first + LANES - 1) / LANES, BLOCK / LANES);
        IN_ORDER
        UNROLL_SOME
        for (int i = 0; i < count; i++)
            totals = accumulate(totals, stage[i * OWN_LANES + THREAD_ID]);
        publish_partial(partials, lane * BLOCK_ROOM + block, totals);
        device_fence();
    }
    group_barrier_global();
    if (THREAD_ID == 0)
        shared->is_last = draws_last_ticket(tickets, 1, block_count * PARTS);
    group_barrier_global();
    flag goes_on = shared->is_last;
    if (!goes_on && MAY_SKIP_BARRIERS)
        return;

    UNROLL
    for (int base = 0; base < SLOTS; base += GROUP_SIZE) {
        int slot = base + MEMBER;
        Totals totals = identity();
        if (goes_on && slot < SLOTS && slot % BLOCK_ROOM < block_count)
            totals = collect_partial(partials, slot);
        if (slot < SLOTS)
            slots[slot] = totals;
    }
    halve_lanes(slots, SLOTS);
    if (goes_on && THREAD_ID == 0)
        finish_row(ARGUMENTS, &state, slots[0]);
}
