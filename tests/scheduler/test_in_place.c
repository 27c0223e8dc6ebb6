/* Updating a large array does not take twice its memory. */
#include "support/support.h"

#include <stdlib.h>

enum { COUNT = 1 << 28, STEPS = 40 };

static void a_gibibyte_is_updated_in_place(bk_context cx) {
    const size_t bytes = COUNT * sizeof(float);
    float *data = must_allocate(COUNT, sizeof *data);
    data[COUNT - 1] = 1;
    bk_scope scope = bk_enter(cx);
    bk_array x = bk_from(cx, BK_F32, BK_SHAPE(COUNT), data);
    for (int i = 0; i < STEPS; i++) {
        x = bk_add(bk_mul(x, -1), i);
        bk_keep(scope, x);
        if (i % 20 == 0)
            bk_sync(cx);
    }
    bk_read(x, data, bytes);
    float first = data[0], last = data[COUNT - 1];
    free(data);
    assert_no_error(cx);
    assert_true(first == 20 && last == 21);
    assert_true(stats_of(cx).launches >= 3);
    /* The count covers the host and the device, from the upload to the read. */
    assert_in_range(stats_of(cx).peak_bytes, bytes, bytes + bytes / 10);
}

/* The sum is a step of its own, and lets go of its operand before the second step begins. */
static void only_a_dying_input_loses_its_host_copy(bk_context cx) {
    enum { SOME = 1 << 18 };
    float *data = must_allocate(SOME, sizeof *data);
    bk_array x = bk_from(cx, BK_F32, BK_SHAPE(SOME), data);
    free(data);
    bk_scope scope = bk_enter(cx);
    bk_eval(bk_leave(scope, bk_sub(x, bk_sum(x))));
    assert_true(bk_is_on(x, "host"));
}

/* Kernels may assume that arrays of different types do not overlap. */
static void memory_passes_only_to_an_array_of_the_same_type(bk_context cx) {
    enum { SOME = 1 << 18 };
    bk_scope scope = bk_enter(cx);
    bk_array x = bk_iota(cx, BK_I32, SOME);
    bk_eval(x);
    bk_array other = bk_leave(scope, bk_cast(x, BK_F32));
    bk_eval(other);
    assert_true(stats_of(cx).peak_bytes >= 2 * SOME * sizeof(float));
    assert_elements(bk_slice(other, BK_AT(-1)), float, SOME - 1);
}

/* Its size is one that threads cannot share evenly. */
static void an_array_that_is_still_held_is_copied_whole(bk_context cx) {
    enum { SOME = 2000003 };
    uint8_t *data = must_allocate(SOME, 1);
    for (int i = 0; i < SOME; i++)
        data[i] = (uint8_t)(1 + i % 251);
    bk_array x = bk_from(cx, BK_U8, BK_SHAPE(SOME), data), updated = bk_set_slice(x, 0, BK_AT(5));
    data[5] = 0;
    bk_array expected = bk_from(cx, BK_U8, BK_SHAPE(SOME), data);
    free(data);
    assert_same_array(updated, expected);
    assert_elements(bk_slice(x, BK_AT(5)), uint8_t, 6);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(a_gibibyte_is_updated_in_place,
                   wants_large_tests() ? CONFIGS_KINDS : CONFIGS_NATIVE),
        ON_CONFIGS(only_a_dying_input_loses_its_host_copy, CONFIGS_DRIVERS),
        ON_CONFIGS(memory_passes_only_to_an_array_of_the_same_type, CONFIGS_DEVICES),
        ON_CONFIGS(an_array_that_is_still_held_is_copied_whole, CONFIGS_THREADS | CONFIGS_DRIVERS),
    };
    return run_device_tests(tests);
}
