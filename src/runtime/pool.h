/* Memory of the host and of each device, kept for reuse: a fresh allocation costs more than most
 * kernels. A device runs its work in order, so a block may be returned while it is still in use. */
#pragma once

#include "runtime/device.h"

typedef struct Block Block;

struct Block {
    Memory *memory; /* on the host, the address */
    Device *device; /* NULL for the host */
    int size_class;
    Block *next;
};

/* `device` is open and has memory of its own, or is NULL. */
Block *pool_take(Device *device, size_t bytes, bk_error *error);
void pool_return(Block *block);
/* Hands most idle memory back to the system and the drivers. */
void pool_trim(void);
