/* The device file: what it selects, what it refuses, and that each word takes effect. */
#include "os/files.h"
#include "scheduler/pocl.h"
#include "support/locales.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define I7 "Intel(R) Core(TM) i7 CPU         920  @ 2.67GHz", "GenuineIntel"
#define CORE2 "Intel(R) Core(TM)2 Duo CPU     E8400  @ 3.00GHz", "GenuineIntel"
#define DEVICE(tag, ...) DEVICE_OF(tag, __VA_ARGS__)
#define DEVICE_OF(tag, its_name, its_vendor)                            \
    {                                                                   \
        .platform = {tag}, .name = {its_name}, .vendor = { its_vendor } \
    }

enum { HD5870, GTX480, I7_AMD, I7_INTEL, CORE2_AMD, PENTIUM_M, CHAI_DEVICES };

/* Those of the file's author, then some that are not meant. */
static const DeviceInfo machines[] = {
    DEVICE("AMD", "Cypress", "Advanced Micro Devices, Inc."),
    DEVICE("NVIDIA", "GeForce GTX 480", "NVIDIA Corporation"),
    DEVICE("AMD", I7),
    DEVICE("INTEL", I7),
    DEVICE("AMD", CORE2),
    DEVICE("AMD", "Intel(R) Pentium(R) M processor 1.73GHz", "GenuineIntel"),
    DEVICE("INTEL", CORE2),
    DEVICE("HOST", I7),
    DEVICE("", I7),
    DEVICE("CUDA", "GeForce GTX 480", "NVIDIA"),
    DEVICE("NVIDIA", "GeForce GTX 580", "NVIDIA Corporation"),
    DEVICE("AMD", "Juniper", "Advanced Micro Devices, Inc."),
};

static DeviceSettings settings_under(const char *text, int machine) {
    DeviceFile file = {0};
    bk_error error;
    if (!device_file_parse(&file, "test.cfg", text, strlen(text), &error))
        fail_with("%s", error.message);
    DeviceSettings settings = device_file_settings(&file, &machines[machine]);
    device_file_free(&file);
    return settings;
}

static char *chai_file(void) {
    size_t bytes;
    char *text = file_read(outside_data("devices/chai-2012.cfg").text, DEVICE_FILE_BYTES, &bytes);
    if (!text)
        fail_with("the file cannot be read");
    return text;
}

static void chais_file_selects_what_its_author_meant(void **state) {
    (void)state;
    char *text = chai_file();
    for (int i = 0; i < COUNT_OF(machines); i++) {
        DeviceSettings settings = settings_under(text, i);
        assert_int_equal(settings.is_selected, i < CHAI_DEVICES);
        if (!settings.is_selected)
            continue;
        assert_true(settings.evergreen && settings.fp64);
        assert_int_equal(settings.images, i == HD5870);
        assert_int_equal(settings.shutdown_nop, i == GTX480);
        assert_true(settings.is_paranoid && settings.paranoid == 0.1);
        assert_int_equal(settings.search_trials, 5);
        assert_int_equal(settings.timing_trials, 10);
        assert_int_equal(settings.watchdog_seconds, i == I7_AMD || i == I7_INTEL ? 120 : 60);
        assert_string_equal(settings.f64_extension, i >= CORE2_AMD ? "cl_amd_fp64" : "");
    }
    free(text);
}

static void delete_lines_with(char *text, const char *word) {
    for (char *found; (found = strstr(text, word));) {
        while (found > text && found[-1] != '\n')
            found--;
        const char *rest = found + strcspn(found, "\n");
        memmove(found, rest, strlen(rest) + 1);
    }
}

/* Whether the definitions alone go, or every mention. */
static void without_the_intel_lines_it_selects_the_gpus(void **state) {
    (void)state;
    char *text = chai_file();
    static const char *const words[] = {"Intel", "@Corei7920", "@Core2Duo", "@PentiumM"};
    for (int w = 0; w < COUNT_OF(words); w++) {
        delete_lines_with(text, words[w]);
        for (int i = 0; i < COUNT_OF(machines); i++)
            assert_int_equal(settings_under(text, i).is_selected, i == HD5870 || i == GTX480);
    }
    free(text);
}

static void layout_and_comments_carry_no_meaning(void **state) {
    (void)state;
    static const char *const texts[] = {
        "\xEF\xBB\xBF@a@AMD\tCypress\r\n\r\n@a\tPriority=-3\r\n",
        "#device_scheduling @a Cypress #interpreter_setting @a\nPriority=-3",
        "# @a Juniper\n@a Cypress# Juniper\n@a Priority=7 Priority=-3 #Priority=9",
        "@a\xC2\xA0 Cypress\n\nA note of\ntwo lines.\n\n@a Priority=-3 @a@INTEL Priority=4",
        "@any @a Cypress @any Priority=1 @a Priority=-3",
    };
    for (int i = 0; i < COUNT_OF(texts); i++)
        assert_int_equal(settings_under(texts[i], HD5870).priority, -3);
    assert_true(settings_under("@a i7 CPU 920 @ 2.67GHz", I7_AMD).is_selected);
    assert_false(settings_under("", HD5870).is_selected);
}

static void sizes_take_binary_units(void **state) {
    (void)state;
    assert_int_equal(settings_under("@a @a MemoryLimit=1000", 0).memory_limit, 1000);
    assert_int_equal(settings_under("@a @a MemoryLimit=64k", 0).memory_limit, 64 << 10);
    assert_int_equal(settings_under("@a @a MemoryLimit=100MB", 0).memory_limit, 100 << 20);
    assert_int_equal(settings_under("@a @a MemoryLimit=1.5GiB", 0).memory_limit, 3 << 29);
}

static void the_locale_does_not_reach_the_file(void **state) {
    (void)state;
    use_decimal_comma();
    double tolerance = settings_under("@a @a Paranoid=0.25", 0).paranoid;
    setlocale(LC_NUMERIC, "C");
    assert_true(tolerance == 0.25);
}

static void faults_name_the_file_and_line(void) {
    static const struct {
        const char *line, *words;
    } cases[] = {
        {"@a Evergren", "unknown word 'Evergren'"},
        {"DisableInterpeter", "unknown word 'DisableInterpeter'"},
        {"Paranoia=1 for good.", "unknown word 'Paranoia'"},
        {"@a FP64=1", "FP64 takes no value"},
        {"@a Watchdog = 3", "Watchdog needs '='"},
        {"@a Watchdog=0", "Watchdog takes a whole number from 1"},
        {"@a SearchTrials=5x", "not '5x'"},
        {"@a Priority=99999999999999999999", "Priority takes"},
        {"@a WorkGroupSize=", "WorkGroupSize takes"},
        {"@a Paranoid=0,1", "Paranoid takes"},
        {"@a Paranoid=-1", "Paranoid takes"},
        {"@a Paranoid=nan", "Paranoid takes"},
        {"@a MemoryLimit=12Q", "MemoryLimit takes"},
        {"@a MemoryLimit=0", "MemoryLimit takes"},
        {"@a PragmaFP64=x;y", "PragmaFP64 takes"},
        {"@a@ARM FP64", "unknown platform 'ARM'"},
        {"@@AMD", "name must follow"},
    };
    use_device_file("@cpu@HOST @cpu Priority=5");
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char text[256];
        bk_error error;
        snprintf(text, sizeof text, "@a Cypress\r\n@a FP64\n\n%s\n", cases[i].line);
        assert_int_equal(bk_configure_devices(text, "bad.cfg", &error), BK_ERROR_INPUT);
        if (!strstr(error.message, "bad.cfg:4: ") || !strstr(error.message, cases[i].words))
            fail_with("%s: %s", cases[i].line, error.message);
    }
    assert_int_equal(device_settings(device_of_backend(&cpu_backend, 0))->priority, 5);
}

static void assert_config_refused(const char *path, const char *words) {
    bk_configure("config", path, NULL);
    bk_context cx = config_open(&(TestConfig){.device = "auto"});
    assert_error(cx, BK_ERROR_INPUT, words);
    bk_close(cx);
}

static void the_setting_names_the_file(void) {
    TestPath folder = temporary_folder();
    assert_config_refused(path_in(&folder, "absent").text, "absent: No such file");
    assert_config_refused(folder.text, "not a regular file");
    assert_config_refused(write_test_file(&folder, "wide", "@\0a\0", 4).text, "UTF-8");
    assert_config_refused(write_test_file(&folder, "lone", "\nFP64", 5).text, "lone:2: 'FP64'");
    static char huge[DEVICE_FILE_BYTES + 1];
    assert_config_refused(write_test_file(&folder, "huge", huge, sizeof huge).text, "64 KiB");

    bk_configure("config", write_test_file(&folder, "gpus", "@g@CUDA", 7).text, NULL);
    bk_context cx = config_open(&(TestConfig){.device = "cpu"});
    assert_error(cx, BK_ERROR_DEVICE, "gpus matches it");
    bk_close(cx);
    bk_configure("config", NULL, NULL);
    bk_close(open_quietly("cpu"));
    remove_folder(&folder);
}

static double doubled(bk_context cx, bk_dtype dtype) {
    return bk_value(bk_sum(bk_mul(bk_iota(cx, dtype, 100), 2)));
}

static void fp64_and_the_interpreter_are_the_files_to_give(void) {
    use_device_file("@cpu@HOST DisableInterpreter EnableInterpreter");
    bk_context cx = open_quietly("auto");
    assert_true(doubled(cx, BK_F32) == 9900);
    assert_int_equal(bk_launches_on(cx, "ref"), 0);
    capture_begin();
    double sum = doubled(cx, BK_F64);
    assert_int_equal(occurrences(capture_end(), "the interpreter does"), 1);
    assert_true(sum == 9900 && bk_launches_on(cx, "ref") > 0);

    use_device_file("@cpu@HOST EnableInterpreter DisableInterpreter");
    doubled(cx, BK_F64);
    assert_error(cx, BK_ERROR_DEVICE, "DisableInterpreter: the device file does not give cpu FP64");
    use_device_file("@cpu@HOST @cpu FP64 DisableInterpreter");
    assert_true(doubled(cx, BK_F64) == 9900);
    bk_close(cx);
}

static void the_pragma_and_the_group_size_reach_the_driver(void) {
    Device *device = pocl_device(0);
    Faults *faults = inject_faults(device);
    use_device_file("@p pthread @p FP64 PragmaFP64=cl_amd_fp64 WorkGroupSize=48");
    faults->pattern = "#pragma OPENCL EXTENSION cl_amd_fp64 : enable";
    bk_context cx = open_quietly(device->info.id);
    bk_set(cx, "opencl_shape", "gpu");
    assert_elements(bk_mul(bk_iota(cx, BK_F64, 3), 2), double, 0, 2, 4);
    assert_int_equal(faults->group_size, 32);
    bk_close(cx);
}

static void the_watchdog_stops_a_hung_compiler(void) {
    static const char script[] = "#!/bin/sh\nexec sleep 500\n";
    TestPath folder = temporary_folder();
    TestPath compiler = write_test_file(&folder, "cc", script, strlen(script));
    assert_int_equal(chmod(compiler.text, 0700), 0);
    bk_configure("cc", compiler.text, NULL);
    use_device_file("@cpu@HOST @cpu Watchdog=1");
    bk_context cx = open_quietly("cpu");
    doubled(cx, BK_F32);
    assert_error(cx, BK_ERROR_COMPILE, "watchdog after 1 s");
    bk_close(cx);
    remove_folder(&folder);
}

static Faults *watched;

static void exit_with_finishes(void) {
    _exit(watched->finishes);
}

static int finishes_at_exit(const char *words) {
    pid_t child = fork();
    if (child == 0) {
        Device *device = pocl_device(0);
        watched = inject_faults(device);
        use_device_file("@p pthread @p %s", words);
        assert_int_equal(atexit(exit_with_finishes), 0);
        bk_close(open_quietly(device->info.id));
        exit(0);
    }
    int status = -1;
    assert_true(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void shutdown_nop_leaves_the_driver_alone(void) {
    int usual = finishes_at_exit("");
    if (usual == 77)
        skip_for_lack_of("PoCL");
    assert_in_range(usual, 1, 2);
    assert_int_equal(finishes_at_exit("ShutdownNOP"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chais_file_selects_what_its_author_meant),
        cmocka_unit_test(without_the_intel_lines_it_selects_the_gpus),
        cmocka_unit_test(layout_and_comments_carry_no_meaning),
        cmocka_unit_test(sizes_take_binary_units),
        cmocka_unit_test(the_locale_does_not_reach_the_file),
        ISOLATED(faults_name_the_file_and_line),
        ISOLATED(the_setting_names_the_file),
        ISOLATED(fp64_and_the_interpreter_are_the_files_to_give),
        ISOLATED(the_pragma_and_the_group_size_reach_the_driver),
        ISOLATED(the_watchdog_stops_a_hung_compiler),
        ISOLATED(shutdown_nop_leaves_the_driver_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
