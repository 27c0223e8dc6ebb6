/*
 * A matrix product for CPUs. For each BLOCK_DEPTH terms of a tile, the right operand is packed into
 * panels that stay in the second-level cache. A sliver of REGISTER_ROWS rows of the left one, in
 * the first level, then meets each panel in registers. Chains pause in memory between blocks.
 */
#define PANEL (REGISTER_VECTORS * LANES)

#if PACKS_LEFT
typedef struct __attribute__((aligned(64))) {
    T at[REGISTER_ROWS * BLOCK_DEPTH];
} Sliver;

/* A sliver keeps its operand's orientation, so that packing it is a plain copy. */
#if left_runs_deep
#define SLIVER_AT(row, k) sliver->at[(row)*BLOCK_DEPTH + (k)]
#else
#define SLIVER_AT(row, k) sliver->at[(k)*REGISTER_ROWS + (row)]
#endif

/* Rows past the last repeat it, and their results are dropped. */
FN void take_sliver(PARAMETERS, GLOBAL const T *from, int rows, int depth, Sliver *sliver) {
    if (left_runs_deep) {
        for (int row = 0; row < REGISTER_ROWS; row++) {
            GLOBAL const T *line = from + (i64)LEAST(row, rows - 1) * left_line_stride;
            int k = 0;
            for (; k + LANES <= depth; k += LANES)
                store_vector(&SLIVER_AT(row, k), load_vector(line + k));
            for (; k < depth; k++)
                SLIVER_AT(row, k) = line[k];
        }
        return;
    }
    for (int k = 0; k < depth; k++, from += left_depth_stride) {
        UNROLL
        for (int row = 0; row < REGISTER_ROWS; row++)
            SLIVER_AT(row, k) = from[(i64)LEAST(row, rows - 1) * left_line_stride];
    }
}
#else
/* With few panels to meet, a sliver is better left where it is. */
typedef struct {
    GLOBAL const T *lines[REGISTER_ROWS];
    i64 stride;
} Sliver;

#define SLIVER_AT(row, k) sliver->lines[row][(k)*sliver->stride]

FN void take_sliver(PARAMETERS, GLOBAL const T *from, int rows, int depth, Sliver *sliver) {
    UNROLL
    for (int row = 0; row < REGISTER_ROWS; row++)
        sliver->lines[row] = from + (i64)LEAST(row, rows - 1) * left_line_stride;
    sliver->stride = left_depth_stride;
}
#endif

/* Any columns, at any strides. A few terms at a time, so that the lines being read stay cached. */
FN void gather_panel(PARAMETERS, GLOBAL const T *from, int columns, int depth, GLOBAL T *panel) {
    for (int first = 0; first < depth; first += 16) {
        int end = LEAST(first + 16, depth);
        for (int at = first * PANEL; columns < PANEL && at < end * PANEL; at += LANES)
            store_vector(panel + at, spread(0));
        for (int column = 0; column < columns; column++) {
            GLOBAL const T *line = from + (i64)column * right_line_stride;
            for (int k = first; k < end; k++)
                panel[k * PANEL + column] = line[(i64)k * right_depth_stride];
        }
    }
}

FN void pack_panels(PARAMETERS, GLOBAL const T *from, int columns, int depth, GLOBAL T *panels) {
    int whole = right_line_stride == 1 ? columns / PANEL * PANEL : 0;
    for (int k = 0; k < depth; k++) {
        GLOBAL const T *row = from + (i64)k * right_depth_stride;
        for (int column = 0; column < whole; column += PANEL) {
            UNROLL
            for (int at = 0; at < PANEL; at += LANES)
                store_vector(panels + column * depth + k * PANEL + at,
                             load_vector(row + column + at));
        }
    }
    for (int column = whole; column < columns; column += PANEL)
        gather_panel(ARGUMENTS, from + (i64)column * right_line_stride,
                     LEAST(columns - column, PANEL), depth, panels + column * depth);
}

#define EACH_REGISTER                             \
    UNROLL                                        \
    for (int row = 0; row < REGISTER_ROWS; row++) \
        UNROLL                                    \
    for (int v = 0; v < REGISTER_VECTORS; v++)

/* `chains` has a register tile, in rows of `stride`. */
FN void multiply_panel(const Sliver *sliver, GLOBAL const T *panel, int depth, flag resumes,
                       GLOBAL T *chains, int stride) {
    Vector totals[REGISTER_ROWS][REGISTER_VECTORS];
    EACH_REGISTER totals[row][v] =
        resumes ? load_vector(chains + row * stride + v * LANES) : spread(0);
    for (int k = 0; k < depth; k++, panel += PANEL) {
        Vector right[REGISTER_VECTORS];
        UNROLL
        for (int v = 0; v < REGISTER_VECTORS; v++)
            right[v] = load_vector(panel + v * LANES);
        EACH_REGISTER totals[row][v] =
            multiply_add_vector(spread(SLIVER_AT(row, k)), right[v], totals[row][v]);
    }
    EACH_REGISTER store_vector(chains + row * stride + v * LANES, totals[row][v]);
}

/* Takes one row of a run's results on towards the output. */
FN void conclude_row(PARAMETERS, State *s, const Item *item, Index run, int row, int columns,
                     GLOBAL T *totals, GLOBAL T *sums) {
#if IS_SPLIT
    GLOBAL T *partial = partial_at(ARGUMENTS, item, item->row + row, item->column);
    VECTORIZE
    for (int k = 0; k < columns; k++)
        partial[k] = totals[k];
#else
    if (ADDS_RUNS && run > 0) {
        VECTORIZE
        for (int k = 0; k < columns; k++)
            totals[k] += sums[k];
    }
    if (ADDS_RUNS && run + 1 < run_count) {
        VECTORIZE
        for (int k = 0; k < columns; k++)
            sums[k] = totals[k];
        return;
    }
    for (int done = 0; done < columns; done += STRIP) {
        seek_in_batch(s, item->row + row, item->column + done);
        finish(ARGUMENTS, s, LEAST(columns - done, STRIP), totals, done);
    }
#endif
}

FN void multiply_run(PARAMETERS, State *s, const Item *item, Index run, GLOBAL T *panels) {
    Sliver sliver;
    GLOBAL T *chains = panels + LEAST(term_count, BLOCK_DEPTH) * tile_columns;
    GLOBAL T *sums = chains + tile_rows * tile_columns;
    int rows = (int)LEAST(row_count - item->row, tile_rows);
    int columns = (int)LEAST(column_count - item->column, tile_columns);
    int terms = (int)LEAST(term_count - run * RUN, RUN);

    for (int done = 0; done < terms; done += BLOCK_DEPTH) {
        int depth = LEAST(terms - done, BLOCK_DEPTH);
        i64 k = run * RUN + done;
        pack_panels(ARGUMENTS, item->right + k * right_depth_stride, columns, depth, panels);
        for (int top = 0; top < rows; top += REGISTER_ROWS) {
            /* Chains that never pause can all use the same few rows. */
            GLOBAL T *own = chains + (terms > BLOCK_DEPTH ? top * tile_columns : 0);
            take_sliver(ARGUMENTS, item->left + (i64)top * left_line_stride + k * left_depth_stride,
                        rows - top, depth, &sliver);
            for (int column = 0; column < columns; column += PANEL)
                multiply_panel(&sliver, panels + column * depth, depth, done > 0, own + column,
                               tile_columns);
            for (int row = top; done + depth == terms && row < LEAST(top + REGISTER_ROWS, rows);
                 row++)
                conclude_row(ARGUMENTS, s, item, run, row, columns,
                             own + (row - top) * tile_columns, sums + row * tile_columns);
        }
    }
}

KERNEL(PARAMETERS) {
    State state;
    begin(ARGUMENTS, &state);
    i64 end = item_count * (GROUP_ID + 1) / GROUP_COUNT;
    for (i64 number = item_count * GROUP_ID / GROUP_COUNT; number < end; number++) {
        Item item = find_item(ARGUMENTS, &state, (Magic)number, tile_rows, tile_columns);
        for (Index run = item.first_run; run < item.end_run; run++)
            multiply_run(ARGUMENTS, &state, &item, run,
                         (GLOBAL T *)workspace + GROUP_ID * group_room);
    }
}
