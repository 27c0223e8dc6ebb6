/* Escape counts of the Mandelbrot set, in f32. */
#include "bench/workload.h"

enum { REAL, IMAGINARY };
enum { X, Y, COUNT, STATE_COUNT };

static void prepare_mandelbrot(Problem *problem) {
    int64_t n = problem->size.n;
    problem->in[REAL] = bk_linspace(problem->cx, BK_F32, -2, 1, n);
    problem->in[IMAGINARY] = bk_expand_dims(bk_linspace(problem->cx, BK_F32, -1.5, 1.5, n), 1);
}

static bk_array is_inside(const bk_array *s, void *unused) {
    (void)unused;
    return bk_le(bk_add(bk_mul(s[X], s[X]), bk_mul(s[Y], s[Y])), 4);
}

static void square_and_add(bk_array *s, void *point) {
    const bk_array *c = point;
    bk_array x = s[X], y = s[Y];
    s[X] = bk_add(bk_sub(bk_mul(x, x), bk_mul(y, y)), c[REAL]);
    s[Y] = bk_add(bk_mul(bk_mul(2, x), y), c[IMAGINARY]);
    s[COUNT] = bk_add(s[COUNT], 1);
}

static void run_mandelbrot(const Problem *problem, bk_array *out) {
    bk_shape shape = BK_SHAPE(problem->size.n, problem->size.n);
    bk_array c[] = {problem->in[REAL], problem->in[IMAGINARY]};
    bk_array zero = bk_zeros(problem->cx, BK_F32, shape);
    bk_array state[STATE_COUNT] = {zero, zero, bk_zeros(problem->cx, BK_I32, shape)};
    bk_while(is_inside, square_and_add, c, STATE_COUNT, state, problem->size.steps);
    out[0] = state[COUNT];
}

static int32_t escape_count(float real, float imaginary, int64_t most) {
    int32_t count = 0;
    for (float x = 0, y = 0; count < most && x * x + y * y <= 4; count++) {
        float next = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next;
    }
    return count;
}

/* The share of wrong counts, since fast math moves a few chaotic orbits. Otherwise it is 0. */
static double mandelbrot_error(const Evidence *evidence) {
    const float *real = evidence->in[REAL], *imaginary = evidence->in[IMAGINARY];
    const int32_t *counts = evidence->out[0];
    int64_t n = evidence->size.n, samples = 0, wrong = 0;
    for (int64_t at = 0; at < n * n; at += sampling_stride(n * n, 10000), samples++)
        wrong += counts[at] != escape_count(real[at % n], imaginary[at / n], evidence->size.steps);
    return (double)wrong / (double)samples;
}

const Workload mandelbrot = {
    .name = "mandelbrot",
    .summary = "Escape counts of n x n f32 points, by a bk_while in which each stops by itself",
    .sizes = {{45, 40}, {1024, 1000}, {4096, 1000}},
    .inputs = 2,
    .outputs = 1,
    .prepare = prepare_mandelbrot,
    .run = run_mandelbrot,
    .error = mandelbrot_error,
    .tolerance = 0.01,
};
