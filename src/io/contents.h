/* What a file holds, in plain host memory: all that the readers and writers know of arrays. */
#pragma once

#include "base/decimal.h"
#include "base/error.h"
#include "beck/shards.h"

/* Starts zeroed, and is to be freed whether or not it was filled. */
typedef struct {
    bk_dtype dtype;
    bk_shape shape;
    int64_t count;
    void *values; /* row-major, or one for each triplet */
    bool is_sparse;
    int32_t *row_of, *column_of; /* from 0; duplicates add */
    int64_t capacity;
    /* A reader keeps only the rows that this context's rank owns, unless it is NULL. */
    const bk_context *sharded;
    int64_t all_rows;
    bk_rows rows;
} Contents;

void contents_free(Contents *contents);

/* Sets the shape to that of the rows to keep, and returns their share of all. */
double contents_choose_rows(Contents *contents, const bk_shape *whole);

static inline bool contents_keeps(const Contents *contents, int64_t row) {
    return row >= contents->rows.first && row < contents->rows.end;
}

/* For a reader that had to read every row: chooses, and drops the others. */
void contents_keep_own_rows(Contents *contents);
/* Drops the triplets outside the chosen rows, and counts rows from the first of those. */
void contents_drop_other_triplets(Contents *contents);

/* An element of a type that is no float. */
WholeNumber contents_whole_at(const Contents *contents, int64_t index);
/* Writes an element so that it reads back exactly, and returns the text's length. */
size_t contents_format(const Contents *contents, int64_t index, char text[DECIMAL_TEXT_SIZE]);

/* Makes room for `count` elements in all. */
bool contents_reserve(Contents *contents, int64_t count, bk_error *error);
/* Makes room for more, up to `most`. Growing with the data, a header alone allocates little. */
bool contents_grow(Contents *contents, int64_t most, bk_error *error);

/* Reorders values that were stored with the first axis varying fastest. */
bool contents_from_column_major(Contents *contents, bk_error *error);

/* The number of elements, as a double that cannot overflow, counting an extent of 0 as 1. */
double shape_span(const bk_shape *shape);
/* Refuses a header whose claim would take more than the machine's memory. */
bool check_claimed_bytes(double bytes, bk_error *error);
/* The same for a share of a sparse matrix, whose extents must also fit its indices. */
bool check_sparse_size(const bk_shape *shape, double entries, double share, bk_error *error);
