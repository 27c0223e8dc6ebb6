/* The processors of this machine. */
#pragma once

#include "base/hash.h"

typedef struct {
    char name[64];
    char vendor[16];
    int vector_bytes; /* of its widest register */
    bool has_fma;
    Hash identity; /* of the model and its features */
} Processor;

Processor host_processor(void);

/* Whether kernels gain by writing past the caches. Arm's processors do that by themselves. */
#if defined(__x86_64__)
enum { HOST_STREAMS = 1 };
#else
enum { HOST_STREAMS = 0 };
#endif

/* The last-level caches of this many processors together, or a guess if the system does not say. */
int64_t host_cache_kib(int processors);

/* How many the process may use: its affinity, capped by its container's quota. At least 1. */
int host_processors(void);
/* The same, whatever its affinity. */
int host_all_processors(void);
