/* What all matrix kernels share. An item is a tile of the result or, if IS_SPLIT, one run of it. */
#if !IS_FLOAT
#define multiply_add(a, b, total) ((T)((a) * (b) + (total)))
#elif T_BYTES == 4
#define multiply_add hw_fma_f32
#else
#define multiply_add hw_fma_f64
#endif

/* Tiles go column by column through bands of so many rows, so that those in progress at one time
 * share their operands in cache. */
#define BAND 8

typedef struct {
    Index row, column; /* of its first element */
    Index first_point; /* of its batch */
    Index first_run, end_run;
    GLOBAL const T *left, *right; /* its first lines, at depth 0 */
} Item;

/* Leaves the state in the item's batch. */
FN Item find_item(PARAMETERS, State *s, Magic number, int height, int width) {
    Magic run = IS_SPLIT ? number / tile_count : 0, tile = number - run * tile_count;
    Magic per_batch = tiles_down * tiles_across, batch = tile / per_batch;
    tile -= batch * per_batch;
    Magic top = tile / tiles_across / BAND * BAND, band = LEAST(tiles_down - top, BAND);
    tile -= top * tiles_across;

    Item item;
    item.row = (Index)(top + tile % band) * height;
    item.column = (Index)(tile / band) * width;
    item.first_point = (Index)batch * row_count * column_count;
    item.first_run = (Index)run;
    item.end_run = ADDS_RUNS ? run_count : item.first_run + 1;
    seek_row(ARGUMENTS, s, item.first_point);
    seek_term(ARGUMENTS, s, 0);
    seek_in_batch(s, item.row, item.column);
    item.left = left_at(ARGUMENTS, s);
    item.right = right_at(ARGUMENTS, s);
    return item;
}

#if IS_SPLIT
/* Where a run leaves an element for matmul_runs.inc. */
FN GLOBAL T *partial_at(PARAMETERS, const Item *item, Index row, Index column) {
    return (GLOBAL T *)partials + (i64)item->first_run * point_count +
           (item->first_point + row * column_count + column);
}
#endif
