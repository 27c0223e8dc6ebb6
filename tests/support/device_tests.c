#include "support/device_tests.h"

#include "support/checks.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char name[192];
    const DeviceTest *test;
    const TestConfig *config;
    bk_context cx;
    bool is_open;
} Case;

static const TestConfig *running;

const TestConfig *current_config(void) {
    return running;
}

void need_f64(void) {
    if (!current_config()->has_f64)
        skip_because("the device has no f64");
}

bool wants_large_tests(void) {
    const char *value = getenv("BECK_TEST_LARGE");
    return value && strcmp(value, "1") == 0;
}

static void fail_on_error(bk_context cx, const char *when) {
    bk_error error;
    if (bk_take_error(cx, &error) != BK_OK)
        fail_with("%s: %s", when, error.message);
}

static void run_case(void **state) {
    Case *this = *state;
    running = this->config;
    if (running->absence)
        skip_because("%s", running->absence);
    this->cx = config_open(running);
    this->is_open = true;
    fail_on_error(this->cx, "opening the device");
    this->test->run(this->cx);
    fail_on_error(this->cx, "the test left an error");
}

static int close_case(void **state) {
    Case *this = *state;
    if (!this->is_open)
        return 0;
    bk_error error;
    if (bk_take_error(this->cx, &error) != BK_OK)
        print_error("the context held: %s\n", error.message);
    /* A cautious build would otherwise hide a wrong kernel. */
    bool was_caught = stats_of(this->cx).verify_failures > 0;
    if (was_caught)
        print_error("the verifier caught a kernel\n");
    return bk_close(this->cx) != BK_OK || was_caught;
}

int run_device_test_list(const char *group, const DeviceTest *tests, int count) {
    const char *pattern = getenv("BECK_TEST_FILTER");
    Case *cases = must_allocate((size_t)count * MAX_CONFIGS, sizeof *cases);
    struct CMUnitTest *units = must_allocate((size_t)count * MAX_CONFIGS, sizeof *units);
    size_t total = 0;
    for (const DeviceTest *test = tests; test < tests + count; test++) {
        if (pattern && *pattern && fnmatch(pattern, test->name, 0) != 0)
            continue;
        const TestConfig *configs[MAX_CONFIGS];
        int config_count = configs_select(test->lists, configs_filter(), configs);
        for (int i = 0; i < config_count; i++) {
            Case *this = &cases[total];
            *this = (Case){.test = test, .config = configs[i]};
            snprintf(this->name, sizeof this->name, "%s [%s]", test->name, configs[i]->name);
            units[total++] = (struct CMUnitTest){this->name, run_case, NULL, close_case, this};
        }
    }
    int failures = _cmocka_run_group_tests(group, units, total, NULL, NULL);
    free(units);
    free(cases);
    return failures != 0;
}
