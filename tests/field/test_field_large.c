/* Arrays too large for 32-bit indices, or to store. */
#include "support/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HUGE_COUNT ((INT64_C(1) << 31) + 5)

static void a_sum_counts_past_two_billion(bk_context cx) {
    assert_elements(bk_sum(bk_ones(cx, BK_I64, BK_SHAPE(HUGE_COUNT))), int64_t, 2147483653);
}

static void a_huge_array_has_the_right_ends(bk_context cx) {
    uint8_t *bytes = must_allocate(HUGE_COUNT, 1);
    memcpy(bytes, (uint8_t[]){1, 2, 3}, 3);
    memcpy(bytes + HUGE_COUNT - 3, (uint8_t[]){7, 8, 9}, 3);
    bk_array x = bk_from(cx, BK_U8, BK_SHAPE(HUGE_COUNT), bytes);
    free(bytes);
    bk_array reversed = bk_add(bk_flip(x, 0), 10);
    bk_eval(reversed);
    assert_elements(bk_slice(reversed, BK_RANGE(0, 4)), uint8_t, 19, 18, 17, 10);
    assert_elements(bk_slice(reversed, BK_RANGE(-4, BK_END)), uint8_t, 10, 13, 12, 11);
}

static void pi_from_a_billion_samples_stores_none(bk_context cx) {
    const int64_t samples = INT64_C(1) << 30;
    bk_array x = bk_uniform(cx, bk_fold_in(bk_seed(1), 0), BK_F32, BK_SHAPE(samples));
    bk_array y = bk_uniform(cx, bk_fold_in(bk_seed(1), 1), BK_F32, BK_SHAPE(samples));
    int64_t hits = bk_integer(bk_sum(bk_lt(bk_add(bk_mul(x, x), bk_mul(y, y)), 1)));
    assert_no_error(cx);
    const double standard_error = sqrt(M_PI * (4 - M_PI) / (double)samples);
    assert_true(fabs(4 * (double)hits / (double)samples - M_PI) < 4 * standard_error);
    assert_in_range(stats_of(cx).peak_bytes, 0, 100000000);
}

int main(void) {
    const unsigned lists = wants_large_tests() ? CONFIGS_KINDS : CONFIGS_NATIVE;
    const DeviceTest tests[] = {
        ON_CONFIGS(a_sum_counts_past_two_billion, lists),
        ON_CONFIGS(a_huge_array_has_the_right_ends, lists),
        ON_CONFIGS(pi_from_a_billion_samples_stores_none, lists),
    };
    return run_device_tests(tests);
}
