/* Sod's shock tube in f32: Euler's equations with Rusanov's flux, open ends, and the three-stage
 * Runge-Kutta method of Shu and Osher. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/workload.h"

enum { DENSITY, MOMENTUM, ENERGY, FIELDS, STAGES = 3 };
#define GAMMA 1.4
#define STEP_OVER_SPACING 0.08

/* A stage mixes this much of the step's start with an Euler step from the stage before. */
static const double start_share[STAGES] = {0, 3.0 / 4, 1.0 / 3};

static void prepare_shock_tube(Problem *problem) {
    int64_t n = problem->size.n;
    bk_array is_left = bk_lt(bk_iota(problem->cx, BK_I32, n), n / 2);
    bk_array one = bk_ones(problem->cx, BK_F32, BK_SHAPE(n));
    problem->in[DENSITY] = bk_select(is_left, one, 0.125);
    problem->in[MOMENTUM] = bk_zeros_like(one);
    problem->in[ENERGY] = bk_div(bk_select(is_left, one, 0.1), GAMMA - 1);
}

static bk_array left(bk_array x) {
    return bk_slice(x, BK_RANGE(0, -1));
}

static bk_array right(bk_array x) {
    return bk_slice(x, BK_RANGE(1, BK_END));
}

static void euler_step(bk_array *q) {
    bk_array p[FIELDS];
    for (int i = 0; i < FIELDS; i++)
        p[i] = bk_pad(q[i], BK_PAD_EDGE, 1);
    bk_array velocity = bk_div(p[MOMENTUM], p[DENSITY]), ram = bk_mul(p[MOMENTUM], velocity);
    bk_array pressure = bk_mul(GAMMA - 1, bk_sub(p[ENERGY], bk_mul(0.5, ram)));
    bk_array speed = bk_add(bk_abs(velocity), bk_sqrt(bk_div(bk_mul(GAMMA, pressure), p[DENSITY])));
    bk_array fastest = bk_maximum(left(speed), right(speed));
    const bk_array flux[FIELDS] = {p[MOMENTUM], bk_add(ram, pressure),
                                   bk_mul(bk_add(p[ENERGY], pressure), velocity)};
    for (int i = 0; i < FIELDS; i++) {
        bk_array viscous = bk_mul(fastest, bk_sub(right(p[i]), left(p[i])));
        bk_array face = bk_mul(0.5, bk_sub(bk_add(left(flux[i]), right(flux[i])), viscous));
        q[i] = bk_sub(q[i], bk_mul(STEP_OVER_SPACING, bk_sub(right(face), left(face))));
    }
}

static void run_shock_tube(const Problem *problem, bk_array *q) {
    bk_array start[FIELDS];
    bk_scope s = bk_enter(problem->cx);
    memcpy(q, problem->in, sizeof start);
    for (int64_t step = 0; step < problem->size.steps; step++) {
        memcpy(start, q, sizeof start);
        euler_step(q);
        for (int stage = 1; stage < STAGES; stage++) {
            double share = start_share[stage];
            euler_step(q);
            for (int i = 0; i < FIELDS; i++)
                q[i] = bk_add(bk_mul(share, start[i]), bk_mul(1 - share, q[i]));
        }
        bk_keep_at(BK_HERE, s, FIELDS, q);
    }
    bk_leave_at(BK_HERE, s, FIELDS, q);
}

typedef struct {
    double q[FIELDS], start[FIELDS], flux[FIELDS], speed;
    double outflow[FIELDS]; /* through its right face */
} Cell;

/* Cells -1 and n are ghosts. */
static void plain_stage(Cell *cells, int64_t n, double share) {
    cells[-1] = cells[0];
    cells[n] = cells[n - 1];
    for (Cell *c = cells - 1; c <= cells + n; c++) {
        double volume = 1 / c->q[DENSITY], velocity = c->q[MOMENTUM] * volume;
        double pressure = (GAMMA - 1) * (c->q[ENERGY] - c->q[MOMENTUM] * velocity / 2);
        c->speed = fabs(velocity) + sqrt(GAMMA * pressure * volume);
        c->flux[DENSITY] = c->q[MOMENTUM];
        c->flux[MOMENTUM] = c->q[MOMENTUM] * velocity + pressure;
        c->flux[ENERGY] = (c->q[ENERGY] + pressure) * velocity;
    }
    for (Cell *c = cells - 1; c < cells + n; c++) {
        double fastest = c->speed > c[1].speed ? c->speed : c[1].speed;
        for (int i = 0; i < FIELDS; i++)
            c->outflow[i] = (c->flux[i] + c[1].flux[i] - fastest * (c[1].q[i] - c->q[i])) / 2;
    }
    for (Cell *c = cells; c < cells + n; c++)
        for (int i = 0; i < FIELDS; i++) {
            double stepped = c->q[i] - STEP_OVER_SPACING * (c->outflow[i] - c[-1].outflow[i]);
            c->q[i] = stepped + share * (c->start[i] - stepped);
        }
}

/* Against the same steps in f64: the worst field's relative error in the 1-norm. */
static double shock_tube_error(const Evidence *evidence) {
    int64_t n = evidence->size.n;
    Cell *memory = calloc((size_t)n + 2, sizeof *memory);
    if (!memory)
        return NAN;
    Cell *cells = memory + 1;
    for (int64_t at = 0; at < n; at++)
        for (int i = 0; i < FIELDS; i++)
            cells[at].q[i] = element(evidence->in[i], BK_F32, at);
    for (int64_t step = 0; step < evidence->size.steps; step++) {
        for (int64_t at = 0; at < n; at++)
            memcpy(cells[at].start, cells[at].q, sizeof cells->q);
        for (int stage = 0; stage < STAGES; stage++)
            plain_stage(cells, n, start_share[stage]);
    }
    double error = 0;
    for (int i = 0; i < FIELDS; i++) {
        double distance = 0, norm = 0;
        for (int64_t at = 0; at < n; at++) {
            distance += fabs(element(evidence->out[i], BK_F32, at) - cells[at].q[i]);
            norm += fabs(cells[at].q[i]);
        }
        error = worse(error, distance / norm);
    }
    free(memory);
    return error;
}

const Workload shock_tube = {
    .name = "shock-tube",
    .summary = "Euler's equations on n f32 cells, with three Runge-Kutta stages a step",
    .sizes = {{40, 6}, {2048, 5000}, {2048, 5000}},
    .work = {BYTES, 8 * FIELDS, 1},
    .per_step = true,
    .inputs = FIELDS,
    .outputs = FIELDS,
    .prepare = prepare_shock_tube,
    .run = run_shock_tube,
    .error = shock_tube_error,
    .tolerance = 1e-3,
};
