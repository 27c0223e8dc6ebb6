/* A map taken in tiles of TILE_HEIGHT places on one axis by TILE_WIDTH on the last. */
typedef struct {
    Index first; /* its corner, as a point */
    int height, width;
} Tile;

/* `line_stride` is the points from one place on the other axis to the next. */
FN Tile tile_at(PARAMETERS, Magic number) {
    Magic across = (Magic)(full_width - 1) / TILE_WIDTH + 1;
    Magic down = (Magic)(full_height - 1) / TILE_HEIGHT + 1;
    Magic between = (Magic)line_stride / (Magic)full_width, plane = number / (across * down);
    Index x = (Index)(number % across) * TILE_WIDTH;
    Index y = (Index)(number / across % down) * TILE_HEIGHT;
    Tile tile = {((Index)(plane / between) * full_height + y) * line_stride +
                     (Index)(plane % between) * full_width + x,
                 (int)LEAST(full_height - y, TILE_HEIGHT), (int)LEAST(full_width - x, TILE_WIDTH)};
    return tile;
}
