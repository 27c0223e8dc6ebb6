/*
 * Tests that run once for each configuration, as cmocka cases named "test [configuration]". Each
 * gets a fresh context and fails if it leaves an error there. An absent device is a skip.
 */
#pragma once

#include "support/configs.h"
#include "support/framework.h"

typedef struct {
    const char *name;
    void (*run)(bk_context cx);
    unsigned lists;
} DeviceTest;

#define ON_CONFIGS(test, lists) ((DeviceTest){#test, test, lists})
#define ON_EVERY_CONFIG(test) ON_CONFIGS(test, CONFIGS_ALL)
#define ON_COMPILED_CONFIGS(test) ON_CONFIGS(test, CONFIGS_COMPILED)
#define ON_EACH_KIND(test) ON_CONFIGS(test, CONFIGS_KINDS)
#define ON_REF(test) ON_CONFIGS(test, CONFIGS_REF)

/* Runs a local array of DeviceTest and returns an exit status. BECK_TEST_FILTER, a pattern with
 * `*` and `?`, chooses among them by name. */
#define run_device_tests(tests) \
    run_device_test_list(__FILE__, tests, (int)(sizeof(tests) / sizeof *(tests)))
int run_device_test_list(const char *group, const DeviceTest *tests, int count);

/* The configuration of the running test. */
const TestConfig *current_config(void);
/* Skips the running test if its device has no f64. */
void need_f64(void);

/* Whether BECK_TEST_LARGE=1 asks for the cases that take minutes. */
bool wants_large_tests(void);
