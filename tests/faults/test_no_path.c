/*
 * A program with no PATH, as under a service manager. Compilers need a linker, and PoCL aborts the
 * process in which it finds none, so these cases also show that it links nothing in the program.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/compile_server.h"
#include "backend/fixture.h"
#include "support/support.h"

enum { WIDE = 70000 };

typedef struct {
    const char *device;
    TestPath cache, drivers_cache;
    bool is_warm;
} Run;

static void count_server(int process, void *count) {
    (void)process;
    ++*(int *)count;
}

static bk_context open_bare(const Run *run) {
    clearenv();
    setenv("POCL_CACHE_DIR", run->drivers_cache.text, 1);
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    bk_configure("cache_dir", run->cache.text, NULL);
    bk_configure("verify", "off", NULL);
    return bk_open(run->device);
}

/* The launch is not in the shape that any kernel's own binary has code for. */
static int32_t last_of_wide_launch(bk_context cx) {
    static const bk_kernel kernel = {
        BK_OPENCL_C, "count",
        "__kernel void count(__global int *x) { x[get_global_id(0)] = get_global_id(0); }"};
    static int32_t counted[WIDE];
    bk_array x;
    bk_launch(cx, &kernel, BK_GRID(WIDE), BK_ANY_GROUP, bk_out(&x, BK_I32, BK_SHAPE(WIDE)));
    bk_read(x, counted, sizeof counted);
    return counted[WIDE - 1];
}

static bool computes(const void *argument) {
    const Run *run = argument;
    bool is_opencl = strcmp(run->device, "cpu") != 0;
    bk_context cx = open_bare(run);
    assert_elements(bk_mul(bk_iota(cx, BK_I32, 3), 7), int32_t, 0, 7, 14);
    if (is_opencl)
        assert_int_equal(last_of_wide_launch(cx), WIDE - 1);
    int servers = 0;
    compile_servers_visit(count_server, &servers);
    assert_int_equal(stats_of(cx).kernels_compiled > 0, !run->is_warm);
    assert_int_equal(servers > 0, is_opencl && !run->is_warm);
    return stats_of(cx).fallbacks == 0 && bk_close(cx) == BK_OK;
}

/* The second run has Beck's cache, but has lost the driver's. */
static void run_cold_then_warm(const char *device) {
    Run run = {.device = device, .cache = temporary_folder()};
    for (int is_warm = 0; is_warm < 2; is_warm++) {
        run.is_warm = is_warm;
        run.drivers_cache = temporary_folder();
        assert_in_child(computes, &run);
        remove_folder(&run.drivers_cache);
    }
    remove_folder(&run.cache);
}

static void the_cpu_computes(void **state) {
    (void)state;
    if (access("/usr/bin/cc", X_OK) != 0)
        skip_because("there is no /usr/bin/cc");
    run_cold_then_warm("cpu");
}

static void opencl_computes(void **state) {
    (void)state;
    if (access("/etc/OpenCL/vendors/pocl.icd", R_OK) != 0)
        skip_because("PoCL is not installed");
    run_cold_then_warm("opencl:0");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_cpu_computes),
                                       cmocka_unit_test(opencl_computes)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
