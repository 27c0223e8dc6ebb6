/* A sort and a scan. */
#include <math.h>

#include "bench/workload.h"

static void prepare_keys(Problem *problem) {
    problem->in[0] = uniform_vector(problem->cx, 1, problem->size.n, -1, 1);
}

static void run_sort(const Problem *problem, bk_array *out) {
    out[0] = bk_argsort(problem->in[0], 0);
}

/* The number of misplaced elements. If (key, position) only ever rises, none can be repeated. */
static double sort_error(const Evidence *evidence) {
    const float *keys = evidence->in[0];
    const int64_t *order = evidence->out[0], n = evidence->size.n;
    int64_t misplaced = 0;
    for (int64_t i = 0; i < n; i++)
        misplaced += order[i] < 0 || order[i] >= n;
    if (misplaced)
        return (double)misplaced;
    for (int64_t i = 1; i < n; i++) {
        float before = keys[order[i - 1]], key = keys[order[i]];
        misplaced += (before > key) | ((before == key) & (order[i - 1] >= order[i]));
    }
    return (double)misplaced;
}

const Workload sort = {
    .name = "sort",
    .summary = "A stable argsort of n f32 keys",
    .sizes = {{5000, 0}, {1 << 22, 0}, {1 << 26, 0}},
    .work = {BYTES, 12, 1},
    .inputs = 1,
    .outputs = 1,
    .prepare = prepare_keys,
    .run = run_sort,
    .error = sort_error,
    .tolerance = 0,
};

static void run_scan(const Problem *problem, bk_array *out) {
    out[0] = bk_cumsum(problem->in[0], 0);
}

/* As a share of the distance that such a random walk covers. */
static double scan_error(const Evidence *evidence) {
    const float *x = evidence->in[0], *sums = evidence->out[0];
    double error = 0, sum = 0;
    for (int64_t i = 0; i < evidence->size.n; i++) {
        sum += x[i];
        error = worse(error, fabs(sums[i] - sum) / sqrt((double)(i + 1)));
    }
    return error;
}

const Workload scan = {
    .name = "scan",
    .summary = "The running sum of n f32 numbers",
    .sizes = {{5000, 0}, {1 << 25, 0}, {1 << 26, 0}},
    .work = {BYTES, 8, 1},
    .inputs = 1,
    .outputs = 1,
    .prepare = prepare_keys,
    .run = run_scan,
    .error = scan_error,
    .tolerance = 1e-4,
};
