/* Reads scattered elements of a device's memory, by fetching only the pages that they lie on. */
#pragma once

#include "ref/sampler.h"
#include "runtime/devices/device.h"

typedef struct {
    Memory *memory;
    size_t bytes;
    const Device *device; /* the interpreter stands for the host */
} Region;

/* Where element i of `size` bytes is: at offset + i * stride. */
typedef struct {
    size_t size, stride, offset;
} Layout;

/* Starts zeroed but for the arena. It keeps its pages, and so must not outlast a change to them. */
typedef struct {
    Arena *arena;
    Map known;
    LIST(char *) pages;
} Reader;

bool reader_gather(Reader *reader, const Region *region, Layout layout, Indices at, void *values,
                   bk_error *error);
/* Copies some bytes to the host. `offset` is a multiple of 8. */
bool region_copy(const Region *region, size_t offset, size_t bytes, void *to, bk_error *error);
/* The same into the arena, or NULL. */
void *region_read(Arena *arena, const Region *region, size_t offset, size_t bytes, bk_error *error);
