/* Arrays in files: Matrix Market and NumPy's .npy, each plain or compressed with gzip. */
#ifndef BECK_IO_H
#define BECK_IO_H

#include "beck/types.h"

/*
 * Reads a file or pipe, whose format is told from its content. A Matrix Market coordinate matrix
 * becomes a sparse f64 matrix, and all else an ordinary array. A bad file is a BK_ERROR_INPUT that
 * gives its name, the line and the cause.
 */
BK_API bk_array bk_load(bk_context cx, const char *path);
/* The same for a sharded context, where each rank reads the file and keeps only its own rows. */
BK_API bk_array bk_load_sharded(bk_context cx, const char *path);

/*
 * Computes `x` and writes it in the format that the name ends in: .npy, .mtx, .npy.gz or .mtx.gz.
 * A file of that name is replaced all at once or not at all.
 */
BK_API bk_status bk_save(bk_array x, const char *path);

/* Reports, ahead of a long computation, a name that bk_save would refuse or could not write. */
BK_API bk_status bk_check_save(bk_context cx, const char *path);

#endif
