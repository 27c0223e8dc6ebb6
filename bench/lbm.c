/* Lattice Boltzmann with one relaxation time, in f32. A step collides and then streams. In two
 * dimensions the first and last rows are walls, which turn populations back. */
#include "bench/lbm.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/window.h"

static const Direction d2q9[D2Q9] = {
    {0, 0, 0, 4.0 / 9},    {0, 0, 1, 1.0 / 9},   {0, 0, -1, 1.0 / 9},
    {0, 1, 0, 1.0 / 9},    {0, -1, 0, 1.0 / 9},  {0, 1, 1, 1.0 / 36},
    {0, -1, -1, 1.0 / 36}, {0, 1, -1, 1.0 / 36}, {0, -1, 1, 1.0 / 36},
};

const Direction d3q19[D3Q19] = {
    {0, 0, 0, 1.0 / 3},    {0, 0, 1, 1.0 / 18},  {0, 0, -1, 1.0 / 18}, {0, 1, 0, 1.0 / 18},
    {0, -1, 0, 1.0 / 18},  {1, 0, 0, 1.0 / 18},  {-1, 0, 0, 1.0 / 18}, {0, 1, 1, 1.0 / 36},
    {0, -1, -1, 1.0 / 36}, {0, 1, -1, 1.0 / 36}, {0, -1, 1, 1.0 / 36}, {1, 0, 1, 1.0 / 36},
    {-1, 0, -1, 1.0 / 36}, {1, 0, -1, 1.0 / 36}, {-1, 0, 1, 1.0 / 36}, {1, 1, 0, 1.0 / 36},
    {-1, -1, 0, 1.0 / 36}, {1, -1, 0, 1.0 / 36}, {-1, 1, 0, 1.0 / 36},
};

static int opposite(int i) {
    return i == 0 ? 0 : i % 2 == 1 ? i + 1 : i - 1;
}

/* A fluid at rest, with noise. */
static void perturb(Problem *problem, int count, const Direction *directions, bk_shape shape) {
    for (int i = 0; i < count; i++) {
        bk_array noise = bk_uniform(problem->cx, bk_seed((uint64_t)i), BK_F32, shape);
        problem->in[i] = bk_mul(directions[i].weight, bk_add(0.9, bk_mul(0.2, noise)));
    }
}

static void prepare_arrays(Problem *problem) {
    perturb(problem, D2Q9, d2q9, BK_SHAPE(problem->size.n, problem->size.n));
}

static void prepare_stacked(Problem *problem) {
    prepare_arrays(problem);
    problem->in[0] = bk_stack_at(BK_HERE, 0, D2Q9, problem->in);
}

static bk_array wall_mask(const Problem *problem) {
    bk_array row = bk_expand_dims(bk_iota(problem->cx, BK_I32, problem->size.n), 1);
    return bk_or(bk_eq(row, 0), bk_eq(row, problem->size.n - 1));
}

/* `cu` is the flow's velocity along the direction, and `mass` the density times the weight. */
static bk_array relax(bk_array f, bk_array mass, bk_array cu, bk_array speed_squared) {
    bk_array series = bk_add(bk_add(1, bk_mul(3, cu)), bk_mul(4.5, bk_square(cu)));
    bk_array equilibrium = bk_mul(mass, bk_sub(series, bk_mul(1.5, speed_squared)));
    return bk_add(f, bk_mul(RELAXATION, bk_sub(equilibrium, f)));
}

static void collide(const bk_array *f, bk_array *relaxed) {
    bk_array rho = f[0], ux = bk_zeros_like(rho), uy = ux;
    for (int i = 1; i < D2Q9; i++) {
        rho = bk_add(rho, f[i]);
        ux = bk_add(ux, bk_mul(d2q9[i].x, f[i]));
        uy = bk_add(uy, bk_mul(d2q9[i].y, f[i]));
    }
    ux = bk_div(ux, rho);
    uy = bk_div(uy, rho);
    bk_array speed_squared = bk_add(bk_square(ux), bk_square(uy));
    for (int i = 0; i < D2Q9; i++) {
        bk_array cu = bk_add(bk_mul(d2q9[i].x, ux), bk_mul(d2q9[i].y, uy));
        relaxed[i] = relax(f[i], bk_mul(d2q9[i].weight, rho), cu, speed_squared);
    }
}

static bk_array stream(bk_array population, int i) {
    return bk_roll(bk_roll(population, d2q9[i].y, 0), d2q9[i].x, 1);
}

static void run_arrays(const Problem *problem, bk_array *f) {
    bk_array wall = wall_mask(problem), next[D2Q9];
    bk_scope s = bk_enter(problem->cx);
    memcpy(f, problem->in, sizeof next);
    for (int64_t step = 0; step < problem->size.steps; step++) {
        collide(f, next);
        for (int i = 0; i < D2Q9; i++)
            next[i] = stream(bk_select(wall, f[opposite(i)], next[i]), i);
        memcpy(f, next, sizeof next);
        bk_keep_at(BK_HERE, s, D2Q9, f);
    }
    bk_leave_at(BK_HERE, s, D2Q9, f);
}

static void run_slices(const Problem *problem, bk_array *f) {
    bk_array next[D2Q9];
    bk_scope s = bk_enter(problem->cx);
    memcpy(f, problem->in, sizeof next);
    for (int64_t step = 0; step < problem->size.steps; step++) {
        collide(f, next);
        for (int i = 0; i < D2Q9; i++) {
            next[i] = bk_set_slice(next[i], bk_slice(f[opposite(i)], BK_AT(0)), BK_AT(0));
            next[i] = bk_set_slice(next[i], bk_slice(f[opposite(i)], BK_AT(-1)), BK_AT(-1));
            next[i] = stream(next[i], i);
        }
        memcpy(f, next, sizeof next);
        bk_keep_at(BK_HERE, s, D2Q9, f);
    }
    bk_leave_at(BK_HERE, s, D2Q9, f);
}

static void run_stacked(const Problem *problem, bk_array *out) {
    float xs[D2Q9], ys[D2Q9], weights[D2Q9];
    for (int i = 0; i < D2Q9; i++) {
        xs[i] = (float)d2q9[i].x;
        ys[i] = (float)d2q9[i].y;
        weights[i] = (float)d2q9[i].weight;
    }
    bk_array x = bk_from(problem->cx, BK_F32, BK_SHAPE(D2Q9, 1, 1), xs);
    bk_array y = bk_from(problem->cx, BK_F32, BK_SHAPE(D2Q9, 1, 1), ys);
    bk_array weight = bk_from(problem->cx, BK_F32, BK_SHAPE(D2Q9, 1, 1), weights);
    bk_array wall = wall_mask(problem), f = problem->in[0];
    bk_scope s = bk_enter(problem->cx);
    for (int64_t step = 0; step < problem->size.steps; step++) {
        bk_array rho = bk_sum(f, 0);
        bk_array ux = bk_div(bk_sum(bk_mul(x, f), 0), rho);
        bk_array uy = bk_div(bk_sum(bk_mul(y, f), 0), rho);
        bk_array relaxed = relax(f, bk_mul(weight, rho), bk_add(bk_mul(x, ux), bk_mul(y, uy)),
                                 bk_add(bk_square(ux), bk_square(uy)));
        bk_array next[D2Q9];
        for (int i = 0; i < D2Q9; i++) {
            bk_array bounced = bk_slice(f, BK_AT(opposite(i)));
            next[i] = stream(bk_select(wall, bounced, bk_slice(relaxed, BK_AT(i))), i);
        }
        f = bk_stack_at(BK_HERE, 0, D2Q9, next);
        bk_keep(s, f);
    }
    out[0] = bk_leave(s, f);
}

typedef struct {
    int count;
    const Direction *directions;
    bool has_walls;
} Lattice;

typedef double Cell[D3Q19];

static void step_cell(const Lattice *lattice, const Window *window, int64_t at, const Cell f,
                      Cell *next) {
    double rho = 0, z = 0, y = 0, x = 0;
    for (int i = 0; i < lattice->count; i++) {
        rho += f[i];
        z += lattice->directions[i].z * f[i];
        y += lattice->directions[i].y * f[i];
        x += lattice->directions[i].x * f[i];
    }
    int64_t row = grid_point(window, at).at[1];
    bool is_wall = lattice->has_walls && (row == 0 || row == window->grid.at[1] - 1);
    double volume = 1 / rho, rest = rho - 1.5 * (z * z + y * y + x * x) * volume;
    Point from = window_point(window, at);
    for (int i = 0; i < lattice->count; i++) {
        Direction c = lattice->directions[i];
        double along = c.z * z + c.y * y + c.x * x;
        double equilibrium = c.weight * (rest + along * (3 + 4.5 * along * volume));
        Point to = {{from.at[0] + c.z, from.at[1] + c.y, from.at[2] + c.x}};
        next[window_position(window, to)][i] =
            is_wall ? f[opposite(i)] : (1 - RELAXATION) * f[i] + RELAXATION * equilibrium;
    }
}

/* Each step spoils one more layer of the window. The error is relative to a direction's weight. */
static double window_error(const Evidence *evidence, const Lattice *lattice, Window window) {
    int64_t count = window_size(&window), steps = evidence->size.steps;
    Cell *cells = calloc((size_t)(2 * count), sizeof *cells);
    if (!cells)
        return NAN;
    for (int64_t at = 0; at < count; at++)
        for (int i = 0; i < lattice->count; i++)
            cells[at][i] = element(evidence->in[i], BK_F32, grid_position(&window, at));
    for (int64_t step = 0; step < steps; step++)
        for (int64_t at = 0; at < count; at++)
            if (depth_in(&window, at) >= step)
                step_cell(lattice, &window, at, cells[step % 2 * count + at],
                          cells + (step + 1) % 2 * count);
    double error = 0;
    for (int64_t at = 0; at < count; at++)
        for (int i = 0; i < lattice->count && depth_in(&window, at) >= steps; i++) {
            double found = element(evidence->out[i], BK_F32, grid_position(&window, at));
            double exact = cells[steps % 2 * count + at][i];
            error = worse(error, fabs(found - exact) / lattice->directions[i].weight);
        }
    free(cells);
    return error;
}

/* Around a corner, which has both walls and the periodic seam, and around the centre. */
static double arrays_error(const Evidence *evidence) {
    const Lattice lattice = {D2Q9, d2q9, true};
    int64_t n = evidence->size.n, radius = evidence->size.steps + 64;
    Point grid = {{1, n, n}}, corner = {{0, 0, 0}}, centre = {{0, n / 2, n / 2}};
    return worse(window_error(evidence, &lattice, window_around(grid, corner, radius)),
                 window_error(evidence, &lattice, window_around(grid, centre, radius)));
}

static double stacked_error(const Evidence *evidence) {
    const float *in = evidence->in[0], *out = evidence->out[0];
    Evidence planes = {.size = evidence->size};
    for (int i = 0; i < D2Q9; i++) {
        planes.in[i] = in + i * planes.size.n * planes.size.n;
        planes.out[i] = out + i * planes.size.n * planes.size.n;
    }
    return arrays_error(&planes);
}

#define LBM_2D                                                                                  \
    .sizes = {{20, 4}, {2048, 24}, {4096, 48}}, .work = {BYTES, 8 * D2Q9, 2}, .per_step = true, \
    .tolerance = 5e-5

const Workload lbm_2d = {
    .name = "lbm-2d",
    .summary = "D2Q9 lattice Boltzmann on n x n, as nine f32 arrays with a mask for the walls",
    LBM_2D,
    .inputs = D2Q9,
    .outputs = D2Q9,
    .prepare = prepare_arrays,
    .run = run_arrays,
    .error = arrays_error,
};

const Workload lbm_2d_stacked = {
    .name = "lbm-2d-stacked",
    .summary = "The same as one 9 x n x n array, with sums over its first axis",
    LBM_2D,
    .inputs = 1,
    .outputs = 1,
    .prepare = prepare_stacked,
    .run = run_stacked,
    .error = stacked_error,
};

const Workload lbm_2d_slices = {
    .name = "lbm-2d-slices",
    .summary = "The same as nine arrays, with the walls set through slices",
    LBM_2D,
    .inputs = D2Q9,
    .outputs = D2Q9,
    .prepare = prepare_arrays,
    .run = run_slices,
    .error = arrays_error,
};

#ifdef BENCH_CXX
static void prepare_cube(Problem *problem) {
    int64_t n = problem->size.n;
    perturb(problem, D3Q19, d3q19, BK_SHAPE(n, n, n));
}

/* Around a corner, where the three periodic seams meet. */
static double cube_error(const Evidence *evidence) {
    const Lattice lattice = {D3Q19, d3q19, false};
    int64_t n = evidence->size.n;
    Point grid = {{n, n, n}}, corner = {{0, 0, 0}};
    return window_error(evidence, &lattice, window_around(grid, corner, evidence->size.steps + 4));
}

const Workload lbm_3d = {
    .name = "lbm-3d",
    .summary = "D3Q19 in a periodic cube of side n, as 19 f32 arrays in C++",
    .sizes = {{6, 2}, {128, 8}, {256, 24}},
    .work = {BYTES, 8 * D3Q19, 3},
    .per_step = true,
    .inputs = D3Q19,
    .outputs = D3Q19,
    .prepare = prepare_cube,
    .run = run_lbm_3d,
    .error = cube_error,
    .tolerance = 5e-5,
};
#endif
