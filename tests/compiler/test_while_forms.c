/* bk_while whose elements stop one by one, that records outputs, and that nests. */
#include "support/samples.h"
#include "support/support.h"

enum { VALUE, STEPS, CLOCK, STATE_COUNT };

static int64_t collatz_steps(int64_t n) {
    int64_t steps = 0;
    for (; n != 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

static bk_array is_above_one(const bk_array *state, void *unused) {
    (void)unused;
    return bk_gt(state[VALUE], 1);
}

static void collatz(bk_array *state, void *records) {
    bk_array n = state[VALUE];
    state[VALUE] = bk_formula("mod(n, 2) == 1 ? 3 * n + 1 : n // 2", n);
    state[STEPS] = bk_add(state[STEPS], 1);
    state[CLOCK] = bk_add(state[CLOCK], 2);
    if (records)
        state[STATE_COUNT] = n;
}

static void start_collatz(bk_context cx, int64_t count, bk_array *state) {
    state[VALUE] = bk_add(bk_iota(cx, BK_I64, count), 1);
    state[STEPS] = bk_zeros(cx, BK_I32, BK_SHAPE(count));
    state[CLOCK] = bk_scalar(cx, BK_I32, 0);
}

static void each_element_stops_by_itself(bk_context cx) {
    enum { COUNT = 20000 };
    static int32_t expected[COUNT];
    int64_t most = 0;
    for (int i = 0; i < COUNT; i++) {
        expected[i] = (int32_t)collatz_steps(i + 1);
        most = expected[i] > most ? expected[i] : most;
    }
    bk_array state[STATE_COUNT];
    start_collatz(cx, COUNT, state);
    assert_int_equal(bk_while(is_above_one, collatz, NULL, STATE_COUNT, state, INT64_MAX), most);
    assert_in_range(stats_of(cx).launches, 1, 12);
    assert_same_array(state[STEPS], bk_from(cx, BK_I32, BK_SHAPE(COUNT), expected));
    assert_int_equal(bk_integer(bk_max(state[VALUE])), 1);
    assert_int_equal(bk_integer(state[CLOCK]), 2 * most);
}

static void count_down_and_sum_clock(bk_array *state, void *unused) {
    (void)unused;
    state[VALUE] = bk_sub(state[VALUE], 1);
    state[STEPS] = bk_add(state[STEPS], state[CLOCK]);
    state[CLOCK] = bk_add(state[CLOCK], 2);
}

/* Light trips are made in batches. Neighbours here stop far apart, and some at the limit. */
static void elements_stop_at_any_trip_of_a_batch(bk_context cx) {
    enum { COUNT = 2003, MOST = 450 };
    bk_array i = bk_iota(cx, BK_I32, COUNT), state[STATE_COUNT];
    start_collatz(cx, COUNT, state);
    state[VALUE] = bk_formula("mod(i, 11) == 0 ? mod(37 * i, 601) : mod(i, 5)", i);
    bk_array trips = bk_clip(bk_sub(state[VALUE], 1), 0, MOST), left = bk_sub(state[VALUE], trips);
    assert_int_equal(
        bk_while(is_above_one, count_down_and_sum_clock, NULL, STATE_COUNT, state, MOST), MOST);
    assert_same_array(state[VALUE], left);
    assert_same_array(state[STEPS], bk_mul(trips, bk_sub(trips, 1)));
}

static void outputs_have_a_row_for_each_trip(bk_context cx) {
    bk_array state[STATE_COUNT + 1];
    start_collatz(cx, 4, state);
    assert_int_equal(
        bk_while_recording(is_above_one, collatz, state, STATE_COUNT, 1, state, 1000000000), 7);
    assert_elements(bk_transpose(state[STATE_COUNT]), int64_t, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0,
                    0, 0, 3, 10, 5, 16, 8, 4, 2, 4, 2, 0, 0, 0, 0, 0);
    start_collatz(cx, 4, state);
    assert_int_equal(bk_while_recording(is_above_one, collatz, state, STATE_COUNT, 1, state, 0), 0);
    assert_int_equal(bk_size(state[STATE_COUNT]), 0);
}

static bk_array is_below(const bk_array *state, void *limit) {
    return bk_lt(state[0], *(const int *)limit);
}

static void count_and_show(bk_array *state, void *unused) {
    (void)unused;
    state[1] = state[0];
    state[0] = bk_add(state[0], 1);
}

static void a_long_loop_goes_on_across_launches(bk_context cx) {
    bk_array state[] = {bk_scalar(cx, BK_I32, 0), {0}};
    assert_int_equal(bk_while_recording(is_below, count_and_show, &(int){900}, 1, 1, state, 5000),
                     900);
    assert_same_array(state[1], bk_iota(cx, BK_I32, 900));
    state[0] = state[1] = bk_mul(bk_iota(cx, BK_I32, 2), 4000);
    assert_int_equal(bk_while(is_below, count_and_show, &(int){9000}, 2, state, 8999), 8999);
    assert_elements(state[0], int32_t, 8999, 9000);
}

static void count_in_a_column(bk_array *state, void *unused) {
    (void)unused;
    state[0] = bk_add(state[0], 1);
    state[1] =
        bk_set_slice(state[1], bk_add(bk_slice(state[1], BK_ALL, BK_AT(0)), 1), BK_ALL, BK_AT(0));
}

static void state_that_the_condition_does_not_cover_goes_on(bk_context cx) {
    bk_array state[] = {bk_iota(cx, BK_I32, 1000), bk_zeros(cx, BK_I32, BK_SHAPE(1000, 4))};
    assert_int_equal(bk_while(is_below, count_in_a_column, &(int){20}, 2, state, 100), 20);
    assert_int_equal(bk_integer(bk_sum(state[1])), 20 * 1000);
}

static void count_and_roll(bk_array *state, void *unused) {
    (void)unused;
    state[0] = bk_roll(bk_add(state[0], 1), 1, 0);
    state[1] = bk_add(state[1], 1);
}

static void no_trip_is_made_if_all_have_stopped_at_the_start(bk_context cx) {
    const bk_loop_body bodies[] = {count_in_a_column, count_and_roll};
    for (int i = 0; i < 2; i++) {
        bk_array start = bk_iota(cx, BK_I32, 1000);
        bk_array state[] = {start, bk_zeros(cx, BK_I32, BK_SHAPE(1000, 4))};
        assert_int_equal(bk_while(is_below, bodies[i], &(int){0}, 2, state, 100), 0);
        assert_same_array(state[0], start);
        assert_false(bk_true(bk_any(state[1])));
    }
}

static void add_increments(bk_array *state, void *increments) {
    state[0] = bk_add(state[0], *(const bk_array *)increments);
    state[1] = bk_add(state[1], state[2]);
}

static void add_rolled_increments(bk_array *state, void *increments) {
    add_increments(state, increments);
    state[2] = bk_roll(state[2], 1, 0);
}

static bk_array is_below_10000(const bk_array *state, void *unused) {
    (void)unused;
    return bk_lt(state[0], 10000);
}

static void a_filled_state_needs_no_kernel_of_its_own(bk_context cx) {
    enum { COUNT = 3000 };
    bk_array increments = bk_add(bk_iota(cx, BK_I32, COUNT), 2);
    bk_array all_trips = bk_formula("(9997 + d - 1) // d", increments);
    bk_array three = bk_full(cx, BK_I32, BK_SHAPE(COUNT), 3);
    assert_int_equal(bk_integer(bk_max(all_trips)), 4999);
    const struct {
        bk_loop_body body;
        int most, trips, launches;
    } cases[] = {{add_increments, 0, 0, 0},
                 {add_increments, 100, 100, 2},
                 {add_increments, 9000, 4999, 6},
                 {add_rolled_increments, 5, 5, INT32_MAX}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        bk_eval(increments);
        uint64_t before = stats_of(cx).launches;
        bk_array state[] = {three, three, three};
        assert_int_equal(
            bk_while(is_below_10000, cases[i].body, &increments, 3, state, cases[i].most),
            cases[i].trips);
        assert_in_range(stats_of(cx).launches - before, 0, cases[i].launches);
        bk_array trips = bk_minimum(all_trips, cases[i].most);
        assert_same_array(state[0], bk_add(bk_mul(trips, increments), 3));
        assert_same_array(state[1], bk_add(bk_mul(trips, 3), 3));
        three = bk_full(cx, BK_I32, BK_SHAPE(COUNT), 3);
    }
}

static void step_through(bk_array *state, void *table) {
    state[0] = bk_add(state[0], bk_take(*(const bk_array *)table, state[0], 0));
}

static bk_array is_inside(const bk_array *state, void *table) {
    return bk_lt(state[0], bk_size(*(const bk_array *)table));
}

static bk_array is_on_a_step(const bk_array *state, void *table) {
    return bk_take(*(const bk_array *)table, state[0], 0);
}

static void no_index_is_checked_where_the_loop_has_stopped(bk_context cx) {
    bk_array table = bk_full(cx, BK_I32, BK_SHAPE(10), 4), at = bk_mul(bk_iota(cx, BK_I32, 3), 6);
    assert_int_equal(bk_while(is_inside, step_through, &table, 1, &at, 100), 3);
    assert_elements(at, int32_t, 12, 10, 12);
    at = bk_scalar(cx, BK_I32, 0);
    assert_int_equal(bk_while(is_on_a_step, step_through, &table, 1, &at, 3), 3);
    assert_elements(at, int32_t, 12);
    at = bk_scalar(cx, BK_I32, 0);
    bk_while(is_on_a_step, step_through, &table, 1, &at, 4);
    assert_error(cx, BK_ERROR_INDEX, "out of range");
}

/* The state is a counter and a total of Collatz steps, which a plain loop then doubles thrice. */
static void add_collatz_steps(bk_array *state, void *unused) {
    (void)unused;
    bk_context cx = bk_context_of(state[0]);
    bk_array inner[STATE_COUNT];
    start_collatz(cx, 3, inner);
    inner[VALUE] = bk_add(inner[VALUE], state[0]);
    assert_int_equal(bk_while(is_above_one, collatz, NULL, STATE_COUNT, inner, 1000), -1);
    bk_scope scope = bk_enter(cx);
    bk_array steps = inner[STEPS];
    for (int i = 0; i < 3; i++) {
        steps = bk_mul(steps, 2);
        bk_keep(scope, steps);
    }
    state[1] = bk_add(state[1], bk_leave(scope, steps));
    state[0] = bk_add(state[0], 1);
}

static void loops_nest(bk_context cx) {
    bk_array state[] = {bk_scalar(cx, BK_I32, 0), bk_zeros(cx, BK_I32, BK_SHAPE(3))};
    assert_int_equal(bk_while(is_below, add_collatz_steps, &(int){6}, 2, state, 100), 6);
    int32_t expected[3] = {0};
    for (int i = 0; i < 6; i++)
        for (int k = 0; k < 3; k++)
            expected[k] += 8 * (int32_t)collatz_steps(i + k + 1);
    assert_elements(state[1], int32_t, expected[0], expected[1], expected[2]);
}

static void draw_with_a_fixed_key(bk_array *state, void *unused) {
    (void)unused;
    state[0] = bk_add(state[0], bk_normal(bk_context_of(state[0]), bk_fold_in(bk_seed(1), 7),
                                          BK_F32, BK_SHAPE(3)));
}

/* A scalar loop whose state is not on the host, with a limit that no 32-bit index holds. */
static void a_scalar_loop_may_follow_a_reduction(bk_context cx) {
    bk_array state[2];
    state[0] = state[1] = bk_max(bk_iota(cx, BK_I32, 100));
    assert_int_equal(bk_while(is_below, count_and_show, &(int){9000}, 2, state, INT64_MAX), 8901);
    assert_elements(state[1], int32_t, 8999);
}

static void take_error(const bk_error *error, void *cx) {
    (void)error;
    bk_error taken;
    bk_take_error(*(bk_context *)cx, &taken);
}

static void close_context(const bk_error *error, void *cx) {
    (void)error;
    bk_close(*(bk_context *)cx);
}

static bk_array give_nothing(const bk_array *state, void *unused) {
    (void)unused;
    return bk_slice(state[0], BK_AT(100));
}

static void change_shape(bk_array *state, void *unused) {
    (void)unused;
    state[0] = bk_slice(state[0], BK_RANGE(0, 1));
}

static void look_too_far(bk_array *state, void *unused) {
    (void)unused;
    state[0] = bk_add(bk_take(state[0], state[0], 0), 1);
}

static void a_handler_may_do_anything(bk_context cx) {
    (void)cx;
    const bk_loop_condition conditions[] = {give_nothing, is_below, is_below};
    const bk_loop_body bodies[] = {look_too_far, change_shape, look_too_far};
    for (int closes = 0; closes < 2; closes++) {
        for (int fault = 0; fault < 3; fault++) {
            bk_context other = open_ref();
            bk_on_error(other, closes ? close_context : take_error, &other);
            bk_array x = bk_iota(other, BK_I32, 3);
            assert_int_equal(bk_while(conditions[fault], bodies[fault], &(int){50}, 1, &x, 9), 0);
            assert_false(bk_is_valid(x));
            if (!closes) {
                assert_elements(bk_iota(other, BK_I32, 2), int32_t, 0, 1);
                assert_int_equal(bk_close(other), BK_OK);
            }
        }
    }
}

static void misuse_is_named(bk_context cx) {
    bk_array x = bk_iota(cx, BK_F32, 3);
    bk_while(is_below, draw_with_a_fixed_key, &(int){5}, 1, (bk_array[]){x}, 5);
    assert_error(cx, BK_ERROR_ARGUMENT, "would draw the same numbers");
    bk_while_recording(is_below, count_and_show, &(int){5}, 1, 2, ((bk_array[]){x, x, x}), 5);
    assert_error(cx, BK_ERROR_ARGUMENT, "has not set output 1");
    bk_while_recording(is_below, count_and_show, &(int){5}, 1, -1, (bk_array[]){x}, 5);
    assert_error(cx, BK_ERROR_ARGUMENT, "outputs, not -1");
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(each_element_stops_by_itself, CONFIGS_REF | CONFIGS_DEVICES),
        ON_CONFIGS(elements_stop_at_any_trip_of_a_batch, CONFIGS_REF | CONFIGS_DEVICES),
        ON_CONFIGS(outputs_have_a_row_for_each_trip, CONFIGS_REF | CONFIGS_DEVICES),
        ON_CONFIGS(a_long_loop_goes_on_across_launches, CONFIGS_REF | CONFIGS_NATIVE),
        ON_CONFIGS(no_index_is_checked_where_the_loop_has_stopped, CONFIGS_REF | CONFIGS_NATIVE),
        ON_CONFIGS(state_that_the_condition_does_not_cover_goes_on, CONFIGS_REF | CONFIGS_HOST),
        ON_CONFIGS(a_filled_state_needs_no_kernel_of_its_own, CONFIGS_NATIVE),
        ON_CONFIGS(no_trip_is_made_if_all_have_stopped_at_the_start, CONFIGS_REF | CONFIGS_NATIVE),
        ON_CONFIGS(loops_nest, CONFIGS_REF | CONFIGS_NATIVE),
        ON_CONFIGS(a_scalar_loop_may_follow_a_reduction, CONFIGS_REF | CONFIGS_DEVICES),
        ON_REF(a_handler_may_do_anything),
        ON_REF(misuse_is_named),
    };
    return run_device_tests(tests);
}
