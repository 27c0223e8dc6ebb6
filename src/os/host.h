/* The processors of this machine. */
#pragma once

#include <sched.h>

#include "base/hash.h"
#include "os/cgroup.h"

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

enum { MAX_PROCESSORS = 8192 }; /* as in Linux */

/* The processors that a process may use. It has no pointers, so that it can be sent to others. */
typedef struct {
    uint64_t machine;
    cpu_set_t affinity[MAX_PROCESSORS / CPU_SETSIZE];
    Quota quotas[MAX_QUOTAS];
} Allowance;

Allowance host_allowance(void);
/* One process's part, if each processor and quota is split evenly among those that have it. At
 * least 1. */
int allowance_share(const Allowance *own, int count, const Allowance *all);

/* How many the process may use: its affinity, capped by its control groups' quotas. At least 1. */
int host_processors(void);
