/* The elements of an array, and where copies of them are. Every copy that exists is current. */
#pragma once

#include "graph/node.h"
#include "runtime/pool.h"

#include "beck/context.h"

enum { MAX_REMOTE_COPIES = 3 };

/* What the buffers of one session share. */
typedef struct {
    bk_stats *stats;
    Buffer *spare; /* unused structs */
} Store;

struct Buffer {
    Store *store;
    int references;
    size_t bytes;
    Block *host;
    Block *remote[MAX_REMOTE_COPIES]; /* those in use come first */
    Download *download;               /* from remote[0] to host, if one is under way */
    Buffer *next_spare;
};

void store_free(Store *store);

/* A buffer with one reference, whose only copy, of undefined contents, is on `device`. */
Buffer *buffer_new(Store *store, size_t bytes, Device *device, bk_error *error);
/* Takes NULL too. */
void buffer_release(Buffer *buffer);

/* The copy that `device` can use, or NULL. */
Memory *buffer_on(const Buffer *buffer, const Device *device);
/* The same, made if there is none. */
Memory *buffer_bring(Buffer *buffer, Device *device, bk_error *error);
/* Starts bringing it to the host, so that buffer_bring need not wait for later work. */
bool buffer_prefetch(Buffer *buffer, bk_error *error);
/* Drops every copy but the one that `device` has overwritten. */
void buffer_written(Buffer *buffer, const Device *device);
/* A new buffer on `device` with the same contents. */
Buffer *buffer_duplicate(Buffer *buffer, Device *device, bk_error *error);
/* A new buffer on `device` with these contents. */
Buffer *buffer_from(Store *store, const void *data, size_t bytes, Device *device, bk_error *error);
