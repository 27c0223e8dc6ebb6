/* Compiled kernels on disk, shared between processes. Any trouble with it only costs speed. */
#pragma once

#include "backend/backend.h"
#include "beck/cache.h"
#include "os/private_folder.h"

/* False if there is no intact entry. */
bool disk_cache_get(Hash key, Binary *binary);
void disk_cache_put(Hash key, const Binary *binary);

/* Its folder, for other files to be kept there. */
FolderState disk_cache_open_folder(PrivateFolder *folder, char path[PATH_SIZE], bool create,
                                   bk_error *error);

/* Behind bk_cache_describe and bk_cache_clear. */
bool disk_cache_describe(bk_cache_info *info, bk_error *error);
bool disk_cache_clear(bk_error *error);
