/* The gathers of indexing.h and the scatters of scatter.h. */
#ifndef BECK_CPP_INDEXING_HPP
#define BECK_CPP_INDEXING_HPP

#include "beck/cpp/array.hpp"

namespace beck {

inline Array take(const Array &x, const Array &indices, int axis,
                  bk_bounds bounds = BK_BOUNDS_ERROR, Operand fill = 0) {
    return detail::record(bk_take_at, x, indices, axis, bounds, &fill);
}
inline Array take_along_axis(const Array &x, const Array &indices, int axis,
                             bk_bounds bounds = BK_BOUNDS_ERROR, Operand fill = 0) {
    return detail::record(bk_take_along_axis_at, x, indices, axis, bounds, &fill);
}
/* NumPy's x[i, j] is gather(x, {i, j}). */
inline Array gather(const Array &x, const std::vector<Array> &indices,
                    bk_bounds bounds = BK_BOUNDS_ERROR, Operand fill = 0) {
    return detail::record(bk_gather_at, x, bounds, &fill, detail::count_of(indices),
                          detail::handles_of(indices).data());
}

/* Each returns `x` with the elements changed that its counterpart above would read. */
inline Array put(const Array &x, Operand values, const Array &indices, int axis,
                 bk_combine combine = BK_REPLACE, bk_bounds bounds = BK_BOUNDS_ERROR) {
    return detail::record(bk_put_at, x, &values, indices, axis, combine, bounds);
}
inline Array put_along_axis(const Array &x, Operand values, const Array &indices, int axis,
                            bk_combine combine = BK_REPLACE, bk_bounds bounds = BK_BOUNDS_ERROR) {
    return detail::record(bk_put_along_axis_at, x, &values, indices, axis, combine, bounds);
}
inline Array scatter(const Array &x, Operand values, const std::vector<Array> &indices,
                     bk_combine combine = BK_REPLACE, bk_bounds bounds = BK_BOUNDS_ERROR) {
    return detail::record(bk_scatter_at, x, &values, combine, bounds, detail::count_of(indices),
                          detail::handles_of(indices).data());
}

/* The sum of the weights in each of the bins 0 to bins - 1. */
inline Array bincount(const Array &indices, std::int64_t bins, Operand weights = 1,
                      bk_bounds bounds = BK_BOUNDS_ERROR) {
    return detail::record(bk_bincount_at, indices, &weights, bins, bounds);
}

/* NumPy's x[mask] and flatnonzero. Each waits for a count. */
inline Array compact(const Array &x, const Array &mask) {
    return detail::record(bk_compact_at, x, mask);
}
inline Array nonzero(const Array &x) {
    return detail::record(bk_nonzero_at, x);
}

} // namespace beck

#endif
