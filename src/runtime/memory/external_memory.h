/* Memory that passes between a session and the program. What is lent is never overwritten. */
#pragma once

#include "runtime/session.h"

#include "beck/interop.h"

/*
 * A data node of rank 1 that ends with the `count` elements in `memory`, and starts with a few more
 * if that aligns it. `count` is above 0. It sees to the memory's release, whatever the outcome.
 */
Node *session_borrow(Session *session, bk_dtype dtype, int64_t count, const bk_memory *memory,
                     void *queue, bk_error *error);
/* Lends the memory of a node that is data or a constant. */
bool session_lend(Session *session, Node *node, const char *device, void *queue, bk_memory *memory,
                  bk_error *error);

/* Copies to and from the program's device memory, of at least one element. */
bool session_copy_out(Session *session, Node *node, const bk_memory *memory, void *queue,
                      bk_error *error);
Node *session_copy_in(Session *session, bk_dtype dtype, const bk_shape *shape,
                      const bk_memory *memory, void *queue, bk_error *error);

const char *session_device_id(const Session *session);
bool device_allocate(const char *device, size_t bytes, bk_memory *memory, bk_error *error);
bool device_native(const char *device, bk_native *native, bk_error *error);

static inline void memory_release(const bk_memory *memory) {
    if (memory && memory->release)
        memory->release(memory->owner);
}
