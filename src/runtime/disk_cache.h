/* Compiled kernels on disk, shared between processes. Any trouble with it only costs speed. */
#pragma once

#include "backend/backend.h"

/* False if there is no intact entry. */
bool disk_cache_get(Hash key, Binary *binary);
void disk_cache_put(Hash key, const Binary *binary);
