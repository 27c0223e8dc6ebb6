#include "runtime/memory/signals.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

enum { LEAST_COUNT = 256 };

void signals_drop(Signals *signals) {
    if (signals->block)
        pool_return(signals->block);
    *signals = (Signals){0};
}

static bool clear(const Block *block, size_t bytes, bk_error *error) {
    const Device *device = block->device;
    if (!device) {
        memset(block->memory, 0, bytes);
        return true;
    }
    void *zeros = calloc(1, bytes);
    bool cleared = zeros
                       ? device->backend->upload(device->driver, block->memory, zeros, bytes, error)
                       : FAIL_NO_MEMORY(error);
    free(zeros);
    return cleared;
}

Memory *signals_reserve(Signals *signals, Store *store, Device *device, int64_t count,
                        bk_error *error) {
    if (signals->count >= count)
        return signals->block->memory;
    signals_drop(signals);
    count = power_of_two_above(max_i64(count, LEAST_COUNT));
    size_t bytes = (size_t)count * sizeof(uint32_t);
    signals->block = store_take(store, device, bytes, error);
    if (!signals->block || !clear(signals->block, bytes, error)) {
        signals_drop(signals);
        return NULL;
    }
    signals->count = count;
    return signals->block->memory;
}

bool signals_take_first(Signals *signals, uint32_t *word, bk_error *error) {
    Device *device = signals->block->device;
    bool taken = true;
    if (device) {
        Download *download = device->backend->download(device->driver, word, signals->block->memory,
                                                       sizeof *word, error);
        taken = download && device->backend->await(device->driver, download, error);
    } else {
        memcpy(word, signals->block->memory, sizeof *word);
    }
    if (!taken && error->status == BK_ERROR_DEVICE)
        device_lose(device, error);
    if (!taken || *word)
        signals_drop(signals);
    return taken;
}
