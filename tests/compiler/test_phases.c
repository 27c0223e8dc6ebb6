/* Kernels of several phases: resident loops, joined plans and passes over rows. */
#include <string.h>

#include "matmul/trials.h"
#include "programs/forcing.h"
#include "support/support.h"

/* OpenCL has joined a loop by its 17th trip, and a plan by its 257th run. */
enum { PLAIN_TRIPS = 17, PLAIN_RUNS = 257 };

enum { X, STEPS, STATE_COUNT };

static bk_array has_steps_left(const bk_array *state, void *last) {
    return bk_lt(state[STEPS], *(const int *)last);
}

/* Each element of the result needs the total, and an element that another thread has written. */
static void mix(bk_array *state, void *unused) {
    (void)unused;
    bk_array x = state[X];
    state[X] = bk_add(bk_div(bk_flip(x, 0), bk_dot(x, x)), bk_mul(x, 0.75));
    state[STEPS] = bk_add(state[STEPS], 1);
}

static bk_array mixed(bk_context cx, int64_t count, int trips) {
    bk_array state[] = {sample_array(cx, BK_F32, BK_SHAPE(count), SAMPLE_MODERATE, 1),
                        bk_scalar(cx, BK_I32, 0)};
    assert_int_equal(bk_while(has_steps_left, mix, &trips, STATE_COUNT, state, 1000), trips);
    assert_int_equal(bk_integer(state[STEPS]), trips);
    return state[X];
}

/* Returns the launches that it took. */
static uint64_t check_loop(bk_context cx, int64_t count, int trips) {
    uint64_t before = stats_of(cx).launches;
    bk_context ref = open_ref();
    assert_same_array(mixed(cx, count, trips), mixed(ref, count, trips));
    bk_close(ref);
    assert_int_equal(stats_of(cx).verify_failures, 0);
    return stats_of(cx).launches - before;
}

static void check_resident(bk_context cx, int64_t count, int trips) {
    check_loop(cx, count, PLAIN_TRIPS + 10);
    uint64_t launches = check_loop(cx, count, 5);
    assert_int_equal(check_loop(cx, count, trips), launches);
    assert_int_equal(check_loop(cx, count, trips + 1), launches);
}

static void small_loops_take_no_more_launches_for_more_trips(bk_context cx) {
    check_resident(cx, 70, 8);
}

/* The sum has several blocks, whose tickets must be ready again for each trip. */
static void one_group_takes_the_work_of_a_few_in_turn(bk_context cx) {
    check_resident(cx, 3000, 200);
}

static void a_loop_too_wide_for_the_device_keeps_its_launches(bk_context cx) {
    assert_true(check_loop(cx, 400000, 20) > 20);
}

static void a_cpu_joins_a_tested_loop_once_it_has_run_long(bk_context cx) {
    assert_true(check_loop(cx, 70, 900) > 900);
    check_loop(cx, 70, 900);
    check_loop(cx, 70, 900);
    assert_in_range(check_loop(cx, 70, 900), 4, 8);
}

typedef struct {
    bk_dtype dtype;
    int64_t count;
    int trips;
} Steps;

static bk_array sample_of(bk_context cx, const Steps *steps, bk_shape shape, uint64_t seed) {
    return sample_array(cx, steps->dtype, shape, SAMPLE_MODERATE, seed);
}

static bk_array with_walls(bk_array u, double inflow) {
    u = bk_set_slice(u, inflow, BK_AT(0));
    return bk_set_slice(u, bk_slice(u, BK_AT(-2)), BK_AT(-1));
}

/* Two stages with walls, a step from a reduction, a number that changes, and a probe whose
 * length promises a long loop. */
static int advect(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    const Steps *steps = input;
    bk_scope scope = bk_enter(cx);
    bk_array u = sample_of(cx, steps, BK_SHAPE(steps->count), 1);
    bk_array probe = sample_of(cx, steps, BK_SHAPE(6000, 3), 2);
    for (int trip = 0; trip < steps->trips; trip++) {
        bk_array step = bk_div(0.1, bk_add(bk_max(bk_abs(u)), 1)), half = u;
        for (int stage = 0; stage < 2; stage++)
            half = with_walls(bk_sub(u, bk_mul(step, bk_sub(half, bk_roll(half, 1, 0)))),
                              1.0 / (trip + 1));
        u = half;
        probe = bk_set_slice(probe, bk_slice(u, BK_RANGE(2, 5)), BK_AT(trip));
        bk_keep(scope, u, probe);
    }
    results[0] = bk_leave(scope, u, probe);
    results[1] = probe;
    return 2;
}

/* The states rotate, and the older is needed again after a copy of it has been updated. */
static int leapfrog(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    const Steps *steps = input;
    bk_scope scope = bk_enter(cx);
    bk_array old = sample_of(cx, steps, BK_SHAPE(steps->count), 1);
    bk_array now = sample_of(cx, steps, BK_SHAPE(steps->count), 2);
    for (int trip = 0; trip < steps->trips; trip++) {
        bk_array struck = bk_set_slice(old, 1, BK_AT(trip % steps->count));
        bk_array next = bk_sub(bk_mul(bk_flip(now, 0), 0.5), bk_mul(bk_add(struck, old), 0.45));
        old = now;
        now = next;
        bk_keep(scope, old, now);
    }
    results[0] = bk_leave(scope, now, old);
    results[1] = old;
    return 2;
}

/* Products of matrices, one of them a window that moves. */
static int descend(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    const Steps *steps = input;
    bk_array data = sample_of(cx, steps, BK_SHAPE(100, steps->count), 1);
    bk_scope scope = bk_enter(cx);
    bk_array weights = sample_of(cx, steps, BK_SHAPE(steps->count, 9), 2);
    for (int trip = 0; trip < steps->trips; trip++) {
        bk_array window = bk_slice(data, BK_RANGE(trip % 80, trip % 80 + 12));
        bk_array miss = bk_clamp(bk_matmul(window, weights), -1, 1);
        weights = bk_sub(weights, bk_mul(1e-3, bk_matmul(bk_transpose(window), miss)));
        bk_keep(scope, weights);
    }
    results[0] = bk_leave(scope, weights);
    return 1;
}

static bool is_resident(bk_context cx) {
    return strstr(bk_explain(BK_AS_TEXT, bk_iota(cx, BK_I32, 2)), "finish a trip before the next");
}

static void check_steps(bk_context cx, Computation loop, Steps steps) {
    assert_matches_ref(cx, loop, &steps);
    assert_true(is_resident(cx));
    assert_in_range(stats_of(cx).launches, 1, 2 + steps.trips / 256);
}

static void stages_walls_and_a_probe_are_one_kernel(bk_context cx) {
    check_steps(cx, advect, (Steps){BK_F64, 2500, 300});
}

static void small_stages_walls_and_a_probe_are_one_kernel(bk_context cx) {
    check_steps(cx, advect, (Steps){BK_F32, 40, 5});
}

static void states_rotate_within_one_kernel(bk_context cx) {
    check_steps(cx, leapfrog, (Steps){BK_F32, 30, 256});
}

static void products_with_a_moving_window_are_one_kernel(bk_context cx) {
    check_steps(cx, descend, (Steps){BK_F32, 20, 300});
}

static void a_short_loop_waits_for_no_large_kernel_until_it_has_run_long(bk_context cx) {
    Steps steps = {BK_F32, 30, 200};
    bk_array results[MAX_RESULTS];
    for (int run = 0; run < 12; run++) {
        assert_false(is_resident(cx));
        leapfrog(cx, &steps, results);
        bk_eval(results[0], results[1]);
    }
    assert_true(is_resident(cx));
}

/* A softmax, then rows that are needed at other points too, and so cannot be kept. */
static int pass_over_rows(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    const Steps *rows = input;
    bk_array x = sample_of(cx, rows, BK_SHAPE(rows->trips, rows->count), 1);
    bk_array powers = bk_exp(bk_sub(x, bk_expand_dims(bk_max(x, 1), 1)));
    results[0] = bk_div(powers, bk_expand_dims(bk_sum(powers, 1), 1));
    bk_eval(results[0]);
    results[1] = bk_div(bk_add(x, bk_flip(x, 1)), bk_expand_dims(bk_sum(x, 1), 1));
    return 2;
}

static void rows_of_any_length_are_kept_between_passes(bk_context cx) {
    const Steps cases[] = {{BK_F32, 61, 2203}, {BK_F32, 1028, 1100}};
    for (int i = 0; i < 2; i++)
        assert_matches_ref(cx, pass_over_rows, &cases[i]);
    assert_int_equal(stats_of(cx).launches, 4);
}

static bk_array normalised(bk_array x) {
    bk_array centred = bk_sub(x, bk_mean(x));
    return bk_div(bk_flip(centred, 0), bk_max(bk_abs(centred)));
}

static void a_recurring_plan_becomes_one_launch(bk_context cx) {
    bk_array x = sample_array(cx, BK_F32, BK_SHAPE(700), SAMPLE_MODERATE, 1), y = x;
    uint64_t launches[PLAIN_RUNS];
    for (int run = 0; run < PLAIN_RUNS; run++) {
        uint64_t before = stats_of(cx).launches;
        bk_scope scope = bk_enter(cx);
        y = bk_leave(scope, normalised(x));
        bk_eval(y);
        launches[run] = stats_of(cx).launches - before;
    }
    assert_int_equal(launches[0], 3);
    assert_int_equal(launches[PLAIN_RUNS - 1], 1);
    bk_context ref = open_ref();
    assert_same_array(y, normalised(sample_array(ref, BK_F32, BK_SHAPE(700), SAMPLE_MODERATE, 1)));
    bk_close(ref);
}

/* A V-cycle with walls, of which one level's last update is a result too. */
static bk_array cycle(bk_array u, bk_array *coarsest) {
    for (int sweep = 0; sweep < 2; sweep++)
        u = with_walls(bk_mul(bk_add(bk_roll(u, 1, 0), bk_roll(u, -1, 0)), 0.5), 1);
    if (bk_size(u) <= 8)
        return *coarsest = u;
    bk_range even = BK_STEP(0, BK_END, 2);
    bk_array correction = cycle(bk_div(bk_slice(u, even), bk_max(bk_abs(u))), coarsest);
    return bk_set_slice(u, bk_add(bk_slice(u, even), correction), even);
}

static int cycle_from(bk_context cx, const void *length, bk_array results[MAX_RESULTS]) {
    bk_scope scope = bk_enter(cx);
    bk_array u = sample_array(cx, BK_F32, BK_SHAPE(*(const int *)length), SAMPLE_MODERATE, 1);
    results[0] = cycle(u, &results[1]);
    bk_leave_at(BK_HERE, scope, 2, results);
    return 2;
}

static void small_steps_in_a_stretch_are_one_launch(bk_context cx) {
    if (target_of(cx).shape != SHAPE_GPU)
        skip_because("a CPU's launches cost too little to join");
    assert_matches_ref(cx, cycle_from, &(int){32});
    uint64_t apart = stats_of(cx).launches;
    join_at_once(cx);
    assert_matches_ref(cx, cycle_from, &(int){32});
    assert_true(apart > 20);
    assert_in_range(stats_of(cx).launches - apart, 1, 2);
    assert_int_equal(stats_of(cx).fallbacks + stats_of(cx).verify_failures, 0);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(small_loops_take_no_more_launches_for_more_trips, CONFIGS_DRIVERS),
        ON_CONFIGS(one_group_takes_the_work_of_a_few_in_turn, CONFIGS_DRIVERS),
        ON_CONFIGS(a_loop_too_wide_for_the_device_keeps_its_launches, CONFIGS_DRIVERS),
        ON_CONFIGS(a_cpu_joins_a_tested_loop_once_it_has_run_long, CONFIGS_HOST),
        ON_CONFIGS(stages_walls_and_a_probe_are_one_kernel, CONFIGS_DRIVERS),
        ON_EACH_KIND(small_stages_walls_and_a_probe_are_one_kernel),
        ON_EACH_KIND(states_rotate_within_one_kernel),
        ON_EACH_KIND(products_with_a_moving_window_are_one_kernel),
        ON_CONFIGS(a_short_loop_waits_for_no_large_kernel_until_it_has_run_long, CONFIGS_HOST),
        ON_CONFIGS(rows_of_any_length_are_kept_between_passes, CONFIGS_DRIVERS),
        ON_EACH_KIND(small_steps_in_a_stretch_are_one_launch),
        ON_CONFIGS(a_recurring_plan_becomes_one_launch, CONFIGS_DRIVERS),
    };
    return run_device_tests(tests);
}
