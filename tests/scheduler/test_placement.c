/* Where `auto` puts work. PoCL stands in for a GPU, and the estimates read no clock. */
#include "scheduler/pocl.h"

enum { TINY = 64, MEDIUM = 1 << 18, LARGE = 1 << 25 };

static const char host_and_pocl[] = "@c@HOST @p@POCL @c FP64 @p FP64";

static bk_context open_auto(void) {
    bk_context cx = open_quietly("auto");
    bk_set(cx, "threads", "1");
    return cx;
}

static bk_array large_work(bk_context cx) {
    bk_array x = bk_uniform(cx, bk_seed(1), BK_F32, BK_SHAPE(LARGE));
    return bk_sum(x);
}

static bool has_loaded_a_driver(void) {
    return backend_is_listed(&cuda_backend) || backend_is_listed(&opencl_backend);
}

static void small_work_loads_no_driver_and_large_work_does(void) {
    bk_context cx = open_auto();
    bk_array x = host_floats(cx, 2000, 0);
    for (int i = 0; i < 20000; i++)
        x = advance(x);
    assert_all(x, 20000);
    assert_int_equal(bk_launches_on(cx, "cpu"), 20000);
    assert_int_equal(stats_of(cx).bytes_to_device + stats_of(cx).bytes_from_device, 0);
    assert_false(has_loaded_a_driver());

    assert_int_equal(bk_eval(large_work(cx)), BK_OK);
    assert_true(has_loaded_a_driver());
    bk_close(cx);
}

static void a_file_without_gpus_loads_no_driver(void) {
    use_device_file("@c@HOST");
    bk_context cx = open_auto();
    assert_int_equal(bk_eval(large_work(cx)), BK_OK);
    assert_false(has_loaded_a_driver());
    bk_close(cx);
}

static void large_work_goes_to_a_gpu_but_not_to_an_opencl_cpu(void) {
    pocl_device(0);
    use_device_file("%s", host_and_pocl);
    bk_context cx = open_auto();
    bk_set(cx, "threads", "1024");
    bk_array on_host = large_work(cx);
    bk_eval(on_host);
    assert_string_equal(bk_location(on_host), "host");

    const char *gpu = pretend_gpu(0)->info.id;
    bk_array on_gpu = large_work(cx);
    assert_string_equal(bk_location(on_gpu), "pending");
    bk_eval(on_gpu);
    assert_string_equal(bk_location(on_gpu), gpu);
    assert_false(bk_is_on(on_gpu, "host"));
    assert_same_array(on_gpu, on_host);
    assert_true(bk_is_on(on_gpu, "host") && bk_is_on(on_gpu, gpu));
    bk_close(cx);
}

static void a_long_loop_moves_once(void) {
    const char *gpu = pretend_gpu(0)->info.id;
    use_device_file("%s", host_and_pocl);
    bk_context cx = open_auto();
    bk_array x = host_floats(cx, MEDIUM, 0);
    int steps = 0;
    for (; steps < 10000 && bk_launches_on(cx, gpu) == 0; steps++)
        x = advance(x);
    /* Each step would have saved about 130 us of the 0.3 s that starting takes. */
    assert_in_range(steps, 1500, 3500);

    uint64_t on_host = bk_launches_on(cx, "cpu");
    for (int i = 0; i < 300; i++, steps++) {
        x = advance(x);
        bk_eval(bk_add(bk_slice(x, BK_RANGE(0, TINY)), 1));
    }
    assert_int_equal(bk_launches_on(cx, "cpu"), on_host);
    assert_int_equal(stats_of(cx).bytes_to_device, MEDIUM * sizeof(float));
    assert_int_equal(stats_of(cx).bytes_from_device, 0);
    assert_all(x, (float)steps);
    bk_close(cx);
}

static void streamed_data_stays_on_the_host(void) {
    const char *gpu = pretend_gpu(0)->info.id;
    use_device_file("%s", host_and_pocl);
    bk_close(open_quietly(gpu));
    bk_context cx = open_auto();
    for (int i = 0; i < 100; i++) {
        bk_scope scope = bk_enter(cx);
        assert_true(bk_value(bk_sum(host_floats(cx, MEDIUM, 1))) == MEDIUM);
        bk_discard(scope);
    }
    assert_int_equal(bk_launches_on(cx, gpu), 0);

    /* The same work on one array soon repays sending it to a device that is open. */
    bk_array x = host_floats(cx, MEDIUM, 1);
    for (int i = 0; i < 10; i++)
        assert_true(bk_value(bk_sum(x)) == MEDIUM);
    assert_string_equal(bk_location(x), gpu);
    bk_close(cx);
}

static void priority_comes_before_cost(void) {
    const char *first = pocl_device(0)->info.id, *second = pocl_device(1)->info.id;
    use_device_file("%s @b@POCL basic @b Priority=1", host_and_pocl);
    bk_context cx = open_auto();
    bk_array x = advance(host_floats(cx, TINY, 0));
    assert_string_equal(bk_location(x), second);
    use_device_file("@c@HOST @p@POCL pthread @c Priority=-1");
    x = advance(x);
    assert_string_equal(bk_location(x), first);
    use_device_file("%s @c Priority=1", host_and_pocl);
    x = advance(x);
    assert_string_equal(bk_location(x), "host");
    assert_all(x, 3);
    bk_close(cx);
}

static void work_follows_its_data_and_avoids_a_crowd(void) {
    Device *gpus[] = {pretend_gpu(0), pretend_gpu(1)};
    use_device_file("@p@POCL");
    bk_close(open_quietly(gpus[0]->info.id));
    bk_close(open_quietly(gpus[1]->info.id));
    for (int i = 0; i < 2; i++) {
        bk_context cx = open_quietly(gpus[i]->info.id);
        bk_array x = advance(host_floats(cx, MEDIUM, 0));
        bk_set(cx, "device", "auto");
        assert_string_equal(bk_location(advance(x)), gpus[i]->info.id);
        bk_close(cx);

        cx = open_auto();
        gpus[i]->occupants++;
        assert_string_equal(bk_location(advance(host_floats(cx, MEDIUM, 0))), gpus[1 - i]->info.id);
        gpus[i]->occupants--;
        bk_close(cx);
    }
}

static void f64_passes_over_a_gpu_without_it(void) {
    Device *gpu = pretend_gpu(0);
    gpu->info.target.has_f64 = false;
    use_device_file("@c@HOST @p pthread @c FP64 @p FP64 Priority=1");
    bk_context cx = open_auto();
    assert_string_equal(bk_location(advance(host_floats(cx, TINY, 0))), gpu->info.id);
    assert_string_equal(bk_location(advance(bk_iota(cx, BK_F64, TINY))), "host");
    bk_set(cx, "device", gpu->info.id);
    bk_eval(bk_iota(cx, BK_F64, TINY));
    assert_error(cx, BK_ERROR_DEVICE, "has no f64");
    bk_close(cx);
}

static void a_pin_lasts_as_long_as_its_scope(void) {
    const char *device = pocl_device(0)->info.id;
    bk_context cx = open_quietly("cpu");
    bk_scope outer = bk_enter(cx);
    bk_array before = bk_add(host_floats(cx, TINY, 0), 1);
    bk_keep(outer, before);

    bk_scope pinned = bk_enter(cx);
    assert_int_equal(bk_pin(pinned, device), BK_OK);
    assert_string_equal(bk_location(before), "host");
    bk_scope inner = bk_enter(cx);
    bk_pin(pinned, "cpu");
    assert_error(cx, BK_ERROR_HANDLE, "innermost");
    bk_pin(inner, "opencl:99");
    assert_error(cx, BK_ERROR_DEVICE, "opencl:99");
    bk_pin(inner, "ref");
    bk_array x = bk_leave(inner, bk_add(before, 1));
    assert_int_equal(bk_launches_on(cx, "ref"), 1);
    x = bk_leave(pinned, bk_add(bk_mul(x, 1), 1));
    assert_string_equal(bk_location(x), device);
    assert_string_equal(bk_location(x = advance(x)), "host");

    bk_pin(bk_enter(cx), device);
    x = bk_add(bk_mul(x, 1), 1);
    bk_keep(outer, x); /* closes the pinned scope */
    assert_string_equal(bk_location(x), device);
    assert_string_equal(bk_location(x = advance(x)), "host");
    assert_all(x, 6);
    bk_pin(outer, device);
    assert_int_equal(bk_close(cx), BK_OK);
}

static void a_missing_compiler_is_told_once(void) {
    bk_configure("cc", "/no/such/compiler", NULL);
    use_device_file("@c@HOST");
    capture_begin();
    uint64_t fallbacks = 0;
    for (int i = 0; i < 2; i++) {
        bk_context cx = open_auto();
        assert_all(advance(advance(host_floats(cx, TINY, 0))), 2);
        fallbacks += stats_of(cx).fallbacks;
        bk_close(cx);
    }
    assert_int_equal(occurrences(capture_end(), "'/no/such/compiler' cannot be run"), 1);
    assert_int_equal(fallbacks, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ISOLATED(small_work_loads_no_driver_and_large_work_does),
        ISOLATED(a_file_without_gpus_loads_no_driver),
        ISOLATED(large_work_goes_to_a_gpu_but_not_to_an_opencl_cpu),
        ISOLATED(a_long_loop_moves_once),
        ISOLATED(streamed_data_stays_on_the_host),
        ISOLATED(priority_comes_before_cost),
        ISOLATED(work_follows_its_data_and_avoids_a_crowd),
        ISOLATED(f64_passes_over_a_gpu_without_it),
        ISOLATED(a_pin_lasts_as_long_as_its_scope),
        ISOLATED(a_missing_compiler_is_told_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
