/* The profile agrees with the counters. */
#include <string.h>

#include "os/json_list.h"
#include "support/support.h"

enum { COUNT = 1 << 15, BYTES = COUNT * sizeof(float), RUNS = 1500 /* more than a lane holds */ };

static bk_profile_entry total_of(const char *kind, const char *name) {
    bk_profile_entry entry, total = {0};
    for (int i = 0; bk_profile_at(i, &entry); i++) {
        if (strcmp(entry.kind, kind) != 0 || !strstr(entry.name, name))
            continue;
        assert_string_equal(entry.device, current_config()->device);
        entry.count += total.count;
        entry.bytes += total.bytes;
        entry.seconds += total.seconds;
        total = entry;
    }
    return total;
}

static void every_launch_and_copy_is_counted(bk_context cx) {
    bk_profile_clear();
    bk_array x = sample_array(cx, BK_F32, BK_SHAPE(COUNT), SAMPLE_MODERATE, 1);
    for (int run = 0; run < RUNS; run++) {
        bk_array y = bk_neg(x);
        bk_eval(y);
        bk_release(x);
        x = y;
    }
    bk_hash(x);

    bk_stats stats = stats_of(cx);
    bk_profile_entry kernels = total_of("kernel", "");
    assert_int_equal(kernels.count, RUNS);
    assert_int_equal(kernels.bytes, RUNS * 2 * BYTES);
    assert_true(kernels.seconds > 0);
    assert_int_equal(total_of("copy", "to the device").bytes, stats.bytes_to_device);
    assert_int_equal(total_of("copy", "to the host").bytes, stats.bytes_from_device);
    assert_true(total_of("compile", "").count >= stats.kernels_compiled);
    bk_profile_clear();
    assert_false(bk_profile_at(0, &kernels));
}

static void nothing_gathers_once_the_setting_is_off(bk_context cx) {
    bk_configure("profile", "0", NULL);
    bk_close(open_ref());
    bk_profile_clear();
    bk_hash(bk_iota(cx, BK_F32, 5));
    bk_configure("profile", "1", NULL);
    assert_int_equal(stats_of(cx).launches, 1);
    assert_false(bk_profile_at(0, &(bk_profile_entry){0}));
}

static void names_are_quoted_for_json(bk_context cx) {
    (void)cx;
    assert_string_equal(json_quote("a\"\\\n\xff").text, "\"a\\u0022\\u005c\\u000a\\ufffd\"");
    char quotes[JSON_ITEM_SIZE] = "";
    memset(quotes, '"', sizeof quotes - 1);
    JsonString cut = json_quote(quotes);
    assert_string_equal(cut.text + strlen(cut.text) - strlen("\\u0022\""), "\\u0022\"");
}

int main(void) {
    bk_configure("profile", "1", NULL);
    const DeviceTest tests[] = {
        ON_CONFIGS(every_launch_and_copy_is_counted, CONFIGS_REF | CONFIGS_DEVICES),
        ON_REF(nothing_gathers_once_the_setting_is_off),
        ON_REF(names_are_quoted_for_json),
    };
    return run_device_tests(tests);
}
