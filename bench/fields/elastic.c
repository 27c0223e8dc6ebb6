/* Elastic waves in a plane, in f32: velocities and stresses on Virieux's staggered grid, with
 * differences of the fourth order and zeros beyond the edges. */
#include <string.h>

#include "bench/fields/patch.h"

enum { VX, VZ, SXX, SZZ, SXZ, FIELDS, BUOYANCY = FIELDS, LAMBDA, MU, INPUTS };
enum { Z, X };
enum { BEHIND, AHEAD };
#define INNER_TAP (9.0 / 8)
#define OUTER_TAP (-1.0 / 24)

static void prepare_elastic(Problem *problem) {
    for (int i = 0; i < INPUTS; i++)
        problem->in[i] = i < FIELDS ? uniform_grid(problem, (uint64_t)i, -1, 1)
                                    : uniform_grid(problem, (uint64_t)i, 0.15, 0.2);
}

static bk_array shifted(bk_array padded, int axis, int shift) {
    int64_t n = bk_extent(padded, 0) - 4;
    bk_range along = BK_RANGE(2 + shift, 2 + shift + n), across = BK_RANGE(2, 2 + n);
    return axis == Z ? bk_slice(padded, along, across) : bk_slice(padded, across, along);
}

/* Half a cell behind or ahead. */
static bk_array derivative(bk_array a, int axis, int side) {
    bk_array p = bk_pad(a, BK_PAD_CONSTANT, 2);
    bk_array inner = bk_sub(shifted(p, axis, side), shifted(p, axis, side - 1));
    bk_array outer = bk_sub(shifted(p, axis, side + 1), shifted(p, axis, side - 2));
    return bk_add(bk_mul(INNER_TAP, inner), bk_mul(OUTER_TAP, outer));
}

static void run_elastic(const Problem *problem, bk_array *f) {
    bk_array buoyancy = problem->in[BUOYANCY], lambda = problem->in[LAMBDA], mu = problem->in[MU];
    bk_scope s = bk_enter(problem->cx);
    memcpy(f, problem->in, FIELDS * sizeof *f);
    for (int64_t step = 0; step < problem->size.steps; step++) {
        bk_array fx = bk_add(derivative(f[SXX], X, AHEAD), derivative(f[SXZ], Z, BEHIND));
        bk_array fz = bk_add(derivative(f[SXZ], X, BEHIND), derivative(f[SZZ], Z, AHEAD));
        f[VX] = bk_add(f[VX], bk_mul(buoyancy, fx));
        f[VZ] = bk_add(f[VZ], bk_mul(buoyancy, fz));
        bk_array exx = derivative(f[VX], X, BEHIND), ezz = derivative(f[VZ], Z, BEHIND);
        bk_array exz = bk_add(derivative(f[VX], Z, AHEAD), derivative(f[VZ], X, AHEAD));
        bk_array pressure = bk_mul(lambda, bk_add(exx, ezz));
        f[SXX] = bk_add(f[SXX], bk_add(pressure, bk_mul(bk_mul(2, mu), exx)));
        f[SZZ] = bk_add(f[SZZ], bk_add(pressure, bk_mul(bk_mul(2, mu), ezz)));
        f[SXZ] = bk_add(f[SXZ], bk_mul(mu, exz));
        bk_keep_at(BK_HERE, s, FIELDS, f);
    }
    bk_leave_at(BK_HERE, s, FIELDS, f);
}

static double plain_derivative(const Patch *p, int field, Spot at, int axis, int side) {
    static const double taps[] = {-OUTER_TAP, -INNER_TAP, INNER_TAP, OUTER_TAP};
    Spot whole = grid_spot(p, at);
    double sum = 0;
    for (int shift = side - 2; shift <= side + 1; shift++) {
        int64_t index = (axis == Z ? whole.y : whole.x) + shift;
        if (index >= 0 && index < p->window.grid.at[2])
            sum += taps[shift + 2 - side] *
                   *near(p, field, at, axis == Z ? shift : 0, axis == X ? shift : 0);
    }
    return sum;
}

static void accelerate(const Patch *p, Spot at) {
    double fx = plain_derivative(p, SXX, at, X, AHEAD) + plain_derivative(p, SXZ, at, Z, BEHIND);
    double fz = plain_derivative(p, SXZ, at, X, BEHIND) + plain_derivative(p, SZZ, at, Z, AHEAD);
    *near(p, VX, at, 0, 0) += *near(p, BUOYANCY, at, 0, 0) * fx;
    *near(p, VZ, at, 0, 0) += *near(p, BUOYANCY, at, 0, 0) * fz;
}

static void strain(const Patch *p, Spot at) {
    double exx = plain_derivative(p, VX, at, X, BEHIND);
    double ezz = plain_derivative(p, VZ, at, Z, BEHIND);
    double exz = plain_derivative(p, VX, at, Z, AHEAD) + plain_derivative(p, VZ, at, X, AHEAD);
    double pressure = *near(p, LAMBDA, at, 0, 0) * (exx + ezz), mu = *near(p, MU, at, 0, 0);
    *near(p, SXX, at, 0, 0) += pressure + 2 * mu * exx;
    *near(p, SZZ, at, 0, 0) += pressure + 2 * mu * ezz;
    *near(p, SXZ, at, 0, 0) += mu * exz;
}

static double elastic_error(const Evidence *evidence) {
    static const PlainProgram plain = {.dtype = BK_F32,
                                       .inputs = INPUTS,
                                       .outputs = FIELDS,
                                       .fields = INPUTS,
                                       .reach = 4,
                                       .stages = {accelerate, strain}};
    return patch_error(&plain, evidence);
}

const Workload elastic = {
    .name = "elastic",
    .summary = "Elastic waves of the fourth order in five f32 fields of n x n",
    .sizes = {{17, 4}, {2000, 24}, {5000, 24}},
    .work = {BYTES, 4 * (INPUTS + FIELDS), 2},
    .per_step = true,
    .inputs = INPUTS,
    .outputs = FIELDS,
    .prepare = prepare_elastic,
    .run = run_elastic,
    .error = elastic_error,
    .tolerance = 1e-4,
};
