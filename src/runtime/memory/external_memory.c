#include "runtime/memory/external_memory.h"

#include <stdlib.h>
#include <string.h>

#include "backend/sharing.h"
#include "base/dtype.h"
#include "base/numbers.h"
#include "runtime/devices/exit_guard.h"
#include "runtime/memory/image.h"
#include "runtime/profiling/spans.h"
#include "runtime/state.h"

/* The interpreter stands for the host. */
static Device *open_memory_of(const char *id, bk_error *error) {
    if (strcmp(id, "host") == 0 || strcmp(id, "cpu") == 0)
        return device_interpreter();
    Device *device = device_named(id, error);
    return device && device_open(device, error) ? device : NULL;
}

static Device *open_driver_of(const char *id, bk_error *error) {
    Device *device = open_memory_of(id, error);
    if (!device || !device_is_host(device))
        return device;
    error_set(error, BK_ERROR_ARGUMENT, "%s has no driver", id);
    return NULL;
}

static void *own_queue(const Device *device) {
    return device->backend->sharing->native(device->driver).queue;
}

static bool follow_queue(const Device *device, void *queue, bk_error *error) {
    return device_is_host(device) || queue == BK_NO_QUEUE || queue == own_queue(device) ||
           device->backend->sharing->order(device->driver, queue, own_queue(device), error);
}

static bool precede_queue(Device *device, void *queue, bk_error *error) {
    if (device_is_host(device) || queue == BK_NO_QUEUE)
        return device_finish(device, error);
    return queue == own_queue(device) ||
           device->backend->sharing->order(device->driver, own_queue(device), queue, error);
}

typedef struct {
    Block block;
    bk_memory memory;
} Borrowed;

/* The owner may reuse the memory on any queue, or on the host, so every read must be over. */
static void give_back(Block *block) {
    Borrowed *borrowed = (Borrowed *)block;
    if (block->device) {
        FpMode mode = runtime_enter();
        bk_error reported_by_the_next_use;
        device_finish(block->device, &reported_by_the_next_use);
        block_drop_image(block);
        runtime_leave(mode);
    }
    memory_release(&borrowed->memory);
    free(borrowed);
}

static bool admit(const Device *device, bk_dtype dtype, void *data, size_t bytes, size_t *lead,
                  bk_error *error) {
    bool is_host = device_is_host(device);
    if (!data)
        return FAIL(error, BK_ERROR_ARGUMENT, "the data is NULL");
    if (!is_host && !device->backend->sharing->admit(device->driver, data, bytes, lead, error))
        return false;
    return (is_host ? (uintptr_t)data : *lead) % dtype_size(dtype) == 0 ||
           FAIL(error, BK_ERROR_ARGUMENT, "%s elements must be aligned to %zu bytes",
                bk_dtype_name(dtype), dtype_size(dtype));
}

static Node *borrow(Session *session, bk_dtype dtype, int64_t count, const bk_memory *memory,
                    void *queue, bk_error *error) {
    size_t bytes = (size_t)count * dtype_size(dtype), lead = 0;
    Device *device = open_memory_of(memory->device, error);
    bool is_ready = device && admit(device, dtype, memory->data, bytes, &lead, error) &&
                    follow_queue(device, queue, error);
    Borrowed *borrowed = is_ready ? malloc(sizeof *borrowed) : NULL;
    if (!borrowed) {
        if (is_ready)
            (void)FAIL_NO_MEMORY(error);
        memory_release(memory);
        return NULL;
    }
    *borrowed = (Borrowed){{.memory = (Memory *)((char *)memory->data - lead),
                            .device = device_is_host(device) ? NULL : device,
                            .owners = 1,
                            .give_back = give_back},
                           *memory};
    Buffer *buffer = buffer_of_block(&session->store, &borrowed->block, lead + bytes, error);
    bk_shape shape = {1, {count + (int64_t)(lead / dtype_size(dtype))}};
    return session_data_of(session, dtype, &shape, buffer, error);
}

Node *session_borrow(Session *session, bk_dtype dtype, int64_t count, const bk_memory *memory,
                     void *queue, bk_error *error) {
    FpMode mode = runtime_enter();
    Node *node = borrow(session, dtype, count, memory, queue, error);
    runtime_leave(mode);
    return node;
}

typedef struct {
    Block *block;
    Device *device;
    void *queue;
} Lent;

/* The borrower's queue may still be reading. If that cannot be awaited, the block is
 * never reused. */
static void take_back(void *owner) {
    Lent *lent = owner;
    FpMode mode = runtime_enter();
    bk_error ignored;
    if (follow_queue(lent->device, lent->queue, &ignored))
        pool_return(lent->block);
    runtime_leave(mode);
    free(lent);
}

/* Returns one share of the block. */
static Block *share_block(Session *session, Node *node, Device *device, void *queue,
                          bk_error *error) {
    store_begin_step(&session->store);
    bool is_data = node->kind == NODE_DATA;
    Buffer *buffer =
        is_data ? node->buffer
                : buffer_from(&session->store, &node->bits, node_bytes(node), device, error);
    Block *block =
        buffer && buffer_bring(buffer, device, error) && precede_queue(device, queue, error)
            ? pool_share(buffer_block_on(buffer, device))
            : NULL;
    if (!is_data)
        buffer_release(buffer);
    return block;
}

static bool lend(Session *session, Node *node, const char *id, void *queue, bk_memory *memory,
                 bk_error *error) {
    Lent *lent = malloc(sizeof *lent);
    if (!lent)
        return FAIL_NO_MEMORY(error);
    Device *device = open_memory_of(id, error);
    *lent = (Lent){device ? share_block(session, node, device, queue, error) : NULL, device, queue};
    if (!lent->block) {
        free(lent);
        return false;
    }
    *memory = (bk_memory){device_is_host(device) ? "host" : device->info.id, lent->block->memory,
                          take_back, lent};
    return true;
}

bool session_lend(Session *session, Node *node, const char *device, void *queue, bk_memory *memory,
                  bk_error *error) {
    FpMode mode = runtime_enter();
    bool lent = (node->kind != NODE_DATA || buffer_check(node->buffer, error)) &&
                lend(session, node, device ? device : session_location(node), queue, memory, error);
    runtime_leave(mode);
    return lent;
}

/* The device of memory that has room for `bytes`. */
static Device *admit_for_copy(const bk_memory *memory, size_t bytes, bk_error *error) {
    size_t lead = 0;
    Device *device = open_driver_of(memory->device, error);
    return device && admit(device, BK_U8, memory->data, bytes, &lead, error) ? device : NULL;
}

static bool copy_in_turn(Device *device, Memory *to, Memory *from, size_t bytes, void *queue,
                         bk_error *error) {
    if (!follow_queue(device, queue, error))
        return false;
    Span span = span_begin(device, SPAN_IN_QUEUE);
    bool started = device->backend->copy(device->driver, to, from, bytes, error);
    span_copied(&span, "on the device", bytes);
    return started && precede_queue(device, queue, error);
}

bool session_copy_out(Session *session, Node *node, const bk_memory *memory, void *queue,
                      bk_error *error) {
    FpMode mode = runtime_enter();
    size_t bytes = node_bytes(node);
    Device *device = admit_for_copy(memory, bytes, error);
    Block *block = device ? share_block(session, node, device, own_queue(device), error) : NULL;
    bool copied = block && copy_in_turn(device, memory->data, block->memory, bytes, queue, error);
    if (block)
        pool_return(block);
    runtime_leave(mode);
    return copied;
}

Node *session_copy_in(Session *session, bk_dtype dtype, const bk_shape *shape,
                      const bk_memory *memory, void *queue, bk_error *error) {
    FpMode mode = runtime_enter();
    size_t bytes = (size_t)shape_count(shape) * dtype_size(dtype);
    Device *device = admit_for_copy(memory, bytes, error);
    store_begin_step(&session->store);
    Buffer *buffer = device ? buffer_new(&session->store, bytes, device, error) : NULL;
    if (buffer &&
        !copy_in_turn(device, buffer_on(buffer, device), memory->data, bytes, queue, error)) {
        buffer_release(buffer);
        buffer = NULL;
    }
    Node *node = session_data_of(session, dtype, shape, buffer, error);
    runtime_leave(mode);
    return node;
}

const char *session_device_id(const Session *session) {
    const Device *device = session_fixed_device(session);
    return device ? device->info.id : "auto";
}

static void free_allocation(void *owner) {
    Block *block = owner;
    FpMode mode = runtime_enter();
    block->device->backend->release(block->device->driver, block->memory);
    runtime_leave(mode);
    free(block);
}

/* It is not the pool's, which would reuse a cl_mem that the program has retained. */
static Memory *allocate(Device *device, size_t bytes, bk_error *error) {
    if (bytes > pool_capacity(device)) {
        error_set(error, BK_ERROR_MEMORY, "%s has no room for %zu bytes", device->info.id, bytes);
        return NULL;
    }
    bytes = (size_t)round_up(max_i64((int64_t)bytes, 1), PACK_BYTES);
    return pool_allocate_apart(device, bytes, error);
}

bool device_allocate(const char *id, size_t bytes, bk_memory *memory, bk_error *error) {
    Block *block = malloc(sizeof *block);
    if (!block)
        return FAIL_NO_MEMORY(error);
    FpMode mode = runtime_enter();
    Device *device = open_driver_of(id, error);
    *block = (Block){.memory = device ? allocate(device, bytes, error) : NULL, .device = device};
    runtime_leave(mode);
    if (!block->memory) {
        free(block);
        return false;
    }
    *memory = (bk_memory){device->info.id, block->memory, free_allocation, block};
    return true;
}

bool device_native(const char *id, bk_native *native, bk_error *error) {
    FpMode mode = runtime_enter();
    const Device *device = open_driver_of(id, error);
    runtime_leave(mode);
    if (device)
        *native = device->backend->sharing->native(device->driver);
    return device != NULL;
}
