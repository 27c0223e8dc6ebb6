/* Seismic migration, diffusion and gravity, in f32. */
#include <math.h>

#include "bench/workload.h"

/* Samples of a trace for each pixel of distance. A trace has 2n, which covers the diagonal. */
#define SLOWNESS 1.25F

static void prepare_kirchhoff(Problem *problem) {
    Size size = problem->size;
    problem->in[0] = bk_uniform(problem->cx, bk_seed(1), BK_F32, BK_SHAPE(size.steps, 2 * size.n));
}

static float receiver_position(Size size, int64_t trace) {
    return (float)(trace * size.n) / (float)size.steps;
}

static void run_kirchhoff(const Problem *problem, bk_array *out) {
    Size size = problem->size;
    bk_array x = bk_iota(problem->cx, BK_F32, size.n), z = bk_expand_dims(x, 1);
    bk_scope s = bk_enter(problem->cx);
    bk_array image = bk_zeros(problem->cx, BK_F32, BK_SHAPE(size.n, size.n));
    for (int64_t t = 0; t < size.steps; t++) {
        bk_array dx = bk_sub(x, receiver_position(size, t));
        bk_array time = bk_mul(SLOWNESS, bk_sqrt(bk_add(bk_mul(z, z), bk_mul(dx, dx))));
        bk_array trace = bk_slice(problem->in[0], BK_AT(t));
        image = bk_add(image, bk_take_with(trace, bk_cast(time, BK_I32), 0, BK_BOUNDS_CLAMP, 0));
        bk_keep(s, image);
    }
    out[0] = bk_leave(s, image);
}

/* A mean, since fast math may round a few travel times to the next sample. Otherwise it is 0. */
static double kirchhoff_error(const Evidence *evidence) {
    Size size = evidence->size;
    const float *traces = evidence->in[0], *image = evidence->out[0];
    int64_t pixels = size.n * size.n, samples = 0;
    double error = 0;
    for (int64_t at = 0; at < pixels; at += sampling_stride(pixels, 1000), samples++) {
        int64_t row = at / size.n;
        float z = (float)row, x = (float)(at % size.n), sum = 0;
        for (int64_t t = 0; t < size.steps; t++) {
            float dx = x - receiver_position(size, t);
            sum += traces[t * 2 * size.n + (int64_t)(SLOWNESS * sqrtf(z * z + dx * dx))];
        }
        error += fabsf(image[at] / sum - 1);
    }
    return error / (double)samples;
}

const Workload kirchhoff = {
    .name = "kirchhoff",
    .summary = "An n x n f32 image, as a C loop that adds a gather from each trace",
    .sizes = {{48, 12}, {512, 512}, {2048, 2048}},
    .work = {F32_OPERATIONS, 5, 2},
    .inputs = 1,
    .outputs = 1,
    .prepare = prepare_kirchhoff,
    .run = run_kirchhoff,
    .error = kirchhoff_error,
    .tolerance = 3e-4,
};

/* The start is an eigenvector of the sweep: a product of sines with this many radians a point. */
static double wave_number(int64_t n) {
    int64_t crests = n / 32 + 1;
    return M_PI * (double)crests / (double)(n + 1);
}

static bk_array waves(const Problem *problem, int rank) {
    int64_t n = problem->size.n;
    bk_array phase = bk_mul(wave_number(n), bk_add(bk_iota(problem->cx, BK_F64, n), 1));
    bk_array wave = bk_cast(bk_sin(phase), BK_F32), product = wave;
    for (int axis = 1; axis < rank; axis++)
        product = bk_mul(bk_expand_dims(product, axis), wave);
    return product;
}

/* For sweeps that each multiply those waves by `gain`. */
static double waves_error(const Evidence *evidence, int rank, double gain) {
    int64_t n = evidence->size.n, count = (int64_t)pow((double)n, rank);
    const float *u = evidence->out[0];
    double error = 0;
    for (int64_t at = 0; at < count; at += sampling_stride(count, 100000)) {
        double exact = pow(gain, (double)evidence->size.steps);
        for (int64_t axis = 0, rest = at; axis < rank; axis++, rest /= n)
            exact *= sin(wave_number(n) * (double)(rest % n + 1));
        error = worse(error, fabs(u[at] - exact));
    }
    return error;
}

static void prepare_heat(Problem *problem) {
    problem->in[0] = waves(problem, 2);
}

static void run_heat(const Problem *problem, bk_array *out) {
    const bk_range before = BK_RANGE(0, -2), inner = BK_RANGE(1, -1), after = BK_RANGE(2, BK_END);
    bk_scope s = bk_enter(problem->cx);
    bk_array u = problem->in[0];
    for (int64_t step = 0; step < problem->size.steps; step++) {
        bk_array p = bk_pad(u, BK_PAD_CONSTANT, 1);
        bk_array vertical = bk_add(bk_slice(p, before, inner), bk_slice(p, after, inner));
        bk_array horizontal = bk_add(bk_slice(p, inner, before), bk_slice(p, inner, after));
        u = bk_mul(0.25, bk_add(vertical, horizontal));
        bk_keep(s, u);
    }
    out[0] = bk_leave(s, u);
}

static double heat_error(const Evidence *evidence) {
    return waves_error(evidence, 2, cos(wave_number(evidence->size.n)));
}

const Workload heat = {
    .name = "heat",
    .summary = "Five-point f32 Jacobi sweeps of an n x n grid with a zero boundary",
    .sizes = {{50, 6}, {4096, 20}, {8192, 100}},
    .work = {BYTES, 8, 2},
    .per_step = true,
    .inputs = 1,
    .outputs = 1,
    .unchecked_inputs = 1,
    .prepare = prepare_heat,
    .run = run_heat,
    .error = heat_error,
    .tolerance = 1e-5,
};

static void prepare_heat_3d(Problem *problem) {
    problem->in[0] = waves(problem, 3);
}

static void run_heat_3d(const Problem *problem, bk_array *out) {
    const bk_range before = BK_RANGE(0, -2), in = BK_RANGE(1, -1), after = BK_RANGE(2, BK_END);
    bk_scope s = bk_enter(problem->cx);
    bk_array u = problem->in[0];
    for (int64_t step = 0; step < problem->size.steps; step++) {
        bk_array p = bk_pad(u, BK_PAD_CONSTANT, 1);
        bk_array z = bk_add(bk_slice(p, before, in, in), bk_slice(p, after, in, in));
        bk_array y = bk_add(bk_slice(p, in, before, in), bk_slice(p, in, after, in));
        bk_array x = bk_add(bk_slice(p, in, in, before), bk_slice(p, in, in, after));
        u = bk_add(bk_mul(0.25, u), bk_mul(0.125, bk_add(bk_add(z, y), x)));
        bk_keep(s, u);
    }
    out[0] = bk_leave(s, u);
}

static double heat_3d_error(const Evidence *evidence) {
    return waves_error(evidence, 3, 0.25 + 0.75 * cos(wave_number(evidence->size.n)));
}

const Workload heat_3d = {
    .name = "heat-3d",
    .summary = "Seven-point f32 sweeps of a cube with an odd side n and a zero boundary",
    .sizes = {{13, 4}, {255, 10}, {511, 20}},
    .work = {BYTES, 8, 3},
    .per_step = true,
    .inputs = 1,
    .outputs = 1,
    .unchecked_inputs = 1,
    .prepare = prepare_heat_3d,
    .run = run_heat_3d,
    .error = heat_3d_error,
    .tolerance = 1e-5,
};

enum { AXES = 3, MASS = AXES };
#define SOFTENING 0.01

static void prepare_nbody(Problem *problem) {
    for (int i = 0; i <= MASS; i++)
        problem->in[i] = uniform_vector(problem->cx, (uint64_t)i, problem->size.n, 0, 1);
}

static void run_nbody(const Problem *problem, bk_array *out) {
    bk_array d[AXES];
    bk_array square = bk_scalar(problem->cx, BK_F32, SOFTENING);
    for (int axis = 0; axis < AXES; axis++) {
        d[axis] = bk_sub(problem->in[axis], bk_expand_dims(problem->in[axis], 1));
        square = bk_add(square, bk_mul(d[axis], d[axis]));
    }
    bk_array inverse = bk_rsqrt(square);
    bk_array pull = bk_mul(bk_mul(problem->in[MASS], inverse), bk_mul(inverse, inverse));
    for (int axis = 0; axis < AXES; axis++)
        out[axis] = bk_sum(bk_mul(pull, d[axis]), 1);
}

static double acceleration(const Evidence *evidence, int64_t body, int along) {
    const float *mass = evidence->in[MASS];
    double sum = 0;
    for (int64_t other = 0; other < evidence->size.n; other++) {
        double d[AXES], square = SOFTENING;
        for (int axis = 0; axis < AXES; axis++) {
            const float *position = evidence->in[axis];
            d[axis] = (double)position[other] - position[body];
            square += d[axis] * d[axis];
        }
        sum += mass[other] * d[along] / (square * sqrt(square));
    }
    return sum;
}

/* For each body that pulls. */
static double nbody_error(const Evidence *evidence) {
    int64_t n = evidence->size.n;
    double error = 0;
    for (int axis = 0; axis < AXES; axis++) {
        const float *found = evidence->out[axis];
        for (int64_t i = 0; i < n; i += sampling_stride(n, 64))
            error = worse(error, fabs(found[i] - acceleration(evidence, i, axis)));
    }
    return error / (double)n;
}

const Workload nbody = {
    .name = "nbody",
    .summary = "All-pairs f32 forces on n bodies, by broadcasting and three sums",
    .sizes = {{150, 0}, {8192, 0}, {16384, 0}},
    .work = {F32_OPERATIONS, 19, 2},
    .inputs = 4,
    .outputs = 3,
    .prepare = prepare_nbody,
    .run = run_nbody,
    .error = nbody_error,
    .tolerance = 1e-5,
};
