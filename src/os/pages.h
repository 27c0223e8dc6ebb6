/* Host memory for arrays. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Aligned to 64 bytes and not cleared. NULL only when memory is short, even for 0 bytes. */
void *pages_allocate(size_t bytes);
/* Takes the size that was asked for, and accepts NULL. */
void pages_release(void *data, size_t bytes);

/* The machine's memory, or its control groups' limit if that is lower. */
uint64_t host_memory_bytes(void);
