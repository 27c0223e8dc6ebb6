/* The rearrangements of views.h. */
#ifndef BECK_CPP_VIEWS_HPP
#define BECK_CPP_VIEWS_HPP

#include "beck/cpp/array.hpp"

namespace beck {

/* One extent may be -1, to be inferred. */
inline Array reshape(const Array &x, Shape shape) {
    return detail::record(bk_reshape_at, x, &shape);
}
inline Array flatten(const Array &x) {
    return reshape(x, {-1});
}
inline Array expand_dims(const Array &x, int axis) {
    return detail::record(bk_expand_dims_at, x, axis);
}
inline Array broadcast(const Array &x, Shape shape) {
    return detail::record(bk_broadcast_at, x, &shape);
}
inline Array transpose(const Array &x) {
    return detail::record(bk_transpose_at, x);
}
inline Array permute(const Array &x, const std::vector<int> &axes) {
    return detail::record(bk_permute_at, x, detail::count_of(axes), axes.data());
}

/* A subscript: an index, which drops its axis, or {start, stop[, step]}, with BK_END for an end
 * left out, or BK_ALL or BK_NEW_AXIS. `subscript` also takes an array and BK_ELLIPSIS. */
struct Subscript : bk_range {
    Subscript(const bk_range &range) : bk_range(range) {}
    Subscript(const Array &array) : bk_range(BK_BY(array)) {}
    Subscript(std::int64_t index) : bk_range(BK_AT(index)) {}
    Subscript(std::int64_t from, std::int64_t to, std::int64_t by = 1)
        : bk_range(BK_STEP(from, to, by)) {}
};

/* x[1:-1, 3] is slice(x, {{1, -1}, 3}). */
inline Array slice(const Array &x, std::initializer_list<Subscript> subscripts) {
    const std::vector<bk_range> ranges(subscripts.begin(), subscripts.end());
    return detail::record(bk_slice_at, x, detail::count_of(ranges), ranges.data());
}
/* `x` with that slice replaced. */
inline Array set_slice(const Array &x, Operand value, std::initializer_list<Subscript> subscripts) {
    const std::vector<bk_range> ranges(subscripts.begin(), subscripts.end());
    return detail::record(bk_set_slice_at, x, &value, detail::count_of(ranges), ranges.data());
}

inline Array flip(const Array &x, int axis) {
    return detail::record(bk_flip_at, x, axis);
}
inline Array roll(const Array &x, std::int64_t shift, int axis) {
    return detail::record(bk_roll_at, x, shift, axis);
}

/* The widths are one for every side, or `before, after` for each axis in turn. */
inline Array pad(const Array &x, const std::vector<std::int64_t> &widths,
                 bk_pad_mode mode = BK_PAD_CONSTANT, Operand value = 0) {
    return detail::record(bk_pad_at, x, mode, &value, detail::count_of(widths), widths.data());
}

namespace detail {

inline Array join(decltype(bk_stack_at) operation, const std::vector<Array> &arrays, int axis) {
    if (arrays.empty())
        throw Error(BK_ERROR_ARGUMENT, "there are no arrays to join");
    return record(operation, axis, count_of(arrays), handles_of(arrays).data());
}

} // namespace detail

/* Joins arrays along an axis they have, or along a new one. */
inline Array concatenate(const std::vector<Array> &arrays, int axis = 0) {
    return detail::join(bk_concatenate_at, arrays, axis);
}
inline Array stack(const std::vector<Array> &arrays, int axis = 0) {
    return detail::join(bk_stack_at, arrays, axis);
}

} // namespace beck

#endif
