/* The devices of the process. They are found and opened on first need, and never closed: other
 * threads may still be computing when the process exits. */
#pragma once

#include <stdatomic.h>

#include "runtime/devices/device_file.h"

/* The interpreter, then every back end's devices. */
enum { MAX_DEVICES = 1 + 3 * MAX_DEVICES_PER_BACKEND };

typedef struct {
    DeviceInfo info;
    int number;             /* below MAX_DEVICES */
    atomic_int occupants;   /* contexts that are launching on it or waiting for it */
    const Backend *backend; /* NULL for the interpreter */
    _Atomic(Driver *) driver;
    Hash identity;
    _Atomic(const DeviceSettings *) settings;
    char loss[2 * DEVICE_TEXT_SIZE]; /* how it was lost, once it has been */
} Device;

/* Bit n stands for the device with number n. */
typedef uint64_t DeviceSet;

static inline DeviceSet device_bit(const Device *device) {
    return UINT64_C(1) << device->number;
}

static inline bool device_is_host(const Device *device) {
    return !device->backend || device->backend->runs_on_host;
}

/* Those in force now. They last as long as the process. */
static inline const DeviceSettings *device_settings(const Device *device) {
    return device->settings;
}

Device *device_interpreter(void);
/* The device at `index` of a back end, or NULL past its last. Loads only that back end's driver. */
Device *device_of_backend(const Backend *backend, int index);
/* Whether that costs nothing any more. */
bool backend_is_listed(const Backend *backend);
/* The same over all back ends, GPUs' first and the interpreter last. */
Device *device_at(int index);
/* The usable device with this id. */
Device *device_named(const char *id, bk_error *error);
/* The device with this number, which has been found already. */
Device *device_numbered(int number);
/* Removes one device from a set and returns it, or NULL if there is none. */
Device *device_take(DeviceSet *set);

/* Why it cannot be used, or NULL. */
const char *device_obstacle(const Device *device);
bool device_open(Device *device, bk_error *error);
/* Whether it has f64 arithmetic, by its driver's word or the file's, and may use it. */
bool device_runs_f64(const Device *device);
/* The device's Target as the device file and these settings change it. */
Target device_target(const Device *device, const Settings *settings);

/* Waits for an open device. One that fails to finish its work is lost for good. */
bool device_finish(Device *device, bk_error *error);
void device_lose(Device *device, const bk_error *cause);
DeviceSet devices_lost(void);

/* Puts the file that the `config` setting names in force, if that has changed. */
bool devices_follow_setting(const char *path, bk_error *error);
/* Puts this text in force until the setting changes, or with NULL, the setting's file again. */
bool devices_follow_text(const char *text, const char *name, bk_error *error);
/* The file in force, which lasts as long as the process, or NULL. */
const DeviceFile *devices_file(void);
