/*
 * A matrix product for GPUs. A group has a tile of the result in its threads' registers, and takes
 * the terms a stage at a time: a panel of each operand, fetched while earlier ones are multiplied.
 */
#define LEFT_ROOM PANEL_ROOM(TILE_ROWS)
#define STAGE_ROOM (LEFT_ROOM + PANEL_ROOM(TILE_COLUMNS))

#undef KERNEL_BOUNDS
#define KERNEL_BOUNDS GROUP_SIZE, RESIDENT_GROUPS

#define EACH_TOTAL                        \
    UNROLL                                \
    for (int i = 0; i < THREAD_ROWS; i++) \
        UNROLL                            \
    for (int j = 0; j < THREAD_COLUMNS; j++)

/* A stage on its way through registers, unless IS_ASYNC. */
typedef struct {
    Pack left[COPIES(TILE_ROWS, LEFT_WIDTH)], right[COPIES(TILE_COLUMNS, RIGHT_WIDTH)];
} Held;

/* `terms` are those that the run has left. Most stages are whole, and skip all tests. */
FN void start_fetch(Feed *left, Feed *right, Held *held, int terms, LOCAL T *stage) {
    if (left->lines_inside == TILE_ROWS && right->lines_inside == TILE_COLUMNS &&
        terms >= TILE_DEPTH) {
        fetch_panel(left, 1, terms, stage, held->left);
        fetch_panel(right, 1, terms, stage + LEFT_ROOM, held->right);
    } else if (!IS_ASYNC || terms > 0) {
        fetch_panel(left, 0, terms, stage, held->left);
        fetch_panel(right, 0, terms, stage + LEFT_ROOM, held->right);
    }
    left->next += (i64)TILE_DEPTH * left->depth_stride;
    right->next += (i64)TILE_DEPTH * right->depth_stride;
#if IS_ASYNC
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/* Completes the oldest fetch, for all threads. */
FN void end_fetch(Feed *left, Feed *right, Held *held, LOCAL T *stage) {
#if IS_ASYNC
    asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
#else
    place_panel(left->layout, held->left, stage);
    place_panel(right->layout, held->right, stage + LEFT_ROOM);
#endif
    group_barrier();
}

/* Each slice of a stage is read into registers while the one before is multiplied. */
FN void multiply_run(Feed *left, Feed *right, int terms, LOCAL T *stages,
                     T totals[THREAD_ROWS][THREAD_COLUMNS]) {
    Held held;
    int spent = 0, ready = 0;
    _Pragma("unroll 1") for (int ahead = 0; ahead < STAGES - 1; ahead++, spent += STAGE_ROOM)
        start_fetch(left, right, &held, terms - ahead * TILE_DEPTH, stages + spent);
    end_fetch(left, right, &held, stages);
    Slice slices[2];
    read_slice(stages, stages + LEFT_ROOM, 0, &slices[0]);

    _Pragma("unroll 1") for (; terms > 0; terms -= TILE_DEPTH) {
        start_fetch(left, right, &held, terms - (STAGES - 1) * TILE_DEPTH, stages + spent);
        UNROLL
        for (int i = 0; i < TILE_DEPTH / SLICE_DEPTH; i++) {
            int next = (i + 1) * SLICE_DEPTH % TILE_DEPTH;
            if (next == 0) {
                spent = ready;
                ready = ready == (STAGES - 1) * STAGE_ROOM ? 0 : ready + STAGE_ROOM;
                end_fetch(left, right, &held, stages + ready);
            }
            read_slice(stages + ready, stages + ready + LEFT_ROOM, next, &slices[(i + 1) % 2]);
            multiply_slice(&slices[i % 2], totals);
        }
    }
}

#if ADDS_RUNS
/* The sum of the runs so far waits in global memory, since it would double the registers. */
FN void add_run(PARAMETERS, Index run, T totals[THREAD_ROWS][THREAD_COLUMNS]) {
    GLOBAL T *own = (GLOBAL T *)sums + GROUP_ID * (TILE_ROWS * TILE_COLUMNS) + THREAD_ID;
    if (run > 0) {
        EACH_TOTAL totals[i][j] += own[(i * THREAD_COLUMNS + j) * GROUP_SIZE];
    }
    if (run + 1 < run_count) {
        EACH_TOTAL own[(i * THREAD_COLUMNS + j) * GROUP_SIZE] = totals[i][j];
    }
}
#endif

FN void finish_tile(PARAMETERS, State *s, const Item *item, T totals[THREAD_ROWS][THREAD_COLUMNS]) {
    /* A loop that is not unrolled puts what it indexes in memory, so it gets a copy. */
    T results[THREAD_ROWS * THREAD_COLUMNS];
    EACH_TOTAL results[i * THREAD_COLUMNS + j] = totals[i][j];
    UNROLL_FINISH for (int at = 0; at < THREAD_ROWS * THREAD_COLUMNS; at += WIDTH) {
        Index row = item->row + own_row(at / THREAD_COLUMNS);
        Index column = item->column + own_column(at % THREAD_COLUMNS);
        if (row >= row_count || column >= column_count)
            continue;
#if IS_SPLIT
        UNROLL
        for (int k = 0; k < WIDTH; k++)
            partial_at(ARGUMENTS, item, row, column)[k] = results[at + k];
#else
        seek_in_batch(s, row, column);
        finish(ARGUMENTS, s, results + at);
#endif
    }
}

KERNEL(PARAMETERS) {
    SHARED Pack stages[STAGES * STAGE_ROOM / PACK];
    State state;
    begin(ARGUMENTS, &state);
    Item item = find_item(ARGUMENTS, &state, (Magic)GROUP_ID, TILE_ROWS, TILE_COLUMNS);
    Layout rows = {TILE_ROWS, LEFT_WIDTH, left_runs_deep};
    Layout columns = {TILE_COLUMNS, RIGHT_WIDTH, right_runs_deep};

    T totals[THREAD_ROWS][THREAD_COLUMNS];
    Index run = item.first_run;
    do {
        i64 k = (i64)run * RUN;
        Feed left = start_feed(rows, item.left + k * left_depth_stride, left_line_stride,
                               left_depth_stride, row_count - item.row);
        Feed right = start_feed(columns, item.right + k * right_depth_stride, right_line_stride,
                                right_depth_stride, column_count - item.column);
        EACH_TOTAL totals[i][j] = 0;
        multiply_run(&left, &right, (int)LEAST(term_count - k, RUN), (LOCAL T *)stages, totals);
#if ADDS_RUNS
        add_run(ARGUMENTS, run, totals);
        group_barrier();
#endif
    } while (ADDS_RUNS && ++run < item.end_run);
    finish_tile(ARGUMENTS, &state, &item, totals);
}
