/* Stencils that are swept: their bits, their launches and their memory. */
#include <string.h>

#include "base/numbers.h"
#include "programs/forcing.h"
#include "support/support.h"

typedef struct {
    bk_shape shape;
    int trips;
} Grid;

static const Grid large = {{2, {1501, 1403}}, 24};

static bk_array field(bk_context cx, const Grid *grid, uint64_t seed) {
    return sample_array(cx, BK_F32, grid->shape, SAMPLE_POSITIVE, seed);
}

static bk_array neighbours(bk_array u) {
    bk_array sum = u;
    for (int axis = 0; axis < bk_rank(u); axis++)
        sum = bk_add(sum, bk_add(bk_roll(u, 1, axis), bk_roll(u, -1, axis)));
    return sum;
}

/* With a coefficient, a wall that changes by trip, and a record of one line. */
static int diffuse(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    const Grid *grid = input;
    bk_array rate = bk_mul(field(cx, grid, 2), 0.1);
    bk_eval(rate);
    bk_scope scope = bk_enter(cx);
    bk_array u = field(cx, grid, 1);
    bk_shape rows = grid->shape;
    rows.dims[0] = grid->trips;
    bk_array record = bk_zeros(cx, BK_F32, rows);
    for (int trip = 0; trip < grid->trips; trip++) {
        u = bk_set_slice(bk_mul(rate, neighbours(u)), 1.0 / (trip + 1), BK_AT(0));
        record = bk_set_slice(record, bk_slice(u, BK_AT(2)), BK_AT(trip));
        bk_keep(scope, u, record);
    }
    results[0] = bk_leave(scope, u, record);
    results[1] = record;
    return 2;
}

static int smooth(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    const Grid *grid = input;
    bk_scope scope = bk_enter(cx);
    bk_array u = field(cx, grid, 1);
    for (int trip = 0; trip < grid->trips; trip++) {
        u = bk_mul(neighbours(u), 0.2);
        bk_keep(scope, u);
    }
    results[0] = bk_leave(scope, u);
    return 1;
}

/* No loop: stages, and then a restriction. */
static int smooth_and_restrict(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    const bk_range even = BK_STEP(0, -1, 2), odd = BK_STEP(1, BK_END, 2);
    bk_scope scope = bk_enter(cx);
    bk_array u = field(cx, input, 1);
    for (int stage = 0; stage < 4; stage++)
        u = bk_mul(neighbours(u), 0.2);
    results[0] = bk_leave(scope, bk_add(bk_slice(u, even, even), bk_slice(u, odd, odd)));
    return 1;
}

static void small_lines_and_planes_are_swept(bk_context cx) {
    const Grid grids[] = {{{1, {300}}, 5}, {{2, {35, 41}}, 5}};
    bk_set(cx, "sweeps", "always");
    for (int i = 0; i < COUNT_OF(grids); i++) {
        int before = count_sweeps(cx).loops;
        assert_matches_ref(cx, diffuse, &grids[i]);
        assert_true(count_sweeps(cx).loops > before);
    }
    assert_true(count_sweeps(cx).depth > 1);
}

static void cubes_are_swept(bk_context cx) {
    bk_set(cx, "sweeps", "always");
    assert_matches_ref(cx, smooth, &((Grid){{3, {33, 34, 35}}, 2}));
    assert_true(count_sweeps(cx).loops > 0);
}

static void small_chains_are_one_launch(bk_context cx) {
    bk_set(cx, "sweeps", "always");
    assert_matches_ref(cx, smooth_and_restrict, &((Grid){{2, {37, 70}}, 0}));
    assert_int_equal(stats_of(cx).launches, 1);
}

static void run(bk_context cx, Computation computation, Grid grid) {
    bk_array results[MAX_RESULTS];
    bk_scope scope = bk_enter(cx);
    bk_eval_at(BK_HERE, computation(cx, &grid, results), results);
    bk_discard(scope);
}

static void a_large_loop_makes_several_trips_a_launch(bk_context cx) {
    assert_matches_ref(cx, smooth, &large);
    assert_true(stats_of(cx).launches <= (uint64_t)large.trips / 2);
    assert_non_null(strstr(bk_explain(BK_AS_TEXT, bk_iota(cx, BK_I32, 2)), "in each pass"));
}

static void more_trips_take_no_more_kernels_or_memory(bk_context cx) {
    run(cx, smooth, large);
    bk_stats before = stats_of(cx);
    run(cx, smooth, (Grid){large.shape, 10 * large.trips + 1});
    assert_int_equal(stats_of(cx).kernels_loaded, before.kernels_loaded);
    assert_int_equal(stats_of(cx).peak_bytes, before.peak_bytes);
}

static void a_small_grid_or_the_setting_declines(bk_context cx) {
    run(cx, smooth, (Grid){{2, {200, 200}}, 8});
    bk_set(cx, "sweeps", "never");
    run(cx, smooth, large);
    assert_int_equal(count_sweeps(cx).loops + count_sweeps(cx).chains, 0);
}

/* One mesh for both would have a hundred times the field's points. */
static int smooth_beside_a_vector(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    const Grid *grid = input;
    bk_scope scope = bk_enter(cx);
    bk_array u = field(cx, grid, 1), w = field(cx, &(Grid){{1, {60000}}, 0}, 2);
    for (int trip = 0; trip < grid->trips; trip++) {
        u = bk_mul(neighbours(u), 0.2);
        w = bk_mul(w, 0.99);
        bk_keep(scope, u, w);
    }
    results[0] = bk_leave(scope, u, w);
    results[1] = w;
    return 2;
}

static void a_loop_that_a_sweep_would_slow_is_replayed(bk_context cx) {
    assert_matches_ref(cx, smooth_beside_a_vector, &((Grid){large.shape, 6}));
    assert_int_equal(count_sweeps(cx).loops, 0);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_EACH_KIND(small_lines_and_planes_are_swept),
        ON_EACH_KIND(cubes_are_swept),
        ON_EACH_KIND(small_chains_are_one_launch),
        ON_CONFIGS(a_large_loop_makes_several_trips_a_launch, CONFIGS_NATIVE),
        ON_CONFIGS(more_trips_take_no_more_kernels_or_memory, CONFIGS_NATIVE),
        ON_CONFIGS(a_loop_that_a_sweep_would_slow_is_replayed, CONFIGS_NATIVE),
        ON_CONFIGS(a_small_grid_or_the_setting_declines, CONFIGS_HOST),
    };
    return run_device_tests(tests);
}
