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

/* A stage's way through its part of a plane, in runs that are all interior or not at all. */
typedef struct {
    int y, bottom, x, left, right;
    Index first_column;
    int count, lane;
    flag is_interior;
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

/* The stage's reach follows its lag. Runs are whole multiples of `grain`. */
FN Walk begin_walk(PARAMETERS, State *s, const March *march, int lag, int up, int down, int back,
                   int forth, int grain) {
    int left = (LEFT + back) & -grain;
    int right = (LEFT + (int)march->tile.length[2] + forth + grain - 1) & -grain;
    s->i0 = moved_by(march->position, -lag, period0);
    s->i1 = wrapped_once_more(march->top + TOP + up, period1);
    s->i2 = wrapped_once_more(march->left + left, period2);
    Walk walk = {TOP + up, TOP + (int)march->tile.length[1] + down, left, left, right, s->i2, 0, 0,
                 0};
    return walk;
}

FN flag next_run(PARAMETERS, State *s, Walk *walk, int grain) {
    walk->x += walk->count;
    s->i2 = wrapped_once_more(s->i2 + walk->count, period2);
    if (walk->x >= walk->right) {
        if (++walk->y >= walk->bottom)
            return 0;
        walk->x = walk->left;
        s->i1 = moved_by(s->i1, 1, period1);
        s->i2 = walk->first_column;
    }
    flag crosses = (s->i0 >= start0) & (s->i0 < stop0) & (s->i1 >= start1) & (s->i1 < stop1);
    walk->is_interior = crosses & (s->i2 >= start2) & (s->i2 + grain <= stop2);
    Index room = walk->is_interior
                     ? stop2 - s->i2
                     : (crosses && s->i2 < start2 ? start2 : period2) - s->i2 + grain - 1;
    walk->count = (int)LEAST(LEAST(room, walk->right - walk->x), STRIP) & -grain;
    walk->lane = walk->y * width + walk->x;
    return 1;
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
