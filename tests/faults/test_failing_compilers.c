/* A compiler that aborts, crashes, exits or hangs is an error, and the next compile works. */
#include <stdio.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "faults/faults.h"
#include "support/support.h"

static const struct {
    const char *name, *words;
} faults[] = {{"abort", "was killed by signal 6"},
              {"crash", "was killed by signal 11"},
              {"hang", "was stopped by the watchdog after 1 s"},
              {"exit", "exited with status 0"}};

static FaultyOpencl *layer;

/* NULL mends the compiler. */
static void set_fault(const char *fault) {
    int seconds = fault && fault[0] == 'h' ? 1 : 300;
    char text[256];
    snprintf(text, sizeof text,
             "#device_definition\n@First@POCL\n@Second@HOST\n#device_settings\n"
             "@First Priority=9 Watchdog=%d\n@Second Watchdog=%d\n",
             seconds, seconds);
    assert_int_equal(bk_configure_devices(text, NULL, NULL), BK_OK);
    setenv("FAULT_BUILD", fault ? fault : "", 1);
}

static bk_context open_faulty(const char *device) {
    set_fault(NULL);
    bk_context cx = bk_open(device);
    bk_on_error(cx, NULL, NULL);
    if (bk_check(cx) != BK_OK || (!layer && device[0] != 'c'))
        skip_because("there is no %s, or the loader takes no layers", device);
    return cx;
}

static int64_t sum_below(bk_context cx, bk_dtype type) {
    return bk_integer(bk_sum(bk_iota(cx, type, 1000)));
}

static void check_faults(const char *device, const char *compiler, int count) {
    bk_context cx = open_faulty(device);
    for (int i = 0; i < count; i++) {
        set_fault(faults[i].name);
        sum_below(cx, BK_I32);
        char words[256];
        snprintf(words, sizeof words, "%s %s", compiler, faults[i].words);
        assert_error(cx, BK_ERROR_COMPILE, words);
    }
    set_fault(NULL);
    assert_int_equal(sum_below(cx, BK_I32), 499500);
    bk_close(cx);
}

/* For a program, to exit is no fault. */
static void the_c_compiler_fails_cleanly(void **state) {
    (void)state;
    check_faults("cpu", "faulty_cc.sh", COUNT_OF(faults) - 1);
}

static void opencls_compiler_fails_cleanly(void **state) {
    (void)state;
    check_faults("opencl:0", "OpenCL's compiler", COUNT_OF(faults));
    assert_int_equal(layer->source_builds, 0);
}

static void a_users_kernel_fails_with_the_compilers_last_words(void **state) {
    (void)state;
    static const bk_kernel kernel = {BK_OPENCL_C, "one",
                                     "__kernel void one(__global int *x) { *x = 1; }"};
    bk_context cx = open_faulty("opencl:0");
    set_fault("abort");
    bk_array x;
    bk_launch(cx, &kernel, BK_GRID(1), BK_GRID(1), bk_out(&x, BK_I32, BK_SHAPE(1)));
    bk_integer(x);
    assert_error(cx, BK_ERROR_COMPILE, "told to abort");
    bk_close(cx);
}

static void auto_moves_on(void **state) {
    (void)state;
    for (int i = 0; i < COUNT_OF(faults); i++) {
        bk_context cx = open_faulty("auto");
        set_fault(faults[i].name);
        assert_int_equal(sum_below(cx, BK_U32), 499500);
        assert_true(stats_of(cx).fallbacks > 0);
        bk_close(cx);
    }
}

/* A server would not get the driver that the program has. */
static void a_changed_environment_leaves_the_compile_to_the_program(void **state) {
    (void)state;
    bk_context cx = open_faulty("opencl:0");
    unsetenv("OPENCL_LAYERS");
    assert_int_equal(bk_integer(bk_max(bk_iota(cx, BK_I32, 1000))), 999);
    setenv("OPENCL_LAYERS", faulty_opencl_path, 1);
    assert_true(layer->source_builds > 0);
    bk_close(cx);
}

int main(void) {
    TestPath cache = temporary_folder();
    bk_configure("cache_dir", cache.text, NULL);
    bk_configure("cc", faulty_cc_path, NULL);
    layer = faulty_opencl_install();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_c_compiler_fails_cleanly),
        cmocka_unit_test(opencls_compiler_fails_cleanly),
        cmocka_unit_test(a_users_kernel_fails_with_the_compilers_last_words),
        cmocka_unit_test(auto_moves_on),
        cmocka_unit_test(a_changed_environment_leaves_the_compile_to_the_program)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove_folder(&cache);
    return failures != 0;
}
