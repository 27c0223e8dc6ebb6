/* A block's memory as an image. That is made on first need and lasts as long as the memory does, so
 * it outlasts every launch that has it, and serves each array that the block goes on to hold. */
#pragma once

#include "runtime/memory/pool.h"

/* For a block on a device with images, which holds an array of so many bytes. */
Memory *block_image(Block *block, size_t bytes, bk_error *error);
/* Comes before the block's memory is freed or given back. */
void block_drop_image(Block *block);
