/* What an array held before a launch that is not yet trusted overwrote it. No counter sees it. */
#pragma once

#include "runtime/memory/pool.h"
#include "verify/reader.h"

/* It has either a block or pages. */
typedef struct {
    Region original;
    Block *block; /* on the same device */
    void *pages;  /* of the host */
} Backup;

/* With room in neither place, the error is BK_ERROR_MEMORY. Whatever the outcome, free it. */
bool backup_make(Backup *backup, const Region *original, Device *device, bk_error *error);

/* For an array of which `copy` is a copy that will stay as it is. */
static inline Backup backup_in_copy(const Region *original, Block *copy) {
    return (Backup){.original = *original, .block = pool_share(copy)};
}

bool backup_restore(const Backup *backup, bk_error *error);
void backup_free(const Backup *backup);
