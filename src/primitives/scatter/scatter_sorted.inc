/*
 * Scatters once the targets are sorted, stably, and `positions` says where each one's value is.
 * The kernel applies STAGE, one of the last four functions, to each of its items.
 *
 * Sums go by runs of RUN values. Of the runs that start in one window of RUN sorted targets, at
 * most one is not its element's first. Those are summed beforehand, each by a thread of its own.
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
#define SORTED_VALUE(place) s.VALUE(s.positions[place])
#define RUN_SUM(window) s.run_sums[window]

FN T sum_run(Sorted s, i64 first, i64 target_end) {
    i64 end = lesser(first + RUN, target_end);
    T sum = 0;
    ADD_TERMS(sum, first, end, SORTED_VALUE);
    return sum;
}

/* Adds all the values of the target that starts at `first`. */
FN void add_runs(Sorted s, i64 first) {
    TARGET target = s.targets[first];
    i64 end = end_of_target(s, first);
    i64 window = first / RUN, end_window = window + parts_of(end - first, RUN);
    T sum = ADD(s.result[target], sum_run(s, first, end));
    ADD_TERMS(sum, window + 1, end_window, RUN_SUM);
    s.result[target] = sum;
}

FN void sum_later_run(Sorted s, i64 window) {
    i64 place = window * RUN;
    TARGET target = s.targets[place];
    i64 first = search(s, 0, place, target);
    i64 run = place + first % RUN;
    if (target < (TARGET)s.size && first < place && run < s.count && s.targets[run] == target)
        s.run_sums[window] = sum_run(s, run, end_of_target(s, run));
}

FN void add_to_element(Sorted s, i64 element) {
    i64 first = search(s, 0, s.count, (TARGET)element);
    if (first < s.count && s.targets[first] == (TARGET)element)
        add_runs(s, first);
}

FN void add_if_first(Sorted s, i64 place) {
    TARGET target = s.targets[place];
    if (target < (TARGET)s.size && (place == 0 || s.targets[place - 1] != target))
        add_runs(s, place);
}

FN void replace_if_last(Sorted s, i64 place) {
    TARGET target = s.targets[place];
    if (target < (TARGET)s.size && (place + 1 == s.count || s.targets[place + 1] != target))
        s.result[target] = SORTED_VALUE(place);
}

KERNEL(SCATTER_PARAMETERS, GLOBAL const POSITION *positions, GLOBAL T *run_sums, i64 items) {
    Sorted sorted = {result, targets, values, positions, run_sums, size, count};
    FOR_EACH_ITEM(item, items) {
        STAGE(sorted, item);
    }
}
