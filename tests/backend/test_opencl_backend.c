/* Finding OpenCL devices and probing them. Drivers read their variables once, so each case runs in
 * a child of a process that has loaded none. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/opencl/driver.h"
#include "fixture.h"
#include "runtime/devices/probe.h"
#include "support/folders.h"

static bk_error error;

static bool finds_no_driver(const void *empty_folder) {
    setenv("OCL_ICD_VENDORS", empty_folder, 1);
    unsetenv("OCL_ICD_FILENAMES");
    DeviceInfo info = first_device(&opencl_backend);
    return !info.usable && strcmp(info.id, "opencl:0") == 0 && strstr(info.reason, "install");
}

static void says_what_to_install(void **state) {
    (void)state;
    TestPath folder = temporary_folder();
    assert_in_child(finds_no_driver, folder.text);
    remove_folder(&folder);
}

static void assert_on_pocl(bool (*check)(const void *argument), const void *argument) {
    const char *driver = "/etc/OpenCL/vendors/pocl.icd";
    if (access(driver, R_OK) != 0)
        skip_because("PoCL is not installed");
    TestPath folder = temporary_folder(); /* not every loader takes a file in its place */
    assert_int_equal(symlink(driver, path_in(&folder, "pocl.icd").text), 0);
    setenv("OCL_ICD_VENDORS", path_in(&folder, "").text, 1); /* and some need the last slash */
    unsetenv("OCL_ICD_FILENAMES");
    assert_in_child(check, argument);
    remove_folder(&folder);
}

static bool lists_two_devices(const void *argument) {
    setenv("POCL_DEVICES", argument, 1);
    DeviceInfo devices[MAX_DEVICES_PER_BACKEND];
    assert_int_equal(opencl_backend.enumerate(devices), 2);
    assert_string_equal(devices[1].id, "opencl:1");
    assert_string_equal(devices[1].platform, "POCL");
    assert_string_equal(devices[1].target.f64_extension, "cl_khr_fp64");
    assert_string_not_equal(devices[0].name, devices[1].name);
    return devices[1].usable && devices[1].target.shape == SHAPE_CPU;
}

static void lists_every_device(void **state) {
    (void)state;
    assert_on_pocl(lists_two_devices, "pthread basic");
}

static bool probes_as_exact_unless_given(const void *options) {
    Hash plain = current_identity(&opencl_backend);
    if (options)
        setenv("POCL_EXTRA_BUILD_FLAGS", options, 1);
    assert_true(hash_equal(current_identity(&opencl_backend), plain) == !options);
    DeviceInfo info = first_device(&opencl_backend);
    bool exact = false;
    assert_succeeds(opencl_backend.probe(&info, &exact, &error), &error);
    return exact == !options;
}

static void the_probe_tells_exact_from_inexact(void **state) {
    (void)state;
    assert_on_pocl(probes_as_exact_unless_given, NULL);
    assert_on_pocl(probes_as_exact_unless_given, "-cl-denorms-are-zero");
}

static bool copies_as_to_a_card(const void *argument) {
    (void)argument;
    Fixture fixture = fixture_open(&opencl_backend);
    OpenclDriver *opencl = (OpenclDriver *)fixture.driver;
    opencl->is_gpu = true;
    opencl->device.shares_host_memory = opencl->queue.shares_host_memory = false;
    assert_round_trip(&fixture, 8);
    assert_round_trip(&fixture, (QUEUE_CHUNKS + 2) * CHUNK_BYTES + 5);
    bool pinned = opencl->queue.chunk_memory.handle;
    fixture_close(&fixture);
    return pinned;
}

static void stages_copies_for_a_device_with_its_own_memory(void **state) {
    (void)state;
    assert_on_pocl(copies_as_to_a_card, NULL);
}

static cl_int describe_lone_platform(cl_platform_id platform, cl_platform_info name, size_t size,
                                     void *value, size_t *needed) {
    (void)platform;
    (void)name;
    if (needed)
        *needed = 1;
    snprintf(value, size, "%s", "");
    return CL_SUCCESS;
}

/* Its handles need not point to anything, and the file that has its functions identifies it. */
static bool identifies_a_driver_without_a_loader(const void *argument) {
    (void)argument;
    DeviceInfo info = first_device(&opencl_backend);
    OpenclDevice device;
    assert_succeeds(opencl_find_device(&info, &device, &error), &error);
    Hash installable = opencl_identity(&info, &device);
    cl.GetPlatformInfo = describe_lone_platform;
    device.platform = (cl_platform_id)1;
    return !hash_equal(opencl_identity(&info, &device), installable);
}

static void a_driver_need_not_be_installable(void **state) {
    (void)state;
    assert_on_pocl(identifies_a_driver_without_a_loader, NULL);
}

static __typeof__(cl.GetDeviceInfo) real_device_info;

static cl_int round_to_zero(cl_device_id device, cl_device_info name, size_t size, void *value,
                            size_t *needed) {
    cl_int code = real_device_info(device, name, size, value, needed);
    if (name == CL_DEVICE_SINGLE_FP_CONFIG && value)
        *(cl_device_fp_config *)value &= ~(cl_device_fp_config)CL_FP_ROUND_TO_NEAREST;
    return code;
}

static bool doubts_other_rounding(const void *argument) {
    (void)argument;
    assert_false(first_device(&opencl_backend).needs_probe);
    real_device_info = cl.GetDeviceInfo;
    cl.GetDeviceInfo = round_to_zero;
    return first_device(&opencl_backend).needs_probe;
}

static void a_device_that_does_not_round_to_nearest_is_probed(void **state) {
    (void)state;
    assert_on_pocl(doubts_other_rounding, NULL);
}

static int probes;

/* The device's ordinal is the outcome: inexact, exact or a failure. */
static bool count_probe(const DeviceInfo *device, bool *exact, bk_error *failure) {
    probes++;
    *exact = device->ordinal == 1;
    return device->ordinal < 2 || FAIL(failure, BK_ERROR_DEVICE, "as this test intends");
}

static void a_verdict_is_kept_and_a_failure_is_not(void **state) {
    (void)state;
    TestPath folder = temporary_folder();
    assert_succeeds(settings_configure("cache_dir", folder.text, &error), &error);
    for (int i = 0; i < 6; i++) {
        DeviceInfo info = {.id = "opencl:0",
                           .usable = true,
                           .ordinal = i % 3,
                           .target.has_f64 = true,
                           .needs_probe = true,
                           .probe_key.low = (uint64_t)i % 3};
        probe_if_needed(&(Backend){.probe = count_probe}, &info);
        assert_int_equal(info.target.has_exact_f32, info.ordinal == 1);
        assert_int_equal(strstr(info.reason, "BECK_FAST_MATH") == NULL, info.ordinal == 1);
    }
    assert_int_equal(probes, 4);
    remove_folder(&folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(says_what_to_install),
        cmocka_unit_test(lists_every_device),
        cmocka_unit_test(the_probe_tells_exact_from_inexact),
        cmocka_unit_test(stages_copies_for_a_device_with_its_own_memory),
        cmocka_unit_test(a_driver_need_not_be_installable),
        cmocka_unit_test(a_device_that_does_not_round_to_nearest_is_probed),
        cmocka_unit_test(a_verdict_is_kept_and_a_failure_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
