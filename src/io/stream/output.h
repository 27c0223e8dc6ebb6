/* A buffered file that may be compressed, and that replaces its target only when complete. */
#pragma once

#include "io/stream/compression.h"

typedef struct Output Output;

/* Takes NULL for no compression, and returns it on failure. Otherwise output_commit must follow. */
Output *output_open(const char *path, const Compression *compression, bk_error *error);
/* After a write fails the rest do nothing, and output_commit reports it. */
void output_write(Output *output, const void *data, size_t bytes);
void output_format(Output *output, const char *format, ...) PRINTF_LIKE(2);
bool output_commit(Output *output, bk_error *error);
