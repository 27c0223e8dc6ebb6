#include "runtime/cache/size_classes.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "runtime/cache/disk_cache.h"

enum { BITS_PER_CLASS = 3 };

static uint32_t class_bit(int64_t size) {
    uint64_t magnitude = size < 0 ? -(uint64_t)size : (uint64_t)size;
    return UINT32_C(1) << (63 - __builtin_clzll(magnitude | 1)) / BITS_PER_CLASS;
}

static int64_t largest_array(const Subgraph *subgraph, const Step *step) {
    int64_t most = 0;
    for (int i = 0; i < step->inputs.count; i++)
        most = max_i64(most, subgraph->entries.items[step->inputs.items[i].node].node->count);
    for (int i = 0; i < step->outputs.count; i++)
        most = max_i64(most, subgraph->entries.items[step->outputs.items[i].node].node->count);
    return most;
}

SizeClasses size_classes_of(const Subgraph *subgraph, const Step *step, const Launch *launch) {
    /* Only the first few trips of a resident loop are ever checked. */
    bool counts_trips = subgraph->loop && step->form.joining == JOIN_NONE;
    SizeClasses classes = {0};
    int measure = 0;
    classes.masks[measure++] = class_bit(largest_array(subgraph, step));
    classes.masks[measure++] = class_bit(launch->groups);
    classes.masks[measure++] = class_bit(counts_trips ? loop_count(subgraph->loop) : 0);
    for (int i = 0; i < launch->arguments.count; i++) {
        const Argument *argument = &launch->arguments.items[i];
        if (argument->kind == ARGUMENT_NUMBER)
            classes.masks[measure++ % SIZE_MEASURES] |= class_bit(
                argument->dtype == BK_I32 ? (int32_t)argument->bits : (int64_t)argument->bits);
    }
    return classes;
}

static bool includes(const SampledClasses *sampled, const SizeClasses *classes) {
    for (int i = 0; i < SIZE_MEASURES; i++)
        if (classes->masks[i] & ~sampled->masks[i])
            return false;
    return true;
}

/* Returns the union. */
static SizeClasses include(SampledClasses *sampled, SizeClasses classes) {
    for (int i = 0; i < SIZE_MEASURES; i++)
        classes.masks[i] |= atomic_fetch_or(&sampled->masks[i], classes.masks[i]);
    return classes;
}

static Hash disk_key(CacheEntryId binary) {
    return hash_extend_string(hash_bytes(&binary, sizeof binary), "size classes");
}

bool classes_were_sampled(SampledClasses *sampled, CacheEntryId binary,
                          const SizeClasses *classes) {
    Binary entry;
    if (!includes(sampled, classes) && disk_cache_get(disk_key(binary), &entry)) {
        if (entry.bytes == sizeof(SizeClasses))
            include(sampled, *(const SizeClasses *)entry.data);
        free(entry.data);
    }
    return includes(sampled, classes);
}

/* Of two processes that write at once, one may have its check repeated. */
void classes_note_sampled(SampledClasses *sampled, CacheEntryId binary,
                          const SizeClasses *classes) {
    if (classes_were_sampled(sampled, binary, classes))
        return;
    SizeClasses all = include(sampled, *classes);
    disk_cache_put(disk_key(binary), &(Binary){&all, sizeof all});
}
