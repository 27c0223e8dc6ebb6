/* The words through which a session's kernels signal to each other and to the host. They are zero
 * between launches. */
#pragma once

#include "runtime/memory/buffer.h"

/* Starts zeroed. */
typedef struct {
    Block *block;
    int64_t count;
} Signals;

/* At least `count` words on the device. */
Memory *signals_reserve(Signals *signals, Store *store, Device *device, int64_t count,
                        bk_error *error);
/* Waits for the first word. If it is set, the words are dropped and so start anew. */
bool signals_take_first(Signals *signals, uint32_t *word, bk_error *error);
void signals_drop(Signals *signals);
