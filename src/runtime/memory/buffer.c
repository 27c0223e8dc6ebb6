#include "runtime/memory/buffer.h"

#include <stdlib.h>
#include <string.h>

#include "os/log.h"
#include "runtime/profiling/spans.h"

static void unlist(Buffer *buffer) {
    Store *store = buffer->store;
    if (!buffer->older && store->oldest != buffer)
        return;
    *(buffer->older ? &buffer->older->newer : &store->oldest) = buffer->newer;
    *(buffer->newer ? &buffer->newer->older : &store->newest) = buffer->older;
    buffer->older = buffer->newer = NULL;
}

static void mark_used(Buffer *buffer) {
    Store *store = buffer->store;
    buffer->used_in = store->step;
    if (!buffer->remote[0] || store->newest == buffer)
        return;
    unlist(buffer);
    buffer->older = store->newest;
    *(store->newest ? &store->newest->newer : &store->oldest) = buffer;
    store->newest = buffer;
}

static Block *count_in(const Buffer *buffer, Block *block) {
    bk_stats *stats = buffer->store->stats;
    stats->live_bytes += block ? buffer->bytes : 0;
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

/* The place of a device's copy among the remote ones, or -1. */
static int remote_place(const Buffer *buffer, const Device *device) {
    for (int i = 0; i < MAX_REMOTE_COPIES && buffer->remote[i]; i++)
        if (buffer->remote[i]->device == device)
            return i;
    return -1;
}

Block *buffer_block_on(const Buffer *buffer, const Device *device) {
    if (device_is_host(device))
        return buffer->host;
    int place = remote_place(buffer, device);
    return place < 0 ? NULL : buffer->remote[place];
}

Memory *buffer_on(const Buffer *buffer, const Device *device) {
    const Block *block = buffer_block_on(buffer, device);
    return block && (block->device || !buffer->download) ? block->memory : NULL;
}

bool buffer_is_private(const Buffer *buffer, const Device *device) {
    const Block *block = buffer_block_on(buffer, device);
    return block->owners == 1 && !block->give_back;
}

bool buffer_check(const Buffer *buffer, bk_error *error) {
    if (buffer->host && !buffer->download)
        return true;
    if (!buffer->remote[0])
        return FAIL(error, BK_ERROR_DEVICE,
                    "an array is gone: a step was overwriting its only copy, and failed");
    /* Copies pass through the host, so without one there, this is the only one. */
    const Device *device = buffer->remote[0]->device;
    return !(devices_lost() & device_bit(device)) ||
           FAIL(error, BK_ERROR_DEVICE, "an array lived only on %s, and %s", device->info.id,
                device->loss);
}

/* A kernel's fault shows in the next copy, and nothing on the device can be trusted after it. */
static bool fail_download(const Buffer *buffer, bk_error *error) {
    if (error->status != BK_ERROR_DEVICE)
        return false;
    device_lose(buffer->remote[0]->device, error);
    buffer_check(buffer, error);
    return false;
}

static Download *start_download(const Buffer *buffer, void *to, bk_error *error) {
    const Block *source = buffer->remote[0];
    Device *device = source->device;
    log_line(LOG_COPIES, "copy %zu bytes from %s", buffer->bytes, device->info.id);
    Span span = span_begin(device, SPAN_IN_QUEUE);
    Download *download =
        device->backend->download(device->driver, to, source->memory, buffer->bytes, error);
    span_copied(&span, "to the host", buffer->bytes);
    if (download)
        buffer->store->stats->bytes_from_device += buffer->bytes;
    else
        fail_download(buffer, error);
    return download;
}

static bool await(const Buffer *buffer, Download *download, bk_error *error) {
    const Device *device = buffer->remote[0]->device;
    return device->backend->await(device->driver, download, error) || fail_download(buffer, error);
}

static bool finish_host_copy(Buffer *buffer, bk_error *error) {
    if (!buffer->download)
        return true;
    bool arrived = await(buffer, buffer->download, error);
    buffer->download = NULL;
    if (!arrived)
        drop_block(buffer, &buffer->host);
    return arrived;
}

static bool start_host_copy(Buffer *buffer, bk_error *error) {
    if (buffer->host)
        return true;
    Block *block = buffer_check(buffer, error)
                       ? count_in(buffer, pool_take(NULL, buffer->bytes, error))
                       : NULL;
    if (block && buffer->bytes > 0) {
        buffer->download = start_download(buffer, block->memory, error);
        if (!buffer->download)
            drop_block(buffer, &block);
    }
    buffer->host = block;
    return block != NULL;
}

static bool make_host_copy(Buffer *buffer, bk_error *error) {
    return start_host_copy(buffer, error) && finish_host_copy(buffer, error);
}

static void abandon_host_copy(Buffer *buffer) {
    if (buffer->download) {
        bk_error ignored;
        finish_host_copy(buffer, &ignored);
    }
}

/* No download is under way. */
static void drop_remote(Buffer *buffer, int place) {
    drop_block(buffer, &buffer->remote[place]);
    for (; place + 1 < MAX_REMOTE_COPIES; place++)
        buffer->remote[place] = buffer->remote[place + 1];
    buffer->remote[place] = NULL;
    if (!buffer->remote[0])
        unlist(buffer);
}

static Buffer *next_to_evict(const Store *store, const Device *device) {
    Buffer *buffer = store->oldest;
    while (buffer && (buffer->used_in == store->step || remote_place(buffer, device) < 0))
        buffer = buffer->newer;
    return buffer;
}

Block *store_take(Store *store, Device *device, size_t bytes, bk_error *error) {
    if (device_is_host(device))
        return pool_take(NULL, bytes, error);
    store->devices |= device_bit(device);
    for (;;) {
        Block *block = pool_take(device, bytes, error);
        if (block || error->status != BK_ERROR_MEMORY || bytes > pool_capacity(device))
            return block;
        Buffer *victim = next_to_evict(store, device);
        if (!victim || !make_host_copy(victim, error))
            return NULL;
        log_line(LOG_COPIES, "evict %zu bytes from %s", victim->bytes, device->info.id);
        drop_remote(victim, remote_place(victim, device));
        store->stats->evictions++;
        error->status = BK_OK;
    }
}

void store_free(Store *store) {
    while (store->spare) {
        Buffer *next = store->spare->next_spare;
        free(store->spare);
        store->spare = next;
    }
}

static Buffer *new_without_copies(Store *store, size_t bytes, bk_error *error) {
    Buffer *buffer = store->spare ? store->spare : calloc(1, sizeof *buffer);
    if (!buffer) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    store->spare = buffer->next_spare;
    *buffer = (Buffer){.store = store, .references = 1, .bytes = bytes};
    return buffer;
}

Buffer *buffer_of_block(Store *store, Block *block, size_t bytes, bk_error *error) {
    Buffer *buffer = new_without_copies(store, bytes, error);
    if (!buffer) {
        pool_return(block);
        return NULL;
    }
    *(block->device ? &buffer->remote[0] : &buffer->host) = count_in(buffer, block);
    store->devices |= block->device ? device_bit(block->device) : 0;
    mark_used(buffer);
    return buffer;
}

Buffer *buffer_new(Store *store, size_t bytes, Device *device, bk_error *error) {
    Block *block = store_take(store, device, bytes, error);
    return block ? buffer_of_block(store, block, bytes, error) : NULL;
}

Buffer *buffer_share(Buffer *buffer, Store *store, bk_error *error) {
    if (!finish_host_copy(buffer, error) || !buffer_check(buffer, error))
        return NULL;
    Buffer *shared = new_without_copies(store, buffer->bytes, error);
    if (!shared)
        return NULL;
    if (buffer->host)
        shared->host = count_in(shared, pool_share(buffer->host));
    for (int i = 0; i < MAX_REMOTE_COPIES && buffer->remote[i]; i++) {
        shared->remote[i] = count_in(shared, pool_share(buffer->remote[i]));
        store->devices |= device_bit(shared->remote[i]->device);
    }
    mark_used(shared);
    return shared;
}

/* With a NULL device, drops them all. */
static void drop_other_copies(Buffer *buffer, const Device *device) {
    abandon_host_copy(buffer);
    if (!device || !device_is_host(device))
        drop_block(buffer, &buffer->host);
    for (int i = MAX_REMOTE_COPIES - 1; i >= 0; i--)
        if (buffer->remote[i] && buffer->remote[i]->device != device)
            drop_remote(buffer, i);
}

void buffer_written(Buffer *buffer, const Device *device) {
    if (buffer->remote[0])
        drop_other_copies(buffer, device);
}

void buffer_spoil(Buffer *buffer, const Device *device) {
    abandon_host_copy(buffer);
    if (device_is_host(device))
        drop_other_copies(buffer, NULL);
    else
        drop_remote(buffer, remote_place(buffer, device));
    buffer->store->has_spoiled |= !buffer->host;
}

void buffer_release(Buffer *buffer) {
    if (!buffer || --buffer->references > 0)
        return;
    drop_other_copies(buffer, NULL);
    buffer->next_spare = buffer->store->spare;
    buffer->store->spare = buffer;
}

bool buffer_prefetch(Buffer *buffer, bk_error *error) {
    return buffer->bytes >= DIRECT_BYTES || start_host_copy(buffer, error);
}

bool buffer_read(Buffer *buffer, void *destination, bk_error *error) {
    if (!buffer->host && buffer->bytes >= DIRECT_BYTES) {
        Download *download =
            buffer_check(buffer, error) ? start_download(buffer, destination, error) : NULL;
        return download && await(buffer, download, error);
    }
    if (!make_host_copy(buffer, error))
        return false;
    if (buffer->bytes > 0)
        memcpy(destination, buffer->host->memory, buffer->bytes);
    return true;
}

static bool upload(const Buffer *buffer, const Block *to, const void *data, bk_error *error) {
    if (buffer->bytes == 0)
        return true;
    Device *device = to->device;
    log_line(LOG_COPIES, "copy %zu bytes to %s", buffer->bytes, device->info.id);
    Span span = span_begin(device, SPAN_IN_QUEUE);
    bool started = device->backend->upload(device->driver, to->memory, data, buffer->bytes, error);
    span_copied(&span, "to the device", buffer->bytes);
    buffer->store->stats->bytes_to_device += started ? buffer->bytes : 0;
    return started;
}

static Memory *add_remote_copy(Buffer *buffer, Device *device, bk_error *error) {
    Block **slot = buffer->remote;
    while (*slot && slot < &buffer->remote[MAX_REMOTE_COPIES - 1])
        slot++;
    drop_block(buffer, slot);
    Block *block = count_in(buffer, store_take(buffer->store, device, buffer->bytes, error));
    if (block && !upload(buffer, block, buffer->host->memory, error))
        drop_block(buffer, &block);
    *slot = block;
    return block ? block->memory : NULL;
}

Memory *buffer_bring(Buffer *buffer, Device *device, bk_error *error) {
    Memory *memory = buffer_on(buffer, device);
    if (!memory && make_host_copy(buffer, error))
        memory =
            device_is_host(device) ? buffer->host->memory : add_remote_copy(buffer, device, error);
    buffer->is_fresh = false;
    mark_used(buffer);
    return memory;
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

static bool copy_within(Device *device, Memory *to, Memory *from, size_t bytes, int threads,
                        bk_error *error) {
    if (device_is_host(device)) {
        device->backend->copy_on_host(device->driver, to, from, bytes, threads);
        return true;
    }
    Span span = span_begin(device, SPAN_IN_QUEUE);
    bool started = device->backend->copy(device->driver, to, from, bytes, error);
    span_copied(&span, "on the device", bytes);
    return started;
}

Buffer *buffer_duplicate(Buffer *buffer, Device *device, int threads, bk_error *error) {
    Memory *source = buffer_bring(buffer, device, error);
    Buffer *copy = source ? buffer_new(buffer->store, buffer->bytes, device, error) : NULL;
    if (copy && copy->bytes &&
        !copy_within(device, buffer_on(copy, device), source, copy->bytes, threads, error)) {
        buffer_release(copy);
        return NULL;
    }
    return copy;
}
