/* The reductions of reduce.h, and the scans and sorts of ordering.h. */
#ifndef BECK_CPP_REDUCE_HPP
#define BECK_CPP_REDUCE_HPP

#include "beck/cpp/array.hpp"

namespace beck {

/* Over the listed axes, which stay at extent 1 with `keep_axes`. */
inline Array reduce(bk_reduction reduction, const Array &x, const std::vector<int> &axes,
                    bool keep_axes = false) {
    return detail::record(bk_reduce_at, reduction, x, keep_axes, detail::count_of(axes),
                          detail::axes_of(axes));
}

/* sum(x) reduces every axis, sum(x, 1) one and sum(x, {0, 2}) the listed ones. Likewise the rest.
 */
#define BK_REDUCTION(name, reduction)                                                            \
    inline Array name(const Array &x) {                                                          \
        return detail::record(bk_reduce_at, reduction, x, false, 0, nullptr);                    \
    }                                                                                            \
    inline Array name(const Array &x, int axis, bool keep_axes = false) {                        \
        return detail::record(bk_reduce_at, reduction, x, keep_axes, 1, &axis);                  \
    }                                                                                            \
    inline Array name(const Array &x, std::initializer_list<int> axes, bool keep_axes = false) { \
        return reduce(reduction, x, axes, keep_axes);                                            \
    }
BK_REDUCTION(sum, BK_SUM)
BK_REDUCTION(product, BK_PRODUCT)
BK_REDUCTION(min, BK_MIN)
BK_REDUCTION(max, BK_MAX)
BK_REDUCTION(argmin, BK_ARGMIN)
BK_REDUCTION(argmax, BK_ARGMAX)
BK_REDUCTION(any, BK_ANY)
BK_REDUCTION(all, BK_EVERY)
BK_REDUCTION(mean, BK_MEAN)
BK_REDUCTION(variance, BK_VARIANCE)
BK_REDUCTION(stddev, BK_STD)
BK_REDUCTION(norm, BK_NORM)
#undef BK_REDUCTION

/* max(x, 0.5) would truncate its axis. For the greater of two values, use `maximum`. */
template <typename T> std::enable_if_t<std::is_floating_point_v<T>> max(const Array &, T) = delete;
template <typename T> std::enable_if_t<std::is_floating_point_v<T>> min(const Array &, T) = delete;

/* Running results along an axis. An exclusive scan stops before each element. */
inline Array scan(bk_reduction reduction, const Array &x, int axis, bool exclusive = false) {
    return detail::record(bk_scan_at, reduction, x, axis, exclusive);
}
inline Array cumsum(const Array &x, int axis) {
    return scan(BK_SUM, x, axis);
}
inline Array cumprod(const Array &x, int axis) {
    return scan(BK_PRODUCT, x, axis);
}
inline Array cummin(const Array &x, int axis) {
    return scan(BK_MIN, x, axis);
}
inline Array cummax(const Array &x, int axis) {
    return scan(BK_MAX, x, axis);
}

inline Array sort(const Array &x, int axis, bk_direction direction = BK_ASCENDING) {
    return detail::record(bk_sort_at, x, axis, direction);
}
inline Array argsort(const Array &x, int axis, bk_direction direction = BK_ASCENDING) {
    return detail::record(bk_argsort_at, x, axis, direction);
}
inline Array quantile(const Array &x, Operand q, int axis) {
    return detail::record(bk_quantile_at, x, &q, axis);
}
inline Array median(const Array &x, int axis) {
    return quantile(x, 0.5, axis);
}

} // namespace beck

#endif
