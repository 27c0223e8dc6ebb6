/* The elements of an array, and where copies of them are. Every copy that exists is current. */
#pragma once

#include "graph/node.h"
#include "runtime/memory/pool.h"

#include "beck/context.h"

enum {
    MAX_REMOTE_COPIES = 3,
    /* So large an array passes between the program and a device without a copy kept on the host. */
    DIRECT_BYTES = 64 << 20
};

/* What the buffers of one session share. */
typedef struct {
    bk_stats *stats;
    Buffer *spare;           /* unused structs */
    Buffer *oldest, *newest; /* of those with remote copies, by their last use */
    uint64_t step;
    DeviceSet devices; /* that have held its memory */
    bool has_spoiled;  /* a failed step has left a buffer with no copy */
} Store;

struct Buffer {
    Store *store;
    int references;
    bool is_fresh; /* it came from the program, and nothing has used it yet */
    size_t bytes;
    Block *host;
    Block *remote[MAX_REMOTE_COPIES]; /* those in use come first */
    Download *download;               /* from remote[0] to host, if one is under way */
    uint64_t used_in;                 /* the store's step */
    Buffer *older, *newer;
    Buffer *next_spare;
};

/* From now on, only the buffers that are made or brought again are safe from eviction. */
static inline void store_begin_step(Store *store) {
    store->step++;
}

/* Memory on `device`. If that is full, the store's least recently used copies move to the host. */
Block *store_take(Store *store, Device *device, size_t bytes, bk_error *error);
void store_free(Store *store);

/* A buffer with one reference, whose only copy, of undefined contents, is on `device`. */
Buffer *buffer_new(Store *store, size_t bytes, Device *device, bk_error *error);
/* The same with the contents of `block`, which it takes over whatever the outcome. */
Buffer *buffer_of_block(Store *store, Block *block, size_t bytes, bk_error *error);
/* A new buffer with the same contents, on a device with an open back end. A CPU may use `threads`.
 */
Buffer *buffer_duplicate(Buffer *buffer, Device *device, int threads, bk_error *error);
/* A new buffer on `device` with these contents. */
Buffer *buffer_from(Store *store, const void *data, size_t bytes, Device *device, bk_error *error);
/* A new buffer of another store with the very same memory, which neither then overwrites. */
Buffer *buffer_share(Buffer *buffer, Store *store, bk_error *error);
/* Takes NULL too. */
void buffer_release(Buffer *buffer);

/* The copy that `device` can use, or NULL. */
Memory *buffer_on(const Buffer *buffer, const Device *device);
Block *buffer_block_on(const Buffer *buffer, const Device *device);
/* The same, made if there is none. */
Memory *buffer_bring(Buffer *buffer, Device *device, bk_error *error);
/* Starts bringing it to the host, so that reading it need not wait for later work. */
bool buffer_prefetch(Buffer *buffer, bk_error *error);
bool buffer_read(Buffer *buffer, void *destination, bk_error *error);
/* Fails, with the story, if no copy has survived. */
bool buffer_check(const Buffer *buffer, bk_error *error);

/* Whether the copy on `device` is this buffer's alone. */
bool buffer_is_private(const Buffer *buffer, const Device *device);
/* Drops every copy but the one that `device` has overwritten. */
void buffer_written(Buffer *buffer, const Device *device);
/* Drops the copy that `device` has begun to overwrite and never will finish. */
void buffer_spoil(Buffer *buffer, const Device *device);
