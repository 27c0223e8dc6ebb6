/* A map taken in tiles of TILE_HEIGHT places on one axis by TILE_WIDTH on the last. */
#define Tile OWN(Tile)
#define tile_at OWN(tile_at)

typedef struct {
    Index first; /* its corner, as a point */
    int height, width;
} Tile;

/* `line_stride` is the points from one place on the other axis to the next. Tiles are numbered
 * across, then down, then by the axes between those two, then by the axes before. */
FN Tile tile_at(PARAMETERS, Index number) {
    Index line = OVER_ACROSS(number), plane = OVER_DOWN(line), outer = OVER_BETWEEN(plane);
    Index x = (number - line * ACROSS) * TILE_WIDTH, y = (line - plane * DOWN) * TILE_HEIGHT;
    Tile tile = {(outer * full_height + y) * line_stride + (plane - outer * BETWEEN) * full_width +
                     x,
                 (int)LEAST(full_height - y, TILE_HEIGHT), (int)LEAST(full_width - x, TILE_WIDTH)};
    return tile;
}
