/* Counts and positions, whose shapes depend on the data. */
#include "base/dtype.h"
#include "base/numbers.h"
#include "functions/composite.h"

bk_array bk_bincount_all_at(const char *site, bk_array indices, const bk_operand *weights,
                            int64_t least_bins) {
    Composite call = composite_of(site, "bincount", BK_LIST(bk_array, indices));
    if (dtype_is_float(bk_dtype_of(indices)))
        return composite_finish(call, REFUSE(call, BK_ERROR_TYPE, "expected integers, not %s",
                                             bk_dtype_name(bk_dtype_of(indices))));
    int64_t bins = least_bins;
    if (bk_size(indices) > 0)
        bins = max_i64(bins, min_i64(bk_integer(bk_max(indices)), INT64_MAX - 1) + 1);
    return composite_finish(call, bk_bincount_at(site, indices, weights, bins, BK_BOUNDS_ERROR));
}

static void unravel(Composite call, bk_array flat, const bk_shape *shape, bk_array *positions) {
    for (int axis = shape->rank - 1; axis > 0; axis--) {
        bk_array outer = bk_floor_div(flat, shape->dims[axis]);
        positions[axis] = bk_mod(flat, shape->dims[axis]);
        flat = outer;
    }
    positions[0] = flat;
}

bk_status bk_nonzero_axes_at(const char *site, bk_array x, bk_array *positions) {
    Composite call = composite_of(site, "nonzero", BK_LIST(bk_array, x));
    bk_shape shape = bk_shape_of(x);
    if (shape.rank == 0)
        REFUSE(call, BK_ERROR_SHAPE, "the array must have an axis");
    else if (composite_check_list(call, shape.rank, positions, "positions"))
        unravel(call, bk_nonzero(x), &shape, positions);
    return composite_finish_many(call, positions ? shape.rank : 0, positions);
}
