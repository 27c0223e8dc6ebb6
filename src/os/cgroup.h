/* What control groups allow this process: its own and all above it, of version 1 or 2. */
#pragma once

#include <stdint.h>

enum { MAX_QUOTAS = 8 };

/* Processor time that all the processes under one group share. */
typedef struct {
    uint64_t group;     /* the same for each of them */
    int64_t processors; /* rounded up; 0 past the last quota */
} Quota;

typedef struct {
    Quota quotas[MAX_QUOTAS];
    uint64_t memory_bytes; /* UINT64_MAX if there is no limit */
} CgroupLimits;

/* As they were at the first call. */
const CgroupLimits *cgroup_limits(void);
/* The same, read from a folder that stands for the root of the file system. */
CgroupLimits cgroup_limits_under(const char *root);
