/* The device file's parser, and the matching of what it accepts with devices. */
#include <string.h>

#include "base/numbers.h"
#include "fuzzing.h"
#include "runtime/devices/device_file.h"

static const DeviceInfo devices[] = {
    {.id = "cpu", .name = "Intel Core i7", .vendor = "Intel", .platform = "HOST"},
    {.id = "opencl:0", .name = "Radeon", .vendor = "AMD", .platform = "AMD", .is_gpu = true},
    {.id = "cuda:0", .name = "H100", .vendor = "NVIDIA", .platform = "CUDA", .is_gpu = true},
};

static void check_settings(const DeviceFile *file, const DeviceInfo *device) {
    DeviceSettings settings = device_file_settings(file, device);
    REQUIRE(settings.watchdog_seconds > 0 && settings.group_size >= 0);
    REQUIRE(settings.search_trials > 0 && settings.timing_trials > 0 && settings.paranoid >= 0);
    /* This goes into kernel source. */
    REQUIRE(strspn(settings.f64_extension,
                   "abcdefghijklmnopqrstuvwxyz_0123456789"
                   "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == strlen(settings.f64_extension));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    DeviceFile file = {0};
    bk_error error;
    if (device_file_parse(&file, "devices.cfg", (const char *)data, size, &error))
        for (int i = 0; i < COUNT_OF(devices); i++)
            check_settings(&file, &devices[i]);
    else
        REQUIRE(error.status == BK_ERROR_INPUT && strstr(error.message, "devices.cfg"));
    device_file_free(&file);
    return 0;
}
