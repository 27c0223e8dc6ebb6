#include "io/contents.h"

#include <stdlib.h>
#include <string.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "base/pages.h"

enum { FIRST_CAPACITY = 4096, TILE = 32 };

void contents_free(Contents *contents) {
    free(contents->values);
    free(contents->row_of);
    free(contents->column_of);
    *contents = (Contents){0};
}

double contents_choose_rows(Contents *contents, const bk_shape *whole) {
    contents->shape = *whole;
    contents->all_rows = whole->rank ? whole->dims[0] : 1;
    contents->rows = (bk_rows){0, contents->all_rows};
    if (!contents->sharded || whole->rank == 0 || whole->dims[0] == 0)
        return 1;
    contents->rows = bk_own_rows(*contents->sharded, contents->all_rows);
    contents->shape.dims[0] = contents->rows.end - contents->rows.first;
    return (double)contents->shape.dims[0] / (double)contents->all_rows;
}

/* Never NULL for an empty array, so that NULL means failure. */
static void *resized(void *items, int64_t count, size_t size) {
    size_t bytes;
    return __builtin_mul_overflow(max_i64(count, 1), size, &bytes) ? NULL : realloc(items, bytes);
}

static bool resize_indices(int32_t **indices, int64_t count) {
    int32_t *moved = resized(*indices, count, sizeof *moved);
    if (moved)
        *indices = moved;
    return moved;
}

bool contents_reserve(Contents *contents, int64_t count, bk_error *error) {
    void *values = resized(contents->values, count, dtype_size(contents->dtype));
    if (!values)
        return FAIL_NO_MEMORY(error);
    contents->values = values;
    if (contents->is_sparse &&
        !(resize_indices(&contents->row_of, count) && resize_indices(&contents->column_of, count)))
        return FAIL_NO_MEMORY(error);
    contents->capacity = count;
    return true;
}

bool contents_grow(Contents *contents, int64_t most, bk_error *error) {
    int64_t capacity = max_i64(2 * contents->capacity, FIRST_CAPACITY);
    return contents_reserve(contents, min_i64(capacity, most), error);
}

/* A few rows at a time, so that both sides stay in the cache. */
static inline void transpose_sized(char *to, const char *from, int64_t rows, int64_t columns,
                                   size_t size) {
    for (int64_t first = 0; first < rows; first += TILE)
        for (int64_t j = 0; j < columns; j++)
            for (int64_t i = first; i < min_i64(first + TILE, rows); i++)
                memcpy(to + (size_t)(j * rows + i) * size, from + (size_t)(i * columns + j) * size,
                       size);
}

static void transpose(char *to, const char *from, int64_t rows, int64_t columns, size_t size) {
    if (size == sizeof(double))
        transpose_sized(to, from, rows, columns, sizeof(double));
    else
        transpose_sized(to, from, rows, columns, size);
}

/* Each pass takes the axis that varies fastest and makes it the slowest of those left. */
bool contents_from_column_major(Contents *contents, bk_error *error) {
    size_t size = dtype_size(contents->dtype);
    int64_t block = contents->count;
    for (int axis = 0; axis < contents->shape.rank && block > 0; axis++) {
        int64_t extent = contents->shape.dims[axis], rest = block / extent;
        if (extent > 1 && rest > 1) {
            char *from = contents->values, *to = resized(NULL, contents->count, size);
            if (!to)
                return FAIL_NO_MEMORY(error);
            for (int64_t at = 0; at < contents->count; at += block)
                transpose(to + (size_t)at * size, from + (size_t)at * size, rest, extent, size);
            free(from);
            contents->values = to;
            contents->capacity = contents->count;
        }
        block = rest;
    }
    return true;
}

double shape_span(const bk_shape *shape) {
    double span = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        span *= (double)max_i64(shape->dims[axis], 1);
    return span;
}

bool check_claimed_bytes(double bytes, bk_error *error) {
    double memory = (double)host_memory_bytes();
    return bytes <= memory ||
           FAIL(error, BK_ERROR_INPUT,
                "the size is too large: it needs %.0f MiB, and this machine has %.0f MiB of memory",
                bytes / 0x1p20, memory / 0x1p20);
}
