/*
 * Sorts as many whole rows as fit in LONGEST elements. Each element stays with its thread, which
 * follows its place: first in a run, by counting the keys that go before it, and then in runs of
 * twice the length, by searching the one that its own merges with.
 */
#define ITEMS (LONGEST / GROUP_SIZE)
#define FIRST_RUN 16
#define STRIPE(i) ((i)*GROUP_SIZE + THREAD_ID)

FN int place_in_run(LOCAL const KEY *row, int count, int own, KEY key) {
    int first = own & -FIRST_RUN, place = first;
    UNROLL
    for (int i = 0; i < FIRST_RUN; i++)
        if (first + i < count)
            place += first + i < own ? row[first + i] <= key : row[first + i] < key;
    return place;
}

FN int place_after_merge(LOCAL const KEY *row, int count, int run, int place, KEY key) {
    flag is_second = (place & run) != 0;
    int other = (place & -run) ^ run;
    int low = other, high = other + run < count ? other + run : count;
    while (low < high) {
        int middle = (low + high) >> 1;
        flag goes_before = is_second ? row[middle] <= key : row[middle] < key;
        low = goes_before ? middle + 1 : low;
        high = goes_before ? high : middle;
    }
    return (place & ~run) + low - other;
}

KERNEL(GLOBAL const ELEMENT *source, GLOBAL ELEMENT *elements, GLOBAL POSITION *positions, i64 rows,
       i64 length) {
    SHARED KEY keys[LONGEST];
    int count = (int)length, per_group = LONGEST / count;
    i64 first_row = GROUP_ID * per_group, start = first_row * length;
    int total = (int)lesser(rows - first_row, per_group) * count;

    KEY own[ITEMS];
    int row_starts[ITEMS], places[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; i++) {
        own[i] = STRIPE(i) < total ? key_of(source[start + STRIPE(i)]) : 0;
        row_starts[i] = STRIPE(i) / count * count;
        places[i] = STRIPE(i) - row_starts[i];
        keys[STRIPE(i)] = own[i];
    }
    group_barrier();
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        if (STRIPE(i) < total)
            places[i] = place_in_run(keys + row_starts[i], count, places[i], own[i]);

    for (int run = FIRST_RUN; run < count; run *= 2) {
        group_barrier();
        UNROLL
        for (int i = 0; i < ITEMS; i++)
            if (STRIPE(i) < total)
                keys[row_starts[i] + places[i]] = own[i];
        group_barrier();
        UNROLL
        for (int i = 0; i < ITEMS; i++)
            if (STRIPE(i) < total)
                places[i] = place_after_merge(keys + row_starts[i], count, run, places[i], own[i]);
    }

    UNROLL
    for (int i = 0; i < ITEMS; i++) {
        i64 to = start + row_starts[i] + places[i];
        if (GIVES_ELEMENTS && STRIPE(i) < total)
            elements[to] = source[start + STRIPE(i)];
        if (GIVES_POSITIONS && STRIPE(i) < total)
            positions[to] = (POSITION)(STRIPE(i) - row_starts[i]);
    }
}
