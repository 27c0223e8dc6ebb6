/* An elementwise kernel for GPUs, whose packs run down a tile while its threads lie across. */
FN void run_group(PARAMETERS, i64 group) {
    Tile tile = tile_at(ARGUMENTS, (Index)group);
    int x = (int)((u32)THREAD_ID % TILE_WIDTH), y = (int)((u32)THREAD_ID / TILE_WIDTH) * WIDTH;
    if (x >= tile.width || y >= tile.height)
        return;
    Index first = tile.first + y * line_stride + x;
    State state;
    begin(ARGUMENTS, &state);
    seek_row(ARGUMENTS, &state, first);
    if (is_interior(ARGUMENTS, &state) && room(ARGUMENTS, &state) >= WIDTH) {
        run_pack(ARGUMENTS, &state, 0);
        return;
    }
    ROLLED
    for (int k = 0; k < LEAST(tile.height - y, WIDTH); k++) {
        seek_row(ARGUMENTS, &state, first + k * line_stride);
        run_loose(ARGUMENTS, &state, 0);
    }
}
