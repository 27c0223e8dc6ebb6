/* The devices of this machine. */
#ifndef BECK_DEVICES_H
#define BECK_DEVICES_H

#include "beck/types.h"

/* The strings last as long as the process. */
typedef struct bk_device_info {
    const char *id; /* what bk_open takes */
    const char *backend;
    const char *name;
    const char *vendor;
    const char *driver;
    const char *reason; /* why it is left out, or what it cannot do; otherwise empty */
    bool enabled;
    bool is_gpu;
    bool has_f64;
    uint64_t memory_bytes;
} bk_device_info;

/*
 * Describes the device at `index`, counting from 0, or returns false past the last. A back end
 * whose driver or compiler is missing appears as one entry that is not enabled.
 */
BK_API bool bk_device_at(int index, bk_device_info *info);

#endif
