/* What only a machine with an NVIDIA GPU can show. */
#include "runtime/devices/device.h"
#include "scheduler/fixture.h"

#include <string.h>

enum { SIDE = 512, LARGE = 1 << 27, MEDIUM = 1 << 22 };

static const char *gpu_on(const char *platform) {
    bk_device_info info;
    for (int i = 0; bk_device_at(i, &info); i++)
        if (info.enabled && strcmp(info.platform, platform) == 0)
            return info.id;
    skip_for_lack_of(strcmp(platform, "CUDA") == 0 ? "a CUDA device" : "NVIDIA's OpenCL");
}

static bk_array large_work(bk_context cx) {
    return bk_sum(bk_sqrt(bk_uniform(cx, bk_seed(1), BK_F32, BK_SHAPE(LARGE))));
}

static void auto_puts_large_work_on_the_gpu(void) {
    bk_context cx = open_quietly("auto");
    assert_all(advance(host_floats(cx, 100, 0)), 1);
    assert_false(backend_is_listed(&cuda_backend));
    bk_array sum = large_work(cx);
    bk_eval(sum);
    bool has_listed_opencl = backend_is_listed(&opencl_backend);
    const char *gpu = gpu_on("CUDA");
    assert_string_equal(bk_location(sum), gpu);
    assert_false(has_listed_opencl);
    assert_int_equal(stats_of(cx).fallbacks, 0);

    bk_context host = open_quietly("cpu");
    assert_same_array(sum, large_work(host));
    bk_close(host);
    bk_close(cx);
}

static void a_long_loop_moves_to_the_gpu_once(void) {
    const char *gpu = gpu_on("CUDA");
    bk_context cx = open_quietly("auto");
    bk_array x = host_floats(cx, MEDIUM, 0);
    for (int i = 0; i < 5000; i++)
        x = advance(x);
    assert_true(bk_launches_on(cx, "cpu") > 0);
    assert_string_equal(bk_location(x), gpu);
    assert_int_equal(stats_of(cx).bytes_to_device, MEDIUM * sizeof(float));
    assert_all(x, 5000);
    bk_close(cx);
}

/* Each stage runs on the next of `devices`. */
static bk_array relay(bk_context cx, int count, const char *const *devices) {
    bk_array x = sample_array(cx, BK_F32, BK_SHAPE(SIDE, SIDE), SAMPLE_MODERATE, 1);
    for (int stage = 0; stage < 12; stage++) {
        bk_scope scope = bk_enter(cx);
        bk_pin(scope, devices[stage % count]);
        bk_array y = stage % 4 == 0   ? bk_div(bk_matmul(x, bk_transpose(x)), SIDE)
                     : stage % 4 == 1 ? bk_sin(bk_add(x, bk_sum(x, 0)))
                     : stage % 4 == 2 ? bk_sub(bk_cumsum(x, 1), bk_sort(x, 1))
                                      : bk_tanh(bk_div(x, bk_add(bk_abs(bk_roll(x, 1, 0)), 1)));
        x = bk_leave(scope, y);
        assert_true(bk_is_on(x, devices[stage % count]));
    }
    return x;
}

static void arrays_pass_among_cuda_opencl_and_cpu_unchanged(void) {
    const char *const devices[] = {gpu_on("CUDA"), gpu_on("NVIDIA"), "cpu"};
    bk_context cx = open_quietly("auto"), ref = open_ref();
    assert_same_array(relay(cx, 3, devices), relay(ref, 1, (const char *[]){"ref"}));
    for (int i = 0; i < 3; i++)
        assert_true(bk_launches_on(cx, devices[i]) >= 4);
    assert_int_equal(bk_launches_on(cx, "ref"), 0);
    bk_close(ref);
    bk_close(cx);
}

static void a_memory_limit_evicts_from_the_gpu(void) {
    const char *gpu = gpu_on("CUDA");
    use_device_file("@g@CUDA @g MemoryLimit=40M");
    bk_context cx = open_quietly(gpu);
    bk_array arrays[5];
    for (int round = 0; round < 3; round++)
        for (int i = 0; i < COUNT_OF(arrays); i++)
            arrays[i] = advance(round ? arrays[i] : host_floats(cx, MEDIUM, (float)i));
    assert_true(stats_of(cx).evictions >= 13);
    for (int i = 0; i < COUNT_OF(arrays); i++)
        assert_all(arrays[i], (float)i + 3);
    bk_close(cx);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ISOLATED(auto_puts_large_work_on_the_gpu),
        ISOLATED(a_long_loop_moves_to_the_gpu_once),
        ISOLATED(arrays_pass_among_cuda_opencl_and_cpu_unchanged),
        ISOLATED(a_memory_limit_evicts_from_the_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
