#include "verify/backup.h"

#include "os/headroom.h"
#include "os/pages.h"
#include "verify/trial.h"

/* For less than this, asking the system would take longer than copying. */
enum { NEGLIGIBLE_BYTES = 16 << 20 };

static bool host_has_room(size_t bytes) {
    if (bytes < NEGLIGIBLE_BYTES || bytes < host_headroom())
        return true;
    pool_trim();
    return bytes < host_headroom();
}

bool backup_make(Backup *backup, const Region *original, Device *device, bk_error *error) {
    size_t bytes = original->bytes;
    *backup = (Backup){.original = *original};
    if (device->info.is_gpu)
        backup->block = pool_take(device, bytes, &(bk_error){0});
    if (backup->block)
        return device->backend->copy(device->driver, backup->block->memory, original->memory, bytes,
                                     error);
    backup->pages = host_has_room(bytes) ? pages_allocate(bytes) : NULL;
    if (backup->pages)
        return region_copy(original, 0, bytes, backup->pages, error);
    return FAIL(error, BK_ERROR_MEMORY,
                "out of host memory for a copy of the %zu bytes that a kernel overwrites while it "
                "is checked; BECK_VERIFY=off does without the check and the copy",
                bytes);
}

bool backup_restore(const Backup *backup, bk_error *error) {
    const Region *original = &backup->original;
    const Device *device = original->device;
    if (!backup->block || device_is_host(device))
        return region_fill(
            original, (Contents){.data = backup->block ? backup->block->memory : backup->pages},
            error);
    return device->backend->copy(device->driver, original->memory, backup->block->memory,
                                 original->bytes, error);
}

void backup_free(const Backup *backup) {
    if (backup->block)
        (backup->original.bytes < NEGLIGIBLE_BYTES ? pool_return : pool_discard)(backup->block);
    pages_release(backup->pages, backup->original.bytes);
}
