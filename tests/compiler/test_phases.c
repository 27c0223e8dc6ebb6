/* Kernels of several phases, in the one-group form that GPUs without a grid barrier get. */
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

static void a_loop_too_wide_for_one_group_keeps_its_launches(bk_context cx) {
    if (current_config()->is_cuda)
        skip_because("its groups can wait for each other");
    assert_true(check_loop(cx, 70000, 30) > 30);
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

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(small_loops_take_no_more_launches_for_more_trips, CONFIGS_DRIVERS),
        ON_CONFIGS(one_group_takes_the_work_of_a_few_in_turn, CONFIGS_DRIVERS),
        ON_CONFIGS(a_loop_too_wide_for_one_group_keeps_its_launches, CONFIGS_DRIVERS),
        ON_CONFIGS(a_recurring_plan_becomes_one_launch, CONFIGS_DRIVERS),
    };
    return run_device_tests(tests);
}
