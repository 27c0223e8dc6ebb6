/* The cpu back end's dealings with the C compiler, and its thread pool. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "backend/cpu/pool.h"
#include "base/numbers.h"
#include "fixture.h"
#include "support/folders.h"

static bk_error error;
static TestPath folder;

static int make_folder(void **state) {
    (void)state;
    folder = temporary_folder();
    return 0;
}

static int clean_up(void **state) {
    (void)state;
    remove_folder(&folder);
    return settings_configure("cc", NULL, &error) ? 0 : -1;
}

/* Its name would be ruinous in a shell. */
static void use_compiler(const char *script) {
    TestPath path = write_test_file(&folder, "my cc; $(false) [x]", script, strlen(script));
    assert_int_equal(chmod(path.text, 0700), 0);
    assert_succeeds(settings_configure("cc", path.text, &error), &error);
}

static bool compile_affine(int watchdog_seconds) {
    DeviceInfo info = first_device(&cpu_backend);
    Driver *driver = cpu_backend.open(&info, &(Hash){0}, &error);
    assert_succeeds(driver, &error);
    CompileJob job = affine_job(DIALECT_C);
    job.watchdog_seconds = watchdog_seconds;
    Binary binary = {0};
    bool compiled = cpu_backend.compile(driver, &job, &binary, &error);
    free(binary.data);
    cpu_backend.close(driver);
    return compiled;
}

static bool misses_a_compiler(const void *argument) {
    setenv("PATH", argument, 1);
    unsetenv("BECK_CC");
    DeviceInfo info = first_device(&cpu_backend);
    return !info.usable && strstr(info.reason, "no C compiler") && strstr(info.reason, "install");
}

static void says_which_compiler_it_lacks(void **state) {
    (void)state;
    assert_in_child(misses_a_compiler, folder.text);
    assert_succeeds(settings_configure("cc", "gcc -O2", &error), &error);
    DeviceInfo info = first_device(&cpu_backend);
    assert_false(info.usable);
    assert_non_null(strstr(info.reason, "'gcc -O2'"));
}

static void identity_changes_with_the_compilers_file(void **state) {
    (void)state;
    use_compiler("#!/bin/sh\nexec cc \"$@\"\n");
    assert_succeeds(compile_affine(60), &error);
    Hash before = current_identity(&cpu_backend);
    assert_true(hash_equal(current_identity(&cpu_backend), before));
    use_compiler("#!/bin/sh\nexec cc \"$@\" -ffast-math\n");
    assert_false(hash_equal(current_identity(&cpu_backend), before));
}

static void reports_how_a_compiler_ended(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"#!/bin/sh\necho error: no room; exit 3\n", "status 3:\nerror: no room"},
        {"#!/bin/sh\nkill -KILL $$\n", "signal 9"},
        {"#!/bin/sh\n", "wrote no shared object"},
        {"#!/bin/sh\nsleep 100\n", "watchdog"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        use_compiler(cases[i][0]);
        assert_fails(compile_affine(i == COUNT_OF(cases) - 1 ? 1 : 60), &error, BK_ERROR_COMPILE,
                     cases[i][1]);
    }
}

static void count_visit(const Word *arguments, int64_t group, int64_t groups) {
    atomic_int *visits = (atomic_int *)arguments[0].memory;
    visits[group] += groups == (int64_t)arguments[1].bits;
}

static void the_pool_runs_each_group_once(void **state) {
    (void)state;
    ThreadPool *pool = thread_pool_new();
    assert_non_null(pool);
    for (int round = 0; round < 400; round++) {
        atomic_int visits[101] = {0};
        int groups = 1 + round * 7 % 100;
        Word arguments[] = {{(Memory *)visits}, {.bits = (uint64_t)groups}};
        thread_pool_run(pool, count_visit, arguments, groups, 1 + round % 7);
        for (int i = 0; i < COUNT_OF(visits); i++)
            assert_int_equal(visits[i], i < groups);
    }
    thread_pool_free(pool);
}

#define FOLDER_TEST(test) cmocka_unit_test_setup_teardown(test, make_folder, clean_up)

int main(void) {
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(says_which_compiler_it_lacks),
        FOLDER_TEST(identity_changes_with_the_compilers_file),
        FOLDER_TEST(reports_how_a_compiler_ended),
        cmocka_unit_test(the_pool_runs_each_group_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
