#include "runtime/devices/probe.h"

#include <stdlib.h>

#include "backend/common.h"
#include "runtime/cache/disk_cache.h"

static bool is_exact(const Backend *backend, const DeviceInfo *device) {
    Hash key = hash_extend_string(device->probe_key, "exact f32, Beck " BECK_VERSION);
    bool exact = false;
    Binary kept;
    bk_error error;
    if (disk_cache_get(key, &kept)) {
        exact = kept.bytes == 1 && *(const char *)kept.data;
        free(kept.data);
    } else if (backend->probe(device, &exact, &error)) {
        disk_cache_put(key, &(Binary){&exact, 1});
    } else {
        log_line(LOG_WARNINGS, "the f32 arithmetic of %s cannot be tested: %s", device->id,
                 error.message);
    }
    return exact;
}

void probe_if_needed(const Backend *backend, DeviceInfo *device) {
    if (!device->usable || !device->needs_probe)
        return;
    device->target.has_exact_f32 = is_exact(backend, device);
    device_explain_gaps(device);
}
