#include "base/host.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/numbers.h"

/* In processors, rounded up, or 0 if there is none. */
static int64_t container_quota(void) {
    char first[64], second[64], *rest;
    int64_t quota = 0, period = 0;
    if (file_read_start("/sys/fs/cgroup/cpu.max", first, sizeof first)) {
        quota = strtoll(first, &rest, 10);
        period = strtoll(rest, NULL, 10);
    } else if (file_read_start("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", first, sizeof first) &&
               file_read_start("/sys/fs/cgroup/cpu/cpu.cfs_period_us", second, sizeof second)) {
        quota = strtoll(first, NULL, 10);
        period = strtoll(second, NULL, 10);
    }
    return quota > 0 && period > 0 ? divide_up(quota, period) : 0;
}

int host_processors(void) {
    cpu_set_t allowed;
    int64_t count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : sysconf(_SC_NPROCESSORS_ONLN);
    int64_t quota = container_quota();
    return (int)max_i64(1, quota ? min_i64(count, quota) : count);
}
