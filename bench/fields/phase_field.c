/* A mixture that separates by the Cahn-Hilliard equation, on a periodic grid in f32. */
#include "bench/fields/patch.h"

enum { MIXTURE, POTENTIAL };
#define STEP 0.01
#define STIFFNESS 0.5

static void prepare_phase_field(Problem *problem) {
    problem->in[MIXTURE] = uniform_grid(problem, 1, -0.5, 0.5);
}

static bk_array laplacian(bk_array a) {
    bk_array vertical = bk_add(bk_roll(a, 1, 0), bk_roll(a, -1, 0));
    bk_array horizontal = bk_add(bk_roll(a, 1, 1), bk_roll(a, -1, 1));
    return bk_sub(bk_add(vertical, horizontal), bk_mul(4, a));
}

static void run_phase_field(const Problem *problem, bk_array *out) {
    bk_array c = problem->in[MIXTURE];
    bk_scope s = bk_enter(problem->cx);
    for (int64_t step = 0; step < problem->size.steps; step++) {
        bk_array bulk = bk_sub(bk_mul(bk_mul(c, c), c), c);
        bk_array potential = bk_sub(bulk, bk_mul(STIFFNESS, laplacian(c)));
        c = bk_add(c, bk_mul(STEP, laplacian(potential)));
        bk_keep(s, c);
    }
    out[MIXTURE] = c;
    bk_leave(s, c);
}

static double plain_laplacian(const Patch *p, int field, Spot at) {
    return *near(p, field, at, -1, 0) + *near(p, field, at, 1, 0) + *near(p, field, at, 0, -1) +
           *near(p, field, at, 0, 1) - 4 * *near(p, field, at, 0, 0);
}

static void find_potential(const Patch *p, Spot at) {
    double c = *near(p, MIXTURE, at, 0, 0);
    *near(p, POTENTIAL, at, 0, 0) = c * c * c - c - STIFFNESS * plain_laplacian(p, MIXTURE, at);
}

static void diffuse(const Patch *p, Spot at) {
    *near(p, MIXTURE, at, 0, 0) += STEP * plain_laplacian(p, POTENTIAL, at);
}

static double phase_field_error(const Evidence *evidence) {
    static const PlainProgram plain = {.dtype = BK_F32,
                                       .inputs = 1,
                                       .outputs = 1,
                                       .fields = POTENTIAL + 1,
                                       .reach = 2,
                                       .stages = {find_potential, diffuse}};
    return patch_error(&plain, evidence);
}

const Workload phase_field = {
    .name = "phase-field",
    .summary = "The Cahn-Hilliard equation on a periodic f32 grid of n x n",
    .sizes = {{19, 4}, {4096, 24}, {8192, 48}},
    .work = {BYTES, 8, 2},
    .per_step = true,
    .inputs = 1,
    .outputs = 1,
    .prepare = prepare_phase_field,
    .run = run_phase_field,
    .error = phase_field_error,
    .tolerance = 1e-5,
};
