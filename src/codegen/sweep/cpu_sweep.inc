/*
 * A sweep for CPUs. A line is a ring of planes in the group's scratch, which stays in cache, and a
 * stage is vector loops along the rows of one plane. A plane is `height` rows of `width` points, of
 * which the tile's own start at TOP and LEFT.
 */

typedef struct {
    Tile tile;
    Index row, position; /* of the march: in the tile, and on the mesh */
    Index top, left;     /* of the plane, on the mesh */
    u32 step;
    GLOBAL char *lines;
} March;

/* A stage's way through its part of a plane, in patches that are all interior or not at all. */
typedef struct {
    int y, bottom, x, left, right;
    Index first_column;
    int rows, count, lane;
    flag crosses_interior, is_interior;
} Walk;

/* `first` counts planes of words. */
FN GLOBAL char *plane_of(PARAMETERS, const March *march, int first, u32 planes, u32 age, int size) {
    u32 slot = (march->step + planes - age) % planes;
    return march->lines + (4 * first + (size < 4 ? 4 : size) * (i64)slot) * width * height;
}

FN Index wrapped_once_more(Index position, Index period) {
    while (position >= period)
        position -= period;
    return position;
}

FN flag is_needed(const March *march, int lag, int low, int high) {
    return march->row - lag >= low && march->row - lag < march->tile.length[0] + high;
}

/* The stage's reach follows its lag. Patches are whole multiples of `grain` wide. */
FN Walk begin_walk(PARAMETERS, State *s, const March *march, int lag, int up, int down, int back,
                   int forth, int grain) {
    s->i0 = moved_by(march->position, -lag, period0);
    s->i1 = wrapped_once_more(march->top + TOP + up, period1);
    Walk walk = {TOP + up, TOP + (int)march->tile.length[1] + down};
    walk.left = (LEFT + back) & -grain;
    walk.x = walk.right = (LEFT + (int)march->tile.length[2] + forth + grain - 1) & -grain;
    walk.first_column = wrapped_once_more(march->left + walk.left, period2);
    return walk;
}

FN flag next_band(PARAMETERS, State *s, Walk *walk) {
    walk->y += walk->rows;
    s->i1 = wrapped_once_more(s->i1 + walk->rows, period1);
    Index alike = (s->i1 < start1 ? start1 : s->i1 < stop1 ? stop1 : period1) - s->i1;
    walk->rows = (int)LEAST(LEAST(alike, walk->bottom - walk->y), BAND);
    walk->crosses_interior =
        (s->i0 >= start0) & (s->i0 < stop0) & (s->i1 >= start1) & (s->i1 < stop1);
    walk->x = walk->left;
    s->i2 = walk->first_column;
    return walk->rows > 0;
}

FN flag next_patch(PARAMETERS, State *s, Walk *walk, int grain) {
    walk->x += walk->count;
    if (walk->x < walk->right)
        s->i2 = wrapped_once_more(s->i2 + walk->count, period2);
    else if (!next_band(ARGUMENTS, s, walk))
        return 0;
    walk->is_interior = walk->crosses_interior & (s->i2 >= start2) & (s->i2 + grain <= stop2);
    Index edge_end = walk->crosses_interior && s->i2 < start2 ? start2 : period2;
    Index room = (walk->is_interior ? stop2 : edge_end + grain - 1) - s->i2;
    walk->count = (int)LEAST(LEAST(room, walk->right - walk->x), STRIP) & -grain;
    walk->lane = walk->y * width + walk->x;
    return 1;
}

#if STREAMS
/* The stages take turns to ask for the cache lines of the next plane. */
COLD_FN void fetch_share(PARAMETERS, const State *s, const March *march, const Walk *walk,
                         int share) {
    int lines = (walk->count + LINE_POINTS - 1) / LINE_POINTS;
    for (int y = 0; y < walk->rows; y++)
        for (int line = lines * share / SHARES; line < lines * (share + 1) / SHARES; line++)
            fetch_ahead(ARGUMENTS, march->position, s->i1 + y, s->i2 + line * LINE_POINTS);
}
#endif

/* Apart, the stages compile several times as fast, and equal ones are merged. The copies show that
 * no store changes them. */
#define PATCH_FUNCTION(name, stage, grain)                                                      \
    COLD_FN void name(PARAMETERS, const State *s, const Walk *walk, const Lanes *lanes) {       \
        State state = *s;                                                                       \
        Lanes taps = *lanes;                                                                    \
        int count = walk->count & -grain, lane = walk->lane;                                    \
        for (int rows = BAND > 1 ? walk->rows : 1; rows > 0; rows--, state.i1++, lane += width) \
            stage(ARGUMENTS, &state, count, &taps, lane);                                       \
    }

FN void run_stages(PARAMETERS, State *s, const March *march);

FN void run_group(PARAMETERS, i64 group) {
    State state;
    begin(ARGUMENTS, &state);
    March march;
    march.lines = (GLOBAL char *)scratch + group * group_bytes + MARGIN_BYTES;
    for (i64 number = group; number < (i64)tiles0 * tiles1 * tiles2; number += group_count) {
        march.tile = tile_at(ARGUMENTS, (Index)number);
        march.position = on_mesh(march.tile.first[0] - ROWS_BEFORE, period0);
        march.top = on_mesh(march.tile.first[1] - TOP, period1);
        march.left = on_mesh(march.tile.first[2] - LEFT, period2);
        march.step = 0;
        for (march.row = -ROWS_BEFORE; march.row < march.tile.length[0] + ROWS_AFTER; march.row++) {
            run_stages(ARGUMENTS, &state, &march);
            march.position = moved_by(march.position, 1, period0);
            march.step++;
        }
    }
#if STREAMS
    end_writing_past_caches();
#endif
}
