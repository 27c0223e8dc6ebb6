/* Rotating shallow water in a closed basin, in f64: Arakawa's C grid, with upwind fluxes. */
#include "bench/fields/patch.h"

enum { HEIGHT, EASTWARD, NORTHWARD, FIELDS, EAST_FLUX = FIELDS, NORTH_FLUX };
#define STEP 0.2
#define CORIOLIS 0.01

#define FIRST BK_RANGE(0, -1)
#define LAST BK_RANGE(1, BK_END)
#define INNER BK_RANGE(1, -1)

static void prepare_shallow_water(Problem *problem) {
    int64_t n = problem->size.n;
    problem->in[HEIGHT] = bk_cast(uniform_grid(problem, 1, 0.9, 1.1), BK_F64);
    problem->in[EASTWARD] = bk_zeros(problem->cx, BK_F64, BK_SHAPE(n, n + 1));
    problem->in[NORTHWARD] = bk_zeros(problem->cx, BK_F64, BK_SHAPE(n + 1, n));
}

static bk_array corner_sum(bk_array a) {
    return bk_add(bk_add(bk_slice(a, FIRST, FIRST), bk_slice(a, FIRST, LAST)),
                  bk_add(bk_slice(a, LAST, FIRST), bk_slice(a, LAST, LAST)));
}

static bk_array east_change(bk_array a) {
    return bk_sub(bk_slice(a, BK_ALL, LAST), bk_slice(a, BK_ALL, FIRST));
}

static bk_array north_change(bk_array a) {
    return bk_sub(bk_slice(a, LAST), bk_slice(a, FIRST));
}

static bk_array upwind_flux(bk_array speed, bk_array behind, bk_array ahead) {
    return bk_mul(speed, bk_select(bk_gt(speed, 0), behind, ahead));
}

static void run_shallow_water(const Problem *problem, bk_array *out) {
    bk_array h = problem->in[HEIGHT], u = problem->in[EASTWARD], v = problem->in[NORTHWARD];
    bk_scope s = bk_enter(problem->cx);
    for (int64_t step = 0; step < problem->size.steps; step++) {
        bk_array du = bk_sub(bk_mul(CORIOLIS / 4, corner_sum(v)), bk_mul(STEP, east_change(h)));
        u = bk_set_slice(u, bk_add(bk_slice(u, BK_ALL, INNER), du), BK_ALL, INNER);
        bk_array dv = bk_add(bk_mul(CORIOLIS / 4, corner_sum(u)), bk_mul(STEP, north_change(h)));
        v = bk_set_slice(v, bk_sub(bk_slice(v, INNER), dv), INNER);
        bk_array p = bk_pad(h, BK_PAD_EDGE, 1);
        bk_array east = upwind_flux(u, bk_slice(p, INNER, FIRST), bk_slice(p, INNER, LAST));
        bk_array north = upwind_flux(v, bk_slice(p, FIRST, INNER), bk_slice(p, LAST, INNER));
        h = bk_sub(h, bk_mul(STEP, bk_add(east_change(east), north_change(north))));
        bk_keep(s, h, u, v);
    }
    out[HEIGHT] = h;
    out[EASTWARD] = u;
    out[NORTHWARD] = v;
    bk_leave(s, h, u, v);
}

/* Of the four values whose first lies `down` and `across`. */
static double plain_corner_sum(const Patch *p, int field, Spot at, int down, int across) {
    return *near(p, field, at, down, across) + *near(p, field, at, down, across + 1) +
           *near(p, field, at, down + 1, across) + *near(p, field, at, down + 1, across + 1);
}

static void push_east(const Patch *p, Spot at) {
    double slope = *near(p, HEIGHT, at, 0, 0) - *near(p, HEIGHT, at, 0, -1);
    if (grid_spot(p, at).x > 0)
        *near(p, EASTWARD, at, 0, 0) +=
            CORIOLIS / 4 * plain_corner_sum(p, NORTHWARD, at, 0, -1) - STEP * slope;
}

static void push_north_and_find_fluxes(const Patch *p, Spot at) {
    double slope = *near(p, HEIGHT, at, 0, 0) - *near(p, HEIGHT, at, -1, 0);
    double u = *near(p, EASTWARD, at, 0, 0), *v = near(p, NORTHWARD, at, 0, 0);
    if (grid_spot(p, at).y > 0)
        *v -= CORIOLIS / 4 * plain_corner_sum(p, EASTWARD, at, -1, 0) + STEP * slope;
    *near(p, EAST_FLUX, at, 0, 0) = u * *near(p, HEIGHT, at, 0, u > 0 ? -1 : 0);
    *near(p, NORTH_FLUX, at, 0, 0) = *v * *near(p, HEIGHT, at, *v > 0 ? -1 : 0, 0);
}

static void drain(const Patch *p, Spot at) {
    *near(p, HEIGHT, at, 0, 0) -=
        STEP * (*near(p, EAST_FLUX, at, 0, 1) - *near(p, EAST_FLUX, at, 0, 0) +
                *near(p, NORTH_FLUX, at, 1, 0) - *near(p, NORTH_FLUX, at, 0, 0));
}

static double shallow_water_error(const Evidence *evidence) {
    static const PlainProgram plain = {.dtype = BK_F64,
                                       .inputs = FIELDS,
                                       .outputs = FIELDS,
                                       .fields = NORTH_FLUX + 1,
                                       .reach = 3,
                                       .extra_columns = {[EASTWARD] = 1},
                                       .stages = {push_east, push_north_and_find_fluxes, drain}};
    return patch_error(&plain, evidence);
}

const Workload shallow_water = {
    .name = "shallow-water",
    .summary = "Rotating shallow water on a staggered grid of n x n f64 cells, between walls",
    .sizes = {{21, 4}, {2001, 24}, {4001, 48}},
    .work = {BYTES, 16 * FIELDS, 2},
    .per_step = true,
    .inputs = FIELDS,
    .outputs = FIELDS,
    .prepare = prepare_shallow_water,
    .run = run_shallow_water,
    .error = shallow_water_error,
    .tolerance = 1e-10,
};
