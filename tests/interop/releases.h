/* Memory whose releases are counted. */
#pragma once

#include "support/support.h"

static inline void count_release(void *count) {
    ++*(int *)count;
}

static inline bk_array wrap_counted(bk_context cx, bk_dtype dtype, int64_t count,
                                    const char *device, void *data, void *queue, int *releases) {
    bk_memory memory = {device, data, count_release, NULL};
    memory.owner = releases;
    return bk_wrap(cx, dtype, BK_SHAPE(count), &memory, queue);
}
