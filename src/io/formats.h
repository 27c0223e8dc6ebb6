/* The file formats: bytes to Contents and back. Call these in the default floating-point mode. */
#pragma once

#include "io/contents.h"
#include "io/stream/input.h"
#include "io/stream/output.h"

typedef enum { FORMAT_UNKNOWN, FORMAT_NPY, FORMAT_MTX, FORMAT_CSV, FORMAT_TSV, FORMAT_TXT } Format;

/* The format that a name's ending tells of, ahead of any compression's. */
Format format_of_name(const char *name, const Compression **compression);

/* Reads a whole file, or a member of one, in whichever format it has. Messages start with its
 * name. */
bool contents_read_path(const char *path, Contents *contents, bk_error *error);
/* The same for an input, whose origin is then to be asked for a fault. */
bool contents_read(Input *input, Contents *contents, bk_error *error);
/* Reads the member that the input names, or else the one that is plainly meant. `format` is
 * libarchive's code. */
bool archive_read(Input *input, const char *kind, int format, Contents *contents, bk_error *error);

#define NPY_SIGNATURE "\x93NUMPY"

bool npy_read(Input *input, Contents *contents, bk_error *error);
/* Takes dense contents. */
void npy_write(Output *output, const Contents *contents);

/* `line` is where a failure lies, counting from 1, or 0 if it lies in no one line. */
bool mtx_read(Input *input, Contents *contents, int64_t *line, bk_error *error);
/* Takes a rank of at most 2. A vector is written as a column, which all other readers accept. */
void mtx_write(Output *output, const Contents *contents);

bool table_read(Input *input, Contents *contents, int64_t *line, bk_error *error);
/* Takes dense contents of a rank of at most 2. */
void table_write(Output *output, const Contents *contents, char separator);
