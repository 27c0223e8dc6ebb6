#include "bench/measure.h"

#include <math.h>
#include <stdlib.h>

#include "bench/stopwatch.h"

enum { FEWEST_RUNS = 3, MOST_RUNS = 1000, MOST_RESTARTS = 4 };

/* Passes the arrays to the enclosing scope and waits until they are computed. */
static void finish(bk_context cx, bk_scope scope, int count, const bk_array *arrays) {
    bk_leave_at(BK_HERE, scope, count, arrays);
    bk_eval_at(BK_HERE, count, arrays);
    bk_sync(cx);
}

static double time_run(const Workload *workload, const Problem *problem, bk_array *out) {
    double start = seconds_now();
    bk_scope scope = bk_enter(problem->cx);
    workload->run(problem, out);
    finish(problem->cx, scope, workload->outputs, out);
    return seconds_now() - start;
}

static void release_all(int count, const bk_array *arrays) {
    for (int i = 0; i < count; i++)
        bk_release(arrays[i]);
}

static bk_stats stats_of(bk_context cx) {
    bk_stats stats = {0};
    bk_get_stats(cx, &stats);
    return stats;
}

static int compare_times(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* `out` holds the results of the run before, and then those of the last. */
static void time_warm_runs(const Workload *workload, const Problem *problem, double seconds,
                           bk_array *out, Measurement *measurement) {
    double times[MOST_RUNS], end = seconds_now() + seconds;
    int runs = 0, restarts = 0;
    do {
        release_all(workload->outputs, out);
        bk_stats before = stats_of(problem->cx);
        times[runs++] = time_run(workload, problem, out);
        bk_stats after = stats_of(problem->cx);
        measurement->launches = after.launches - before.launches;
        measurement->warm_plans = after.plans_made - before.plans_made;
        /* A plan that recurs may get a kernel of its own, and is not warm until then. */
        if (after.kernels_loaded > before.kernels_loaded && restarts++ < MOST_RESTARTS) {
            runs = 0;
            end = seconds_now() + seconds;
        }
    } while (bk_check(problem->cx) == BK_OK && runs < MOST_RUNS &&
             (runs < FEWEST_RUNS || seconds_now() < end));
    if (runs == 0)
        return;
    qsort(times, (size_t)runs, sizeof *times, compare_times);
    double median = times[runs / 2] / (double)(workload->per_step ? problem->size.steps : 1);
    if (measurement->runs == 0 || median < measurement->seconds) {
        measurement->runs = runs;
        measurement->seconds = median;
    }
}

static void *host_copy(bk_array x) {
    size_t bytes = (size_t)bk_size(x) * bk_dtype_size(bk_dtype_of(x));
    void *data = malloc(bytes);
    if (data)
        bk_read(x, data, bytes);
    else
        bk_fail(bk_context_of(x), BK_ERROR_MEMORY, "out of host memory");
    return data;
}

static double error_of(const Workload *workload, const Problem *problem, const bk_array *out) {
    Evidence evidence = {.size = problem->size};
    void *copies[2 * MAX_ARRAYS];
    int count = 0;
    for (int i = workload->unchecked_inputs; i < workload->inputs; i++)
        evidence.in[i] = copies[count++] = host_copy(problem->in[i]);
    for (int i = 0; i < workload->outputs; i++)
        evidence.out[i] = copies[count++] = host_copy(out[i]);
    double error = bk_check(problem->cx) == BK_OK ? workload->error(&evidence) : NAN;
    while (count > 0)
        free(copies[--count]);
    return error;
}

static uint64_t hash_of(int count, const bk_array *arrays) {
    uint64_t hash = 0;
    for (int i = 0; i < count; i++)
        hash = 31 * hash + bk_hash(arrays[i]);
    return hash;
}

static bool pause_at(Pace pace) {
    return pace.pause && pace.pause();
}

/* Loading the compiler is no part of a first run, here or for JAX. */
static void start_compiler(bk_context cx) {
    bk_scope scope = bk_enter(cx);
    bk_integer(bk_sum(bk_iota(cx, BK_I32, 2)));
    bk_discard(scope);
}

bool measure_workload(bk_context cx, const Workload *workload, Size size, Pace pace,
                      Measurement *measurement) {
    Problem problem = {.cx = cx, .size = size};
    if (workload->prepare) {
        bk_scope scope = bk_enter(cx);
        workload->prepare(&problem);
        finish(cx, scope, workload->inputs, problem.in);
    }
    start_compiler(cx);
    bk_array out[MAX_ARRAYS];
    pause_at(pace);
    measurement->first_seconds = time_run(workload, &problem, out);
    pause_at(pace);
    pause_at(pace);
    measurement->runs = 0;
    bk_set(cx, "compile", "wait"); /* no run is warm until its best kernels have come */
    do
        time_warm_runs(workload, &problem, pace.seconds, out, measurement);
    while (pause_at(pace));
    /* Ahead of the check, whose host copies are no part of the workload. */
    measurement->peak_bytes = stats_of(cx).peak_bytes;
    measurement->hash = hash_of(workload->outputs, out);
    measurement->error = error_of(workload, &problem, out);
    if (!(measurement->error <= workload->tolerance))
        bk_fail(cx, BK_ERROR_NUMERICAL, "the answer is wrong: its error is %g, and may be %g",
                measurement->error, workload->tolerance);
    return bk_check(cx) == BK_OK;
}
