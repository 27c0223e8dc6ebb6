/* Memory of the host and of each device, kept for reuse: a fresh allocation costs more than most
 * kernels. A device runs its work in order, so a block may be returned while it is still in use. */
#pragma once

#include "runtime/devices/device.h"

typedef struct Block Block;
typedef struct Image Image;

struct Block {
    Memory *memory; /* on the host, the address */
    Device *device; /* NULL for the host */
    int size_class;
    atomic_int owners; /* more than one if contexts share it */
    Block *next;
    void (*give_back)(Block *block); /* if it is borrowed, and not the pool's */
    _Atomic(Image *) image;          /* or NULL: image.h */
};

/* `device` is open and has memory of its own, or is NULL. Past its MemoryLimit, the error is
 * BK_ERROR_MEMORY as if it were full. */
Block *pool_take(Device *device, size_t bytes, bk_error *error);
/* Adds an owner, who must return it too. */
Block *pool_share(Block *block);
void pool_return(Block *block);
/* As pool_return, for a size that is unlikely to be wanted again: the last owner frees it. */
void pool_discard(Block *block);
/* The size of one of the pool's own blocks, which may be more than was asked for. */
size_t pool_block_bytes(const Block *block);
/* Memory that the pool does not track. If there is none, whatever is idle makes room. */
Memory *pool_allocate_apart(Device *device, size_t bytes, bk_error *error);
/* No block on the device can be larger. */
uint64_t pool_capacity(const Device *device);
/* Hands most idle memory back to the system and the drivers. */
void pool_trim(void);

/* For tests, which fill stale memory with poison: sees each block that its last owner returns. */
extern void (*pool_observer)(const Block *block, size_t bytes);
