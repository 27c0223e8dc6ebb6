/*
 * The functions of functions.h. Programs often have a `square` or a `clip` of their own, which
 * argument-dependent lookup would make ambiguous. So these yield to one: they are templates, and
 * take their arrays by a conversion.
 */
#ifndef BECK_CPP_FUNCTIONS_HPP
#define BECK_CPP_FUNCTIONS_HPP

#include "beck/cpp/array.hpp"
#include "beck/cpp/views.hpp"

#define BK_YIELDING template <typename = void>

namespace beck {

BK_YIELDING Array arange(bk_context cx, Operand start, Operand stop, Operand step = 1) {
    return detail::record(bk_arange_at, cx, &start, &stop, &step);
}
BK_YIELDING Array linspace(bk_context cx, bk_dtype dtype, double start, double stop,
                           std::int64_t count, bool endpoint = true) {
    return detail::record(bk_linspace_at, cx, dtype, start, stop, count, endpoint);
}
BK_YIELDING Array eye(bk_context cx, bk_dtype dtype, std::int64_t rows, std::int64_t columns) {
    return detail::record(bk_eye_at, cx, dtype, rows, columns);
}

BK_YIELDING Array square(bk_array x) {
    return detail::record(bk_square_at, x);
}
BK_YIELDING Array clip(bk_array x, Operand low, Operand high) {
    return detail::record(bk_clip_at, x, &low, &high);
}
BK_YIELDING Array left_shift(Operand x, Operand count) {
    return detail::record(bk_left_shift_at, &x, &count);
}
BK_YIELDING Array right_shift(Operand x, Operand count) {
    return detail::record(bk_right_shift_at, &x, &count);
}
BK_YIELDING Array bitwise_count(bk_array x) {
    return detail::record(bk_bitwise_count_at, x);
}

/* stddev_with(x, ddof) reduces every axis, and stddev_with(x, ddof, {0, 2}) the listed ones.
 * Likewise variance_with(x, ddof) and norm_with(x, order). */
#define BK_REDUCTION(name, function)                                                  \
    BK_YIELDING Array name(bk_array x, double number) {                               \
        return detail::record(function, x, number, false, 0, nullptr);                \
    }                                                                                 \
    BK_YIELDING Array name(bk_array x, double number, const std::vector<int> &axes,   \
                           bool keep_axes = false) {                                  \
        return detail::record(function, x, number, keep_axes, detail::count_of(axes), \
                              detail::axes_of(axes));                                 \
    }
BK_REDUCTION(variance_with, bk_variance_at)
BK_REDUCTION(stddev_with, bk_std_at)
BK_REDUCTION(norm_with, bk_norm_at)
#undef BK_REDUCTION

BK_YIELDING Array outer(bk_array a, bk_array b) {
    return detail::record(bk_outer_at, a, b);
}
/* NumPy's `dot`. */
BK_YIELDING Array contract(bk_array a, bk_array b) {
    return detail::record(bk_contract_at, a, b);
}

BK_YIELDING Array flip_axes(bk_array x, const std::vector<int> &axes) {
    return detail::record(bk_flip_axes_at, x, detail::count_of(axes), detail::axes_of(axes));
}
BK_YIELDING Array flip_all(bk_array x) {
    return detail::record(bk_flip_axes_at, x, 0, nullptr);
}
BK_YIELDING Array pad_sides(bk_array x, const std::vector<std::int64_t> &widths,
                            bk_array constants) {
    return detail::record(bk_pad_sides_at, x, constants, detail::count_of(widths), widths.data());
}

BK_YIELDING Array bincount_all(bk_array indices, Operand weights = 1, std::int64_t least_bins = 0) {
    return detail::record(bk_bincount_all_at, indices, &weights, least_bins);
}
BK_YIELDING std::vector<Array> nonzero_axes(bk_array x) {
    bk_array positions[BK_MAX_RANK];
    if (bk_nonzero_axes_at(nullptr, x, positions) != BK_OK)
        detail::throw_error(bk_context_of(x));
    std::vector<Array> arrays;
    std::transform(positions, positions + bk_rank(x), std::back_inserter(arrays), Array::adopt);
    return arrays;
}

/* x[..., i, 0] is subscript(x, {BK_ELLIPSIS, i, 0}), and x[x > 0] is subscript(x, {x > 0}). */
BK_YIELDING Array subscript(bk_array x, std::initializer_list<Subscript> subscripts) {
    const std::vector<bk_range> ranges(subscripts.begin(), subscripts.end());
    return detail::record(bk_subscript_at, x, detail::count_of(ranges), ranges.data());
}
BK_YIELDING Array set_subscript(bk_array x, Operand values,
                                std::initializer_list<Subscript> subscripts) {
    const std::vector<bk_range> ranges(subscripts.begin(), subscripts.end());
    return detail::record(bk_set_subscript_at, x, &values, detail::count_of(ranges), ranges.data());
}

} // namespace beck

#undef BK_YIELDING

#endif
