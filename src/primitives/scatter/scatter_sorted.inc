/*
 * Scatters once the targets are sorted, stably, and `positions` says where each one's value is, or
 * holds the value itself if the sort has CARRIED it.
 *
 * A stage that adds has FIND, which gives an item's values, and FINISH, which takes the sum of
 * their first run. An item is a thread's, or else a whole group's that fetches the run TOGETHER.
 *
 * Sums go by runs of RUN values. Of the runs that start in one window of RUN sorted targets, at
 * most one is not its element's first. Those are summed beforehand, each as an item of its own.
 */
typedef struct {
    GLOBAL T *result;
    GLOBAL const TARGET *targets;
    GLOBAL const T *values;
    GLOBAL const POSITION *positions;
    GLOBAL T *run_sums; /* one for each window */
    i64 size, count;
} Sorted;

/* How many loads a thread has under way while it sums. */
#define BATCH 16

/* The first place from `low` to `high` whose target is at least this. */
FN i64 search(Sorted s, i64 low, i64 high, TARGET target) {
    while (low < high) {
        i64 middle = low + ((high - low) >> 1);
        if (s.targets[middle] < target)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Where the target at `place` ends, in time that grows with the logarithm of the distance. */
FN i64 end_of_target(Sorted s, i64 place) {
    TARGET target = s.targets[place];
    i64 reach = 1;
    while (place + reach < s.count && s.targets[place + reach] == target)
        reach *= 2;
    return search(s, place + reach / 2 + 1, lesser(place + reach, s.count), target + 1);
}

/* Adds TERM(first) up to but not including TERM(end) to `sum`, in turn. */
#define ADD_TERMS(sum, first, end, TERM)           \
    do {                                           \
        i64 at = first;                            \
        IN_ORDER                                   \
        for (; at + BATCH <= (end); at += BATCH) { \
            T terms[BATCH];                        \
            UNROLL                                 \
            for (int i = 0; i < BATCH; i++)        \
                terms[i] = TERM(at + i);           \
            UNROLL                                 \
            for (int i = 0; i < BATCH; i++)        \
                sum = ADD(sum, terms[i]);          \
        }                                          \
        IN_ORDER                                   \
        for (; at < (end); at++)                   \
            sum = ADD(sum, TERM(at));              \
    } while (0)
#if CARRIED
#define SORTED_VALUE(place) ((GLOBAL const T *)s.positions)[place]
#else
#define SORTED_VALUE(place) s.VALUE(s.positions[place])
#endif
#define RUN_SUM(window) s.run_sums[window]

/* Places from one in a target to that target's end. */
typedef struct {
    i64 first, end;
} Span;

FN Span span_from(Sorted s, i64 first, flag is_wanted) {
    Span span = {first, is_wanted ? end_of_target(s, first) : first};
    return span;
}

FN Span later_run_in_window(Sorted s, i64 window) {
    i64 place = window * RUN;
    TARGET target = s.targets[place];
    i64 first = search(s, 0, place, target);
    i64 run = place + first % RUN;
    return span_from(s, run,
                     target < (TARGET)s.size && first < place && run < s.count &&
                         s.targets[run] == target);
}

FN Span values_of_element(Sorted s, i64 element) {
    i64 first = search(s, 0, s.count, (TARGET)element);
    return span_from(s, first, first < s.count && s.targets[first] == (TARGET)element);
}

FN Span values_if_first(Sorted s, i64 place) {
    TARGET target = s.targets[place];
    return span_from(s, place,
                     target < (TARGET)s.size && (place == 0 || s.targets[place - 1] != target));
}

FN void note_run(Sorted s, Span span, T sum) {
    s.run_sums[span.first / RUN] = sum;
}

FN void add_runs(Sorted s, Span span, T first_sum) {
    TARGET target = s.targets[span.first];
    i64 window = span.first / RUN, end_window = window + parts_of(span.end - span.first, RUN);
    T sum = ADD(s.result[target], first_sum);
    ADD_TERMS(sum, window + 1, end_window, RUN_SUM);
    s.result[target] = sum;
}

KERNEL(SCATTER_PARAMETERS, GLOBAL const POSITION *positions, GLOBAL T *run_sums, i64 items) {
    Sorted s = {result, targets, values, positions, run_sums, size, count};
#if !ADDS
    FOR_EACH_ITEM(place, items) {
        TARGET target = targets[place];
        if (target < (TARGET)size && (place + 1 == count || targets[place + 1] != target))
            result[target] = SORTED_VALUE(place);
    }
#elif TOGETHER
#define STAGED_VALUE(i) staged[i]
    SHARED T staged[RUN];
    Span span = FIND(s, GROUP_ID);
    int length = (int)lesser(span.end - span.first, RUN);
    _Pragma("unroll 8") for (int i = THREAD_ID; i < length; i += GROUP_SIZE) staged[i] =
        SORTED_VALUE(span.first + i);
    group_barrier();
    if (THREAD_ID == 0 && length > 0) {
        T sum = 0;
        ADD_TERMS(sum, 0, length, STAGED_VALUE);
        FINISH(s, span, sum);
    }
#else
    FOR_EACH_ITEM(item, items) {
        Span span = FIND(s, item);
        i64 end = lesser(span.first + RUN, span.end);
        T sum = 0;
        ADD_TERMS(sum, span.first, end, SORTED_VALUE);
        if (span.first < span.end)
            FINISH(s, span, sum);
    }
#endif
}
