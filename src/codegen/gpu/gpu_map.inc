/* An elementwise kernel for GPUs. A thread takes a pack at a time, by a slower way if that is not
 * wholly in the interior. */
#define take_pack OWN(take_pack)

FN void take_pack(PARAMETERS, State *s, Index first) {
    seek_row(ARGUMENTS, s, first);
#if LOOSE_WIDTH
    if (!is_interior(ARGUMENTS, s) || room(ARGUMENTS, s) < WIDTH) {
        ROLLED
        for (Index at = first; at < LEAST(first + WIDTH, point_count); at += LOOSE_WIDTH) {
            seek_row(ARGUMENTS, s, at);
            run_loose(ARGUMENTS, s, 0);
        }
        return;
    }
#endif
    run_pack(ARGUMENTS, s, 0);
}

FN void run_group(PARAMETERS, i64 group) {
    State state;
    begin(ARGUMENTS, &state);
#if defined(TILE_WIDTH)
    /* A warp has WARP_PACKS packs on each of its lines. */
    Tile tile = tile_at(ARGUMENTS, (Index)group);
    u32 thread = (u32)THREAD_ID, warps_across = TILE_WIDTH / WIDTH / WARP_PACKS;
    int x = (int)(thread / 32 % warps_across * WARP_PACKS + thread % WARP_PACKS) * WIDTH;
    int y = (int)(thread / 32 / warps_across * (32 / WARP_PACKS) + thread % 32 / WARP_PACKS);
    if (x < tile.width && y < tile.height)
        take_pack(ARGUMENTS, &state, tile.first + y * line_stride + x);
#elif defined(TAKES_ROWS)
    Index first = (Index)group * span, end = LEAST(first + span, point_count);
    UNROLL_FOUR
    for (first += THREAD_ID * WIDTH; first < end; first += GROUP_SIZE * WIDTH)
        take_pack(ARGUMENTS, &state, first);
#else
    Index first = ((Index)group * GROUP_SIZE + THREAD_ID) * WIDTH;
    if (first < point_count)
        take_pack(ARGUMENTS, &state, first);
#endif
}
