#include "runtime/memory/pool.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "backend/compile_server.h"
#include "os/pages.h"
#include "runtime/memory/image.h"

enum {
    SMALLEST_BITS = 6,
    STEP_BITS = 4, /* 16 sizes for each doubling, so at most a sixteenth is wasted */
    CLASS_COUNT = (64 - SMALLEST_BITS) << STEP_BITS,
    IDLE_ALLOWANCE = 32 << 20
};

typedef struct {
    Block *idle[CLASS_COUNT];
    size_t idle_bytes, used_bytes;
    size_t peak_bytes; /* in use at once, since the last trim */
} Pool;

void (*pool_observer)(const Block *block, size_t bytes);

/* The host's pool has the interpreter's number. */
static Pool pools[MAX_DEVICES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void drop_lock(void) {
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void survive_fork(void) {
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

static size_t class_bytes(int size_class) {
    size_t steps = (1U << STEP_BITS) + ((size_t)size_class & ((1U << STEP_BITS) - 1));
    return steps << ((size_class >> STEP_BITS) + SMALLEST_BITS - STEP_BITS);
}

static int class_of(size_t bytes) {
    if (bytes <= 1U << SMALLEST_BITS)
        return 0;
    /* Kernels may read the whole of the 16-byte pack that holds an array's last element. */
    bytes = (bytes + 15) & ~(size_t)15;
    int top = 63 - __builtin_clzll(bytes - 1);
    int step = (int)((bytes - 1) >> (top - STEP_BITS)) - (1 << STEP_BITS);
    return ((top - SMALLEST_BITS) << STEP_BITS) + step + 1;
}

/* The size of a class's blocks on a device, which is never rounded up past its largest buffer. */
static size_t block_bytes(const Device *device, int size_class) {
    size_t bytes = class_bytes(size_class);
    size_t most = device ? device->info.max_buffer_bytes & ~(size_t)15 : 0;
    return most && most < bytes && class_of(most) == size_class ? most : bytes;
}

size_t pool_block_bytes(const Block *block) {
    return block_bytes(block->device, block->size_class);
}

static Pool *pool_of(const Device *device) {
    return &pools[device ? device->number : 0];
}

static void destroy(Block *block) {
    block_drop_image(block);
    if (block->device)
        block->device->backend->release(block->device->driver, block->memory);
    else
        pages_release(block->memory, class_bytes(block->size_class));
    free(block);
}

/* Frees idle blocks, largest first, until at most `allowance` bytes are left. */
static void shrink(Pool *pool, size_t allowance) {
    Block *doomed = NULL;
    take_lock();
    for (int c = CLASS_COUNT - 1; c >= 0 && pool->idle_bytes > allowance; c--) {
        while (pool->idle[c] && pool->idle_bytes > allowance) {
            Block *block = pool->idle[c];
            pool->idle[c] = block->next;
            pool->idle_bytes -= block_bytes(block->device, c);
            block->next = doomed;
            doomed = block;
        }
    }
    drop_lock();
    while (doomed) {
        Block *next = doomed->next;
        destroy(doomed);
        doomed = next;
    }
}

static Memory *allocate(Device *device, size_t bytes, bk_error *error) {
    if (device)
        return device->backend->allocate(device->driver, bytes, error);
    Memory *memory = pages_allocate(bytes);
    if (!memory)
        error_set(error, BK_ERROR_MEMORY, "out of host memory for an array of %zu bytes", bytes);
    return memory;
}

Memory *pool_allocate_apart(Device *device, size_t bytes, bk_error *error) {
    Memory *memory = allocate(device, bytes, error);
    if (memory || error->status != BK_ERROR_MEMORY)
        return memory;
    shrink(pool_of(device), 0);
    compile_servers_stop_idle();
    error->status = BK_OK;
    return allocate(device, bytes, error);
}

static Block *create(Device *device, int size_class, bk_error *error) {
    Block *block = malloc(sizeof *block);
    if (!block) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    size_t bytes = block_bytes(device, size_class);
    *block = (Block){.memory = pool_allocate_apart(device, bytes, error),
                     .device = device,
                     .size_class = size_class,
                     .owners = 1};
    if (block->memory)
        return block;
    free(block);
    return NULL;
}

/* The host's limit is the cpu device's. */
static uint64_t limit_of(const Device *device) {
    if (!devices_file())
        return UINT64_MAX;
    device = device ? device : device_of_backend(&cpu_backend, 0);
    uint64_t limit = device_settings(device)->memory_limit;
    return limit ? limit : UINT64_MAX;
}

uint64_t pool_capacity(const Device *device) {
    uint64_t limit = limit_of(device), memory = device->info.memory_bytes;
    return memory && memory < limit ? memory : limit;
}

static Block *refuse(const Device *device, size_t bytes, size_t used, bk_error *error) {
    error_set(error, BK_ERROR_MEMORY,
              "%s has no room for %zu bytes under its MemoryLimit of %" PRIu64 ", with %zu in use",
              device ? device->info.id : "cpu", bytes, limit_of(device), used);
    return NULL;
}

Block *pool_take(Device *device, size_t bytes, bk_error *error) {
    Pool *pool = pool_of(device);
    int size_class = class_of(bytes);
    size_class += bytes > block_bytes(device, size_class); /* some drivers exceed their promise */
    size_t rounded = block_bytes(device, size_class);
    uint64_t limit = limit_of(device);

    take_lock();
    size_t used = pool->used_bytes + rounded;
    if (used > limit) {
        drop_lock();
        return refuse(device, bytes, used - rounded, error);
    }
    Block *block = pool->idle[size_class];
    if (block) {
        pool->idle[size_class] = block->next;
        pool->idle_bytes -= rounded;
    }
    pool->used_bytes = used;
    size_t peak = used > pool->peak_bytes ? used : pool->peak_bytes;
    if (block)
        pool->peak_bytes = peak;
    drop_lock();
    if (block)
        return block;

    /* Blocks of sizes that are no longer asked for must not pile up. */
    size_t allowance = peak + peak / 2 - used + IDLE_ALLOWANCE;
    shrink(pool, allowance < limit - used ? allowance : limit - used);
    block = create(device, size_class, error);
    take_lock();
    if (!block)
        pool->used_bytes -= rounded;
    else if (peak > pool->peak_bytes)
        pool->peak_bytes = peak;
    drop_lock();
    return block;
}

Block *pool_share(Block *block) {
    block->owners++;
    return block;
}

/* An idle block counts as having one owner, which spares the usual case an atomic write. */
static bool is_last_owner(Block *block) {
    if (block->owners == 1)
        return true;
    if (--block->owners > 0)
        return false;
    block->owners = 1;
    return true;
}

/* Gives up one owner's share. True if that leaves the block to the pool. */
static bool relinquish(Block *block) {
    if (!is_last_owner(block))
        return false;
    if (!block->give_back)
        return true;
    block->give_back(block);
    return false;
}

void pool_return(Block *block) {
    if (!relinquish(block))
        return;
    size_t bytes = pool_block_bytes(block);
    if (pool_observer)
        pool_observer(block, bytes);
    Pool *pool = pool_of(block->device);
    take_lock();
    block->next = pool->idle[block->size_class];
    pool->idle[block->size_class] = block;
    pool->idle_bytes += bytes;
    pool->used_bytes -= bytes;
    drop_lock();
}

void pool_discard(Block *block) {
    if (!relinquish(block))
        return;
    take_lock();
    pool_of(block->device)->used_bytes -= pool_block_bytes(block);
    drop_lock();
    destroy(block);
}

void pool_trim(void) {
    for (Pool *pool = pools; pool < pools + MAX_DEVICES; pool++) {
        take_lock();
        pool->peak_bytes = pool->used_bytes;
        size_t allowance = pool->used_bytes / 2 + IDLE_ALLOWANCE;
        drop_lock();
        shrink(pool, allowance);
    }
}
