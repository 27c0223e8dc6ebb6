/*
 * Writing by index, counting, and selecting by mask. Each scatter returns `x` with the elements
 * that the matching gather of indexing.h would read changed by `values`: an array or a C scalar,
 * which broadcasts to the shape of that gather. It works in place when `x` is needed no more.
 */
#ifndef BECK_SCATTER_H
#define BECK_SCATTER_H

#include "beck/indexing.h"
#include "beck/types.h"

/* What becomes of the values that go to one element. */
typedef enum bk_combine {
    BK_REPLACE,   /* the last, in row-major order, wins */
    BK_ACCUMULATE /* all are added, in an order set by the indices alone */
} bk_combine;

/* NumPy's x[i, j, ...] = values, and `add.at`. The plain forms report a bad index. */
#define bk_scatter(x, values, ...) \
    bk_scatter_with(x, values, BK_REPLACE, BK_BOUNDS_ERROR, __VA_ARGS__)
#define bk_scatter_add(x, values, ...) \
    bk_scatter_with(x, values, BK_ACCUMULATE, BK_BOUNDS_ERROR, __VA_ARGS__)
#define bk_scatter_with(x, values, combine, bounds, ...)               \
    bk_scatter_at(BK_HERE, x, BK_OPERAND_REF(values), combine, bounds, \
                  BK_LIST(bk_array, __VA_ARGS__))
BK_API bk_array bk_scatter_at(const char *site, bk_array x, const bk_operand *values,
                              bk_combine combine, bk_bounds bounds, int count,
                              const bk_array *indices);

/* The counterpart of bk_take: x[:, indices] = values, for axis 1. */
#define bk_put(x, values, indices, axis) \
    bk_put_with(x, values, indices, axis, BK_REPLACE, BK_BOUNDS_ERROR)
#define bk_put_with(x, values, indices, axis, combine, bounds) \
    bk_put_at(BK_HERE, x, BK_OPERAND_REF(values), indices, axis, combine, bounds)
BK_API bk_array bk_put_at(const char *site, bk_array x, const bk_operand *values, bk_array indices,
                          int axis, bk_combine combine, bk_bounds bounds);

/* The counterpart of bk_take_along_axis. */
#define bk_put_along_axis(x, values, indices, axis) \
    bk_put_along_axis_with(x, values, indices, axis, BK_REPLACE, BK_BOUNDS_ERROR)
#define bk_put_along_axis_with(x, values, indices, axis, combine, bounds) \
    bk_put_along_axis_at(BK_HERE, x, BK_OPERAND_REF(values), indices, axis, combine, bounds)
BK_API bk_array bk_put_along_axis_at(const char *site, bk_array x, const bk_operand *values,
                                     bk_array indices, int axis, bk_combine combine,
                                     bk_bounds bounds);

/* How often each of 0 to bins - 1 occurs among `indices`, of any shape, as i64. With weights, which
 * broadcast to that shape, the sum of the weights in each bin, typed as by bk_sum. */
#define bk_bincount(indices, bins) bk_bincount_with(indices, 1, bins, BK_BOUNDS_ERROR)
#define bk_bincount_weighted(indices, weights, bins) \
    bk_bincount_with(indices, weights, bins, BK_BOUNDS_ERROR)
#define bk_bincount_with(indices, weights, bins, bounds) \
    bk_bincount_at(BK_HERE, indices, BK_OPERAND_REF(weights), bins, bounds)
BK_API bk_array bk_bincount_at(const char *site, bk_array indices, const bk_operand *weights,
                               int64_t bins, bk_bounds bounds);

/* The shapes of the results below depend on the data, so each call waits for a count. */

/* NumPy's x[mask]: the mask has the leading axes of `x`, and one axis replaces them. Any nonzero
 * element of a mask is true. */
#define bk_compact(x, mask) bk_compact_at(BK_HERE, x, mask)
BK_API bk_array bk_compact_at(const char *site, bk_array x, bk_array mask);

/* The row-major positions of the nonzero elements, ascending, as i64: NumPy's `flatnonzero`. To
 * compact one axis, pass them to bk_take. */
#define bk_nonzero(x) bk_nonzero_at(BK_HERE, x)
BK_API bk_array bk_nonzero_at(const char *site, bk_array x);

#endif
