/* The device file, in Chai's format: which devices may be used, and their settings. */
#pragma once

#include "base/arena.h"
#include "runtime/devices/device_settings.h"

enum { DEVICE_FILE_BYTES = 64 << 10 };

typedef struct Mention Mention;

/* Starts zeroed. */
typedef struct {
    Arena arena;
    const char *name;
    LIST(Mention) mentions;
    bool disables_interpreter;
    bool may_select_cuda, may_select_opencl;
    int top_priority; /* no device gets a higher one */
} DeviceFile;

/* Errors are BK_ERROR_INPUT and name the file and line. The file is to be freed either way. */
bool device_file_parse(DeviceFile *file, const char *name, const char *text, size_t length,
                       bk_error *error);
bool device_file_read(DeviceFile *file, const char *path, bk_error *error);
void device_file_free(DeviceFile *file);

/* What the file says of a device of any back end. */
DeviceSettings device_file_settings(const DeviceFile *file, const DeviceInfo *device);
