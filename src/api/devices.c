#include "beck/devices.h"

#include "base/fp_mode.h"
#include "base/pages.h"
#include "runtime/device.h"

bool bk_device_at(int index, bk_device_info *info) {
    FpMode mode = fp_mode_enter();
    const Device *device = device_at(index);
    fp_mode_leave(mode);
    if (!device || !info)
        return device != NULL;
    *info = (bk_device_info){.id = device->info.id,
                             .backend = device->backend ? device->backend->name : "ref",
                             .name = device->info.name,
                             .vendor = device->info.vendor,
                             .driver = device->info.driver,
                             .reason = device->info.reason,
                             .enabled = device->info.usable,
                             .is_gpu = device->info.is_gpu,
                             .has_f64 = device->info.target.has_f64,
                             .memory_bytes =
                                 device->backend ? device->info.memory_bytes : host_memory_bytes()};
    return true;
}
