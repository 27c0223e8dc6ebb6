/* A context to move among cpu and two PoCL devices, whose stale memory is filled with poison. */
#pragma once

#include "beck/beck.h"

enum { PLACES = 3, HOST = 0 };

/* The devices' ids, once a context is open. */
extern const char *places[PLACES];

/* `limit` is each PoCL device's MemoryLimit, or 0. */
bk_context open_hopping(uint64_t limit);
