/* The second launch of a split product: it adds the runs in turn, and finishes the totals. */
#if IS_GPU
KERNEL(PARAMETERS) {
    Index point = (Index)GROUP_ID * GROUP_SIZE + THREAD_ID;
    if (point >= point_count)
        return;
    GLOBAL const T *runs = (GLOBAL const T *)partials + point;
    T total = runs[0];
    _Pragma("unroll 32") for (Index run = 1; run < run_count; run++) total +=
        runs[(i64)run * point_count];

    State state;
    begin(ARGUMENTS, &state);
    seek_row(ARGUMENTS, &state, point);
    finish(ARGUMENTS, &state, &total);
}
#else
/* A group takes a row. */
KERNEL(PARAMETERS) {
    State state;
    begin(ARGUMENTS, &state);
    for (Index column = 0; column < column_count; column += STRIP) {
        Index point = (Index)GROUP_ID * column_count + column;
        int count = (int)LEAST(column_count - column, STRIP);
        GLOBAL T *totals = (GLOBAL T *)partials + point;
        for (Index run = 1; run < run_count; run++) {
            GLOBAL const T *next = totals + (i64)run * point_count;
            VECTORIZE
            for (int k = 0; k < count; k++)
                totals[k] += next[k];
        }
        seek_row(ARGUMENTS, &state, point);
        finish(ARGUMENTS, &state, count, totals, 0);
    }
}
#endif
