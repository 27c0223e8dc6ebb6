/* An electrostatic plasma on a ring of cells, in f32: particles deposit their charge by linear
 * weights, a running sum gives the field, and the same weights bring it back. */
#include <math.h>
#include <stdlib.h>

#include "bench/workload.h"

enum { POSITION, VELOCITY, CELLS = 1024 };
#define STEP 0.1

static void prepare_particles(Problem *problem) {
    problem->in[POSITION] = uniform_vector(problem->cx, 1, problem->size.n, 0, CELLS);
    problem->in[VELOCITY] = uniform_vector(problem->cx, 2, problem->size.n, -2, 2);
}

static void run_particles(const Problem *problem, bk_array *out) {
    bk_array x = problem->in[POSITION], v = problem->in[VELOCITY];
    double charge = CELLS / (double)problem->size.n;
    bk_scope s = bk_enter(problem->cx);
    for (int64_t step = 0; step < problem->size.steps; step++) {
        bk_array below = bk_floor(x), right_share = bk_sub(x, below);
        bk_array left_share = bk_sub(1, right_share);
        bk_array left = bk_mod(bk_cast(below, BK_I32), CELLS);
        bk_array right = bk_mod(bk_add(left, 1), CELLS);
        bk_array density = bk_add(bk_bincount_weighted(left, left_share, CELLS),
                                  bk_bincount_weighted(right, right_share, CELLS));
        bk_array excess = bk_sub(bk_mul(charge, density), 1);
        bk_array field = bk_sub(bk_cumsum(excess, 0), bk_mul(0.5, excess));
        field = bk_sub(field, bk_mean(field));
        bk_array force = bk_add(bk_mul(left_share, bk_take(field, left, 0)),
                                bk_mul(right_share, bk_take(field, right, 0)));
        v = bk_add(v, bk_mul(STEP, force));
        x = bk_mod(bk_add(x, bk_mul(STEP, v)), CELLS);
        bk_keep(s, x, v);
    }
    out[POSITION] = x;
    out[VELOCITY] = v;
    bk_leave(s, x, v);
}

typedef struct {
    double x, v;
} Particle;

static void plain_step(Particle *particles, int64_t n) {
    double density[CELLS] = {0}, field[CELLS], sum = 0, mean = 0;
    for (const Particle *p = particles; p < particles + n; p++) {
        int cell = (int)p->x;
        density[cell % CELLS] += 1 - (p->x - cell);
        density[(cell + 1) % CELLS] += p->x - cell;
    }
    for (int cell = 0; cell < CELLS; cell++) {
        double excess = density[cell] * CELLS / (double)n - 1;
        sum += excess;
        field[cell] = sum - excess / 2;
        mean += field[cell] / CELLS;
    }
    for (Particle *p = particles; p < particles + n; p++) {
        int cell = (int)p->x;
        double left = field[cell % CELLS], right = field[(cell + 1) % CELLS];
        p->v += STEP * (left + (p->x - cell) * (right - left) - mean);
        p->x += STEP * p->v;
        p->x += p->x < 0 ? CELLS : p->x >= CELLS ? -CELLS : 0;
    }
}

/* The mean distance from the same steps in f64. */
static double particles_error(const Evidence *evidence) {
    int64_t n = evidence->size.n;
    const float *x = evidence->out[POSITION], *v = evidence->out[VELOCITY];
    Particle *particles = calloc((size_t)n, sizeof *particles);
    if (!particles)
        return NAN;
    for (int64_t i = 0; i < n; i++)
        particles[i] = (Particle){element(evidence->in[POSITION], BK_F32, i),
                                  element(evidence->in[VELOCITY], BK_F32, i)};
    for (int64_t step = 0; step < evidence->size.steps; step++)
        plain_step(particles, n);
    double distance = 0;
    for (int64_t i = 0; i < n; i++) {
        double apart = fabs(x[i] - particles[i].x);
        distance += fmin(apart, CELLS - apart) + fabs(v[i] - particles[i].v);
    }
    free(particles);
    return distance / (double)n;
}

const Workload particles = {
    .name = "particles",
    .summary = "n charged f32 particles on a ring of 1024 cells: deposit, solve, gather and push",
    .sizes = {{3000, 3}, {1 << 22, 10}, {1 << 24, 10}},
    .work = {BYTES, 20, 1},
    .per_step = true,
    .inputs = 2,
    .outputs = 2,
    .prepare = prepare_particles,
    .run = run_particles,
    .error = particles_error,
    .tolerance = 2e-3,
};
