/* The file formats: bytes to Contents and back. Call these in the default floating-point mode. */
#pragma once

#include "io/contents.h"
#include "io/input.h"
#include "io/output.h"

/* Reads a whole stream in whichever format it has. Messages start with `name`. */
bool contents_read(FILE *stream, const char *name, Contents *contents, bk_error *error);

#define NPY_SIGNATURE "\x93NUMPY"

bool npy_read(Input *input, Contents *contents, bk_error *error);
/* Takes dense contents. */
void npy_write(Output *output, const Contents *contents);

/* `line` is where a failure lies, counting from 1, or 0 if it lies in no one line. */
bool mtx_read(Input *input, Contents *contents, int64_t *line, bk_error *error);
/* Takes a rank of at most 2. A vector is written as a column, which all other readers accept. */
void mtx_write(Output *output, const Contents *contents);
