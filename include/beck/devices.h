/* The devices of this machine, the file that selects them, and where arrays live. */
#ifndef BECK_DEVICES_H
#define BECK_DEVICES_H

#include "beck/types.h"

/* What the device file says of a device, or the defaults without one. */
typedef struct bk_device_settings {
    bool evergreen, fp64, images, shutdown_nop;
    double paranoid; /* negative unless given */
    int search_trials, timing_trials;
    int watchdog_seconds;
    int work_group_size; /* as the device's limits leave it */
    int priority;
    uint64_t memory_limit;   /* 0 for none */
    const char *pragma_fp64; /* the OpenCL extension in use, or empty */
} bk_device_settings;

/* The strings last as long as the process. */
typedef struct bk_device_info {
    const char *id; /* what bk_open takes */
    const char *backend;
    const char *name;
    const char *vendor;
    const char *driver;
    const char *platform; /* its tag in a device file, or empty if it has none */
    const char *reason;   /* why it is left out, or what it cannot do; otherwise empty */
    bool enabled;
    bool is_gpu;
    bool has_f64; /* and may use it */
    int compute_units;
    uint64_t memory_bytes;
    bk_device_settings settings;
} bk_device_info;

/*
 * Describes the device at `index`, counting from 0, or returns false past the last. A back end
 * whose driver or compiler is missing appears as one entry that is not enabled.
 */
BK_API bool bk_device_at(int index, bk_device_info *info);

/*
 * Takes this text for the process's device file, until the `config` setting changes. Messages call
 * it `name`. A NULL text goes back to the setting's file and reads it anew. After an error, nothing
 * has changed. `name` and `error` may be NULL.
 */
BK_API bk_status bk_configure_devices(const char *text, const char *name, bk_error *error);

/*
 * Where an array lives, without computing it: the id of a device whose own memory holds it, or else
 * "host", "pending" if it has yet to be computed, or "nowhere" if it failed or was lost.
 */
BK_API const char *bk_location(bk_array x);
/* Whether a device, or "host", could use the array without a copy. */
BK_API bool bk_is_on(bk_array x, const char *device);

/*
 * The same array in another context, without a copy. Either may be released or closed first. The
 * call computes `x`, and uses both contexts: no other thread may be in either.
 */
#define bk_share(cx, x) bk_share_at(BK_HERE, cx, x)
BK_API bk_array bk_share_at(const char *site, bk_context cx, bk_array x);

#endif
