/* Users' kernels on each OpenCL and CUDA device, and under `auto`. */
#include <string.h>

#include "user_kernels/kernels.h"

static bool is_on_cuda(void) {
    return current_config()->is_cuda;
}

static const Kernels *kernels(void) {
    return is_on_cuda() ? &cuda_kernels : &opencl_kernels;
}

static bk_array saxpy(double a, bk_array x, bk_array y) {
    bk_launch(bk_context_of(x), &kernels()->saxpy, BK_GRID(bk_size(x)), BK_ANY_GROUP,
              bk_by_value(a), bk_in(x), bk_inout(&y, y));
    return y;
}

static void launches_are_lazy_and_values_immutable(bk_context cx) {
    bk_array x = floats(cx, 1, 2, 3), y = floats(cx, 10, 20, 30);
    bk_array z = saxpy(2, x, y);
    bk_release(saxpy(5, x, y));
    assert_int_equal(stats_of(cx).launches, 0);
    assert_elements(z, float, 12, 24, 36);
    assert_int_equal(stats_of(cx).launches, 1);
    assert_elements(y, float, 10, 20, 30);
    assert_elements(saxpy(-1, z, saxpy(3, x, z)), float, 3, 6, 9);
    assert_int_equal(stats_of(cx).plans_made, 1);
}

static void fused_work_feeds_kernels_and_follows_them(bk_context cx) {
    bk_array x = bk_iota(cx, BK_F32, 3);
    bk_array y = saxpy(10, bk_flip(x, 0), bk_ones_like(x));
    assert_elements(bk_add(saxpy(1, bk_add(y, x), y), x), float, 42, 24, 6);
}

static void one_launch_gives_several_results(bk_context cx) {
    bk_array x = bk_from(cx, BK_I32, BK_SHAPE(2), BK_ITEMS(int32_t, 47, 125)), low, high;
    for (int dropped = 0; dropped < 3; dropped++) {
        uint64_t before = stats_of(cx).launches;
        bk_launch(cx, &kernels()->split, BK_GRID(2), BK_ANY_GROUP, bk_in(x),
                  bk_out(dropped == 2 ? NULL : &low, BK_I32, BK_SHAPE(2)),
                  bk_out(&high, BK_F64, BK_SHAPE(2, 1)));
        if (dropped == 1)
            bk_release(low);
        assert_elements(high, double, 4, 12);
        assert_shape(high, BK_SHAPE(2, 1));
        if (dropped == 0)
            assert_elements(low, int32_t, 7, 5);
        assert_int_equal(stats_of(cx).launches, before + 1);
    }
}

static void dead_values_are_updated_in_place(bk_context cx) {
    enum { COUNT = 1 << 16, BYTES = 4 * COUNT, TRIPS = 40 };
    bk_scope scope = bk_enter(cx);
    bk_array a = bk_iota(cx, BK_I32, COUNT), b = bk_neg(a);
    bk_eval(a, b);
    for (int i = 0; i < TRIPS; i++) {
        bk_launch(cx, &kernels()->swap, BK_GRID(COUNT), BK_GRID(64), bk_inout(&a, a),
                  bk_inout(&b, b));
        bk_keep(scope, a, b);
    }
    bk_sync(cx);
    assert_int_equal(stats_of(cx).peak_bytes, 2 * BYTES);
    assert_int_equal(stats_of(cx).bytes_to_device + stats_of(cx).bytes_from_device, 0);
    assert_same_array(a, bk_add(bk_iota(cx, BK_I32, COUNT), TRIPS / 2));
}

static void an_array_that_is_also_read_is_copied(bk_context cx) {
    bk_array x = bk_iota(cx, BK_I32, 4), y, z;
    bk_launch(cx, &kernels()->reverse, BK_GRID(1), BK_GRID(1), bk_in(x), bk_inout(&y, x),
              bk_by_value(4));
    bk_release(x);
    assert_elements(y, int32_t, 3, 2, 1, 0);
    bk_launch(cx, &kernels()->swap, BK_GRID(4), BK_ANY_GROUP, bk_inout(&x, y), bk_inout(&z, y));
    bk_release(y);
    assert_elements(x, int32_t, 3, 2, 1, 0);
    assert_elements(z, int32_t, 4, 3, 2, 1);

    bk_array square = bk_reshape(z, BK_SHAPE(2, 2));
    bk_launch(cx, &kernels()->reverse, BK_GRID(1), BK_GRID(1), bk_in(square), bk_inout(&y, z),
              bk_by_value(4));
    bk_release(square);
    bk_release(z);
    assert_elements(y, int32_t, 1, 2, 3, 4);
}

static void a_const_pointer_is_only_read(bk_context cx) {
    bk_array x = floats(cx, 1, 2), y = floats(cx, 3, 4), same;
    bk_launch(cx, &kernels()->saxpy, BK_GRID(2), BK_ANY_GROUP, bk_by_value(1), bk_inout(&same, x),
              bk_inout(&y, y));
    assert_elements(same, float, 1, 2);
    assert_int_equal(stats_of(cx).launches, 0);
    assert_elements(y, float, 4, 6);
}

static void numbers_take_their_parameters_types(bk_context cx) {
    bk_array all, seven = bk_sum(floats(cx, 3, 4));
    bk_launch(cx, &kernels()->numbers, BK_GRID(1), BK_ANY_GROUP, bk_by_value(255),
              bk_by_value(seven), bk_by_value(4e9), bk_by_value(-(INT64_C(1) << 40)),
              bk_by_value(0.1), bk_by_value(0.1), bk_out(&all, BK_F64, BK_SHAPE(6)));
    assert_elements(all, double, 255, 7, 4e9, -0x1p40, (double)0.1F, 0.1);
    assert_elements(saxpy(2, bk_scalar(cx, BK_F32, 3), bk_scalar(cx, BK_F32, 1)), float, 7);
}

static void grids_have_three_axes(bk_context cx) {
    bk_array out;
    bk_launch(cx, &kernels()->positions, BK_GRID(4, 1, 2), BK_GRID(2, 1, 2),
              bk_out(&out, BK_I32, BK_SHAPE(2, 4)), bk_by_value(1000));
    assert_elements(out, int32_t, 0, 1, 1002, 1003, 100, 101, 1102, 1103);
    bk_launch(cx, &kernels()->positions, BK_GRID(3, 2), BK_ANY_GROUP,
              bk_out(&out, BK_I32, BK_SHAPE(2, 3)), bk_by_value(0));
    assert_elements(out, int32_t, 0, 1, 2, 10, 11, 12);
    bk_launch(cx, &kernels()->positions, BK_GRID(1, 1, 1009), BK_ANY_GROUP,
              bk_out(&out, BK_I32, BK_SHAPE(1009)), bk_by_value(0));
    assert_same_array(out, bk_mul(bk_iota(cx, BK_I32, 1009), 100));
}

static bk_array group_sums(bk_array x, int64_t group, size_t local_bytes) {
    bk_array sums;
    bk_launch(bk_context_of(x), &kernels()->sums, BK_GRID(bk_size(x)), BK_GRID(group), bk_in(x),
              bk_local(local_bytes), bk_out(&sums, BK_I32, BK_SHAPE(bk_size(x) / group)));
    return sums;
}

static void groups_share_local_memory(bk_context cx) {
    assert_elements(group_sums(bk_iota(cx, BK_I32, 192), 64, 256), int32_t, 2016, 6112, 10208);
}

static void launches_past_the_devices_limits_are_refused(bk_context cx) {
    bk_array x = bk_iota(cx, BK_I32, 1 << 16);
    bk_eval(group_sums(x, 64, 1 << 30));
    assert_error(cx, BK_ERROR_DEVICE, "bytes of local memory, not 1073741824");
    bk_eval(group_sums(x, 1 << 16, 4));
    assert_error(cx, BK_ERROR_DEVICE, "threads in a group, not 65536");
}

static void empty_arrays_and_grids_are_allowed(bk_context cx) {
    bk_array none = bk_iota(cx, BK_I32, 0), x = bk_iota(cx, BK_I32, 2), y, z;
    bk_launch(cx, &kernels()->reverse, BK_GRID(1), BK_GRID(1), bk_in(none), bk_inout(&y, x),
              bk_by_value(0));
    assert_elements(y, int32_t, 0, 1);
    bk_launch(cx, &kernels()->reverse, BK_GRID(1), BK_GRID(1), bk_inout(&y, x),
              bk_out(&z, BK_I32, BK_SHAPE(0)), bk_by_value(0));
    assert_elements(y, int32_t, 0, 1);
    assert_same_array(z, none);
    bk_launch(cx, &kernels()->swap, BK_GRID(0), BK_GRID(8), bk_inout(&y, x), bk_inout(&z, x));
    assert_elements(z, int32_t, 0, 1);
}

static void a_compile_error_has_the_log_and_loses_nothing(bk_context cx) {
    bk_scope scope = bk_enter(cx);
    bk_array x = floats(cx, 2, 3), bad = updated(&kernels()->broken, x);
    bk_array good = updated(&kernels()->negate, x);
    bk_keep(scope, x, bad, good);
    bk_sync(cx);
    assert_error(cx, BK_ERROR_COMPILE, "nonesuch");
    assert_elements(good, float, -2, -3);
    bk_eval(updated(&kernels()->negate, bk_add(bad, 1)));
    assert_error(cx, BK_ERROR_COMPILE, is_on_cuda() ? "(3)" : ":3:");
    bk_eval(bad);
    assert_error(cx, BK_ERROR_COMPILE, "kernel broken launched at");

    bk_kernel misnamed = kernels()->negate;
    misnamed.name = "absent";
    bk_eval(updated(&misnamed, x));
    assert_error(cx, BK_ERROR_COMPILE, "kernel absent");
    assert_elements(x, float, 2, 3);
}

static void hidden_parameters_are_left_to_the_driver(bk_context cx) {
    const bk_kernel *opaque = &kernels()->opaque;
    bk_status refusal = is_on_cuda() ? BK_ERROR_COMPILE : BK_ERROR_ARGUMENT;
    bk_array x = floats(cx, 1, 2), three = bk_scalar(cx, BK_F32, 3), y;
    bk_launch(cx, opaque, BK_GRID(2), BK_ANY_GROUP, bk_by_value(three), bk_inout(&y, x));
    assert_elements(y, float, 3, 6);
    bk_launch(cx, opaque, BK_GRID(2), BK_ANY_GROUP, bk_by_value(three), bk_inout(&y, x), bk_in(x));
    bk_eval(y);
    assert_error(cx, refusal, "kernel opaque");
    bk_eval(updated(opaque, x));
    assert_error(cx, refusal, "kernel opaque");
    assert_elements(x, float, 1, 2);
}

static void a_bad_index_before_a_kernel_is_reported(bk_context cx) {
    bk_array x = floats(cx, 1, 2), bad = bk_take(x, bk_full(cx, BK_I32, BK_SHAPE(2), 5), 0);
    bk_array y = updated(&kernels()->negate, updated(&kernels()->negate, bad));
    for (int attempt = 0; attempt < 2; attempt++) {
        bk_eval(y);
        assert_error(cx, BK_ERROR_INDEX, "out of range");
    }
}

static bk_array is_below_100(const bk_array *state, void *unused) {
    (void)unused;
    return bk_lt(bk_sum(state[0]), 100);
}

static void add_step(bk_array *state, void *step) {
    state[0] = saxpy(2, *(bk_array *)step, state[0]);
}

static void a_loops_body_may_launch(bk_context cx) {
    bk_array x = floats(cx, 0, 0), step = updated(&kernels()->negate, floats(cx, -0.5F, -1.5F));
    assert_int_equal(bk_while(is_below_100, add_step, &step, 1, &x, 1000), 25);
    assert_elements(x, float, 25, 75);
}

static void a_rolled_loop_may_use_a_pending_result(bk_context cx) {
    bk_array x = floats(cx, 0, 0), step = updated(&kernels()->square, floats(cx, 2, 3));
    bk_scope scope = bk_enter(cx);
    for (int i = 0; i < 100; i++) {
        x = bk_add(x, step);
        bk_keep(scope, x);
    }
    assert_elements(updated(&kernels()->negate, x), float, -400, -900);
}

static void another_back_end_refuses_until_the_device_changes(bk_context cx) {
    bk_array y = updated(&kernels()->negate, floats(cx, 2, 3));
    for (int i = 0; i < 2; i++) {
        bk_set(cx, "device", i ? "cpu" : "ref");
        bk_eval(y);
        assert_error(cx, BK_ERROR_DEVICE,
                     is_on_cuda() ? "cannot run CUDA C" : "cannot run OpenCL C");
    }
    bk_set(cx, "device", current_config()->device);
    assert_elements(y, float, -2, -3);
}

static void auto_places_only_the_kernel_on_its_back_end(bk_context cx) {
    bk_set(cx, "device", "auto");
    bk_array x = floats(cx, 1, 2);
    assert_elements(bk_add(updated(&kernels()->square, bk_add(x, 1)), x), float, 5, 11);
    assert_true(bk_launches_on(cx, "cpu") > 0);
    assert_int_equal(stats_of(cx).launches, 3);
    bk_eval(updated(&kernels()->broken, x));
    assert_error(cx, BK_ERROR_COMPILE, "nonesuch");
    bk_eval(group_sums(bk_iota(cx, BK_I32, 64), 64, 1 << 30));
    assert_error(cx, BK_ERROR_DEVICE, "no device can run this");
    assert_int_equal(stats_of(cx).fallbacks, 0);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(launches_are_lazy_and_values_immutable, CONFIGS_DRIVERS),
        ON_CONFIGS(fused_work_feeds_kernels_and_follows_them, CONFIGS_DRIVERS),
        ON_CONFIGS(one_launch_gives_several_results, CONFIGS_DRIVERS),
        ON_CONFIGS(dead_values_are_updated_in_place, CONFIGS_DRIVERS),
        ON_CONFIGS(an_array_that_is_also_read_is_copied, CONFIGS_DRIVERS),
        ON_CONFIGS(a_const_pointer_is_only_read, CONFIGS_DRIVERS),
        ON_CONFIGS(numbers_take_their_parameters_types, CONFIGS_DRIVERS),
        ON_CONFIGS(grids_have_three_axes, CONFIGS_DRIVERS),
        ON_CONFIGS(groups_share_local_memory, CONFIGS_DRIVERS),
        ON_CONFIGS(launches_past_the_devices_limits_are_refused, CONFIGS_DRIVERS),
        ON_CONFIGS(empty_arrays_and_grids_are_allowed, CONFIGS_DRIVERS),
        ON_CONFIGS(a_compile_error_has_the_log_and_loses_nothing, CONFIGS_DRIVERS),
        ON_CONFIGS(hidden_parameters_are_left_to_the_driver, CONFIGS_DRIVERS),
        ON_CONFIGS(a_bad_index_before_a_kernel_is_reported, CONFIGS_DRIVERS),
        ON_CONFIGS(a_loops_body_may_launch, CONFIGS_DRIVERS),
        ON_CONFIGS(a_rolled_loop_may_use_a_pending_result, CONFIGS_DRIVERS),
        ON_CONFIGS(another_back_end_refuses_until_the_device_changes, CONFIGS_DRIVERS),
        ON_CONFIGS(auto_places_only_the_kernel_on_its_back_end, CONFIGS_DRIVERS),
    };
    return run_device_tests(tests);
}
