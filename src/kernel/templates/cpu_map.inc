/* An elementwise kernel for CPUs. An item is a point. */
FN void run_group(PARAMETERS, i64 group) {
    State state;
    begin(ARGUMENTS, &state);
    i64 point = group * chunk, end = LEAST(point + chunk, item_count);
    while (point < end) {
        seek_row(ARGUMENTS, &state, (Index)point);
        point += run_strip(ARGUMENTS, &state, end - point, 0, 0);
    }
}
