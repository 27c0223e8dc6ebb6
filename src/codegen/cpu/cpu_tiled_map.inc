/* An elementwise kernel for CPUs. An item is a tile, whose strips run down it if it is narrow. */
FN void run_group(PARAMETERS, i64 group) {
    State state;
    begin(ARGUMENTS, &state);
    i64 item = group * chunk, end = LEAST(item + chunk, item_count);
    for (; item < end; item++) {
        Tile tile = tile_at(ARGUMENTS, (Index)item);
        int lines = RUNS_DOWN ? tile.width : tile.height;
        int length = RUNS_DOWN ? tile.height : tile.width;
        for (int line = 0; line < lines; line++) {
            for (int done = 0; done < length;) {
                Index offset = RUNS_DOWN ? done * line_stride + line : line * line_stride + done;
                seek_row(ARGUMENTS, &state, tile.first + offset);
                done += run_strip(ARGUMENTS, &state, length - done, 0, 0);
            }
        }
    }
}
