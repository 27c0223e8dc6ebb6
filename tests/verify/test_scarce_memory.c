/* What a program is told as memory runs out. The linker lets it pretend to be on a
 * small machine. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/log.h"
#include "support/support.h"

enum { MIB = 1 << 20, MACHINE_MIB = 64, FLOATS = MIB / sizeof(float), TRIPS = 60 };

static bk_context watched;
static uint64_t machine_bytes;
static int warning_count;
static char warning[BK_MESSAGE_SIZE];

uint64_t __real_host_headroom(void);
uint64_t __wrap_host_headroom(void);
void __wrap_log_line(LogLevel level, const char *format, ...) PRINTF_LIKE(2);

uint64_t __wrap_host_headroom(void) {
    if (!machine_bytes)
        return __real_host_headroom();
    uint64_t used = stats_of(watched).live_bytes;
    return machine_bytes > used ? machine_bytes - used : 0;
}

void __wrap_log_line(LogLevel level, const char *format, ...) {
    if (level != LOG_WARNINGS)
        return;
    warning_count++;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(warning, sizeof warning, format, arguments);
    va_end(arguments);
}

static void watch(bk_context cx, uint64_t mib) {
    watched = cx;
    machine_bytes = mib * MIB;
    warning_count = 0;
}

static const char *step_site;

static bk_array step(bk_array x) {
    bk_array next = (step_site = BK_HERE, bk_add(x, 1));
    bk_eval(next);
    return next;
}

static void assert_names_the_loop(const char *message) {
    char words[BK_MESSAGE_SIZE];
    (void)snprintf(words, sizeof words, "; %s has made ", step_site);
    if (!strstr(message, words) || !strstr(message, "bk_keep"))
        fail_with("%s", message);
}

static void a_forgetful_loop_gets_one_warning(bk_context cx) {
    watch(cx, MACHINE_MIB);
    bk_array x = bk_zeros(cx, BK_F32, BK_SHAPE(FLOATS));
    for (int trip = 0; trip < 2 * TRIPS; trip++) {
        x = step(x);
        if (trip == MACHINE_MIB / 2 || trip == MACHINE_MIB - 1)
            assert_int_equal(warning_count, trip > MACHINE_MIB / 2);
    }
    assert_int_equal(warning_count, 1);
    assert_names_the_loop(warning);
}

static void this_machine_has_room(bk_context cx) {
    watch(cx, 0);
    bk_array x = bk_zeros(cx, BK_F32, BK_SHAPE(FLOATS));
    for (int trip = 0; trip < TRIPS; trip++)
        x = step(x);
    assert_int_equal(warning_count, 0);
}

static void arrays_that_are_kept_or_held_get_no_warning(bk_context cx) {
    watch(cx, MACHINE_MIB);
    bk_scope scope = bk_enter(cx);
    bk_array history[TRIPS + 1] = {bk_zeros(cx, BK_F32, BK_SHAPE(FLOATS))};
    for (int trip = 0; trip < TRIPS; trip++) {
        history[trip + 1] = step(history[trip]);
        bk_keep_at(BK_HERE, scope, trip + 2, history);
    }
    for (int trip = 0; trip <= TRIPS; trip++)
        history[trip] = bk_hold(history[trip]);
    bk_discard(scope);
    for (int trip = 0; trip < TRIPS / 2; trip++) {
        bk_array next = step(history[trip]);
        bk_hold(next);
        bk_release(next);
    }
    assert_int_equal(warning_count, 0);
}

static void the_error_names_the_loop(bk_context cx) {
    watch(cx, 0);
    const char limits[] = "@Host@HOST\n@Host MemoryLimit=8M";
    assert_int_equal(bk_configure_devices(limits, NULL, NULL), BK_OK);
    bk_array x = bk_zeros(cx, BK_F32, BK_SHAPE(FLOATS));
    for (int trip = 0; trip < TRIPS; trip++)
        x = step(x);
    bk_configure_devices(NULL, NULL, NULL);
    bk_error error;
    assert_int_equal(bk_take_error(cx, &error), BK_ERROR_MEMORY);
    assert_names_the_loop(error.message);
}

static void one_vast_array_blames_no_loop(bk_context cx) {
    watch(cx, 0);
    bk_array x = bk_zeros(cx, BK_F32, BK_SHAPE(8));
    for (int trip = 0; trip < 8; trip++)
        x = step(x);
    bk_eval(bk_iota(cx, BK_F64, INT64_C(1) << 50));
    bk_error error;
    assert_int_equal(bk_take_error(cx, &error), BK_ERROR_MEMORY);
    assert_null(strstr(error.message, "bk_keep"));
}

static void an_input_that_cannot_be_saved_is_not_overwritten(bk_context cx) {
    enum { COUNT = 20 * FLOATS };
    float *zeros = must_allocate(COUNT, sizeof *zeros);
    bk_array x = bk_from(cx, BK_F32, BK_SHAPE(COUNT), zeros), y = bk_add(x, 1);
    free(zeros);
    bk_release(x);
    bk_set(cx, "verify", "all");
    watch(cx, 30);
    bk_eval(y);
    assert_error(cx, BK_ERROR_MEMORY, "BECK_VERIFY=off");
    watch(cx, 50);
    bk_eval(y);
    assert_true(bk_value(bk_slice(y, BK_AT(-1))) == 1);
}

/* The array that a result starts as a copy of serves as its backup, and is not freed with that. */
static void a_large_base_outlives_the_check(bk_context cx) {
    enum { COUNT = 5 << 20 };
    assert_int_equal(bk_set(cx, "verify", "all"), BK_OK);
    bk_array x = bk_iota(cx, BK_I32, COUNT);
    bk_eval(x);
    assert_elements(bk_slice(bk_set_slice(x, -1, BK_AT(1)), BK_RANGE(0, 3)), int32_t, 0, -1, 2);
    assert_elements(bk_slice(x, BK_RANGE(0, 3)), int32_t, 0, 1, 2);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(a_forgetful_loop_gets_one_warning, CONFIGS_HOST),
        ON_CONFIGS(this_machine_has_room, CONFIGS_HOST),
        ON_CONFIGS(arrays_that_are_kept_or_held_get_no_warning, CONFIGS_HOST),
        ON_CONFIGS(the_error_names_the_loop, CONFIGS_REF | CONFIGS_HOST),
        ON_REF(one_vast_array_blames_no_loop),
        ON_CONFIGS(an_input_that_cannot_be_saved_is_not_overwritten, CONFIGS_HOST),
        ON_CONFIGS(a_large_base_outlives_the_check, CONFIGS_NATIVE),
    };
    return run_device_tests(tests);
}
