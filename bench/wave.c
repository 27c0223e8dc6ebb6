/* Acoustic waves in a cube, in f32: second order in time and eighth in space, with a zero boundary
 * behind a damping layer. A source and a line of receivers lie near the top. */
#include <math.h>
#include <stdlib.h>

#include "bench/window.h"
#include "bench/workload.h"

enum { FIELD, COURANT_SQUARED, DAMPING };
enum { RADIUS = 4, SOURCE_DEPTH = 4, RECEIVER_DEPTH = 2 };

/* Of the second derivative, by distance. */
static const double taps[RADIUS + 1] = {-205.0 / 72, 8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560};

/* Ricker's wavelet. */
static double wavelet(int64_t step) {
    double phase = 0.25 * (double)(step - 6), square = phase * phase;
    return (1 - 2 * square) * exp(-square);
}

/* The field starts as noise at rest, so that an error shows wherever it is. */
static void prepare_wave(Problem *problem) {
    int64_t n = problem->size.n;
    bk_shape cube = BK_SHAPE(n, n, n);
    problem->in[FIELD] = bk_reshape(uniform_vector(problem->cx, 1, n * n * n, -1, 1), cube);
    problem->in[COURANT_SQUARED] =
        bk_reshape(uniform_vector(problem->cx, 2, n * n * n, 0.05, 0.1), cube);
    bk_array from_centre = bk_abs(bk_linspace(problem->cx, BK_F32, -1, 1, n));
    bk_array layer = bk_square(bk_maximum(bk_sub(from_centre, 0.8), 0));
    problem->in[DAMPING] = bk_add(bk_reshape(layer, BK_SHAPE(n, 1, 1)),
                                  bk_add(bk_reshape(layer, BK_SHAPE(n, 1)), layer));
}

static bk_array shifted(bk_array padded, int axis, int shift) {
    bk_range ranges[3];
    for (int i = 0; i < 3; i++) {
        int64_t start = RADIUS + (i == axis ? shift : 0);
        ranges[i] = BK_RANGE(start, start + bk_extent(padded, i) - RADIUS - RADIUS);
    }
    return bk_slice(padded, ranges[0], ranges[1], ranges[2]);
}

static bk_array laplacian(bk_array u) {
    bk_array p = bk_pad(u, BK_PAD_CONSTANT, RADIUS), sum = bk_mul(3 * taps[0], u);
    for (int axis = 0; axis < 3; axis++)
        for (int k = 1; k <= RADIUS; k++)
            sum = bk_add(sum, bk_mul(taps[k], bk_add(shifted(p, axis, -k), shifted(p, axis, k))));
    return sum;
}

static void run_wave(const Problem *problem, bk_array *out) {
    Size size = problem->size;
    const bk_range depth = BK_AT(SOURCE_DEPTH), middle = BK_AT(size.n / 2);
    bk_array damping = problem->in[DAMPING], u = problem->in[FIELD], previous = u;
    bk_scope s = bk_enter(problem->cx);
    bk_array traces = bk_zeros(problem->cx, BK_F32, BK_SHAPE(size.steps, size.n));
    for (int64_t step = 0; step < size.steps; step++) {
        bk_array coasting = bk_sub(bk_mul(2, u), bk_mul(bk_sub(1, damping), previous));
        bk_array push = bk_mul(problem->in[COURANT_SQUARED], laplacian(u));
        bk_array next = bk_div(bk_add(coasting, push), bk_add(1, damping));
        bk_array at_source = bk_add(bk_slice(next, depth, middle, middle), wavelet(step));
        previous = u;
        u = bk_set_slice(next, at_source, depth, middle, middle);
        traces = bk_set_slice(traces, bk_slice(u, BK_AT(RECEIVER_DEPTH), middle), BK_AT(step));
        bk_keep(s, u, previous, traces);
    }
    out[0] = u;
    out[1] = traces;
    bk_leave(s, u, traces);
}

/* Zero beyond the grid, and beyond the window. */
static double laplacian_at(const Window *window, const double *u, int64_t at) {
    Point inside = window_point(window, at), point = grid_point(window, at);
    double sum = 0;
    for (int64_t axis = 2, stride = 1; axis >= 0; stride *= window->extent.at[axis--])
        for (int64_t k = -RADIUS; k <= RADIUS; k++) {
            int64_t i = inside.at[axis] + k, j = point.at[axis] + k;
            if (i >= 0 && i < window->extent.at[axis] && j >= 0 && j < window->grid.at[axis])
                sum += taps[llabs(k)] * u[at + k * stride];
        }
    return sum;
}

static bool is_below_middle(const Window *window, Point point, int64_t depth) {
    return point.at[0] == depth && point.at[1] == window->grid.at[1] / 2;
}

/* Around the source. A wave moves under a third of a point a step, so the window's cut sides have
 * no effect that f32 can show beyond `reach`. */
static double wave_error(const Evidence *evidence) {
    const float *start = evidence->in[FIELD], *courant_squared = evidence->in[COURANT_SQUARED];
    const float *damping = evidence->in[DAMPING], *found = evidence->out[0];
    const float *traces = evidence->out[1];
    int64_t n = evidence->size.n, steps = evidence->size.steps, reach = steps / 3 + 12;
    Window window = window_around((Point){{n, n, n}}, (Point){{0, n / 2, n / 2}}, reach + 8);
    int64_t count = window_size(&window);
    double *fields = calloc((size_t)(2 * count), sizeof *fields), error = 0;
    if (!fields)
        return NAN;
    for (int64_t at = 0; at < count; at++)
        fields[at] = fields[count + at] = start[grid_position(&window, at)];
    for (int64_t step = 0; step < steps; step++) {
        double *u = fields + step % 2 * count, *other = fields + (step + 1) % 2 * count;
        for (int64_t at = 0; at < count; at++) {
            Point point = grid_point(&window, at);
            int64_t i = grid_position(&window, at);
            double push = courant_squared[i] * laplacian_at(&window, u, at), d = damping[i];
            other[at] = (2 * u[at] - (1 - d) * other[at] + push) / (1 + d);
            if (is_below_middle(&window, point, SOURCE_DEPTH) && point.at[2] == n / 2)
                other[at] += wavelet(step);
            if (is_below_middle(&window, point, RECEIVER_DEPTH) && depth_in(&window, at) >= reach)
                error = worse(error, fabs(traces[step * n + point.at[2]] - other[at]));
            if (step == steps - 1 && depth_in(&window, at) >= reach)
                error = worse(error, fabs(found[i] - other[at]));
        }
    }
    free(fields);
    return error;
}

const Workload wave_3d = {
    .name = "wave-3d",
    .summary = "Eighth-order f32 waves in a cube of side n, with damping, a source and receivers",
    .sizes = {{11, 4}, {256, 12}, {512, 24}},
    .work = {BYTES, 20, 3},
    .per_step = true,
    .inputs = 3,
    .outputs = 2,
    .prepare = prepare_wave,
    .run = run_wave,
    .error = wave_error,
    .tolerance = 1e-4,
};
