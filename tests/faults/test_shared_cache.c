/* Whole processes on one kernel cache: killed, meeting damaged entries, or with a new compiler. */
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/numbers.h"
#include "os/files.h"
#include "support/support.h"

enum { PROCESSES = 16, KILLED_EVERY = 4, HANG_SECONDS = 900, MOST_ENTRY_BYTES = 1 << 24 };

/* A process's status is the number of kernels that it compiled, or one of these. */
enum { WRONG = 100, NO_DEVICE };

static const struct {
    const char *formula;
    int64_t value;
} sums[] = {{"sum(arange(1000))", 499500},
            {"max(arange(1000) ^ 5)", 999},
            {"sum(arange(1000) * arange(1000))", 332833500}};

static TestPath root, cache;

static int make_folders(void **state) {
    (void)state;
    root = temporary_folder();
    cache = path_in(&root, "cache");
    return 0;
}

static int remove_folders(void **state) {
    (void)state;
    bk_configure("cc", NULL, NULL);
    remove_folder(&root);
    return 0;
}

/* Each starts at another formula, so that it reads what others have written. */
static int compute(const char *device, int first) {
    bk_context cx = bk_open(device);
    if (bk_check(cx) != BK_OK)
        return NO_DEVICE;
    for (int i = 0; i < COUNT_OF(sums); i++) {
        int turn = (first + i) % COUNT_OF(sums);
        if (bk_integer(bk_formula_named(cx, sums[turn].formula, 0, NULL, NULL)) != sums[turn].value)
            return WRONG;
    }
    return (int)stats_of(cx).kernels_compiled;
}

static pid_t start(const char *device, int first) {
    pid_t child = fork();
    assert_true(child >= 0);
    if (child > 0)
        return child;
    alarm(HANG_SECONDS);
    signal(SIGSEGV, SIG_DFL);
    setenv("TMPDIR", root.text, 1); /* for what killed compilers leave */
    bk_configure("cache_dir", cache.text, NULL);
    _exit(compute(device, first));
}

static int compiles_of(pid_t child) {
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    if (WEXITSTATUS(status) == NO_DEVICE)
        skip_because("the device is missing");
    assert_in_range(WEXITSTATUS(status), 0, WRONG - 1);
    return WEXITSTATUS(status);
}

static size_t list_entries(glob_t *entries) {
    return glob(path_in(&cache, "*.kernel").text, 0, NULL, entries) == 0 ? entries->gl_pathc : 0;
}

static bool has_ended(pid_t child) {
    siginfo_t end = {0};
    return waitid(P_PID, (id_t)child, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid;
}

/* Returns whether it died of the signal, and not of having finished. */
static bool kill_at(pid_t child, size_t entry_count) {
    for (bool is_time = false; !is_time && !has_ended(child); usleep(1000)) {
        glob_t entries = {0};
        is_time = list_entries(&entries) >= entry_count;
        globfree(&entries);
    }
    kill(child, SIGKILL);
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(status == SIGKILL || (WIFEXITED(status) && WEXITSTATUS(status) != WRONG));
    return status == SIGKILL;
}

/* Returns the number of kernels that those who were left alive compiled. */
static int run_crowd(const char *device, bool with_killing) {
    pid_t children[PROCESSES];
    for (int i = 0; i < PROCESSES; i++)
        children[i] = start(device, i);
    int killed = 0, compiled = 0;
    for (int i = 0; with_killing && i < PROCESSES; i += KILLED_EVERY)
        killed += kill_at(children[i], (size_t)(i / KILLED_EVERY));
    for (int i = 0; i < PROCESSES; i++)
        compiled += with_killing && i % KILLED_EVERY == 0 ? 0 : compiles_of(children[i]);
    assert_true(killed > 0 || !with_killing);
    return compiled;
}

/* The first entry becomes a sound one of another key, and the others are cut or get a wrong bit. */
static void damage_entries(void) {
    glob_t entries = {0};
    size_t count = list_entries(&entries);
    assert_true(count >= COUNT_OF(sums));
    for (size_t i = 0; i < count; i++) {
        size_t bytes = 0;
        char *data = file_read(entries.gl_pathv[i ? i : 1], MOST_ENTRY_BYTES, &bytes);
        assert_non_null(data);
        if (i % 2)
            bytes /= 2;
        else if (i > 0)
            data[bytes / 2] ^= 1;
        write_test_file(&cache, basename(entries.gl_pathv[i]), data, bytes);
        free(data);
    }
    globfree(&entries);
}

static void crowd_on(const char *device) {
    assert_true(run_crowd(device, true) > 0);
    assert_int_equal(compiles_of(start(device, 0)), 0);
    damage_entries();
    assert_true(run_crowd(device, false) >= COUNT_OF(sums));
    assert_int_equal(compiles_of(start(device, 0)), 0);
}

static void sixteen_processes_share_it_on_cpu(void **state) {
    (void)state;
    crowd_on("cpu");
}

static void sixteen_processes_share_it_on_opencl(void **state) {
    (void)state;
    if (!wants_large_tests())
        skip_because("it takes long; set BECK_TEST_LARGE=1");
    crowd_on("opencl:0");
}

/* Both scripts have one path, one size and one version. */
static void install_compiler(const char *script) {
    TestPath path = write_test_file(&root, "cc", script, strlen(script));
    assert_int_equal(chmod(path.text, 0700), 0);
    assert_int_equal(bk_configure("cc", path.text, NULL), BK_OK);
}

static void a_replaced_compiler_inherits_no_kernel(void **state) {
    (void)state;
    install_compiler("#!/bin/sh\nexec cc \"$@\" -O1\n");
    int compiled = compiles_of(start("cpu", 0));
    assert_true(compiled >= COUNT_OF(sums));
    assert_int_equal(compiles_of(start("cpu", 0)), 0);
    install_compiler("#!/bin/sh\nexec cc \"$@\" -O2\n");
    assert_int_equal(compiles_of(start("cpu", 0)), compiled);
}

#define FOLDER_TEST(test) cmocka_unit_test_setup_teardown(test, make_folders, remove_folders)

int main(void) {
    const struct CMUnitTest tests[] = {FOLDER_TEST(sixteen_processes_share_it_on_cpu),
                                       FOLDER_TEST(sixteen_processes_share_it_on_opencl),
                                       FOLDER_TEST(a_replaced_compiler_inherits_no_kernel)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
