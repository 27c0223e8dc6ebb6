/* The ways in which a whole file may be compressed. */
#pragma once

#include "io/stream/input.h"

typedef struct {
    const char *name, *ending;
    int filter; /* libarchive's code */
    size_t offset;
    const char *signature;
} Compression;

/* These return NULL for none. */
const Compression *compression_of_content(Input *input);
/* Also takes its ending off `*length`. */
const Compression *compression_of_name(const char *name, size_t *length);

/* Calls `read` with what the input decompresses to. Faults of the data go to the input's origin. */
bool read_decompressed(const Compression *compression, Input *packed,
                       bool (*read)(Input *input, void *user), void *user);
