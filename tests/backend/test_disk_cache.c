#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/numbers.h"
#include "beck/context.h"
#include "fixture.h"
#include "os/files.h"
#include "runtime/cache/disk_cache.h"
#include "support/folders.h"

enum { ENTRY_BYTES = 20000, NOBODY = 65534 };

static TestPath folder;

static void use_folder(const char *path) {
    assert_int_equal(bk_configure("cache_dir", path, NULL), BK_OK);
}

static int make_folder(void **state) {
    (void)state;
    folder = temporary_folder();
    use_folder(folder.text);
    return 0;
}

static int clean_up(void **state) {
    (void)state;
    chmod(folder.text, 0700);
    remove_folder(&folder);
    return bk_configure("cache_mib", NULL, NULL) != BK_OK;
}

/* Sixteen numbers in a row fall in different shares of the cache. */
static Hash key_of(int number) {
    return (Hash){.low = (uint64_t)number, .high = (uint64_t)number << 60};
}

static TestPath file_of(int number) {
    char name[64];
    snprintf(name, sizeof name, "%016" PRIx64 "%016" PRIx64 ".kernel", key_of(number).high,
             key_of(number).low);
    return path_in(&folder, name);
}

static Binary content_of(int number) {
    static char data[ENTRY_BYTES];
    for (int i = 0; i < ENTRY_BYTES; i++)
        data[i] = (char)(i * (2 * number + 1) + number / 128);
    return (Binary){data, sizeof data};
}

static void put(int number) {
    Binary content = content_of(number);
    disk_cache_put(key_of(number), &content);
}

/* A hit with the wrong content fails the test. */
static bool has(int number) {
    Binary found;
    if (!disk_cache_get(key_of(number), &found))
        return false;
    assert_int_equal(found.bytes, ENTRY_BYTES);
    assert_true(memcmp(found.data, content_of(number).data, ENTRY_BYTES) == 0);
    free(found.data);
    return true;
}

static bk_cache_info describe(void) {
    bk_cache_info info;
    assert_int_equal(bk_cache_describe(&info, NULL), BK_OK);
    return info;
}

static void makes_a_private_folder_for_the_first_entry(void **state) {
    (void)state;
    TestPath nested = path_in(&folder, "a/b c/beck");
    use_folder(nested.text);
    assert_false(has(1));
    assert_string_equal(describe().problem, "");
    assert_int_equal(bk_cache_clear(NULL), BK_OK);
    assert_int_equal(access(nested.text, F_OK), -1);
    put(1);
    assert_true(has(1));
    assert_false(has(2));
    struct stat status;
    assert_int_equal(stat(nested.text, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0700);
}

static bool follows_the_variables(const void *argument) {
    (void)argument;
    use_folder(NULL);
    unsetenv("BECK_CACHE_DIR");
    setenv("HOME", folder.text, 1);
    setenv("XDG_CACHE_HOME", path_in(&folder, "xdg").text, 1);
    assert_string_equal(describe().folder, path_in(&folder, "xdg/beck").text);
    setenv("XDG_CACHE_HOME", "relative", 1);
    assert_string_equal(describe().folder, path_in(&folder, ".cache/beck").text);
    unsetenv("HOME");
    put(1);
    return !has(1) && strstr(describe().problem, "BECK_CACHE_DIR");
}

static void defaults_to_the_xdg_cache(void **state) {
    (void)state;
    assert_in_child(follows_the_variables, NULL);
}

static void misses_damaged_entries_and_replaces_them(void **state) {
    (void)state;
    TestPath path = file_of(1);
    const off_t places[] = {
        0, 15, ENTRY_BYTES - 1, ENTRY_BYTES, ENTRY_BYTES + 15, ENTRY_BYTES + 99};
    for (int i = 0; i < 2 * COUNT_OF(places); i++) {
        put(1);
        assert_true(has(1));
        int file = open(path.text, O_RDWR);
        char byte = 0;
        assert_true(pread(file, &byte, 1, places[i / 2]) >= 0);
        byte ^= 1;
        assert_true(i % 2 ? ftruncate(file, places[i / 2]) == 0
                          : pwrite(file, &byte, 1, places[i / 2]) == 1);
        close(file);
        assert_false(has(1));
    }
    put(2);
    assert_int_equal(rename(file_of(2).text, path.text), 0);
    assert_false(has(1));
    assert_int_equal(mkfifo(file_of(3).text, 0600), 0);
    assert_false(has(3));
    put(3);
    assert_true(has(3));
}

static void refuses_what_others_can_write(void **state) {
    (void)state;
    put(1);
    const mode_t modes[] = {0770, 0707, 01777};
    for (int i = 0; i < COUNT_OF(modes); i++) {
        assert_int_equal(chmod(folder.text, modes[i]), 0);
        assert_false(has(1));
        put(2);
        assert_non_null(strstr(describe().problem, "other users can write"));
        assert_int_equal(bk_cache_clear(NULL), BK_ERROR_OUTPUT);
    }
    assert_int_equal(chmod(folder.text, 0755), 0);
    assert_true(has(1) && !has(2));
    assert_int_equal(chmod(file_of(1).text, 0666), 0);
    assert_false(has(1));
}

static void refuses_another_users_folder(void **state) {
    (void)state;
    put(1);
    if (chown(folder.text, NOBODY, (gid_t)-1) != 0 || geteuid() == NOBODY)
        skip_because("only root can give a folder away");
    assert_false(has(1));
    assert_non_null(strstr(describe().problem, "another user"));
}

static bool only_reads(const void *argument) {
    (void)argument;
    if (chdir(folder.text) != 0 ||
        (geteuid() == 0 && seteuid(NOBODY) != 0)) /* root writes anywhere */
        return false;
    use_folder(".");
    put(2);
    return has(1) && !has(2) && describe().problem[0] && bk_cache_clear(NULL) == BK_ERROR_OUTPUT;
}

static bool cannot_finish_a_file(const void *argument) {
    (void)argument;
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ENTRY_BYTES / 2, ENTRY_BYTES / 2});
    put(1);
    put(2);
    return has(1) && !has(2) && describe().entries == 1;
}

static void a_full_read_only_or_impossible_folder_only_misses(void **state) {
    (void)state;
    put(1);
    assert_in_child(cannot_finish_a_file, NULL);
    assert_true(chmod(file_of(1).text, 0644) == 0 && chmod(folder.text, 0555) == 0);
    assert_in_child(only_reads, NULL);
    TestPath file = file_of(1);
    use_folder(path_in(&file, "below").text);
    put(1);
    assert_false(has(1));
    assert_non_null(strstr(describe().problem, "below"));
}

static void age(int number, time_t hours) {
    struct timespec then = {time(NULL) - 3600 * hours, 0};
    assert_int_equal(utimensat(AT_FDCWD, file_of(number).text, (struct timespec[]){then, then}, 0),
                     0);
}

static void stays_in_its_limit_by_dropping_the_least_used(void **state) {
    (void)state;
    assert_int_equal(bk_configure("cache_mib", "1", NULL), BK_OK);
    for (int i = 0; i < 3; i++) { /* as many as a share holds */
        put(16 * i);
        age(16 * i, 10 - i);
    }
    assert_true(has(0));
    put(48);
    assert_true(has(0) && !has(16) && has(32) && has(48));

    for (int i = 100; i < 300; i++) {
        put(i);
        assert_in_range(describe().bytes, 1, 1 << 20);
    }
    assert_int_equal(describe().entries, 48);
    static char huge[1 << 20];
    disk_cache_put(key_of(1), &(Binary){huge, sizeof huge});
    assert_int_equal(describe().entries, 48);
    assert_int_equal(bk_configure("cache_mib", "0", NULL), BK_ERROR_ARGUMENT);
}

static void clears_its_own_files_alone(void **state) {
    (void)state;
    put(1);
    write_test_file(&folder, "0123456789abcdef0123456789abcdef.kernel.1f-2e", "", 0);
    TestPath other = write_test_file(&folder, "0123456789abcdef0123456789abcdef.txt", "mine", 4);
    assert_int_equal(describe().entries, 2);
    assert_int_equal(bk_cache_clear(NULL), BK_OK);
    assert_int_equal(describe().entries, 0);
    assert_int_equal(access(other.text, F_OK), 0);
    assert_int_equal(bk_cache_describe(NULL, NULL), BK_ERROR_ARGUMENT);
}

enum { PROCESSES = 16, SHARED_KEYS = 5 };

/* Once an entry is there, no rewriting by others makes it vanish or tear. */
static _Noreturn void hammer(int rounds) {
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    for (int i = 0; i < rounds; i++) {
        put(i % SHARED_KEYS);
        assert_true(has(i % SHARED_KEYS));
    }
    _exit(0);
}

static void processes_share_it_and_may_be_killed(void **state) {
    (void)state;
    pid_t children[PROCESSES];
    for (int i = 0; i < PROCESSES; i++) {
        children[i] = fork();
        assert_true(children[i] >= 0);
        if (children[i] == 0)
            hammer(i % 4 ? 40 : 100000);
    }
    int wrong = 0;
    for (int i = PROCESSES - 1; i >= 0; i--) {
        int status = -1;
        if (i % 4 == 0)
            kill(children[i], SIGKILL);
        waitpid(children[i], &status, 0);
        wrong += status != (i % 4 ? 0 : SIGKILL);
    }
    assert_int_equal(wrong, 0);
    for (int i = 0; i < SHARED_KEYS; i++)
        assert_true(has(i));
}

#define CACHE_TEST(test) cmocka_unit_test_setup_teardown(test, make_folder, clean_up)

int main(void) {
    const struct CMUnitTest tests[] = {
        CACHE_TEST(makes_a_private_folder_for_the_first_entry),
        CACHE_TEST(defaults_to_the_xdg_cache),
        CACHE_TEST(misses_damaged_entries_and_replaces_them),
        CACHE_TEST(refuses_what_others_can_write),
        CACHE_TEST(refuses_another_users_folder),
        CACHE_TEST(a_full_read_only_or_impossible_folder_only_misses),
        CACHE_TEST(stays_in_its_limit_by_dropping_the_least_used),
        CACHE_TEST(clears_its_own_files_alone),
        CACHE_TEST(processes_share_it_and_may_be_killed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
