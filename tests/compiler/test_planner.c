/* What fuses, what is stored and what is reused, as the counters show it. */
#include "support/samples.h"
#include "support/support.h"

enum { SIDE = 256, ARRAY_BYTES = SIDE * SIDE * sizeof(float) };

static bk_array grid(bk_context cx, uint64_t seed) {
    return sample_array(cx, BK_F32, BK_SHAPE(SIDE, SIDE), SAMPLE_MODERATE, seed);
}

static void assert_cost(bk_context cx, uint64_t launches, uint64_t arrays) {
    assert_int_equal(stats_of(cx).launches, launches);
    assert_int_equal(stats_of(cx).peak_bytes / ARRAY_BYTES, arrays);
}

static void results_share_a_kernel_and_their_common_part_is_not_stored(bk_context cx) {
    bk_array common = bk_exp(grid(cx, 1));
    bk_eval(bk_add(common, 1), bk_mul(common, 2), bk_mean(common), bk_max(common));
    assert_cost(cx, 1, 3);
}

static int softmax(bk_context cx, const void *shape, bk_array results[MAX_RESULTS]) {
    bk_array x = sample_array(cx, BK_F32, *(const bk_shape *)shape, SAMPLE_MODERATE, 1);
    bk_scope scope = bk_enter(cx);
    bk_array e = bk_exp(bk_sub(x, bk_reduce_keeping(BK_MAX, x, 1)));
    results[0] = bk_leave(scope, bk_div(e, bk_reduce_keeping(BK_SUM, e, 1)));
    bk_eval(results[0]);
    results[1] = x; /* which must not have been overwritten */
    return 2;
}

static void a_softmax_of_many_rows_is_one_kernel(bk_context cx) {
    assert_matches_ref(cx, softmax, &BK_SHAPE(2203, 300));
    assert_matches_ref(cx, softmax, &BK_SHAPE(12001, 13));
    assert_matches_ref(cx, softmax, &BK_SHAPE(1100, 1030));
    assert_int_equal(stats_of(cx).launches, 3);
}

/* The shapes are those of passes over rows, but each row needs the total of another. */
static int center_by_other_rows(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    (void)input;
    bk_array x = sample_array(cx, BK_F32, BK_SHAPE(1100, 128), SAMPLE_MODERATE, 1);
    results[0] = bk_sub(x, bk_flip(bk_reduce_keeping(BK_SUM, x, 1), 0));
    return 1;
}

static void rows_that_need_each_other_stay_in_separate_kernels(bk_context cx) {
    assert_matches_ref(cx, center_by_other_rows, NULL);
    assert_int_equal(stats_of(cx).launches, 2);
}

static bk_array smooth(bk_array x) {
    return bk_add(bk_add(bk_roll(x, 1, 0), bk_roll(x, -1, 0)),
                  bk_add(bk_roll(x, 1, 1), bk_roll(x, -1, 1)));
}

static void a_stencil_of_a_stencil_is_two_kernels(bk_context cx) {
    bk_eval(smooth(smooth(grid(cx, 1))));
    assert_cost(cx, 2, 3);
}

/* Each stage reads the one before in two ways, which differ in one respect alone. */
typedef enum { IN_INDICES, IN_SHAPE, DIFFERENCE_COUNT } Difference;

static bk_array rearrange(bk_array x, Difference difference, int way) {
    if (difference == IN_SHAPE)
        return bk_flatten(bk_transpose(bk_reshape(x, BK_SHAPE(way ? 4 : 128, -1))));
    bk_array places = bk_iota(bk_context_of(x), BK_I32, bk_size(x));
    return bk_take_with(x, bk_mul(places, way + 2), 0, BK_BOUNDS_WRAP, 0);
}

static int mix(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    Difference difference = *(const Difference *)input;
    bk_array x = sample_array(cx, BK_F32, BK_SHAPE(1024), SAMPLE_MODERATE, 1);
    for (int stage = 0; stage < 24; stage++)
        x = bk_add(rearrange(x, difference, 0), rearrange(x, difference, 1));
    results[0] = x;
    return 1;
}

static void a_chain_of_rearrangements_is_cut_before_its_code_explodes(bk_context cx) {
    for (Difference difference = 0; difference < DIFFERENCE_COUNT; difference++) {
        uint64_t before = stats_of(cx).launches;
        assert_matches_ref(cx, mix, &difference);
        assert_in_range(stats_of(cx).launches - before, 6, 24);
    }
}

static void a_broadcast_under_a_reduction_is_never_stored(bk_context cx) {
    bk_array x = sample_array(cx, BK_F32, BK_SHAPE(2048), SAMPLE_MODERATE, 1);
    bk_array gap = bk_sub(bk_expand_dims(x, 1), x), weight = bk_exp(bk_neg(bk_abs(gap)));
    bk_eval(bk_sum(bk_mul(weight, gap), 1), bk_sum(weight, 1));
    assert_cost(cx, 1, 0);
}

static void a_loop_overwrites_its_state_and_plans_once(bk_context cx) {
    bk_scope scope = bk_enter(cx);
    bk_array x = grid(cx, 1);
    for (int i = 0; i < 20; i++) {
        x = bk_add(bk_mul(x, 0.5), i);
        bk_keep(scope, x);
        bk_sync(cx);
    }
    assert_cost(cx, 20, 1);
    assert_int_equal(stats_of(cx).plans_made, 1);
}

static void independent_iterations_do_not_gather_without_end(bk_context cx) {
    bk_array x = bk_from(cx, BK_I32, BK_SHAPE(2), ((const int32_t[]){1, 2})), last = x;
    bk_scope scope = bk_enter(cx);
    for (int i = 0; i < 4096; i++) {
        last = bk_hold(bk_add(x, i));
        bk_keep(scope, last);
    }
    assert_in_range(stats_of(cx).launches, 4000 / 16, 4096 / 16);
    assert_int_equal(stats_of(cx).plans_made, 1);
    assert_elements(last, int32_t, 4096, 4097);
}

static void an_array_that_still_has_a_handle_is_not_overwritten(bk_context cx) {
    bk_array x = grid(cx, 1);
    bk_eval(bk_add(x, 1));
    assert_cost(cx, 1, 2);
    assert_same_array(x, grid(cx, 1));
}

static void a_row_is_set_in_place_from_the_row_before(bk_context cx) {
    bk_scope scope = bk_enter(cx);
    bk_array x = grid(cx, 1), first = bk_hold(bk_slice(grid(cx, 1), BK_AT(0)));
    bk_eval(first);
    bk_keep(scope, x);
    uint64_t peak = stats_of(cx).peak_bytes;
    bk_array ballast = bk_hold(grid(cx, 2));
    for (int row = 1; row < 8; row++) {
        x = bk_set_slice(x, bk_neg(bk_slice(x, BK_AT(row - 1))), BK_AT(row));
        bk_keep(scope, x);
    }
    bk_sync(cx);
    assert_true(stats_of(cx).peak_bytes < peak + ARRAY_BYTES / 8);
    assert_same_array(bk_slice(x, BK_AT(6)), first);
    bk_release(ballast);
}

static void a_temporary_that_a_second_plan_needs_is_stored(bk_context cx) {
    bk_array shared = bk_exp(grid(cx, 1));
    bk_eval(bk_sum(shared));
    assert_cost(cx, 1, 1);
    bk_eval(bk_max(shared));
    bk_eval(shared);
    assert_cost(cx, 2, 2);
}

static void a_bad_index_is_an_error_even_where_nothing_looks(bk_context cx) {
    bk_array taken = bk_take(bk_iota(cx, BK_F32, 4), bk_mul(bk_iota(cx, BK_I32, 3), 2), 0);
    bk_eval(bk_slice(taken, BK_AT(0)));
    assert_error(cx, BK_ERROR_INDEX, "out of range");
}

/* Each view brings strides of its own, which the planner cannot foresee. */
static int add_many_views(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    (void)input;
    bk_array x = sample_array(cx, BK_I32, BK_SHAPE(1200, 9), SAMPLE_MODERATE, 1);
    results[0] = bk_zeros(cx, BK_I32, BK_SHAPE(5, 3));
    for (int i = 0; i < 200; i++)
        results[0] = bk_add(results[0], bk_slice(x, BK_STEP(i, i + 5 * (i + 1), i + 1),
                                                 BK_RANGE(i % 7, i % 7 + 3)));
    return 1;
}

static void too_many_strides_make_smaller_kernels(bk_context cx) {
    assert_matches_ref(cx, add_many_views, NULL);
    assert_in_range(stats_of(cx).launches, 2, 16);
}

#define ON_CPU(test) ON_CONFIGS(test, CONFIGS_HOST)

int main(void) {
    const DeviceTest tests[] = {
        ON_CPU(results_share_a_kernel_and_their_common_part_is_not_stored),
        ON_EACH_KIND(a_softmax_of_many_rows_is_one_kernel),
        ON_CPU(rows_that_need_each_other_stay_in_separate_kernels),
        ON_CPU(a_stencil_of_a_stencil_is_two_kernels),
        ON_CPU(a_chain_of_rearrangements_is_cut_before_its_code_explodes),
        ON_CPU(a_broadcast_under_a_reduction_is_never_stored),
        ON_CPU(a_loop_overwrites_its_state_and_plans_once),
        ON_CPU(independent_iterations_do_not_gather_without_end),
        ON_CPU(an_array_that_still_has_a_handle_is_not_overwritten),
        ON_CPU(a_row_is_set_in_place_from_the_row_before),
        ON_CPU(a_temporary_that_a_second_plan_needs_is_stored),
        ON_EVERY_CONFIG(a_bad_index_is_an_error_even_where_nothing_looks),
        ON_EACH_KIND(too_many_strides_make_smaller_kernels),
    };
    return run_device_tests(tests);
}
