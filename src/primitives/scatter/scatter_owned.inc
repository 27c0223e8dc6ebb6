/* Each group owns a stretch of the result. It reads all the targets, and takes its own in turn. */
#define BATCH 512

/* If addition ROUNDS, each element's latest run is summed apart from it. */
typedef struct {
    T sum;
    u32 count;
} OpenRun;

FN void take_value(GLOBAL T *result, GLOBAL OpenRun *runs, TARGET target, T value) {
    if (!ROUNDS) {
        result[target] = ADDS ? ADD(result[target], value) : value;
        return;
    }
    OpenRun run = runs[target];
    run.sum = ADD(run.sum, value);
    if (++run.count == RUN) {
        result[target] = ADD(result[target], run.sum);
        run.sum = 0;
        run.count = 0;
    }
    runs[target] = run;
}

KERNEL(SCATTER_PARAMETERS, GLOBAL T *scratch) {
    GLOBAL OpenRun *runs = (GLOBAL OpenRun *)scratch;
    TARGET first = (TARGET)share_start(size, GROUP_ID, GROUP_COUNT);
    TARGET end = (TARGET)share_start(size, GROUP_ID + 1, GROUP_COUNT);
    for (TARGET target = first; ROUNDS && target < end; target++) {
        runs[target].sum = 0;
        runs[target].count = 0;
    }

    if (GROUP_COUNT == 1) {
        for (i64 i = 0; i < count; i++)
            if (targets[i] < end)
                take_value(result, runs, targets[i], VALUE(i));
    } else {
        /* A branch on whose target it is could not be predicted, so list them without one. */
        for (i64 done = 0; done < count; done += BATCH) {
            int batch = (int)lesser(count - done, BATCH), own[BATCH], found = 0;
            for (int i = 0; i < batch; i++) {
                own[found] = i;
                found += targets[done + i] - first < end - first;
            }
            for (int i = 0; i < found; i++)
                take_value(result, runs, targets[done + own[i]], VALUE(done + own[i]));
        }
    }

    for (TARGET target = first; ROUNDS && target < end; target++)
        result[target] =
            runs[target].count > 0 ? ADD(result[target], runs[target].sum) : result[target];
}
