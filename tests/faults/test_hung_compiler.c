/* A compiler that never returns is an error once the device file's Watchdog has run out. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/errand.h"
#include "faults/faults.h"
#include "support/support.h"

static FaultyOpencl *layer;

static void set_watchdog(const char *seconds) {
    char text[256];
    snprintf(text, sizeof text,
             "#device_definition\n@First@POCL\n@Second@HOST\n#device_settings\n"
             "@First Priority=9 Watchdog=%s\n@Second Watchdog=%s\n",
             seconds, seconds);
    assert_int_equal(bk_configure_devices(text, NULL, NULL), BK_OK);
}

static bk_context open_with_hanging_compiler(const char *device) {
    set_watchdog("1");
    bk_context cx = bk_open(device);
    bk_on_error(cx, NULL, NULL);
    if (bk_check(cx) != BK_OK || (!layer && device[0] != 'c'))
        skip_because("there is no %s, or the loader takes no layers", device);
    setenv("FAULT_BUILD", "hang", 1);
    return cx;
}

static void mend_compiler(void) {
    unsetenv("FAULT_BUILD");
    set_watchdog("300");
}

/* Their threads then find that nobody waits, and must clean up by themselves. */
static void let_abandoned_builds_end(void) {
    while (errands_remain()) {
        layer->hung_builds = 0;
        usleep(1000);
    }
}

static int64_t sum_below(bk_context cx, bk_dtype type) {
    return bk_integer(bk_sum(bk_iota(cx, type, 1000)));
}

static void the_c_compiler_is_stopped(void **state) {
    (void)state;
    bk_context cx = open_with_hanging_compiler("cpu");
    sum_below(cx, BK_I32);
    assert_error(cx, BK_ERROR_COMPILE, "stopped by the watchdog after 1 s");
    mend_compiler();
    assert_int_equal(sum_below(cx, BK_I32), 499500);
    bk_close(cx);
}

static void opencls_compiler_is_abandoned(void **state) {
    (void)state;
    bk_context cx = open_with_hanging_compiler("opencl:0");
    long objects = layer->live_objects;
    sum_below(cx, BK_I32);
    assert_error(cx, BK_ERROR_COMPILE, "abandoned by the watchdog after 1 s");
    assert_true(errands_remain());
    mend_compiler();
    let_abandoned_builds_end();
    assert_in_range(layer->live_objects, objects, objects + 2); /* the context and queue, at most */
    assert_int_equal(sum_below(cx, BK_I32), 499500);
    bk_close(cx);
}

/* The build is left hanging, so the process's exit is tested too. */
static void auto_moves_on(void **state) {
    (void)state;
    bk_context cx = open_with_hanging_compiler("auto");
    assert_int_equal(sum_below(cx, BK_U32), 499500);
    assert_true(stats_of(cx).fallbacks > 0 && errands_remain());
    mend_compiler();
    bk_close(cx);
}

int main(void) {
    TestPath cache = temporary_folder();
    bk_configure("cache_dir", cache.text, NULL);
    bk_configure("cc", faulty_cc_path, NULL);
    layer = faulty_opencl_install();
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_c_compiler_is_stopped),
                                       cmocka_unit_test(opencls_compiler_is_abandoned),
                                       cmocka_unit_test(auto_moves_on)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove_folder(&cache);
    return failures != 0;
}
