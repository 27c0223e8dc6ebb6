#include "os/host.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"
#include "os/files.h"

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

Allowance host_allowance(void) {
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, sizeof name);
    Allowance own = {.machine = hash_bytes(name, strnlen(name, sizeof name)).low};
    if (sched_getaffinity(0, sizeof own.affinity, own.affinity) != 0)
        for (long cpu = sysconf(_SC_NPROCESSORS_ONLN); cpu-- > 0;)
            CPU_SET_S((size_t)cpu, sizeof own.affinity, own.affinity);
    memcpy(own.quotas, cgroup_limits()->quotas, sizeof own.quotas);
    return own;
}

static bool has_processor(const Allowance *allowance, size_t cpu) {
    return CPU_ISSET_S(cpu, sizeof allowance->affinity, allowance->affinity);
}

static bool has_quota(const Allowance *allowance, const Quota *quota) {
    for (int i = 0; i < MAX_QUOTAS && allowance->quotas[i].processors; i++)
        if (allowance->quotas[i].group == quota->group)
            return true;
    return false;
}

int allowance_share(const Allowance *own, int count, const Allowance *all) {
    const int64_t whole = INT64_C(1) << 32;
    int64_t parts = 0;
    int left = CPU_COUNT_S(sizeof own->affinity, own->affinity);
    for (size_t cpu = 0; left > 0; cpu++) {
        if (!has_processor(own, cpu))
            continue;
        int sharers = 0;
        for (int i = 0; i < count; i++)
            sharers += all[i].machine == own->machine && has_processor(&all[i], cpu);
        parts += divide_up(whole, max_i64(sharers, 1));
        left--;
    }
    int64_t share = parts / whole;
    for (int q = 0; q < MAX_QUOTAS && own->quotas[q].processors; q++) {
        int sharers = 0;
        for (int i = 0; i < count; i++)
            sharers += all[i].machine == own->machine && has_quota(&all[i], &own->quotas[q]);
        share = min_i64(share, own->quotas[q].processors / max_i64(sharers, 1));
    }
    return (int)max_i64(share, 1);
}

int host_processors(void) {
    Allowance own = host_allowance();
    return allowance_share(&own, 1, &own);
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
    enum {
        MOST_KIB_EACH = 16 << 10
    }; /* a virtual machine reports all that it shares with others */
    for (int cache = LAST_CACHE; cache >= FIRST_UNIFIED_CACHE; cache--) {
        char size[32], sharers[MAX_PROCESSORS / 3];
        if (!read_cache_fact(cache, "size", size, sizeof size) ||
            !read_cache_fact(cache, "shared_cpu_map", sharers, sizeof sharers))
            continue;
        int64_t kib = strtoll(size, NULL, 10);
        if (kib > 0)
            return min_i64(kib * divide_up(processors, max_i64(count_members(sharers), 1)),
                           (int64_t)processors * MOST_KIB_EACH);
    }
    return USUAL_KIB;
}
