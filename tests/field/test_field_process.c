/* Faults that come from the host process: its locale, its forks and its exit. */
#include "os/process.h"
#include "support/locales.h"
#include "support/support.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ONES = 1 << 22, THREADS = 8, HANG_SECONDS = 120 };

static TestPath folder;

static void assert_runs_cleanly(const char *const *arguments) {
    TestPath log = path_in(&folder, "log");
    ProcessResult result = process_run(&(Command){arguments, folder.text, log.text, HANG_SECONDS});
    if (result.end == PROCESS_EXITED && result.code == 0)
        return;
    char printed[1024] = "";
    file_read_start(log.text, printed, sizeof printed);
    fail_with("it ended in way %d, with code %d: %s", (int)result.end, result.code, printed);
}

static void the_locale_does_not_reach_generated_code(bk_context cx) {
    use_decimal_comma();
    bk_array x = bk_from(cx, BK_F32, BK_SHAPE(2), ((const float[]){2, 4}));
    assert_elements(bk_mul(x, 0.25), float, 0.5F, 1);
    assert_true(stats_of(cx).kernels_compiled > 0);
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
}

static bk_array sum_of_ones(bk_context cx, int64_t count) {
    bk_array ones = bk_ones(cx, BK_F32, BK_SHAPE(count));
    bk_eval(ones);
    return bk_sum(ones);
}

/* Drivers do not survive a fork, and Beck's own back ends must. */
static bool child_is_served(bk_context cx) {
    double sum = bk_value(sum_of_ones(cx, ONES));
    const char *device = current_config()->device;
    if (strcmp(device, "cpu") == 0 || strcmp(device, "ref") == 0)
        return sum == ONES;
    return bk_check(cx) == BK_ERROR_DEVICE;
}

static void a_forked_child_computes_or_is_told_why_not(bk_context cx) {
    assert_true(bk_value(sum_of_ones(cx, ONES)) == ONES);
    pid_t child = fork();
    if (child == 0) {
        alarm(HANG_SECONDS);
        _exit(child_is_served(cx) && child_is_served(config_open(current_config())) ? 0 : 1);
    }
    int status = -1;
    assert_true(child > 0 && waitpid(child, &status, 0) == child);
    assert_int_equal(status, 0);
    assert_true(bk_value(sum_of_ones(cx, ONES)) == ONES);
}

/* Leaves its context open, with arrays alive and work under way. */
static void *compute_and_abandon(void *config) {
    bk_context cx = config_open(config);
    bool is_right = bk_value(sum_of_ones(cx, 100000)) == 100000;
    bk_eval(sum_of_ones(cx, 100000));
    return is_right ? config : NULL;
}

static int abandoning_main(const char *name) {
    const TestConfig *configs[MAX_CONFIGS];
    if (configs_select(CONFIGS_ALL, name, configs) == 0)
        return 1;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, compute_and_abandon, (void *)configs[0]) != 0)
            return 1;
    int status = 0;
    for (int i = 0; i < THREADS; i++) {
        void *result;
        status |= pthread_join(threads[i], &result) != 0 || !result;
    }
    return status;
}

static void main_may_return_with_arrays_alive(bk_context cx) {
    (void)cx;
    for (int run = 0; run < (wants_large_tests() ? 200 : 10); run++)
        assert_runs_cleanly((const char *[]){"/proc/self/exe", current_config()->name, NULL});
}

int main(int argc, char **argv) {
    if (argc > 1)
        return abandoning_main(argv[1]);
    folder = temporary_folder();
    bk_configure("cache_dir", folder.text, NULL);
    const DeviceTest tests[] = {
        ON_EACH_KIND(the_locale_does_not_reach_generated_code),
        ON_EVERY_CONFIG(a_forked_child_computes_or_is_told_why_not),
        ON_EACH_KIND(main_may_return_with_arrays_alive),
    };
    int status = run_device_tests(tests);
    remove_folder(&folder);
    return status;
}
