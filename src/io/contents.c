#include "io/contents.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "os/pages.h"

enum {
    FIRST_CAPACITY = 4096,
    TILE = 32,
    TRIPLET_BYTES = 16,
    ROW_BYTES = 64 /* of a sparse matrix's index arrays and the vectors that it is used with */
};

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

void contents_drop_other_triplets(Contents *contents) {
    int64_t kept = 0;
    for (int64_t i = 0; i < contents->count; i++)
        if (contents_keeps(contents, contents->row_of[i])) {
            contents->row_of[kept] = (int32_t)(contents->row_of[i] - contents->rows.first);
            contents->column_of[kept] = contents->column_of[i];
            if (kept < i)
                copy_element(contents->values, kept, contents->values, i,
                             dtype_size(contents->dtype));
            kept++;
        }
    contents->count = kept;
}

void contents_keep_own_rows(Contents *contents) {
    bk_shape whole = contents->shape;
    if (contents_choose_rows(contents, &whole) == 1)
        return;
    if (contents->is_sparse) {
        contents_drop_other_triplets(contents);
    } else if (contents->count) {
        int64_t row_size = contents->count / contents->all_rows;
        size_t size = dtype_size(contents->dtype);
        contents->count = row_size * contents->shape.dims[0];
        memmove(contents->values,
                (char *)contents->values + (size_t)(contents->rows.first * row_size) * size,
                (size_t)contents->count * size);
    }
}

WholeNumber contents_whole_at(const Contents *contents, int64_t index) {
    uint64_t bits = 0; /* the host is little-endian */
    size_t size = dtype_size(contents->dtype);
    copy_element(&bits, 0, contents->values, index, size);
    if (dtype_is_signed(contents->dtype))
        bits = (uint64_t)dtype_signed_value(contents->dtype, bits);
    bool negative = dtype_is_signed(contents->dtype) && bits >> 63;
    return (WholeNumber){negative, negative ? 0 - bits : bits};
}

/* An f32 is written as the f64 that it equals, since that is how it will be read. */
size_t contents_format(const Contents *contents, int64_t index, char text[DECIMAL_TEXT_SIZE]) {
    if (contents->dtype == BK_F32)
        return decimal_format(((const float *)contents->values)[index], text);
    if (contents->dtype == BK_F64)
        return decimal_format(((const double *)contents->values)[index], text);
    WholeNumber whole = contents_whole_at(contents, index);
    return (size_t)snprintf(text, DECIMAL_TEXT_SIZE, "%s%" PRIu64, whole.negative ? "-" : "",
                            whole.magnitude);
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

bool check_sparse_size(const bk_shape *shape, double entries, double share, bk_error *error) {
    int64_t rows = shape->dims[0], columns = shape->dims[1];
    if (max_i64(rows, columns) > INT32_MAX)
        return FAIL(error, BK_ERROR_INPUT,
                    "the size is too large: a sparse matrix has at most %d rows and columns",
                    INT32_MAX);
    double bytes =
        (double)rows * ROW_BYTES + (double)columns * sizeof(double) + entries * TRIPLET_BYTES;
    return check_claimed_bytes(bytes * share, error);
}
