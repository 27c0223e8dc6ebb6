/* An elementwise kernel for GPUs. Each thread takes one pack, by a slower way if it is not wholly
 * in the interior. */
KERNEL(PARAMETERS) {
#ifdef TILE_WIDTH
    /* A warp has 4 packs on each of 8 lines, and so uses whole sectors of memory either way. */
    Tile tile = tile_at(ARGUMENTS, (Magic)GROUP_ID);
    u32 thread = (u32)THREAD_ID, blocks = TILE_WIDTH / WIDTH / 4;
    int x = (int)(thread / 32 % blocks * 4 + thread % 4) * WIDTH;
    int y = (int)(thread / 32 / blocks * 8 + thread / 4 % 8);
    if (x >= tile.width || y >= tile.height)
        return;
    Index first = tile.first + y * line_stride + x;
#else
    Index first = ((Index)GROUP_ID * GROUP_SIZE + THREAD_ID) * WIDTH;
    if (first >= point_count)
        return;
#endif
    State state;
    begin(ARGUMENTS, &state);
    seek_row(ARGUMENTS, &state, first);
#if LOOSE_WIDTH
    if (!is_interior(ARGUMENTS, &state) || room(ARGUMENTS, &state) < WIDTH) {
        ROLLED
        for (Index at = first; at < LEAST(first + WIDTH, point_count); at += LOOSE_WIDTH) {
            seek_row(ARGUMENTS, &state, at);
            run_loose(ARGUMENTS, &state, 0);
        }
        return;
    }
#endif
    run_pack(ARGUMENTS, &state, 0);
}
