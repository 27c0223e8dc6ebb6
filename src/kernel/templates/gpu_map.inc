/* An elementwise kernel for GPUs. Each thread takes one pack, by a slower way if it is not wholly
 * in the interior. */
KERNEL(PARAMETERS) {
    Index first = ((Index)GROUP_ID * GROUP_SIZE + THREAD_ID) * WIDTH;
    if (first >= point_count)
        return;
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
