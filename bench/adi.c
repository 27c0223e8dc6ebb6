/* A Peaceman-Rachford step of diffusion, in f32, with a zero boundary. */
#include <math.h>

#include "bench/workload.h"

/* A point's rate is its diffusivity times half the time step, over the square of the spacing. */
enum { FIELD, RATES };

static void prepare_adi(Problem *problem) {
    int64_t n = problem->size.n;
    bk_shape shape = BK_SHAPE(n, n);
    problem->in[FIELD] = bk_reshape(uniform_vector(problem->cx, 1, n * n, 0, 1), shape);
    problem->in[RATES] = bk_reshape(uniform_vector(problem->cx, 2, n * n, 0.5, 1.5), shape);
}

/* Row i, or column i. */
static bk_array line(bk_array x, int axis, int64_t i) {
    return axis == 0 ? bk_slice(x, BK_AT(i)) : bk_slice(x, BK_ALL, BK_AT(i));
}

static bk_array set_line(bk_array x, int axis, int64_t i, bk_array value) {
    return axis == 0 ? bk_set_slice(x, value, BK_AT(i)) : bk_set_slice(x, value, BK_ALL, BK_AT(i));
}

/* u plus r times its second difference along the axis. */
static bk_array explicit_half(bk_array u, bk_array r, int axis) {
    const bk_range before = BK_RANGE(0, -2), inner = BK_RANGE(1, -1), after = BK_RANGE(2, BK_END);
    bk_array p = bk_pad(u, BK_PAD_CONSTANT, 1);
    bk_array around = axis == 0 ? bk_add(bk_slice(p, before, inner), bk_slice(p, after, inner))
                                : bk_add(bk_slice(p, inner, before), bk_slice(p, inner, after));
    return bk_add(u, bk_mul(r, bk_sub(around, bk_mul(2, u))));
}

/* Solves (1 + 2r) x[i] - r (x[i - 1] + x[i + 1]) = d[i] along the axis, by the Thomas algorithm. */
static bk_array implicit_half(const Problem *problem, bk_array d, bk_array r, int axis) {
    int64_t n = problem->size.n;
    bk_scope s = bk_enter(problem->cx);
    bk_array rate = line(r, axis, 0), pivot = bk_add(1, bk_mul(2, rate));
    bk_array c = set_line(bk_zeros_like(d), axis, 0, bk_div(rate, pivot));
    d = set_line(d, axis, 0, bk_div(line(d, axis, 0), pivot));
    for (int64_t i = 1; i < n; i++) {
        rate = line(r, axis, i);
        pivot = bk_sub(bk_add(1, bk_mul(2, rate)), bk_mul(rate, line(c, axis, i - 1)));
        bk_array sum = bk_add(line(d, axis, i), bk_mul(rate, line(d, axis, i - 1)));
        c = set_line(c, axis, i, bk_div(rate, pivot));
        d = set_line(d, axis, i, bk_div(sum, pivot));
        bk_keep(s, c, d);
    }
    for (int64_t i = n - 2; i >= 0; i--) {
        bk_array x = bk_add(line(d, axis, i), bk_mul(line(c, axis, i), line(d, axis, i + 1)));
        d = set_line(d, axis, i, x);
        bk_keep(s, c, d);
    }
    return bk_leave(s, d);
}

static void run_adi(const Problem *problem, bk_array *out) {
    bk_array u = problem->in[FIELD], r = problem->in[RATES];
    u = implicit_half(problem, explicit_half(u, r, 1), r, 0);
    out[0] = implicit_half(problem, explicit_half(u, r, 0), r, 1);
}

/* An element of (1 + sign A)(1 + sign B) u. A and B are the rates times the second differences
 * along axes 0 and 1. */
static double factored(const Evidence *evidence, const float *u, double sign, int64_t at) {
    const float *r = evidence->in[RATES];
    int64_t n = evidence->size.n, column = at % n;
    double inner[3] = {0};
    for (int64_t k = 0, i = at - n; k < 3; k++, i += n)
        if (i >= 0 && i < n * n) {
            double left = column > 0 ? u[i - 1] : 0, right = column < n - 1 ? u[i + 1] : 0;
            inner[k] = u[i] + sign * r[i] * (left + right - 2.0 * u[i]);
        }
    return inner[1] + sign * r[at] * (inner[0] + inner[2] - 2 * inner[1]);
}

/* A residual: the step from u to v satisfies (1 - A)(1 - B) v = (1 + A)(1 + B) u. */
static double adi_error(const Evidence *evidence) {
    int64_t count = evidence->size.n * evidence->size.n;
    double error = 0;
    for (int64_t at = 0; at < count; at += sampling_stride(count, 100000))
        error = worse(error, fabs(factored(evidence, evidence->out[0], -1, at) -
                                  factored(evidence, evidence->in[FIELD], 1, at)));
    return error;
}

const Workload adi = {
    .name = "adi",
    .summary = "An implicit f32 step of an n x n grid, as C loops over its rows and its columns",
    .sizes = {{37, 0}, {2048, 0}, {2048, 0}},
    .work = {BYTES, 24, 2},
    .inputs = 2,
    .outputs = 1,
    .prepare = prepare_adi,
    .run = run_adi,
    .error = adi_error,
    .tolerance = 1e-4,
};
