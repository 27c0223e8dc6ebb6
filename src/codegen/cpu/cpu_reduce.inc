/* A reducing kernel for CPUs. An item is one block of a tile of rows; fold_tile leaves each row's
 * totals in the lane of its number. */
#define fold_run OWN(fold_run)
#define climb OWN(climb)
#define finish_rows OWN(finish_rows)

#if HAS_LEVELS
FN Totals fold_run(Level level, Index row) {
    Totals lanes[LANES];
    int count = run_length(level), used = lanes_for(count);
    for (int lane = 0; lane < used; lane++)
        lanes[lane] = identity();
    IN_ORDER
    for (int i = 0; i < count; i++)
        lanes[i & (LANES - 1)] = combine(lanes[i & (LANES - 1)], collect_totals(level, row, i));
    for (int upper = used / 2; upper > 0; upper /= 2)
        for (int lane = 0; lane < upper; lane++)
            lanes[lane] = combine(lanes[lane], lanes[lane + upper]);
    return lanes[0];
}

FN void climb(PARAMETERS, State *s, Level level, Index tile, int rows, int blocks) {
    for (; level.count > 1 && completes_run(level, tile, blocks); blocks = 1) {
        Level above = level_above(ARGUMENTS, level);
        for (Index row = tile * tile_rows; row < tile * tile_rows + rows; row++) {
            Totals totals = fold_run(level, row);
            if (above.count > 1) {
                publish_totals(above, row, totals);
            } else {
                seek_row(ARGUMENTS, s, row);
                finish_row(ARGUMENTS, s, totals);
            }
        }
        level = above;
    }
}
#else
#define block_count 1

FN void finish_rows(PARAMETERS, State *s, Index row, int rows, Lanes *lanes) {
    for (int done = 0, count = 1; done < rows; done += count) {
        seek_row(ARGUMENTS, s, row + done);
#ifdef ROW_ROOM
        count = (int)LEAST(LEAST(ROW_ROOM, rows - done), STRIP);
        finish_strip(ARGUMENTS, s, count, lanes, done);
#else
        finish_row(ARGUMENTS, s, get_lane(lanes, done));
#endif
    }
}
#endif

FN void run_group(PARAMETERS, i64 group) {
    State state;
    Lanes lanes[STACK_DEPTH];
    begin(ARGUMENTS, &state);
    i64 item = group * chunk, end = LEAST(item + chunk, item_count);
    Index tile = (Index)(item / block_count), block = (Index)(item % block_count);
    for (int unannounced = 1; item < end; item++, unannounced++) {
        Index row = tile * tile_rows, first = block * BLOCK;
#ifdef TILE_IS_ONE_ROW
        /* Scalar results must not be stored by a loop. Only its last trip would count, and Intel's
         * CPU runtime gets the number of that trip wrong. */
        int rows = 1;
#else
        int rows = (int)LEAST(row_count - row, tile_rows);
#endif
        fold_tile(ARGUMENTS, &state, row, rows, first, (int)LEAST(term_count - first, BLOCK),
                  lanes);
#if HAS_LEVELS
        Level level = first_level(ARGUMENTS, block);
        for (int i = 0; i < rows; i++)
            publish_totals(level, row + i, get_lane(lanes, i));
        if (item + 1 == end || block + 1 == run_start(level) + run_length(level)) {
            climb(ARGUMENTS, &state, level, tile, rows, unannounced);
            unannounced = 0;
        }
#else
        finish_rows(ARGUMENTS, &state, row, rows, lanes);
#endif
        if (++block == block_count) {
            block = 0;
            tile++;
        }
    }
}

#undef block_count
#undef STACK_DEPTH
#undef TILE_IS_ONE_ROW
