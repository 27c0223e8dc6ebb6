/* Scopes and the lifetimes of handles. */
#include <pthread.h>

#include "support/support.h"

static bk_array some_data(bk_context cx) {
    static const float zeros[1024];
    return bk_from(cx, BK_F32, BK_SHAPE(1024), zeros);
}

static void keep_releases_the_rest(bk_context cx) {
    bk_array outer = bk_iota(cx, BK_I32, 2);
    bk_scope scope = bk_enter(cx);
    bk_array dropped = bk_add(outer, 1);
    bk_array kept = bk_mul(dropped, 2);
    bk_keep(scope, kept, kept, outer);
    assert_false(bk_is_valid(dropped));
    assert_elements(kept, int32_t, 2, 4);
    bk_discard(scope);
    assert_false(bk_is_valid(kept));
    assert_true(bk_is_valid(outer));
    bk_neg(dropped);
    assert_error(cx, BK_ERROR_HANDLE, "has been released");
}

static void leave_passes_arrays_out_and_closes_inner_scopes(bk_context cx) {
    bk_scope first = bk_enter(cx);
    bk_scope second = bk_enter(cx);
    bk_array a = some_data(cx);
    bk_scope forgotten = bk_enter(cx);
    bk_array b = some_data(cx);
    bk_array c = some_data(cx);
    assert_int_equal(bk_leave(second, a, b).id, a.id);
    assert_true(bk_is_valid(a) && bk_is_valid(b) && !bk_is_valid(c));

    bk_scope again = bk_enter(cx);
    bk_discard(forgotten);
    assert_error(cx, BK_ERROR_HANDLE, "the scope has been closed");
    bk_discard(again);
    bk_discard(first);
    assert_false(bk_is_valid(a) || bk_is_valid(b));
    assert_int_equal(stats_of(cx).live_bytes, 0);
}

static void held_arrays_outlive_scopes(bk_context cx) {
    bk_scope scope = bk_enter(cx);
    bk_array held = bk_hold(some_data(cx));
    bk_release(some_data(cx));
    bk_discard(scope);
    assert_int_equal(bk_size(held), 1024);
    assert_true(stats_of(cx).live_bytes >= 4096);
    bk_release(held);
    assert_int_equal(stats_of(cx).live_bytes, 0);
    bk_release(held);
    assert_error(cx, BK_ERROR_HANDLE, "has been released");
}

static void scopes_unwind_after_an_error(bk_context cx) {
    bk_scope scope = bk_enter(cx);
    bk_array poison = bk_variance(some_data(cx), 3);
    bk_keep(scope, poison);
    assert_false(bk_is_valid(bk_leave(scope, poison)));
    assert_error(cx, BK_ERROR_SHAPE, "variance of f32 (1024)");
    assert_int_equal(stats_of(cx).live_bytes, 0);
}

static void a_stale_handle_stays_stale_when_generations_run_out(bk_context cx) {
    bk_array stale = bk_scalar(cx, BK_I32, 1);
    bk_release(stale);
    for (int i = 0; i < 200000; i++) {
        bk_array fresh = bk_scalar(cx, BK_I32, i);
        assert_false(bk_is_valid(stale));
        bk_release(fresh);
    }
}

static void handles_belong_to_one_context(bk_context cx) {
    bk_context other = open_ref();
    bk_array mine = some_data(cx);
    bk_array theirs = some_data(other);
    assert_int_equal(bk_context_of(theirs).id, other.id);
    bk_add(mine, theirs);
    assert_error(cx, BK_ERROR_HANDLE, "different contexts");
    assert_int_equal(bk_close(other), BK_OK);

    bk_context successor = open_ref();
    some_data(successor);
    bk_add(theirs, mine);
    assert_error(cx, BK_ERROR_HANDLE, "the context has been closed");
    bk_add(mine, (bk_array){0});
    assert_error(cx, BK_ERROR_HANDLE, "never given a value");
    assert_int_equal(bk_close(successor), BK_OK);
}

static void a_loop_holds_memory_flat(bk_context cx) {
    bk_scope scope = bk_enter(cx);
    bk_array x = some_data(cx);
    uint64_t early_peak = 0;
    for (int i = 0; i < 5000; i++) {
        x = bk_add(bk_roll(x, 1, 0), 1);
        bk_keep(scope, x);
        early_peak = i == 1000 ? stats_of(cx).peak_bytes : early_peak;
    }
    assert_int_equal(stats_of(cx).peak_bytes, early_peak);
    assert_int_equal(bk_integer(bk_min(x)), 5000);
}

static void *count_up(void *result) {
    for (int round = 0; round < 200; round++) {
        bk_context cx = open_ref();
        *(int64_t *)result += bk_integer(bk_sum(bk_iota(cx, BK_I64, 101)));
        bk_close(cx);
    }
    return NULL;
}

static void contexts_run_side_by_side(bk_context cx) {
    (void)cx;
    enum { THREADS = 4 };
    pthread_t threads[THREADS];
    int64_t results[THREADS] = {0};
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, count_up, &results[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(results[i], 200 * 5050);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(keep_releases_the_rest),
        ON_REF(leave_passes_arrays_out_and_closes_inner_scopes),
        ON_REF(held_arrays_outlive_scopes),
        ON_REF(scopes_unwind_after_an_error),
        ON_REF(a_stale_handle_stays_stale_when_generations_run_out),
        ON_REF(handles_belong_to_one_context),
        ON_REF(a_loop_holds_memory_flat),
        ON_REF(contexts_run_side_by_side),
    };
    return run_device_tests(tests);
}
