/* Reading by index. Indices are arrays of any integer type. scatter.h has the ways to write. */
#ifndef BECK_INDEXING_H
#define BECK_INDEXING_H

#include "beck/types.h"

/* What an index outside 0 to extent - 1 does. */
typedef enum bk_bounds {
    BK_BOUNDS_ERROR, /* reported when the result is computed, which makes the host wait for it */
    BK_BOUNDS_CLAMP,
    BK_BOUNDS_WRAP,
    BK_BOUNDS_FILL /* a gather yields the fill value, and a scatter drops the element */
} bk_bounds;

/* NumPy's `take`: the axes of `indices` replace `axis`. The plain form reports a bad index. */
#define bk_take(x, indices, axis) bk_take_with(x, indices, axis, BK_BOUNDS_ERROR, 0)
#define bk_take_with(x, indices, axis, bounds, fill) \
    bk_take_at(BK_HERE, x, indices, axis, bounds, BK_OPERAND_REF(fill))
BK_API bk_array bk_take_at(const char *site, bk_array x, bk_array indices, int axis,
                           bk_bounds bounds, const bk_operand *fill);

/* NumPy's `take_along_axis`. */
#define bk_take_along_axis(x, indices, axis) \
    bk_take_along_axis_with(x, indices, axis, BK_BOUNDS_ERROR, 0)
#define bk_take_along_axis_with(x, indices, axis, bounds, fill) \
    bk_take_along_axis_at(BK_HERE, x, indices, axis, bounds, BK_OPERAND_REF(fill))
BK_API bk_array bk_take_along_axis_at(const char *site, bk_array x, bk_array indices, int axis,
                                      bk_bounds bounds, const bk_operand *fill);

/* NumPy's x[i, j, ...]: one index array for each leading axis, broadcast together. */
#define bk_gather(x, ...) bk_gather_with(x, BK_BOUNDS_ERROR, 0, __VA_ARGS__)
#define bk_gather_with(x, bounds, fill, ...) \
    bk_gather_at(BK_HERE, x, bounds, BK_OPERAND_REF(fill), BK_LIST(bk_array, __VA_ARGS__))
BK_API bk_array bk_gather_at(const char *site, bk_array x, bk_bounds bounds, const bk_operand *fill,
                             int count, const bk_array *indices);

#endif
