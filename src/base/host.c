#include "base/host.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/numbers.h"

#if defined(__x86_64__)

#include <cpuid.h>

typedef struct {
    unsigned a, b, c, d;
} Leaf;

static Leaf cpuid_leaf(unsigned number, unsigned part) {
    Leaf leaf = {0};
    __get_cpuid_count(number, part, &leaf.a, &leaf.b, &leaf.c, &leaf.d);
    return leaf;
}

static void read_names(Processor *processor) {
    Leaf maker = cpuid_leaf(0, 0);
    memcpy(processor->vendor, (unsigned[]){maker.b, maker.d, maker.c}, 3 * sizeof(unsigned));

    char brand[3 * sizeof(Leaf) + 1] = "";
    for (unsigned i = 0; i < 3; i++) {
        Leaf part = cpuid_leaf(0x80000002 + i, 0);
        memcpy(brand + i * sizeof part, &part, sizeof part);
    }
    for (size_t end = strlen(brand); end > 0 && brand[end - 1] == ' '; end--)
        brand[end - 1] = '\0';
    snprintf(processor->name, sizeof processor->name, "%s", brand + strspn(brand, " "));
}

Processor host_processor(void) {
    __builtin_cpu_init(); /* a constructor may get here before the one that does this */
    Processor processor = {.has_fma = __builtin_cpu_supports("fma") != 0};
    processor.vector_bytes = __builtin_cpu_supports("avx512f") ? 64
                             : __builtin_cpu_supports("avx")   ? 32
                                                               : 16;
    read_names(&processor);
    /* Words that differ from core to core are left out. */
    Leaf basic = cpuid_leaf(1, 0), extended = cpuid_leaf(7, 0);
    unsigned facts[] = {basic.a,
                        basic.c,
                        basic.d,
                        extended.b,
                        extended.c,
                        extended.d,
                        cpuid_leaf(7, 1).a,
                        cpuid_leaf(0x80000001, 0).c,
                        (unsigned)processor.vector_bytes};
    processor.identity = hash_extend_string(hash_bytes(facts, sizeof facts), processor.name);
    return processor;
}

#else

#include <sys/auxv.h>

Processor host_processor(void) {
    Processor processor = {.vendor = "Arm", .vector_bytes = 16, .has_fma = true};
    char model[32] = "";
    file_read_start("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", model,
                    sizeof model);
    unsigned long facts[] = {strtoul(model, NULL, 16), getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
    snprintf(processor.name, sizeof processor.name, "64-bit Arm (model %#lx)", facts[0]);
    processor.identity = hash_bytes(facts, sizeof facts);
    return processor;
}

#endif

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

static int within_quota(int64_t count) {
    int64_t quota = container_quota();
    return (int)max_i64(1, quota ? min_i64(count, quota) : count);
}

int host_processors(void) {
    cpu_set_t allowed;
    int64_t count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : sysconf(_SC_NPROCESSORS_ONLN);
    return within_quota(count);
}

int host_all_processors(void) {
    return within_quota(sysconf(_SC_NPROCESSORS_ONLN));
}

static bool read_cache_fact(int cache, const char *name, char *text, size_t size) {
    char path[PATH_SIZE];
    return path_format(path, "/sys/devices/system/cpu/cpu0/cache/index%d/%s", cache, name) &&
           file_read_start(path, text, size);
}

/* Of a hexadecimal mask, whose words may have commas between them. */
static int count_members(const char *mask) {
    int count = 0;
    for (; *mask; mask++)
        count += __builtin_popcountl(strtoul((const char[]){*mask, '\0'}, NULL, 16));
    return count;
}

int64_t host_cache_kib(int processors) {
    enum { LAST_CACHE = 3, FIRST_UNIFIED_CACHE = 2, USUAL_KIB = 32 << 10 };
    for (int cache = LAST_CACHE; cache >= FIRST_UNIFIED_CACHE; cache--) {
        char size[32], sharers[512];
        if (!read_cache_fact(cache, "size", size, sizeof size) ||
            !read_cache_fact(cache, "shared_cpu_map", sharers, sizeof sharers))
            continue;
        int64_t kib = strtoll(size, NULL, 10);
        if (kib > 0)
            return kib * divide_up(processors, max_i64(count_members(sharers), 1));
    }
    return USUAL_KIB;
}
