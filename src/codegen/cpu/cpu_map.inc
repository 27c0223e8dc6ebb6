/* An elementwise kernel for CPUs. An item is a point. */
#define run_stretch OWN(run_stretch)

FN void run_stretch(PARAMETERS, State *s, i64 first, i64 count, Lanes *unused) {
    for (i64 point = first, end = first + count; point < end;) {
        seek_row(ARGUMENTS, s, (Index)point);
        point += run_strip(ARGUMENTS, s, end - point, 0, 0);
    }
}

FN void run_group(PARAMETERS, i64 group) {
    State state;
    begin(ARGUMENTS, &state);
    i64 first = group * chunk, count = LEAST(item_count - first, chunk);
#ifdef EACH_OUTPUT
    run_past_caches(ARGUMENTS, &state, 0, first, count, 0);
#else
    run_stretch(ARGUMENTS, &state, first, count, 0);
#endif
}
