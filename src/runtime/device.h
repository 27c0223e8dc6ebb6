/* The devices of the process. They are found and opened on first need, and never closed: other
 * threads may still be computing when the process exits. */
#pragma once

#include <stdatomic.h>

#include "runtime/device_settings.h"

/* The interpreter, then every back end's devices. */
enum { MAX_DEVICES = 1 + 3 * MAX_DEVICES_PER_BACKEND };

typedef struct {
    DeviceInfo info;
    int number;             /* below MAX_DEVICES */
    const Backend *backend; /* NULL for the interpreter */
    _Atomic(Driver *) driver;
    Hash identity;
} Device;

/* Bit n stands for the device with number n. */
typedef uint64_t DeviceSet;

static inline DeviceSet device_bit(const Device *device) {
    return UINT64_C(1) << device->number;
}

static inline bool device_is_host(const Device *device) {
    return !device->backend || device->backend->runs_on_host;
}

Device *device_interpreter(void);
/* The device at `index` of a back end, or NULL past its last. Loads only that back end's driver. */
Device *device_of_backend(const Backend *backend, int index);
/* The same over all back ends, GPUs' first and the interpreter last. */
Device *device_at(int index);
/* The usable device with this id. */
Device *device_named(const char *id, bk_error *error);
/* The device with this number, which has been found already. */
Device *device_numbered(int number);

/* Those in force now. They last as long as the process. */
const DeviceSettings *device_settings(const Device *device);

bool device_open(Device *device, bk_error *error);
/* The device's Target as these settings change it. */
Target device_target(const Device *device, const Settings *settings);
