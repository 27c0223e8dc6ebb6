/* An elementwise kernel for GPUs. Each thread takes one pack, point by point if it is not whole. */
KERNEL(PARAMETERS) {
    Index first = ((Index)GROUP_ID * GROUP_SIZE + THREAD_ID) * WIDTH;
    if (first >= point_count)
        return;
    State state;
    begin(ARGUMENTS, &state);
    seek_row(ARGUMENTS, &state, first);
#if HAS_LOOSE_POINTS
    if (!is_interior(ARGUMENTS, &state) || room(ARGUMENTS, &state) < WIDTH) {
        ROLLED
        for (Index at = first; at < LEAST(first + WIDTH, point_count); at++) {
            seek_row(ARGUMENTS, &state, at);
            run_point(ARGUMENTS, &state, 0);
        }
        return;
    }
#endif
    run_pack(ARGUMENTS, &state, 0);
}
