/* Kernels that differ stay apart in the caches, within a process and after a restart. */
#include <spawn.h>
#include <stdio.h>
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

static void an_included_file_is_read_again(bk_context cx) {
    bool is_cuda = strncmp(current_config()->device, "cuda", 4) == 0;
    TestPath folder = temporary_folder();
    char source[2 * sizeof folder];
    snprintf(source, sizeof source, "%s {\n # include \"%s/body.h\"\n}",
             is_cuda ? "extern \"C\" __global__ void k(float *x)"
                     : "kernel void k(global float *x)",
             folder.text);
    const bk_kernel kernel = {is_cuda ? BK_CUDA_C : BK_OPENCL_C, "k", source};
    write_test_file(&folder, "body.h", "x[0] = 5;", 9);
    assert_true(gives(&kernel, cx, 5, 3));
    assert_true(gives(&kernel, cx, 5, 3));
    assert_int_equal(stats_of(cx).kernels_compiled, 1);

    write_test_file(&folder, "body.h", "x[0] = 6;", 9);
    bk_context later = bk_open(current_config()->device);
    assert_true(gives(&kernel, later, 6, 3));
    bk_close(later);
    remove_folder(&folder);
}

static void an_included_file_follows_the_working_folder(bk_context cx) {
    (void)cx;
    bool is_cuda = strncmp(current_config()->device, "cuda", 4) == 0;
    const bk_kernel kernel = {
        is_cuda ? BK_CUDA_C : BK_OPENCL_C, "k",
        is_cuda ? "extern \"C\" __global__ void k(float *x) {\n#include \"body.h\"\n}"
                : "kernel void k(global float *x) {\n#include \"body.h\"\n}"};
    TestPath start;
    assert_non_null(getcwd(start.text, sizeof start.text));
    TestPath folders[] = {temporary_folder(), temporary_folder()};
    write_test_file(&folders[0], "body.h", "x[0] = 5;", 9);
    write_test_file(&folders[1], "body.h", "x[0] = 6;", 9);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(chdir(folders[i].text), 0);
        bk_context own = bk_open(current_config()->device);
        bool is_right = gives(&kernel, own, (float)(5 + i), 3);
        bk_close(own);
        assert_int_equal(chdir(start.text), 0);
        assert_true(is_right);
    }
    remove_folder(&folders[0]);
    remove_folder(&folders[1]);
}

int main(int count, char **arguments) {
    if (count == 4)
        return launch_in_turn(arguments[1], arguments[2], arguments[3]);
    const DeviceTest tests[] = {
        ON_CONFIGS(the_cache_key_covers_the_source, CONFIGS_DRIVERS),
        ON_CONFIGS(an_included_file_is_read_again, CONFIGS_DRIVERS),
        ON_CONFIGS(an_included_file_follows_the_working_folder, CONFIGS_DRIVERS)};
    return run_device_tests(tests);
}
