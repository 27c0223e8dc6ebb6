/* The solver on compiled devices: the bits of ref, and what an iteration costs by the counters. */
#include <math.h>
#include <stdlib.h>

#include "bench/poisson.h"
#include "support/support.h"

/* OpenCL joins the kernels of a plan only once it has run some hundreds of times. */
enum { WARM_UP = 5, LONG_WARM_UP = 300, SCALAR_BYTES = 64 };

static bk_array ones_for(bk_array matrix) {
    return bk_ones(bk_context_of(matrix), BK_F64, BK_SHAPE(bk_extent(matrix, 0)));
}

static int record_solve(bk_array matrix, int64_t limit, bk_array *results) {
    bk_cg_options options = bk_cg_defaults();
    options.max_iterations = limit;
    bk_cg_result result;
    results[0] = bk_cg(matrix, ones_for(matrix), &options, &result);
    results[1] = bk_from(bk_context_of(matrix), BK_F64, BK_SHAPE(2),
                         BK_ITEMS(double, (double)result.iterations, result.residual));
    return 2;
}

static int solve_file(bk_context cx, const void *path, bk_array *results) {
    return record_solve(bk_load(cx, path), -1, results);
}

static int solve_grid(bk_context cx, const void *side, bk_array *results) {
    return record_solve(poisson_matrix(cx, *(const int64_t *)side), 60, results);
}

static int solve_dense(bk_context cx, const void *side, bk_array *results) {
    return record_solve(bk_to_dense(poisson_matrix(cx, *(const int64_t *)side)), -1, results);
}

static void real_systems_give_the_bits_of_ref(bk_context cx) {
    need_f64();
    assert_matches_ref(cx, solve_file, outside_data("spd/1138_bus.mtx").text);
    assert_matches_ref(cx, solve_file, outside_data("spd/bcsstk14.mtx").text);
    if (wants_large_tests())
        assert_matches_ref(cx, solve_file, outside_data("spd/bcsstk18.mtx").text);
}

/* Large enough for many blocks of a sum, and for every thread to get some. */
static void a_grid_gives_the_bits_of_ref(bk_context cx) {
    need_f64();
    assert_matches_ref(cx, solve_grid, BK_ITEMS(int64_t, 201));
}

static void a_dense_system_gives_the_bits_of_ref(bk_context cx) {
    need_f64();
    assert_matches_ref(cx, solve_dense, BK_ITEMS(int64_t, 13));
}

/* The counters at the end of the warm-up and of the last iteration. */
typedef struct {
    bk_context cx;
    int64_t warm_up;
    bk_stats warm, last;
} Watch;

static bool watch_counters(const bk_cg_progress *progress, void *user) {
    Watch *watch = user;
    watch->last = stats_of(watch->cx);
    if (progress->iteration == watch->warm_up)
        watch->warm = watch->last;
    return true;
}

static void check_steady_state(bk_array matrix, bk_preconditioner preconditioner,
                               int64_t iterations) {
    Watch watch = {.cx = bk_context_of(matrix),
                   .warm_up = iterations > 200 ? LONG_WARM_UP : WARM_UP};
    bk_cg_options options = {
        0, watch.warm_up + iterations, preconditioner, NULL, watch_counters, &watch};
    bk_cg_result result;
    bk_release(bk_cg(matrix, ones_for(matrix), &options, &result));
    assert_no_error(watch.cx);
    assert_int_equal(result.iterations, options.max_iterations);

    const bk_stats *warm = &watch.warm, *last = &watch.last;
    uint64_t count = (uint64_t)iterations;
    assert_in_range(last->launches - warm->launches, count, 4 * count);
    assert_true(bk_launches_on(watch.cx, current_config()->device) >= count);
    assert_int_equal(last->kernels_loaded, warm->kernels_loaded);
    assert_int_equal(last->plans_made, warm->plans_made);
    assert_in_range(last->bytes_to_device - warm->bytes_to_device, 0, SCALAR_BYTES * count);
    assert_in_range(last->bytes_from_device - warm->bytes_from_device, 0, SCALAR_BYTES * count);
    assert_int_equal(last->live_bytes, warm->live_bytes);
    assert_int_equal(last->peak_bytes, warm->peak_bytes);
}

static void an_iteration_is_a_few_launches_and_moves_only_scalars(bk_context cx) {
    need_f64();
    check_steady_state(poisson_matrix(cx, 201), BK_PRECONDITION_JACOBI, 40);
}

static void so_it_is_at_other_sizes_and_without_jacobi(bk_context cx) {
    need_f64();
    check_steady_state(poisson_matrix(cx, 30), BK_PRECONDITION_NONE, 40);
    check_steady_state(poisson_matrix(cx, 600), BK_PRECONDITION_NONE, 10);
    if (wants_large_tests())
        check_steady_state(poisson_matrix(cx, 4096), BK_PRECONDITION_JACOBI, 10);
}

/* A diagonal whose entries spread over 40 decades, on which plain CG makes next to no progress. */
static bk_array hopeless_matrix(bk_context cx) {
    enum { N = 200 };
    int32_t positions[N];
    double values[N];
    for (int i = 0; i < N; i++) {
        positions[i] = i;
        values[i] = pow(10, 40.0 * i / N);
    }
    return bk_sparse_from_triplets(cx, BK_F64, N, N, N, positions, positions, values);
}

static void memory_is_flat_over_100000_iterations(bk_context cx) {
    need_f64();
    check_steady_state(hopeless_matrix(cx), BK_PRECONDITION_NONE, 100000);
}

int main(void) {
    unsigned costly = wants_large_tests() ? CONFIGS_KINDS : CONFIGS_NATIVE;
    const DeviceTest tests[] = {
        ON_COMPILED_CONFIGS(real_systems_give_the_bits_of_ref),
        ON_COMPILED_CONFIGS(a_grid_gives_the_bits_of_ref),
        ON_CONFIGS(a_dense_system_gives_the_bits_of_ref, costly),
        ON_EACH_KIND(an_iteration_is_a_few_launches_and_moves_only_scalars),
        ON_CONFIGS(so_it_is_at_other_sizes_and_without_jacobi, costly),
        ON_CONFIGS(memory_is_flat_over_100000_iterations, costly),
    };
    return run_device_tests(tests);
}
