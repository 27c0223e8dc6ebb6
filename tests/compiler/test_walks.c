/* Plain loops that walk an axis, and slices that move. */
#include <string.h>

#include "support/samples.h"
#include "support/support.h"

static bk_array matrix(bk_context cx, int64_t rows, int64_t columns, uint64_t seed) {
    return sample_array(cx, BK_F32, BK_SHAPE(rows, columns), SAMPLE_MODERATE, seed);
}

static bk_array line(bk_array x, int axis, int64_t i) {
    return axis == 0 ? bk_slice(x, BK_AT(i)) : bk_slice(x, BK_ALL, BK_AT(i));
}

static bk_array set_line(bk_array x, int axis, int64_t i, bk_array value) {
    return axis == 0 ? bk_set_slice(x, value, BK_AT(i)) : bk_set_slice(x, value, BK_ALL, BK_AT(i));
}

typedef struct {
    int64_t length, systems;
    int axis;
    bool shares_factors; /* all systems have one matrix, whose factors are then a vector */
} Systems;

static int thomas(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    const Systems *s = input;
    int axis = s->axis, factor_axis = s->shares_factors ? 0 : axis;
    bk_array d =
        axis == 0 ? matrix(cx, s->length, s->systems, 1) : matrix(cx, s->systems, s->length, 1);
    bk_array b =
        s->shares_factors ? bk_add(bk_iota(cx, BK_F32, s->length), 3) : bk_add(bk_abs(d), 3);
    bk_scope scope = bk_enter(cx);
    bk_array c = bk_zeros_like(b);
    for (int64_t i = 1; i < s->length; i++) {
        bk_array pivot = bk_add(line(b, factor_axis, i), line(c, factor_axis, i - 1));
        c = set_line(c, factor_axis, i, bk_div(-1, pivot));
        d = set_line(d, axis, i, bk_div(bk_add(line(d, axis, i), line(d, axis, i - 1)), pivot));
        bk_keep(scope, c, d);
    }
    for (int64_t i = s->length - 2; i >= 0; i--) {
        bk_array later = bk_mul(line(c, factor_axis, i), line(d, axis, i + 1));
        d = set_line(d, axis, i, bk_sub(line(d, axis, i), later));
        bk_keep(scope, c, d);
    }
    results[0] = bk_leave(scope, d);
    return 1;
}

static void each_sweep_of_the_thomas_algorithm_is_one_kernel(bk_context cx) {
    const Systems cases[] = {{300, 70, 0, false}, {300, 70, 1, false}, {300, 70, 0, true}};
    for (int i = 0; i < 3; i++) {
        uint64_t before = stats_of(cx).launches;
        assert_matches_ref(cx, thomas, &cases[i]);
        assert_in_range(stats_of(cx).launches - before, 2, cases[i].shares_factors ? 7 : 4);
    }
    bk_stats warm = stats_of(cx);
    assert_matches_ref(cx, thomas, &cases[0]);
    assert_int_equal(stats_of(cx).plans_made, warm.plans_made);
}

/* Too large to be interpreted whole, so the verifier follows a few lines through all the trips. */
static void a_large_sweep_is_checked_by_samples(bk_context cx) {
    assert_matches_ref(cx, thomas, (&(Systems){200, 1030, 0, false}));
    assert_int_equal(stats_of(cx).verify_failures, 0);
}

static int filter(bk_context cx, const void *length, bk_array results[MAX_RESULTS]) {
    bk_array x = sample_array(cx, BK_F64, BK_SHAPE(*(const int *)length), SAMPLE_MODERATE, 1);
    bk_scope scope = bk_enter(cx);
    bk_array y = x;
    for (int i = 2; i < *(const int *)length; i++) {
        bk_array echo =
            bk_sub(bk_mul(bk_slice(y, BK_AT(i - 1)), 0.9), bk_mul(bk_slice(y, BK_AT(i - 2)), 0.2));
        y = bk_set_slice(y, bk_add(bk_slice(x, BK_AT(i)), echo), BK_AT(i));
        bk_keep(scope, y);
    }
    results[0] = bk_leave(scope, y);
    return 1;
}

static void a_recursive_filter_takes_a_launch_for_thousands_of_trips(bk_context cx) {
    assert_matches_ref(cx, filter, &(int){9000});
    assert_int_equal(stats_of(cx).launches, 3);
}

/* Each trip writes two rows, and reads the first of them back. */
static int stored_path(bk_context cx, const void *points, bk_array results[MAX_RESULTS]) {
    enum { STEPS = 20 };
    bk_shape shape = BK_SHAPE(*(const int *)points);
    bk_scope scope = bk_enter(cx);
    bk_array x = bk_zeros(cx, BK_F32, shape), old = x;
    bk_array path = bk_zeros(cx, BK_F32, BK_SHAPE(2 * STEPS, shape.dims[0]));
    for (int i = 0; i < STEPS; i++) {
        bk_array next =
            bk_sub(bk_add(x, bk_uniform(cx, bk_fold_in(bk_seed(1), i), BK_F32, shape)), old);
        old = x;
        x = next;
        path = bk_set_slice(path, x, BK_AT(2 * i));
        path = bk_set_slice(path, bk_mul(bk_slice(path, BK_AT(i)), 0.5), BK_AT(2 * i + 1));
        bk_keep(scope, x, old, path);
    }
    results[0] = bk_leave(scope, path, x);
    results[1] = x;
    return 2;
}

static void a_stored_path_is_one_kernel(bk_context cx) {
    assert_matches_ref(cx, stored_path, &(int){4100});
    assert_in_range(stats_of(cx).launches, 1, 5);
}

/* Each element needs its neighbour's on the row before. */
static int pascal(bk_context cx, const void *rows, bk_array results[MAX_RESULTS]) {
    bk_scope scope = bk_enter(cx);
    bk_array table = bk_full(cx, BK_U32, BK_SHAPE(*(const int *)rows, 50), 1);
    for (int i = 1; i < *(const int *)rows; i++) {
        bk_array sum = bk_add(bk_slice(table, BK_AT(i - 1), BK_RANGE(1, BK_END)),
                              bk_slice(table, BK_AT(i - 1), BK_RANGE(0, -1)));
        table = bk_set_slice(table, sum, BK_AT(i), BK_RANGE(1, BK_END));
        bk_keep(scope, table);
    }
    results[0] = bk_leave(scope, table);
    return 1;
}

static void a_walk_that_cannot_fuse_makes_few_plans_and_says_why(bk_context cx) {
    assert_matches_ref(cx, pascal, &(int){400});
    assert_in_range(stats_of(cx).plans_made, 1, 8);
    const char *text = bk_explain(BK_AS_TEXT, bk_iota(cx, BK_I32, 2));
    assert_non_null(strstr(text, "finish a trip before the next, since the view at "));
    assert_non_null(strstr(text, "test_walks.c:"));
}

static int windows(bk_context cx, const void *steps, bk_array results[MAX_RESULTS]) {
    bk_array x = matrix(cx, 400, 24, 1), weights = matrix(cx, 24, 20, 2),
             totals = bk_zeros(cx, BK_F32, BK_SHAPE(400));
    bk_scope scope = bk_enter(cx);
    for (int i = 0; i < *(const int *)steps; i++) {
        int64_t start = i * 37 % 360;
        bk_array total = bk_sum(bk_matmul(bk_slice(x, BK_RANGE(start, start + 32)), weights));
        totals = bk_set_slice(totals, total, BK_AT(i));
        bk_eval(totals);
        bk_keep(scope, totals);
    }
    results[0] = bk_leave(scope, totals);
    return 1;
}

static void a_moving_window_makes_no_more_plans(bk_context cx) {
    for (int warming = 0; warming < 3;
         warming++) /* a GPU joins the kernels of a plan that recurs */
        assert_matches_ref(cx, windows, &(int){5});
    bk_stats before = stats_of(cx);
    assert_matches_ref(cx, windows, &(int){60});
    assert_int_equal(stats_of(cx).plans_made, before.plans_made);
}

static int many_states(bk_context cx, const void *count, bk_array results[MAX_RESULTS]) {
    int n = *(const int *)count;
    bk_array x[200], step = matrix(cx, 2, 40, 1);
    bk_scope scope = bk_enter(cx);
    for (int k = 0; k < n; k++)
        x[k] = matrix(cx, 2, 40, (uint64_t)k);
    for (int i = 0; i < 100; i++) {
        for (int k = 0; k < n; k++)
            x[k] = bk_sub(k % 2 ? x[k - 1] : step, x[k]);
        bk_keep_at(BK_HERE, scope, n, x);
    }
    results[0] = x[0];
    for (int k = 1; k < n; k++)
        results[0] = bk_add(results[0], x[k]);
    return 1;
}

static void a_wide_loop_takes_a_few_kernels(bk_context cx) {
    assert_matches_ref(cx, many_states, &(int){40});
    assert_in_range(stats_of(cx).launches, 2, 3);
    assert_matches_ref(cx, many_states, &(int){200});
    assert_in_range(stats_of(cx).launches, 5, 30);
}

static void a_bad_index_spoils_only_what_depends_on_it(bk_context cx) {
    bk_array table = bk_iota(cx, BK_I32, 10);
    bk_scope scope = bk_enter(cx);
    bk_array at = bk_iota(cx, BK_I32, 2), sum = bk_zeros_like(at);
    for (int i = 0; i < 20; i++) {
        sum = bk_add(sum, bk_take(table, at, 0));
        at = bk_add(at, 1);
        bk_keep(scope, at, sum);
    }
    bk_eval(sum);
    assert_error(cx, BK_ERROR_INDEX, "test_walks.c");
    assert_elements(at, int32_t, 20, 21);
    bk_eval(sum);
    assert_error(cx, BK_ERROR_INDEX, "out of range");
}

static void an_index_is_checked_even_if_its_element_is_not_used(bk_context cx) {
    bk_array table = bk_iota(cx, BK_I32, 10), offsets = bk_iota(cx, BK_I32, 4);
    bk_scope scope = bk_enter(cx);
    bk_array sum = bk_iota(cx, BK_I32, 2);
    for (int i = 0; i < 8; i++) {
        sum = bk_add(sum, bk_slice(bk_take(table, bk_add(offsets, i), 0), BK_RANGE(0, 2)));
        bk_keep(scope, sum);
    }
    bk_eval(sum);
    assert_error(cx, BK_ERROR_INDEX, "out of range");
}

/* The roll keeps it from fusing. Were all of a's updates made first, each would copy the array. */
static void updates_of_two_arrays_stay_in_place(bk_context cx) {
    bk_scope scope = bk_enter(cx);
    bk_array a = matrix(cx, 100, 500, 1), b = matrix(cx, 100, 500, 2);
    for (int i = 1; i < 100; i++) {
        a = set_line(a, 0, i, bk_roll(line(a, 0, i - 1), 1, 0));
        b = set_line(b, 0, i, bk_add(line(b, 0, i - 1), line(a, 0, i)));
        bk_keep(scope, a, b);
    }
    bk_eval(a, b);
    assert_in_range(stats_of(cx).peak_bytes, 2 * 200000, 3 * 200000 - 1);
}

/* Whether a trip reads what it has just written depends on a start that is clamped to that line. */
static int write_near_the_last_line(bk_context cx, const void *unused,
                                    bk_array results[MAX_RESULTS]) {
    (void)unused;
    bk_scope scope = bk_enter(cx);
    bk_array x = sample_array(cx, BK_F32, BK_SHAPE(431, 10), SAMPLE_MODERATE, 1);
    for (int i = 0; i < 5; i++) {
        x = bk_set_slice(x, bk_add(bk_slice(x, BK_ALL, BK_AT(8)), 1), BK_ALL, BK_AT(1 + 2 * i));
        x = bk_set_slice(x, bk_mul(bk_slice(x, BK_ALL, BK_AT(9)), 3), BK_ALL, BK_AT(2 * i));
        bk_keep(scope, x);
    }
    results[0] = bk_leave(scope, x);
    return 1;
}

static void a_moving_write_may_reach_a_fixed_read(bk_context cx) {
    assert_matches_ref(cx, write_near_the_last_line, NULL);
    assert_int_equal(stats_of(cx).verify_failures, 0);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(each_sweep_of_the_thomas_algorithm_is_one_kernel, CONFIGS_DEVICES),
        ON_CONFIGS(a_large_sweep_is_checked_by_samples, CONFIGS_NATIVE),
        ON_CONFIGS(a_recursive_filter_takes_a_launch_for_thousands_of_trips, CONFIGS_DEVICES),
        ON_CONFIGS(a_stored_path_is_one_kernel, CONFIGS_DEVICES),
        ON_CONFIGS(a_walk_that_cannot_fuse_makes_few_plans_and_says_why, CONFIGS_HOST),
        ON_CONFIGS(a_moving_window_makes_no_more_plans, CONFIGS_NATIVE),
        ON_CONFIGS(a_wide_loop_takes_a_few_kernels, CONFIGS_HOST),
        ON_CONFIGS(an_index_is_checked_even_if_its_element_is_not_used, CONFIGS_HOST),
        ON_CONFIGS(updates_of_two_arrays_stay_in_place, CONFIGS_HOST),
        ON_CONFIGS(a_bad_index_spoils_only_what_depends_on_it, CONFIGS_NATIVE),
        ON_CONFIGS(a_moving_write_may_reach_a_fixed_read, CONFIGS_NATIVE),
    };
    return run_device_tests(tests);
}
