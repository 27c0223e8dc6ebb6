#include "runtime/buffer.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"

void store_free(Store *store) {
    while (store->spare) {
        Buffer *next = store->spare->next_spare;
        free(store->spare);
        store->spare = next;
    }
}

static Block *take_block(const Buffer *buffer, Device *device, bk_error *error) {
    Block *block = pool_take(device_is_host(device) ? NULL : device, buffer->bytes, error);
    if (!block)
        return NULL;
    bk_stats *stats = buffer->store->stats;
    stats->live_bytes += buffer->bytes;
    if (stats->live_bytes > stats->peak_bytes)
        stats->peak_bytes = stats->live_bytes;
    return block;
}

static void drop_block(const Buffer *buffer, Block **block) {
    if (!*block)
        return;
    pool_return(*block);
    buffer->store->stats->live_bytes -= buffer->bytes;
    *block = NULL;
}

Buffer *buffer_new(Store *store, size_t bytes, Device *device, bk_error *error) {
    Buffer *buffer = store->spare ? store->spare : calloc(1, sizeof *buffer);
    if (!buffer) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    store->spare = buffer->next_spare;
    *buffer = (Buffer){.store = store, .references = 1, .bytes = bytes};
    Block *block = take_block(buffer, device, error);
    if (!block) {
        buffer_release(buffer);
        return NULL;
    }
    *(block->device ? &buffer->remote[0] : &buffer->host) = block;
    return buffer;
}

static bool await_download(Buffer *buffer, bk_error *error) {
    Download *download = buffer->download;
    if (!download)
        return true;
    buffer->download = NULL;
    const Device *device = buffer->remote[0]->device;
    if (device->backend->await(device->driver, download, error))
        return true;
    drop_block(buffer, &buffer->host);
    return false;
}

/* With a NULL device, drops them all. */
static void drop_other_copies(Buffer *buffer, const Device *device) {
    if (buffer->download) {
        bk_error ignored;
        await_download(buffer, &ignored);
    }
    if (!device || !device_is_host(device))
        drop_block(buffer, &buffer->host);
    for (int i = 0; i < MAX_REMOTE_COPIES && buffer->remote[i]; i++) {
        Block *block = buffer->remote[i];
        buffer->remote[i] = NULL;
        if (block->device == device)
            buffer->remote[0] = block;
        else
            drop_block(buffer, &block);
    }
}

void buffer_written(Buffer *buffer, const Device *device) {
    drop_other_copies(buffer, device);
}

void buffer_release(Buffer *buffer) {
    if (!buffer || --buffer->references > 0)
        return;
    drop_other_copies(buffer, NULL);
    buffer->next_spare = buffer->store->spare;
    buffer->store->spare = buffer;
}

Memory *buffer_on(const Buffer *buffer, const Device *device) {
    if (device_is_host(device))
        return buffer->host && !buffer->download ? buffer->host->memory : NULL;
    for (int i = 0; i < MAX_REMOTE_COPIES && buffer->remote[i]; i++)
        if (buffer->remote[i]->device == device)
            return buffer->remote[i]->memory;
    return NULL;
}

bool buffer_prefetch(Buffer *buffer, bk_error *error) {
    if (buffer->host)
        return true;
    buffer->host = take_block(buffer, device_interpreter(), error);
    if (!buffer->host || buffer->bytes == 0)
        return buffer->host != NULL;
    const Block *source = buffer->remote[0];
    const Device *device = source->device;
    log_line(LOG_COPIES, "copy %zu bytes from %s", buffer->bytes, device->info.id);
    buffer->download = device->backend->download(device->driver, buffer->host->memory,
                                                 source->memory, buffer->bytes, error);
    if (!buffer->download) {
        drop_block(buffer, &buffer->host);
        return false;
    }
    buffer->store->stats->bytes_from_device += buffer->bytes;
    return true;
}

static bool upload(const Buffer *buffer, const Block *to, const void *data, bk_error *error) {
    if (buffer->bytes == 0)
        return true;
    const Device *device = to->device;
    log_line(LOG_COPIES, "copy %zu bytes to %s", buffer->bytes, device->info.id);
    if (!device->backend->upload(device->driver, to->memory, data, buffer->bytes, error))
        return false;
    buffer->store->stats->bytes_to_device += buffer->bytes;
    return true;
}

Memory *buffer_bring(Buffer *buffer, Device *device, bk_error *error) {
    Memory *memory = buffer_on(buffer, device);
    if (memory)
        return memory;
    if (!buffer_prefetch(buffer, error) || !await_download(buffer, error))
        return NULL;
    if (device_is_host(device))
        return buffer->host->memory;

    Block **slot = buffer->remote;
    while (*slot && slot < &buffer->remote[MAX_REMOTE_COPIES - 1])
        slot++;
    drop_block(buffer, slot);
    *slot = take_block(buffer, device, error);
    if (*slot && !upload(buffer, *slot, buffer->host->memory, error))
        drop_block(buffer, slot);
    return *slot ? (*slot)->memory : NULL;
}

Buffer *buffer_from(Store *store, const void *data, size_t bytes, Device *device, bk_error *error) {
    Buffer *buffer = buffer_new(store, bytes, device, error);
    if (buffer && buffer->host) {
        memcpy(buffer->host->memory, data, bytes);
    } else if (buffer && !upload(buffer, buffer->remote[0], data, error)) {
        buffer_release(buffer);
        return NULL;
    }
    return buffer;
}

Buffer *buffer_duplicate(Buffer *buffer, Device *device, bk_error *error) {
    Memory *source = buffer_bring(buffer, device, error);
    if (!source)
        return NULL;
    if (device_is_host(device))
        return buffer_from(buffer->store, source, buffer->bytes, device, error);
    Buffer *copy = buffer_new(buffer->store, buffer->bytes, device, error);
    if (copy && copy->bytes &&
        !device->backend->copy(device->driver, copy->remote[0]->memory, source, copy->bytes,
                               error)) {
        buffer_release(copy);
        return NULL;
    }
    return copy;
}
