/* Folds a block with vectors along its row. A tile is one row. */
#define fold_tile OWN(fold_tile)

#define STACK_DEPTH 1
#define TILE_IS_ONE_ROW

FN void fold_tile(PARAMETERS, State *s, Index row, int rows, Index first, int terms, Lanes *lanes) {
    fill_lanes(ARGUMENTS, s, row, first, terms, lanes);
    halve_lanes(lanes, 1);
}
