/* Faults of arithmetic, of reductions and of random numbers. */
#include "base/numbers.h"
#include "support/support.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static void a_reduction_keeps_nan(bk_context cx) {
    for (int64_t place = 0; place < 3; place++) {
        float numbers[] = {2, 3, 5};
        numbers[place] = NAN;
        bk_array x = bk_from(cx, BK_F32, BK_SHAPE(3), numbers);
        bk_array most = bk_max(x), least = bk_min(x), where = bk_argmax(x);
        bk_eval(most, least, where);
        assert_elements(most, float, NAN);
        assert_elements(least, float, NAN);
        assert_elements(where, int64_t, place);
    }
}

static void the_first_tie_wins(bk_context cx) {
    bk_array x = bk_from(cx, BK_F32, BK_SHAPE(4), ((const float[]){4, 1, 9, 1}));
    assert_elements(bk_argmin(x), int64_t, 1);
    /* Ties in every lane and block. */
    assert_elements(bk_argmin(bk_broadcast(x, BK_SHAPE(5000, 4))), int64_t, 1);
}

static void constants_keep_every_bit(bk_context cx) {
    const double numbers[] = {1.0 / 3,  1 + DBL_EPSILON, 1 + FLT_EPSILON, -0.0,
                              INFINITY, -INFINITY,       FLT_TRUE_MIN,    DBL_TRUE_MIN};
    for (int i = 0; i < COUNT_OF(numbers); i++) {
        double wide = numbers[i];
        float narrow = (float)wide;
        assert_elements(bk_mul(bk_ones(cx, BK_F64, BK_SHAPE(2)), wide), double, wide, wide);
        assert_elements(bk_mul(bk_ones(cx, BK_F32, BK_SHAPE(2)), narrow), float, narrow, narrow);
    }
}

static void signed_overflow_wraps(bk_context cx) {
    bk_array x = bk_from(cx, BK_I32, BK_SHAPE(2), ((const int32_t[]){INT32_MAX, 0}));
    bk_array y = bk_from(cx, BK_I64, BK_SHAPE(2), ((const int64_t[]){INT64_MAX, 0}));
    bk_array narrow = bk_gt(bk_add(x, 1), x), wide = bk_gt(bk_add(y, 1), y);
    bk_eval(narrow, wide);
    assert_elements(narrow, bool, false, true);
    assert_elements(wide, bool, false, true);
}

static int round_trips(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    (void)input;
    const bk_dtype integers[] = {BK_I32, BK_U32, BK_I64};
    int count = 0;
    for (bk_dtype type = BK_F32; type <= BK_F64; type++) {
        bk_array x = bk_sub(bk_mul(bk_iota(cx, type, 100), 0.125), 2);
        bk_eval(x);
        for (int i = 0; i < 3; i++)
            results[count++] = bk_cast(bk_cast(x, integers[i]), type);
    }
    return count;
}

static void a_cast_to_an_integer_and_back_has_no_negative_zero(bk_context cx) {
    assert_matches_ref(cx, round_trips, NULL);
}

static void empty_shapes_give_zeros(bk_context cx) {
    const float none[1] = {NAN};
    assert_elements(bk_sum(bk_from(cx, BK_F32, BK_SHAPE(0, 3), none), 0), float, 0, 0, 0);
    bk_array product = bk_matmul(bk_from(cx, BK_F32, BK_SHAPE(2, 0), none),
                                 bk_from(cx, BK_F32, BK_SHAPE(0, 2), none));
    assert_shape(product, BK_SHAPE(2, 2));
    assert_elements(product, float, 0, 0, 0, 0);
}

static bk_array stored_ones(bk_context cx, int64_t rows, int64_t columns, bool transposed) {
    bk_shape shape = transposed ? BK_SHAPE(columns, rows) : BK_SHAPE(rows, columns);
    float ones[37 * 53];
    for (int i = 0; i < COUNT_OF(ones); i++)
        ones[i] = 1;
    bk_array matrix = bk_from(cx, BK_F32, shape, ones);
    return transposed ? bk_transpose(matrix) : matrix;
}

static void a_ragged_product_is_right_in_every_transposition(bk_context cx) {
    float right[37 * 19];
    for (int i = 0; i < COUNT_OF(right); i++)
        right[i] = 53;
    for (int turns = 0; turns < 4; turns++) {
        bk_array a = stored_ones(cx, 37, 53, turns & 1), b = stored_ones(cx, 53, 19, turns & 2);
        assert_data(bk_matmul(a, b), right, sizeof right);
    }
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void normals_are_finite_and_distinct(bk_context cx) {
    static double normals[50000];
    bk_read(bk_normal(cx, bk_seed(0), BK_F64, BK_SHAPE(COUNT_OF(normals))), normals,
            sizeof normals);
    assert_no_error(cx);
    for (int i = 0; i < COUNT_OF(normals); i++)
        assert_true(isfinite(normals[i]));
    qsort(normals, COUNT_OF(normals), sizeof *normals, ascending);
    for (int i = 1; i < COUNT_OF(normals); i++)
        assert_true(normals[i - 1] < normals[i]);
}

static int draws_in_pieces(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    const bk_key *key = input;
    results[0] = bk_uniform(cx, *key, BK_F32, BK_SHAPE(1001));
    results[1] = bk_uniform(cx, bk_skip(*key, 1001), BK_F32, BK_SHAPE(3));
    return 2;
}

static void one_seed_is_one_stream(bk_context cx) {
    bk_key key = bk_seed(42);
    assert_matches_ref(cx, draws_in_pieces, &key);
    bk_array pieces[MAX_RESULTS], whole = bk_uniform(cx, key, BK_F32, BK_SHAPE(1004));
    draws_in_pieces(cx, &key, pieces);
    assert_same_array(bk_concatenate(0, pieces[0], pieces[1]), whole);
}

static void a_pending_draw_is_one_value(bk_context cx) {
    bk_array r = bk_uniform(cx, bk_seed(7), BK_F32, BK_SHAPE(5));
    assert_elements(bk_sub(r, r), float, 0, 0, 0, 0, 0);
}

/* A generator inlined in an iteration. */
static int walks(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    bk_scope scope = bk_enter(cx);
    bk_array x = bk_zeros(cx, BK_F32, BK_SHAPE(37));
    for (int trip = 0; trip < *(const int *)input; trip++) {
        x = bk_add(x, bk_uniform(cx, bk_fold_in(bk_seed(3), (uint64_t)trip), BK_F32, BK_SHAPE(37)));
        bk_keep(scope, x);
    }
    results[0] = bk_leave(scope, x);
    return 1;
}

static void a_loop_is_right_at_every_trip_count(bk_context cx) {
    int most = wants_large_tests() ? 75 : 9, step = wants_large_tests() ? 1 : 8;
    for (int trips = 1; trips <= most; trips += step)
        assert_matches_ref(cx, walks, &trips);
}

/* The same in the loop of a reduction. */
static int sums_of_draws(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    results[0] = bk_sum(bk_uniform(cx, bk_seed(3), BK_F32, BK_SHAPE(*(const int *)input, 37)), 0);
    return 1;
}

static void a_sum_of_draws_is_right_at_every_length(bk_context cx) {
    for (int length = 1; length <= 75; length++)
        assert_matches_ref(cx, sums_of_draws, &length);
}

/* Jacobi sweeps on a ring, with a reduction fed back, and the residual of each added up. */
static bk_array long_iteration(bk_context cx) {
    bk_scope scope = bk_enter(cx);
    bk_array x = sample_array(cx, BK_F64, BK_SHAPE(9001), SAMPLE_MODERATE, 5);
    bk_array residuals = bk_scalar(cx, BK_F64, 0);
    for (int sweep = 0; sweep < 300; sweep++) {
        bk_array change = bk_sub(bk_div(bk_add(bk_roll(x, 1, 0), bk_roll(x, -1, 0)), 2), x);
        bk_array residual = bk_dot(change, change);
        x = bk_add(x, bk_div(change, bk_add(bk_div(residual, 1000), 2)));
        residuals = bk_add(residuals, residual);
        bk_keep(scope, x, residuals);
    }
    return bk_leave(scope, residuals);
}

static void waiting_after_each_kernel_changes_nothing(bk_context cx) {
    bk_array free_running = long_iteration(cx);
    assert_true(bk_value(free_running) > 0);
    bk_set(cx, "sync", "1");
    assert_same_array(long_iteration(cx), free_running);
    bk_context ref = open_ref();
    assert_same_array(free_running, long_iteration(ref));
    bk_close(ref);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(a_reduction_keeps_nan, CONFIGS_REF | CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(the_first_tie_wins, CONFIGS_REF | CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(constants_keep_every_bit, CONFIGS_REF | CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(signed_overflow_wraps, CONFIGS_REF | CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(a_cast_to_an_integer_and_back_has_no_negative_zero,
                   CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(empty_shapes_give_zeros, CONFIGS_REF | CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(a_ragged_product_is_right_in_every_transposition,
                   CONFIGS_REF | CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(normals_are_finite_and_distinct, CONFIGS_REF | CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(one_seed_is_one_stream, CONFIGS_REF | CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(a_pending_draw_is_one_value, CONFIGS_REF | CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(a_loop_is_right_at_every_trip_count, CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(a_sum_of_draws_is_right_at_every_length, CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(waiting_after_each_kernel_changes_nothing, CONFIGS_THREADS | CONFIGS_KINDS),
    };
    return run_device_tests(tests);
}
