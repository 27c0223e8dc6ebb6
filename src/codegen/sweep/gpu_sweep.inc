/*
 * A sweep for GPUs. A thread has CELLS points of its tile's plane, and takes ROWS rows of each at a
 * step. Its part of each line is in its registers. What its neighbours need of that goes through
 * the group's memory, just before the stage that reads it.
 */

#define EACH_CELL \
    UNROLL        \
    for (int c = 0; c < CELLS; c++)
#define EACH(j, count) \
    UNROLL             \
    for (int j = 0; j < (count); j++)

typedef struct {
    Index row, position; /* in the tile, and on the mesh */
    flag is_interior;    /* on the other axes, for the whole warp */
} March;

/* Returns whether the stage's rows are in the interior. */
FN flag begin_stage(PARAMETERS, State *s, const March *march, int lag) {
    s->row = march->row - lag;
    s->i0 = moved_by(march->position, -lag, period0);
    return march->is_interior & (s->i0 >= start0) & (s->i0 + ROWS <= stop0);
}

FN const State *at_cell(State *s, const Terms *cell) {
    s->i1 = cell->i1;
    s->i2 = cell->i2;
    return s;
}

/* Returns whether it is in the interior, along with the same cell of the warp's other threads. */
FN flag find_cell(PARAMETERS, const Tile *tile, Terms *cell, int place) {
    int y = (int)((u32)place / TILE_WIDTH) - TOP, x = (int)((u32)place % TILE_WIDTH) - LEFT;
    cell->place = place;
    cell->i1 = on_mesh(tile->first[1] + y, period1);
    cell->i2 = on_mesh(tile->first[2] + x, period2);
    cell->is_owned = (y >= 0) & (y < tile->length[1]) & (x >= 0) & (x < tile->length[2]);
    Index first = cell->i2 - (Index)((u32)place % 32);
    return (cell->i1 >= start1) & (cell->i1 < stop1) & (first >= start2) & (first + 32 <= stop2);
}

FN void run_stages(PARAMETERS, State *s, const March *march, Terms *cells);

#if SHARED_BYTES
typedef struct {
    u64 words[SHARED_BYTES / 8];
} Shared;

FN void run_group(PARAMETERS, i64 group, LOCAL Shared *shared) {
#else
FN void run_group(PARAMETERS, i64 group) {
#endif
    State state;
    begin(ARGUMENTS, &state);
    Tile tile = tile_at(ARGUMENTS, (Index)group);
    state.owned_rows = tile.length[0];
#if SHARED_BYTES
    state.planes = (LOCAL char *)shared;
#endif
    March march = {-ROWS_BEFORE, on_mesh(tile.first[0] - ROWS_BEFORE, period0), 1};
    Terms cells[CELLS] = {{0}};
    u32 thread = (u32)THREAD_ID;
    int first = (int)(thread / CELL_STRIDE * CELLS * CELL_STRIDE + thread % CELL_STRIDE);
    EACH_CELL march.is_interior &= find_cell(ARGUMENTS, &tile, &cells[c], first + c * CELL_STRIDE);

    ROLLED
    for (; march.row < tile.length[0] + ROWS_AFTER; march.row += ROWS) {
        run_stages(ARGUMENTS, &state, &march, cells);
        march.position = moved_by(march.position, ROWS, period0);
    }
}
