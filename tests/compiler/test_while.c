/* bk_while against the C loop that it stands for, and small plans that run as one launch. */
#include <string.h>

#include "support/samples.h"
#include "support/support.h"

enum { X, SIZE, STEP, STATE_COUNT };

typedef struct {
    int64_t count, most;
    float limit;
    bool is_plain;
    int calls;
} Growth;

static bk_array is_small(const bk_array *state, void *user) {
    return bk_lt(state[SIZE], ((const Growth *)user)->limit);
}

static void grow(bk_array *state, void *user) {
    ((Growth *)user)->calls++;
    bk_array pull = bk_div(bk_dot(state[X], bk_flip(state[X], 0)), bk_mul(state[SIZE], 64));
    state[X] = bk_mul(state[X], bk_add(bk_abs(pull), 1.01));
    state[SIZE] = bk_dot(state[X], state[X]);
    state[STEP] = bk_add(state[STEP], 1);
}

static void run_growth(bk_context cx, Growth growth, bk_array results[STATE_COUNT]) {
    results[X] = sample_array(cx, BK_F32, BK_SHAPE(growth.count), SAMPLE_MODERATE, 1);
    results[SIZE] = bk_dot(results[X], results[X]);
    results[STEP] = bk_scalar(cx, BK_I32, 0);
    int64_t trips = 0;
    if (growth.is_plain) {
        for (; trips < growth.most && bk_true(is_small(results, &growth)); trips++)
            grow(results, &growth);
    } else {
        trips = bk_while(is_small, grow, &growth, STATE_COUNT, results, growth.most);
        assert_int_equal(growth.calls, 1);
    }
    assert_int_equal(bk_integer(results[STEP]), trips);
}

static void check_growth(bk_context cx, Growth growth) {
    bk_array actual[STATE_COUNT], expected[STATE_COUNT];
    run_growth(cx, growth, actual);
    bk_context ref = open_ref();
    growth.is_plain = true;
    run_growth(ref, growth, expected);
    for (int i = 0; i < STATE_COUNT; i++)
        assert_same_array(actual[i], expected[i]);
    bk_close(ref);
}

static void it_stops_where_the_plain_loop_does(bk_context cx) {
    const float limits[] = {0, 6e4F, 2e5F, 1e7F, 1e9F};
    for (int i = 0; i < 5; i++)
        check_growth(cx, (Growth){.count = 9000, .most = 1000, .limit = limits[i]});
}

static void it_stops_at_the_limit_on_trips(bk_context cx) {
    const int64_t limits[] = {0, 1, 17, 50};
    for (int i = 0; i < 4; i++)
        check_growth(cx, (Growth){.count = 9000, .most = limits[i], .limit = 1e30F});
}

static void the_host_runs_ahead_of_a_gpu(bk_context cx) {
    check_growth(cx, (Growth){.count = 9000, .most = 400, .limit = 1e30F});
    assert_true(stats_of(cx).bytes_from_device < 9000 * sizeof(float) + 150);
    if (current_config()->is_cuda)
        assert_true(stats_of(cx).launches < 20);
}

static bk_array has_sum(const bk_array *state, void *unused) {
    (void)unused;
    return bk_gt(bk_sum(state[0]), 0);
}

static void decay(bk_array *state, void *source) {
    state[0] = bk_add(bk_mul(state[0], 0.5), bk_exp(*(const bk_array *)source));
}

/* Its invariant gives the early trips plans of their own. Each wait for the condition is a byte. */
static void a_long_loop_is_known_when_it_comes_again(bk_context cx) {
    bk_array source = sample_array(cx, BK_F32, BK_SHAPE(2000), SAMPLE_POSITIVE, 1);
    const int64_t lengths[] = {20, 20, 5, 20};
    uint64_t before = 0;
    for (int i = 0; i < 4; i++) {
        before = stats_of(cx).bytes_from_device;
        bk_array state = source;
        assert_int_equal(bk_while(has_sum, decay, &source, 1, &state, lengths[i]), lengths[i]);
    }
    assert_in_range(stats_of(cx).bytes_from_device - before, 1, 17);
}

enum { OLD, NOW, TWIN, FIXED, MARK, CLOCK, WAVE_COUNT };

typedef struct {
    bk_array start;
    int64_t last;
} Wave;

static bk_array is_early(const bk_array *state, void *wave) {
    return bk_lt(state[CLOCK], ((const Wave *)wave)->last);
}

/* Its state passes on an array as it is, has one twice, keeps one and sets one to a constant. */
static void leap(bk_array *state, void *wave) {
    bk_array start = ((const Wave *)wave)->start, now = state[NOW];
    bk_array push = bk_add(bk_mul(bk_roll(now, 1, 0), state[FIXED]), bk_mul(start, state[MARK]));
    state[NOW] = state[TWIN] = bk_sub(bk_mul(0.001, bk_add(push, state[TWIN])), state[OLD]);
    state[OLD] = now;
    state[MARK] = bk_scalar(bk_context_of(now), BK_F64, 3);
    state[CLOCK] = bk_add(state[CLOCK], 1);
}

static void run_wave(bk_context cx, int64_t count, int64_t last, bool is_plain, bk_array *state) {
    Wave wave = {sample_array(cx, BK_F64, BK_SHAPE(count), SAMPLE_MODERATE, 1), last};
    state[OLD] = state[NOW] = state[TWIN] = state[FIXED] = wave.start;
    state[MARK] = bk_scalar(cx, BK_F64, 1);
    state[CLOCK] = bk_scalar(cx, BK_I32, 0);
    if (!is_plain)
        assert_int_equal(bk_while(is_early, leap, &wave, WAVE_COUNT, state, 1000), last);
    while (is_plain && bk_true(is_early(state, &wave)))
        leap(state, &wave);
}

static void state_may_share_and_pass_on_arrays(bk_context cx) {
    const int64_t counts[] = {5, 5000, 5000, 5000, 5000}, lasts[] = {21, 3, 4, 20, 301};
    for (int i = 0; i < 5; i++) {
        bk_array actual[WAVE_COUNT], expected[WAVE_COUNT];
        bk_context ref = open_ref();
        run_wave(cx, counts[i], lasts[i], false, actual);
        run_wave(ref, counts[i], lasts[i], true, expected);
        for (int k = 0; k < WAVE_COUNT; k++)
            assert_same_array(actual[k], expected[k]);
        bk_close(ref);
    }
    if (current_config()->is_cuda)
        assert_true(stats_of(cx).launches < 100);
}

static void a_loop_too_wide_for_one_kernel_gives_the_same_bits(bk_context cx) {
    check_growth(cx, (Growth){.count = 300000, .most = 25, .limit = 1e30F});
}

static bk_array is_inside(const bk_array *state, void *table) {
    return bk_lt(state[0], bk_size(*(const bk_array *)table));
}

static void add_next(bk_array *state, void *table) {
    state[1] = bk_add(state[1], bk_take(*(const bk_array *)table, state[0], 0));
    state[0] = bk_add(state[0], 1);
}

static void no_index_is_checked_past_the_last_trip(bk_context cx) {
    bk_array table = bk_iota(cx, BK_I32, 40), zero = bk_scalar(cx, BK_I32, 0),
             state[] = {zero, zero};
    assert_int_equal(bk_while(is_inside, add_next, &table, 2, state, 1000), 40);
    assert_elements(state[1], int32_t, 39 * 20);
    assert_elements(zero, int32_t, 0);
}

static bk_array always(const bk_array *state, void *user) {
    (void)user;
    return bk_eq(bk_sum(state[0]), bk_sum(state[0]));
}

static bk_array unrelated(const bk_array *state, void *user) {
    (void)user;
    return bk_slice(state[0], BK_RANGE(0, 2));
}

static void peek(bk_array *state, void *user) {
    (void)user;
    state[0] = bk_add(state[0], bk_value(bk_sum(state[0])));
}

static void shrink(bk_array *state, void *user) {
    (void)user;
    state[0] = bk_slice(state[0], BK_RANGE(1, BK_END));
}

static void double_up(bk_array *state, void *user) {
    (void)user;
    state[0] = bk_mul(state[0], 2);
}

static void double_through(bk_array *state, void *variable) {
    bk_assign(variable, bk_add(state[0], state[0]));
    state[0] = bk_add(*(bk_array *)variable, 1);
}

static void a_callback_may_assign_to_a_variable_that_outlives_it(bk_context cx) {
    bk_array x = bk_iota(cx, BK_I32, 2), variable = bk_hold(x);
    assert_int_equal(bk_while(always, double_through, &variable, 1, &x, 3), 3);
    assert_elements(x, int32_t, 7, 15);
    assert_elements(variable, int32_t, 0, 2);
}

static void misuse_is_named_and_loses_nothing(bk_context cx) {
    bk_array x = bk_iota(cx, BK_F32, 3);
    bk_while(always, peek, NULL, 1, (bk_array[]){x}, 5);
    assert_error(cx, BK_ERROR_ARGUMENT, "in a callback of bk_while");
    bk_while(always, shrink, NULL, 1, (bk_array[]){x}, 5);
    assert_error(cx, BK_ERROR_SHAPE, "turns state 0 from f32 (3) into f32 (2)");
    bk_while(unrelated, double_up, NULL, 1, (bk_array[]){x}, 5);
    assert_error(cx, BK_ERROR_SHAPE, "one element");
    bk_while(NULL, shrink, NULL, 1, (bk_array[]){x}, 5);
    assert_error(cx, BK_ERROR_ARGUMENT, "NULL");
    assert_elements(bk_add(x, 1), float, 1, 2, 3);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(it_stops_where_the_plain_loop_does, CONFIGS_REF | CONFIGS_DEVICES),
        ON_CONFIGS(it_stops_at_the_limit_on_trips, CONFIGS_REF | CONFIGS_DEVICES),
        ON_CONFIGS(the_host_runs_ahead_of_a_gpu, CONFIGS_DEVICES),
        ON_CONFIGS(a_long_loop_is_known_when_it_comes_again, CONFIGS_DRIVERS),
        ON_CONFIGS(state_may_share_and_pass_on_arrays, CONFIGS_REF | CONFIGS_DEVICES),
        ON_CONFIGS(a_loop_too_wide_for_one_kernel_gives_the_same_bits, CONFIGS_DEVICES),
        ON_CONFIGS(no_index_is_checked_past_the_last_trip, CONFIGS_REF | CONFIGS_DEVICES),
        ON_REF(a_callback_may_assign_to_a_variable_that_outlives_it),
        ON_REF(misuse_is_named_and_loses_nothing),
    };
    return run_device_tests(tests);
}
