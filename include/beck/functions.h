/*
 * NumPy's functions that are composed of the other operations. Each leaves no handle but its
 * result. An error in one of its steps names that step, and the caller's line.
 */
#ifndef BECK_FUNCTIONS_H
#define BECK_FUNCTIONS_H

#include "beck/reduce.h"
#include "beck/types.h"
#include "beck/views.h"

/*
 * start, start + step, ... short of `stop`, for C scalars. With a float among them it is f64.
 * Integers are exact, and give i64, or u64 if an element needs that; their `stop` may be 2^64,
 * written 0x1p64.
 */
#define bk_arange(cx, start, stop, step) \
    bk_arange_at(BK_HERE, cx, BK_OPERAND_REF(start), BK_OPERAND_REF(stop), BK_OPERAND_REF(step))
BK_API bk_array bk_arange_at(const char *site, bk_context cx, const bk_operand *start,
                             const bk_operand *stop, const bk_operand *step);

/* `count` evenly spaced points, worked out in f64 and floored for an integer type. The last is
 * `stop`, or without `endpoint`, one step short of it. */
#define bk_linspace(cx, dtype, start, stop, count) \
    bk_linspace_with(cx, dtype, start, stop, count, true)
#define bk_linspace_with(cx, dtype, start, stop, count, endpoint) \
    bk_linspace_at(BK_HERE, cx, dtype, start, stop, count, endpoint)
BK_API bk_array bk_linspace_at(const char *site, bk_context cx, bk_dtype dtype, double start,
                               double stop, int64_t count, bool endpoint);

/* Ones on the main diagonal, and zeros elsewhere. */
#define bk_eye(cx, dtype, rows, columns) bk_eye_at(BK_HERE, cx, dtype, rows, columns)
BK_API bk_array bk_eye_at(const char *site, bk_context cx, bk_dtype dtype, int64_t rows,
                          int64_t columns);

/* x * x. */
#define bk_square(x) bk_square_at(BK_HERE, x)
BK_API bk_array bk_square_at(const char *site, bk_array x);

/* minimum(maximum(x, low), high), so NaN stays, unlike in bk_clamp. A NULL bound is left out. */
#define bk_clip(x, low, high) bk_clip_at(BK_HERE, x, BK_OPERAND_REF(low), BK_OPERAND_REF(high))
BK_API bk_array bk_clip_at(const char *site, bk_array x, const bk_operand *low,
                           const bk_operand *high);

/* A count outside the width shifts every bit out, where bk_shift_left and bk_shift_right take it
 * modulo the width. One operand may be a C scalar. */
#define bk_left_shift(x, count) bk_left_shift_at(BK_HERE, BK_OPERAND_REF(x), BK_OPERAND_REF(count))
#define bk_right_shift(x, count) \
    bk_right_shift_at(BK_HERE, BK_OPERAND_REF(x), BK_OPERAND_REF(count))
BK_API bk_array bk_left_shift_at(const char *site, const bk_operand *x, const bk_operand *count);
BK_API bk_array bk_right_shift_at(const char *site, const bk_operand *x, const bk_operand *count);

/* The set bits of the absolute value, where bk_popcount counts those of two's complement. */
#define bk_bitwise_count(x) bk_bitwise_count_at(BK_HERE, x)
BK_API bk_array bk_bitwise_count_at(const char *site, bk_array x);

/* bk_variance and bk_std with n - ddof for the divisor. bk_std_with(x, 1) reduces every axis, and
 * bk_std_with(x, 1, 0, 2) the listed ones. The functions take axes as bk_reduce_at does. */
#define bk_variance_with(x, ...) BK_REDUCE_WITH(bk_variance_at, x, __VA_ARGS__)
#define bk_std_with(x, ...) BK_REDUCE_WITH(bk_std_at, x, __VA_ARGS__)
BK_API bk_array bk_variance_at(const char *site, bk_array x, double ddof, bool keep_axes, int count,
                               const int *axes);
BK_API bk_array bk_std_at(const char *site, bk_array x, double ddof, bool keep_axes, int count,
                          const int *axes);

/* bk_norm_with(x, order), with axes as above, is `linalg.norm`: of any order over one axis, and of
 * order 1, -1, INFINITY or -INFINITY over two. Frobenius's norm is bk_norm. */
#define bk_norm_with(x, ...) BK_REDUCE_WITH(bk_norm_at, x, __VA_ARGS__)
BK_API bk_array bk_norm_at(const char *site, bk_array x, double order, bool keep_axes, int count,
                           const int *axes);

#define BK_REDUCE_WITH(function, x, ...)                                                          \
    BK_REDUCE_FORM(__VA_ARGS__, BK_LISTED, BK_LISTED, BK_LISTED, BK_LISTED, BK_LISTED, BK_LISTED, \
                   BK_LISTED, BK_LISTED, BK_UNLISTED, 0)                                          \
    (function, x, __VA_ARGS__)
#define BK_LISTED(function, x, number, ...) \
    function(BK_HERE, x, number, false, BK_LIST(int, __VA_ARGS__))
#define BK_UNLISTED(function, x, number) function(BK_HERE, x, number, false, 0, NULL)

/* The matrix of the products of each element of `a` with each of `b`. */
#define bk_outer(a, b) bk_outer_at(BK_HERE, a, b)
BK_API bk_array bk_outer_at(const char *site, bk_array a, bk_array b);

/* NumPy's `dot`. It differs from bk_matmul in two cases: an array of rank 0 scales the other, and
 * every row of `a` meets every column in a stack `b`. `a` may be sparse. */
#define bk_contract(a, b) bk_contract_at(BK_HERE, a, b)
BK_API bk_array bk_contract_at(const char *site, bk_array a, bk_array b);

/* Reverses the listed axes, or all of them if `axes` is NULL. */
#define bk_flip_axes(x, ...) bk_flip_axes_at(BK_HERE, x, BK_LIST(int, __VA_ARGS__))
#define bk_flip_all(x) bk_flip_axes_at(BK_HERE, x, 0, NULL)
BK_API bk_array bk_flip_axes_at(const char *site, bk_array x, int count, const int *axes);

/* bk_pad with a constant for each side. `constants` broadcasts to a pair `before, after` for each
 * axis, and later axes take the corners. */
#define bk_pad_sides(x, constants, ...) \
    bk_pad_sides_at(BK_HERE, x, constants, BK_LIST(int64_t, __VA_ARGS__))
BK_API bk_array bk_pad_sides_at(const char *site, bk_array x, bk_array constants, int count,
                                const int64_t *widths);

/* bk_bincount_weighted with a bin for every index, and at least `least_bins`. It waits for the
 * greatest index. A weight of 1 counts. */
#define bk_bincount_all(indices, weights, least_bins) \
    bk_bincount_all_at(BK_HERE, indices, BK_OPERAND_REF(weights), least_bins)
BK_API bk_array bk_bincount_all_at(const char *site, bk_array indices, const bk_operand *weights,
                                   int64_t least_bins);

/* NumPy's `nonzero`: the positions of bk_nonzero along each axis. `positions` has room for
 * bk_rank(x) arrays, which are poison after an error. */
#define bk_nonzero_axes(x, positions) bk_nonzero_axes_at(BK_HERE, x, positions)
BK_API bk_status bk_nonzero_axes_at(const char *site, bk_array x, bk_array *positions);

/*
 * NumPy's x[...] in full: bk_slice, with BK_ELLIPSIS and BK_BY among the subscripts. x[..., i, 0]
 * is bk_subscript(x, BK_ELLIPSIS, BK_BY(i), BK_AT(0)). An array of indices is checked as bk_gather
 * checks it. A bool array is a mask, and waits for a count: alone, it has the leading axes of `x`,
 * and beside other subscripts it is a vector.
 */
#define bk_subscript(x, ...) bk_subscript_at(BK_HERE, x, BK_LIST(bk_range, __VA_ARGS__))
BK_API bk_array bk_subscript_at(const char *site, bk_array x, int count,
                                const bk_range *subscripts);

/* `x` with those elements replaced by `values`, which broadcasts. A C scalar under a mask alone
 * waits for nothing. */
#define bk_set_subscript(x, values, ...) \
    bk_set_subscript_at(BK_HERE, x, BK_OPERAND_REF(values), BK_LIST(bk_range, __VA_ARGS__))
BK_API bk_array bk_set_subscript_at(const char *site, bk_array x, const bk_operand *values,
                                    int count, const bk_range *subscripts);

#define BK_ELLIPSIS bk_make_range(BK_RANGE_ELLIPSIS, 0, 0, 0)
#define BK_BY(array) bk_range_of_array(array)

/* What BK_BY makes. `start` holds the handle. */
static inline bk_range bk_range_of_array(bk_array array) {
    return bk_make_range(BK_RANGE_ARRAY, (int64_t)array.id, 0, 0);
}

#endif
