/* V-cycles for Poisson's equation on n x n cells with no flux through the boundary, in f32. A
 * right-hand side includes the square of its level's spacing, and n is a power of two. */
#include <math.h>
#include <stdlib.h>

#include "bench/workload.h"

enum { SWEEPS = 2, COARSEST = 2 };
#define JACOBI_WEIGHT 0.8

typedef bk_array (*Smoother)(bk_array u, bk_array f);

static bk_array neighbours(bk_array u) {
    const bk_range before = BK_RANGE(0, -2), inner = BK_RANGE(1, -1), after = BK_RANGE(2, BK_END);
    bk_array p = bk_pad(u, BK_PAD_EDGE, 1);
    return bk_add(bk_add(bk_slice(p, before, inner), bk_slice(p, after, inner)),
                  bk_add(bk_slice(p, inner, before), bk_slice(p, inner, after)));
}

static bk_array residual(bk_array u, bk_array f) {
    return bk_add(f, bk_sub(neighbours(u), bk_mul(4, u)));
}

/* The solution is the longest wave plus noise, so that every level has work to do. */
static void prepare_multigrid(Problem *problem) {
    int64_t n = problem->size.n;
    bk_array centres = bk_add(bk_iota(problem->cx, BK_F32, n), 0.5);
    bk_array wave = bk_cospi(bk_div(centres, n));
    bk_array noise = bk_reshape(uniform_vector(problem->cx, 1, n * n, -1, 1), BK_SHAPE(n, n));
    bk_array solution = bk_add(bk_outer(wave, wave), noise);
    problem->in[0] = bk_sub(bk_mul(4, solution), neighbours(solution));
}

static bk_array jacobi(bk_array u, bk_array f) {
    return bk_add(u, bk_mul(JACOBI_WEIGHT / 4, residual(u, f)));
}

/* x[row : row + n - 1 : 2, column : column + n - 1 : 2] */
static bk_array alternate(bk_array x, int64_t n, int row, int column) {
    return bk_slice(x, BK_STEP(row, row + n - 1, 2), BK_STEP(column, column + n - 1, 2));
}

static bk_array red_black(bk_array u, bk_array f) {
    int64_t n = bk_extent(u, 0);
    for (int colour = 0; colour < 2; colour++) {
        bk_array p = bk_pad(u, BK_PAD_EDGE, 1);
        for (int i = 0; i < 2; i++) {
            int j = (i + colour) % 2;
            bk_array vertical = bk_add(alternate(p, n, i, j + 1), alternate(p, n, i + 2, j + 1));
            bk_array horizontal = bk_add(alternate(p, n, i + 1, j), alternate(p, n, i + 1, j + 2));
            bk_array sum = bk_add(bk_add(vertical, horizontal), alternate(f, n, i, j));
            u = bk_set_slice(u, bk_mul(0.25, sum), BK_STEP(i, BK_END, 2), BK_STEP(j, BK_END, 2));
        }
    }
    return u;
}

static bk_array v_cycle(bk_array u, bk_array f, Smoother smooth) {
    int64_t n = bk_extent(u, 0);
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        u = smooth(u, f);
    if (n > COARSEST) {
        bk_array r = residual(u, f);
        bk_array coarse = bk_add(bk_add(alternate(r, n, 0, 0), alternate(r, n, 0, 1)),
                                 bk_add(alternate(r, n, 1, 0), alternate(r, n, 1, 1)));
        bk_array e = v_cycle(bk_zeros_like(coarse), coarse, smooth);
        e = bk_broadcast(bk_reshape(e, BK_SHAPE(n / 2, 1, n / 2, 1)), BK_SHAPE(n / 2, 2, n / 2, 2));
        u = bk_add(u, bk_reshape(e, BK_SHAPE(n, n)));
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        u = smooth(u, f);
    return u;
}

static bk_array solve(const Problem *problem, Smoother smooth) {
    bk_scope s = bk_enter(problem->cx);
    bk_array u = bk_zeros_like(problem->in[0]);
    for (int64_t cycle = 0; cycle < problem->size.steps; cycle++) {
        u = v_cycle(u, problem->in[0], smooth);
        bk_keep(s, u);
    }
    return bk_leave(s, u);
}

static void run_jacobi(const Problem *problem, bk_array *out) {
    out[0] = solve(problem, jacobi);
}

static void run_red_black(const Problem *problem, bk_array *out) {
    out[0] = solve(problem, red_black);
}

/* One grid of the check. The next coarser follows it in memory. */
typedef struct {
    int64_t n;
    double *u, *f, *residual;
} Level;

static Level level_at(double *memory, int64_t n) {
    return (Level){n, memory, memory + n * n, memory + 2 * n * n};
}

static void find_residual(Level level) {
    for (int64_t i = 0, n = level.n; i < n; i++)
        for (int64_t j = 0; j < n; j++) {
            const double *u = level.u + i * n + j;
            double around =
                u[i > 0 ? -n : 0] + u[i < n - 1 ? n : 0] + u[j > 0 ? -1 : 0] + u[j < n - 1 ? 1 : 0];
            level.residual[i * n + j] = level.f[i * n + j] + around - 4 * *u;
        }
}

static void plain_smooth(Level level, int colours) {
    double weight = colours == 1 ? JACOBI_WEIGHT / 4 : 0.25;
    for (int pass = 0; pass < SWEEPS * colours; pass++) {
        find_residual(level);
        for (int64_t i = 0, n = level.n; i < n; i++)
            for (int64_t j = (i + pass) % colours; j < n; j += colours)
                level.u[i * n + j] += weight * level.residual[i * n + j];
    }
}

static void plain_cycle(Level level, int colours) {
    int64_t n = level.n;
    plain_smooth(level, colours);
    if (n > COARSEST) {
        Level coarse = level_at(level.residual + n * n, n / 2);
        find_residual(level);
        for (int64_t i = 0; i < coarse.n; i++)
            for (int64_t j = 0; j < coarse.n; j++) {
                const double *r = level.residual + 2 * (i * n + j);
                coarse.f[i * coarse.n + j] = r[0] + r[1] + r[n] + r[n + 1];
                coarse.u[i * coarse.n + j] = 0;
            }
        plain_cycle(coarse, colours);
        for (int64_t i = 0; i < n; i++)
            for (int64_t j = 0; j < n; j++)
                level.u[i * n + j] += coarse.u[i / 2 * coarse.n + j / 2];
    }
    plain_smooth(level, colours);
}

/* Against the same cycles in f64. The coarse levels amplify rounding in proportion to n. */
static double cycles_error(const Evidence *evidence, int colours) {
    const float *f = evidence->in[0], *found = evidence->out[0];
    int64_t n = evidence->size.n;
    double *memory = calloc((size_t)(4 * n * n), sizeof *memory), error = 0;
    if (!memory)
        return NAN;
    Level finest = level_at(memory, n);
    for (int64_t at = 0; at < n * n; at++)
        finest.f[at] = f[at];
    for (int64_t cycle = 0; cycle < evidence->size.steps; cycle++)
        plain_cycle(finest, colours);
    for (int64_t at = 0; at < n * n; at++)
        error = worse(error, fabs(found[at] - finest.u[at]));
    free(memory);
    return error / (double)n;
}

static double jacobi_error(const Evidence *evidence) {
    return cycles_error(evidence, 1);
}

static double red_black_error(const Evidence *evidence) {
    return cycles_error(evidence, 2);
}

#define MULTIGRID                                                                      \
    .sizes = {{8, 1}, {2048, 4}, {4096, 4}}, .work = {BYTES, 12, 2}, .per_step = true, \
    .inputs = 1, .outputs = 1, .prepare = prepare_multigrid, .tolerance = 1e-6

const Workload multigrid = {
    .name = "multigrid",
    .summary = "Geometric f32 V-cycles on n x n cells, with two Jacobi sweeps each way",
    MULTIGRID,
    .run = run_jacobi,
    .error = jacobi_error,
};

const Workload multigrid_rb = {
    .name = "multigrid-rb",
    .summary = "The same with red-black sweeps, through strided slices",
    MULTIGRID,
    .run = run_red_black,
    .error = red_black_error,
};
