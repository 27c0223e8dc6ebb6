/* A sparse matrix as scipy.sparse.save_npz stores it: a few arrays with fixed names, in a zip. */
#pragma once

#include "io/contents.h"
#include "io/stream/input.h"

typedef enum {
    PART_FORMAT, /* a string, of which only `format` below is kept */
    PART_SHAPE,
    PART_DATA,
    PART_INDICES,
    PART_INDPTR,
    PART_ROW,
    PART_COL,
    PART_COORDS,
    PART_OFFSETS,
    PART_COUNT
} SparsePart;

/* Starts zeroed. */
typedef struct {
    char format[4];
    Contents arrays[PART_COUNT];
    bool has[PART_COUNT];
} SparseParts;

/* If the member is a part, reads all its rows and returns its array, even after an error. */
Contents *sparse_parts_read(SparseParts *parts, const char *name, Input *member, bk_error *error);
/* Whether the archive claims to be such a matrix. */
bool sparse_parts_are_present(const SparseParts *parts);
/* Gives all the rows, as triplets. */
bool sparse_parts_assemble(const SparseParts *parts, Contents *matrix, bk_error *error);
void sparse_parts_free(SparseParts *parts);
