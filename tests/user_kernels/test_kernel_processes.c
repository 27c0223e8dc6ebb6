/* Two kernels of one name stay apart in the caches, within a process and after a restart. */
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "user_kernels/kernels.h"

enum { WRONG = 99 };

static bool gives(const bk_kernel *kernel, bk_context cx, float first, float second) {
    float found[2];
    return bk_read(updated(kernel, floats(cx, 2, 3)), found, sizeof found) == BK_OK &&
           found[0] == first && found[1] == second;
}

/* Launches a kernel for each letter, and returns how many had to be compiled. */
static int launch_in_turn(const char *device, const char *cache, const char *letters) {
    const Kernels *kernels = strncmp(device, "cuda", 4) == 0 ? &cuda_kernels : &opencl_kernels;
    bool is_right = bk_configure("cache_dir", cache, NULL) == BK_OK;
    bk_context cx = bk_open(device);
    for (; *letters; letters++)
        is_right &= *letters == 'n' ? gives(&kernels->negate, cx, -2, -3)
                                    : gives(&kernels->square, cx, 4, 9);
    bk_stats stats;
    bk_get_stats(cx, &stats);
    return bk_close(cx) == BK_OK && is_right ? (int)stats.kernels_compiled : WRONG;
}

static int compiles_in_new_process(const TestPath *cache, const char *letters) {
    const char *arguments[] = {"/proc/self/exe", current_config()->device, cache->text, letters,
                               NULL};
    pid_t child;
    int status = 0;
    assert_int_equal(posix_spawn(&child, arguments[0], NULL, NULL, (char **)arguments, environ), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void the_cache_key_covers_the_source(bk_context cx) {
    (void)cx;
    TestPath cache = temporary_folder();
    assert_int_equal(compiles_in_new_process(&cache, "n"), 1);
    assert_int_equal(compiles_in_new_process(&cache, "sns"), 1);
    assert_int_equal(compiles_in_new_process(&cache, "nsn"), 0);
    remove_folder(&cache);
}

int main(int count, char **arguments) {
    if (count == 4)
        return launch_in_turn(arguments[1], arguments[2], arguments[3]);
    const DeviceTest tests[] = {ON_CONFIGS(the_cache_key_covers_the_source, CONFIGS_DRIVERS)};
    return run_device_tests(tests);
}
