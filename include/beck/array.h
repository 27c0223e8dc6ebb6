/* Making arrays, asking about them and reading them. Arrays are immutable values. */
#ifndef BECK_ARRAY_H
#define BECK_ARRAY_H

#include "beck/types.h"

/* Copies row-major host data, which is the caller's again when the call returns. */
#define bk_from(cx, dtype, shape, data) \
    bk_from_at(BK_HERE, cx, dtype, BK_ITEMS(bk_shape, shape), data)
BK_API bk_array bk_from_at(const char *site, bk_context cx, bk_dtype dtype, const bk_shape *shape,
                           const void *data);

/* An array with one value, a C scalar or a rank-0 array, in every element. */
#define bk_full(cx, dtype, shape, value) \
    bk_full_at(BK_HERE, cx, dtype, BK_ITEMS(bk_shape, shape), BK_OPERAND_REF(value))
#define bk_zeros(cx, dtype, shape) bk_full(cx, dtype, shape, 0)
#define bk_ones(cx, dtype, shape) bk_full(cx, dtype, shape, 1)
#define bk_scalar(cx, dtype, value) bk_full(cx, dtype, BK_SCALAR_SHAPE, value)
BK_API bk_array bk_full_at(const char *site, bk_context cx, bk_dtype dtype, const bk_shape *shape,
                           const bk_operand *value);

/* The same, with the type and shape of `x`. */
#define bk_full_like(x, value) bk_full_like_at(BK_HERE, x, BK_OPERAND_REF(value))
#define bk_zeros_like(x) bk_full_like(x, 0)
#define bk_ones_like(x) bk_full_like(x, 1)
BK_API bk_array bk_full_like_at(const char *site, bk_array x, const bk_operand *value);

/* 0, 1, ..., count - 1. */
#define bk_iota(cx, dtype, count) bk_iota_at(BK_HERE, cx, dtype, count)
BK_API bk_array bk_iota_at(const char *site, bk_context cx, bk_dtype dtype, int64_t count);

/* Converts each element. Float to integer truncates and saturates, and NaN gives 0. */
#define bk_cast(x, dtype) bk_cast_at(BK_HERE, x, dtype)
BK_API bk_array bk_cast_at(const char *site, bk_array x, bk_dtype dtype);
/* Reads each element's bits as another type of the same size. Every NaN has the same bits. */
#define bk_bitcast(x, dtype) bk_bitcast_at(BK_HERE, x, dtype)
BK_API bk_array bk_bitcast_at(const char *site, bk_array x, bk_dtype dtype);

/* Questions that compute nothing. Poison answers as a rank-0 bool. */
BK_API bk_context bk_context_of(bk_array x);
BK_API bk_dtype bk_dtype_of(bk_array x);
BK_API bk_shape bk_shape_of(bk_array x);
BK_API int bk_rank(bk_array x);
/* The extent of an axis. Here and everywhere, a negative axis counts from the last. */
BK_API int64_t bk_extent(bk_array x, int axis);
/* The number of elements. */
BK_API int64_t bk_size(bk_array x);
/* Whether `x` names a live array. This alone reports no error for one that does not. */
BK_API bool bk_is_valid(bk_array x);

/* Computes `x` and copies it to `out`, whose size in bytes must be the array's. */
#define bk_read(x, out, bytes) \
    bk_read_at(BK_HERE, 1, BK_ITEMS(bk_array, x), BK_ITEMS(bk_destination, bk_into(out, bytes)))

/* Host memory to read an array into. */
typedef struct bk_destination {
    void *data;
    size_t bytes;
} bk_destination;

/* Makes one. */
static inline bk_destination bk_into(void *data, size_t bytes) {
    bk_destination destination = {data, bytes};
    return destination;
}

/* Reads several arrays, computed together. */
#define bk_read_many(count, arrays, destinations) bk_read_at(BK_HERE, count, arrays, destinations)
BK_API bk_status bk_read_at(const char *site, int count, const bk_array *arrays,
                            const bk_destination *destinations);

/* The value of a one-element array of any type, or NaN after an error. */
#define bk_value(x) bk_value_at(BK_HERE, x)
BK_API double bk_value_at(const char *site, bk_array x);
/* The same as an integer, converted as by bk_cast, or 0 after an error. */
#define bk_integer(x) bk_integer_at(BK_HERE, x)
BK_API int64_t bk_integer_at(const char *site, bk_array x);
/* Whether a one-element array is nonzero; false after an error, so that loops end. */
#define bk_true(x) bk_true_at(BK_HERE, x)
BK_API bool bk_true_at(const char *site, bk_array x);

/* A hash of the type, shape and bits, with all NaNs alike, for comparing runs; 0 after an error. */
#define bk_hash(x) bk_hash_at(BK_HERE, x)
BK_API uint64_t bk_hash_at(const char *site, bk_array x);

#endif
