#include "os/pages.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/cgroup.h"

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

enum { CACHE_LINE = 64, LEAST_MAPPED = 256 << 10, HUGE_PAGE = 2 << 20, STAGGER_POSITIONS = 16 };

/* Arrays that start at the same offset fight over cache sets, and their loads wait for unrelated
 * stores. This step changes the offset within a page as well as the page. */
enum { STAGGER_STEP = 4096 + 12 * CACHE_LINE };

static bool is_mapped(size_t bytes) {
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
    (void)bytes;
    return false; /* the sanitizer guards only what comes from malloc */
#else
    return bytes >= LEAST_MAPPED;
#endif
}

static size_t align_up(size_t value, size_t alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}

/* A last huge page is completed if at least half of it is used. */
static size_t mapping_length(size_t used) {
    bool complete = used % HUGE_PAGE >= HUGE_PAGE / 2;
    return align_up(used, complete ? HUGE_PAGE : (size_t)sysconf(_SC_PAGESIZE));
}

static char *map_on_huge_boundary(size_t length) {
    char *span =
        mmap(NULL, length + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (span == MAP_FAILED)
        return NULL;
    size_t lead = align_up((uintptr_t)span, HUGE_PAGE) - (uintptr_t)span;
    if (lead)
        munmap(span, lead);
    munmap(span + lead + length, HUGE_PAGE - lead);
    if (length >= HUGE_PAGE)
        madvise(span + lead, length, MADV_HUGEPAGE);
    return span + lead;
}

void *pages_allocate(size_t bytes) {
    static atomic_uint turn;
    if (bytes > PTRDIFF_MAX)
        return NULL;
    if (!is_mapped(bytes)) {
        void *data;
        return posix_memalign(&data, CACHE_LINE, bytes ? bytes : 1) == 0 ? data : NULL;
    }
    size_t position = atomic_fetch_add_explicit(&turn, 1, memory_order_relaxed) % STAGGER_POSITIONS;
    size_t offset = position * STAGGER_STEP;
    char *start = map_on_huge_boundary(mapping_length(offset + bytes));
    return start ? start + offset : NULL;
}

void pages_release(void *data, size_t bytes) {
    if (!data || !is_mapped(bytes)) {
        free(data);
        return;
    }
    size_t offset = (uintptr_t)data % HUGE_PAGE;
    munmap((char *)data - offset, mapping_length(offset + bytes));
}

uint64_t host_memory_bytes(void) {
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t limit = cgroup_limits()->memory_bytes;
    return limit < bytes ? limit : bytes;
}
