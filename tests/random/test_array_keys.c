/* Keys that are advanced by arrays give the bits of keys that are advanced by numbers. */
#include "support/support.h"

enum { COUNT = 1003, TRIPS = 9 };

/* Data, so that no stage can take it for a constant. */
static bk_array step_of(bk_context cx, int64_t step) {
    return bk_from(cx, BK_I64, BK_SHAPE(1), &step);
}

static void assert_same_key(bk_context cx, bk_key actual, bk_key expected) {
    assert_same_array(bk_random_bits(cx, actual, BK_U32, BK_SHAPE(COUNT)),
                      bk_random_bits(cx, expected, BK_U32, BK_SHAPE(COUNT)));
}

static void every_draw_takes_such_a_key(bk_context cx) {
    bk_key key = bk_fold_in(bk_seed(42), step_of(cx, 7)), plain = bk_fold_in(bk_seed(42), 7);
    bk_shape shape = BK_SHAPE(COUNT);
    assert_same_key(cx, key, plain);
    assert_same_array(bk_uniform(cx, key, BK_F32, shape), bk_uniform(cx, plain, BK_F32, shape));
    assert_same_array(bk_normal(cx, key, BK_F32, shape), bk_normal(cx, plain, BK_F32, shape));
    assert_same_array(bk_randint(cx, key, BK_I32, shape, -5, 9),
                      bk_randint(cx, plain, BK_I32, shape, -5, 9));
    assert_same_array(bk_randint(cx, key, BK_I64, shape, 0, 0x1p40),
                      bk_randint(cx, plain, BK_I64, shape, 0, 0x1p40));
    assert_same_array(bk_permutation(cx, key, BK_SHAPE(9)), bk_permutation(cx, plain, BK_SHAPE(9)));
}

static void it_can_be_folded_again_and_skipped(bk_context cx) {
    for (bk_generator generator = BK_PHILOX; generator <= BK_THREEFRY; generator++) {
        bk_key root = bk_skip(bk_key_for(generator, 3), 1);
        bk_key key = bk_fold_in(bk_skip(bk_fold_in(root, step_of(cx, 1)), 6), 2);
        bk_key plain = bk_fold_in(bk_skip(bk_fold_in(root, 1), 6), 2);
        assert_same_key(cx, key, plain);
        assert_same_key(cx, bk_fold_in(key, step_of(cx, -3)), bk_fold_in(plain, -3));
    }
}

static void steps_convert_as_in_c(bk_context cx) {
    bk_key root = bk_seed(1);
    assert_same_key(cx, bk_fold_in(root, bk_scalar(cx, BK_I32, -1)), bk_fold_in(root, UINT64_MAX));
    assert_same_key(cx, bk_fold_in(root, bk_scalar(cx, BK_U32, UINT32_MAX)),
                    bk_fold_in(root, UINT32_MAX));
    assert_same_key(cx, bk_fold_in(root, bk_full(cx, BK_U8, BK_SHAPE(1, 1), 200)),
                    bk_fold_in(root, 200));
    assert_same_key(cx, bk_fold_in(root, 2.0), bk_fold_in(root, 2));
}

static void a_step_may_be_a_total(bk_context cx) {
    bk_key key = bk_fold_in(bk_seed(1), bk_sum(bk_iota(cx, BK_I32, COUNT)));
    bk_key plain = bk_fold_in(bk_seed(1), COUNT * (COUNT - 1) / 2);
    assert_same_array(bk_uniform(cx, key, BK_F32, BK_SCALAR_SHAPE),
                      bk_uniform(cx, plain, BK_F32, BK_SCALAR_SHAPE));
    assert_same_key(cx, key, plain);
}

static void a_derivation_is_fused_into_its_draw(bk_context cx) {
    for (int64_t step = 0; step < 3; step++) {
        bk_stats before = stats_of(cx);
        bk_scope scope = bk_enter(cx);
        bk_key key = bk_fold_in(bk_seed(1), step_of(cx, step));
        bk_eval(bk_leave(scope, bk_normal(cx, key, BK_F32, BK_SHAPE(100 * COUNT))));
        assert_int_equal(stats_of(cx).launches - before.launches, 1);
        assert_int_equal(stats_of(cx).plans_made - before.plans_made, step == 0);
    }
}

static bk_array walk(bk_array x, bk_key key) {
    return bk_add(x, bk_normal(bk_context_of(x), key, BK_F32, bk_shape_of(x)));
}

static bk_array has_trips_left(const bk_array *state, void *user) {
    (void)user;
    return bk_lt(state[0], TRIPS);
}

static void take_a_step(bk_array *state, void *user) {
    (void)user;
    state[1] = walk(state[1], bk_fold_in(bk_seed(5), state[0]));
    state[0] = bk_add(state[0], 1);
}

static void bk_while_draws_afresh_on_each_trip(bk_context cx) {
    bk_array x = bk_zeros(cx, BK_F32, BK_SHAPE(COUNT));
    bk_array state[] = {bk_scalar(cx, BK_I32, 0), x};
    assert_int_equal(bk_while(has_trips_left, take_a_step, NULL, 2, state, 100), TRIPS);
    for (int trip = 0; trip < TRIPS; trip++)
        x = walk(x, bk_fold_in(bk_seed(5), trip));
    assert_same_array(state[1], x);
}

static void its_arrays_can_be_kept(bk_context cx) {
    bk_key key = bk_seed(1), plain = key;
    bk_array arrays[2];
    assert_false(bk_key_arrays(&key, arrays));
    bk_scope scope = bk_enter(cx);
    for (int trip = 0; trip < 40; trip++) {
        key = bk_fold_in(key, bk_scalar(cx, BK_I32, trip));
        plain = bk_fold_in(plain, trip);
        assert_true(bk_key_arrays(&key, arrays));
        bk_keep(scope, arrays[0], arrays[1]);
    }
    assert_same_key(cx, key, plain);
}

static void bad_steps_are_refused(bk_context cx) {
    bk_key key = bk_fold_in(bk_seed(1), bk_scalar(cx, BK_F32, 1));
    assert_error(cx, BK_ERROR_TYPE, "fold_in of f32 (): the step should be of an integer type");
    bk_uniform(cx, key, BK_F32, BK_SHAPE(2));
    assert_error(cx, BK_ERROR_HANDLE, "the key is the result of an operation that failed");
    for (int64_t count = 0; count <= 2; count += 2) {
        bk_fold_in(bk_seed(1), bk_iota(cx, BK_I32, count));
        assert_error(cx, BK_ERROR_SHAPE, "the step should have one element");
    }
    bk_fold_in_at(NULL, NULL, BK_OPERAND_REF(step_of(cx, 1)));
    assert_error(cx, BK_ERROR_ARGUMENT, "the key is NULL");
    bk_fold_in(bk_key_for((bk_generator)2, 1), step_of(cx, 1));
    assert_error(cx, BK_ERROR_ARGUMENT, "no generator");
}

static void stale_and_foreign_handles_are_refused(bk_context cx) {
    bk_scope scope = bk_enter(cx);
    bk_array step = step_of(cx, 1);
    bk_key key = bk_fold_in(bk_seed(1), step);

    bk_context other = open_ref();
    bk_uniform(other, key, BK_F32, BK_SHAPE(2));
    assert_error(other, BK_ERROR_HANDLE, "different contexts");
    bk_fold_in(key, step_of(other, 1));
    assert_error(other, BK_ERROR_HANDLE, "different contexts");
    bk_close(other);

    bk_discard(scope);
    bk_fold_in(bk_seed(1), step);
    assert_error(cx, BK_ERROR_HANDLE, "the array has been released");
    bk_permutation(cx, key, BK_SHAPE(2));
    assert_error(cx, BK_ERROR_HANDLE, "the key was made from an array, and has been released");
    bk_fold_in(key, 2);
    assert_error(cx, BK_ERROR_HANDLE, "the key was made from an array, and has been released");
}

int main(void) {
    const unsigned lists = CONFIGS_REF | CONFIGS_KINDS;
    const DeviceTest tests[] = {
        ON_CONFIGS(every_draw_takes_such_a_key, CONFIGS_REF | CONFIGS_NATIVE),
        ON_CONFIGS(it_can_be_folded_again_and_skipped, CONFIGS_REF | CONFIGS_NATIVE),
        ON_REF(steps_convert_as_in_c),
        ON_CONFIGS(a_step_may_be_a_total, lists),
        ON_EACH_KIND(a_derivation_is_fused_into_its_draw),
        ON_CONFIGS(bk_while_draws_afresh_on_each_trip, lists),
        ON_CONFIGS(its_arrays_can_be_kept, CONFIGS_REF | CONFIGS_HOST),
        ON_REF(bad_steps_are_refused),
        ON_REF(stale_and_foreign_handles_are_refused),
    };
    return run_device_tests(tests);
}
