/* Arrays in files: Matrix Market, NumPy's .npy and .npz, and tables such as CSV. See files.md. */
#ifndef BECK_IO_H
#define BECK_IO_H

#include "beck/types.h"

/*
 * Reads a file or pipe, whose format is told from its content. It may be compressed, or be a zip or
 * tar archive; a path such as "data.npz/x" names a member. A Matrix Market coordinate matrix and
 * SciPy's .npz become sparse matrices, and all else an ordinary array. In the text formats, one
 * column is a vector unless Beck saved it as a matrix. A bad or ambiguous file is a BK_ERROR_INPUT
 * that gives its name, the line and the cause.
 */
BK_API bk_array bk_load(bk_context cx, const char *path);
/* The same for a sharded context, where each rank reads the file and keeps only its own rows. */
BK_API bk_array bk_load_sharded(bk_context cx, const char *path);

/*
 * Computes `x` and writes it in the format that the name ends in: .npy, .mtx, .csv, .tsv or .txt,
 * perhaps followed by .gz, .bz2, .xz or .zst. It loads again with its shape and values. A file of
 * that name is replaced all at once or not at all.
 */
BK_API bk_status bk_save(bk_array x, const char *path);
/* Writes a text, such as bk_explain's, under any name and with the same care for the old file. */
BK_API bk_status bk_save_text(bk_context cx, const char *text, const char *path);

/* Reports, ahead of a long computation, a name that bk_save would refuse or could not write. */
BK_API bk_status bk_check_save(bk_context cx, const char *path);

#endif
