/* Clustering, a softmax and logistic regression, in f32. */
#include <math.h>

#include "bench/workload.h"

enum { POINTS, CENTRES };
enum { SPLIT_FEATURES = 4, CLUSTERS = 1 << SPLIT_FEATURES, FEATURES = 8 };

/* A gap from 0.5 to 1.5 in each leading feature parts the clusters. Centres start at corners. */
static void prepare_kmeans(Problem *problem) {
    bk_context cx = problem->cx;
    bk_array x = bk_uniform(cx, bk_seed(1), BK_F32, BK_SHAPE(problem->size.n, FEATURES));
    bk_array feature = bk_iota(cx, BK_I32, FEATURES);
    bk_array cluster = bk_expand_dims(bk_iota(cx, BK_I32, CLUSTERS), 1);
    bk_array is_far = bk_and(bk_gt(x, 0.5), bk_lt(feature, SPLIT_FEATURES));
    problem->in[POINTS] = bk_select(is_far, bk_add(x, 1), x);
    problem->in[CENTRES] =
        bk_mul(2, bk_cast(bk_bit_and(bk_shift_right(cluster, feature), 1), BK_F32));
}

static void run_kmeans(const Problem *problem, bk_array *out) {
    bk_array points = problem->in[POINTS], centres = problem->in[CENTRES];
    bk_array cluster = bk_expand_dims(bk_iota(problem->cx, BK_I64, CLUSTERS), 1);
    bk_scope s = bk_enter(problem->cx);
    for (int64_t step = 0; step < problem->size.steps; step++) {
        bk_array d = bk_sub(bk_expand_dims(points, 1), centres);
        bk_array nearest = bk_argmin(bk_sum(bk_mul(d, d), 2), 1);
        bk_array members = bk_cast(bk_eq(cluster, nearest), BK_F32);
        centres = bk_div(bk_matmul(members, points), bk_reduce_keeping(BK_SUM, members, 1));
        bk_keep(s, centres);
    }
    out[0] = bk_leave(s, centres);
}

static double kmeans_error(const Evidence *evidence) {
    const float *point = evidence->in[POINTS], *centres = evidence->out[0];
    double sums[CLUSTERS][FEATURES] = {{0}}, counts[CLUSTERS] = {0}, error = 0;
    for (int64_t i = 0; i < evidence->size.n; i++, point += FEATURES) {
        int cluster = 0;
        for (int f = 0; f < SPLIT_FEATURES; f++)
            cluster |= (point[f] > 1) << f;
        for (int f = 0; f < FEATURES; f++)
            sums[cluster][f] += point[f];
        counts[cluster]++;
    }
    for (int c = 0; c < CLUSTERS; c++)
        for (int f = 0; f < FEATURES; f++)
            error = worse(error, fabs(centres[c * FEATURES + f] - sums[c][f] / counts[c]));
    return error;
}

const Workload kmeans = {
    .name = "kmeans",
    .summary = "Lloyd's iterations for 16 clusters of n f32 points with 8 features",
    .sizes = {{500, 3}, {1 << 19, 5}, {1 << 22, 5}},
    .work = {F32_OPERATIONS, (3 * FEATURES + 1) * CLUSTERS + FEATURES, 1},
    .per_step = true,
    .inputs = 2,
    .outputs = 1,
    .prepare = prepare_kmeans,
    .run = run_kmeans,
    .error = kmeans_error,
    .tolerance = 1e-4,
};

enum { CLASSES = 1024 };

static void prepare_softmax(Problem *problem) {
    int64_t n = problem->size.n;
    problem->in[0] =
        bk_reshape(uniform_vector(problem->cx, 1, n * CLASSES, -10, 10), BK_SHAPE(n, CLASSES));
}

static void run_softmax(const Problem *problem, bk_array *out) {
    bk_array x = problem->in[0], e = bk_exp(bk_sub(x, bk_reduce_keeping(BK_MAX, x, 1)));
    out[0] = bk_div(e, bk_reduce_keeping(BK_SUM, e, 1));
}

static double softmax_error(const Evidence *evidence) {
    const float *x = evidence->in[0], *found = evidence->out[0];
    double error = 0;
    for (int64_t row = 0, n = evidence->size.n; row < n; row += sampling_stride(n, 100)) {
        double sum = 0;
        for (int64_t at = row * CLASSES; at < (row + 1) * CLASSES; at++)
            sum += exp((double)x[at]);
        for (int64_t at = row * CLASSES; at < (row + 1) * CLASSES; at++)
            error = worse(error, fabs(found[at] * sum / exp((double)x[at]) - 1));
    }
    return error;
}

const Workload softmax = {
    .name = "softmax",
    .summary = "The softmax of each of n rows of 1024 f32 numbers",
    .sizes = {{5, 0}, {1 << 15, 0}, {1 << 16, 0}},
    .work = {BYTES, 8 * CLASSES, 1},
    .inputs = 1,
    .outputs = 1,
    .prepare = prepare_softmax,
    .run = run_softmax,
    .error = softmax_error,
    .tolerance = 1e-5,
};

enum { EXAMPLES, LABELS };
enum { BATCH = 256, WEIGHTS = 64 };
#define LEARNING_RATE 0.5

/* The labels are the sides of a plane, with noise. */
static void prepare_minibatch(Problem *problem) {
    bk_context cx = problem->cx;
    int64_t n = problem->size.n;
    bk_array x = bk_reshape(uniform_vector(cx, 1, n * WEIGHTS, -1, 1), BK_SHAPE(n, WEIGHTS));
    bk_array side = bk_matmul(x, uniform_vector(cx, 2, WEIGHTS, -1, 1));
    problem->in[EXAMPLES] = x;
    problem->in[LABELS] = bk_cast(bk_gt(side, uniform_vector(cx, 3, n, -2, 2)), BK_F32);
}

static void run_minibatch(const Problem *problem, bk_array *out) {
    bk_scope s = bk_enter(problem->cx);
    bk_array w = bk_zeros(problem->cx, BK_F32, BK_SHAPE(WEIGHTS));
    for (int64_t step = 0; step < problem->size.steps; step++) {
        int64_t first = step * BATCH % problem->size.n;
        bk_array x = bk_slice(problem->in[EXAMPLES], BK_RANGE(first, first + BATCH));
        bk_array y = bk_slice(problem->in[LABELS], BK_RANGE(first, first + BATCH));
        bk_array p = bk_div(1, bk_add(1, bk_exp(bk_neg(bk_matmul(x, w)))));
        w = bk_sub(w, bk_mul(LEARNING_RATE / BATCH, bk_matmul(bk_transpose(x), bk_sub(p, y))));
        bk_keep(s, w);
    }
    out[0] = bk_leave(s, w);
}

static void add_gradient(const float *x, float label, const double *w, double *gradient) {
    double score = 0;
    for (int j = 0; j < WEIGHTS; j++)
        score += x[j] * w[j];
    double miss = 1 / (1 + exp(-score)) - label;
    for (int j = 0; j < WEIGHTS; j++)
        gradient[j] += miss * x[j];
}

/* Against the same descent in f64. */
static double minibatch_error(const Evidence *evidence) {
    const float *x = evidence->in[EXAMPLES], *y = evidence->in[LABELS], *found = evidence->out[0];
    double w[WEIGHTS] = {0}, error = 0;
    for (int64_t step = 0, row = 0; step < evidence->size.steps; step++) {
        double gradient[WEIGHTS] = {0};
        for (int i = 0; i < BATCH; i++, row = (row + 1) % evidence->size.n)
            add_gradient(x + row * WEIGHTS, y[row], w, gradient);
        for (int j = 0; j < WEIGHTS; j++)
            w[j] -= LEARNING_RATE * gradient[j] / BATCH;
    }
    for (int j = 0; j < WEIGHTS; j++)
        error = worse(error, fabs(found[j] - w[j]));
    return error;
}

const Workload minibatch = {
    .name = "minibatch",
    .summary = "f32 logistic regression, as a C loop over windows of 256 of n rows of 64",
    .sizes = {{1024, 10}, {1 << 19, 2000}, {1 << 19, 2000}},
    .work = {BYTES, 4 * BATCH *(WEIGHTS + 1), 0},
    .per_step = true,
    .inputs = 2,
    .outputs = 1,
    .prepare = prepare_minibatch,
    .run = run_minibatch,
    .error = minibatch_error,
    .tolerance = 1e-4,
};
