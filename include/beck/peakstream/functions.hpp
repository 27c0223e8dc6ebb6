/* Reductions, products and gathers. Each applies to every slot of a batch. */
#ifndef BECK_PEAKSTREAM_FUNCTIONS_HPP
#define BECK_PEAKSTREAM_FUNCTIONS_HPP

#include "beck/peakstream/elementwise.hpp"

namespace beck::peakstream {

namespace impl {

inline Array reduce_slots(bk_reduction reduction, const Array &x) {
    if (layout_of(x).is_batch())
        return reduce(reduction, x, {1, 2}, true);
    return detail::record(bk_reduce_at, reduction, x, false, 0, nullptr);
}

inline Array transpose_slots(const Array &x) {
    const Layout layout = layout_of(x);
    if (layout.width == 1 || layout.height == 1)
        return laid_out(x, {layout.height, layout.width, layout.slots});
    return layout.is_batch() ? permute(x, {0, 2, 1}) : beck::transpose(x);
}

/* `totals` has one number for each row of each slot. */
inline Array as_vectors(Array totals) {
    return totals.rank() == 2 ? expand_dims(totals, 1) : std::move(totals);
}

inline Array dot_slots(const Array &a, const Array &b) {
    const Layout left = layout_of(a), right = layout_of(b);
    if (left.slot_size() == 1 || right.slot_size() == 1)
        return reduce_slots(BK_SUM, a * b);
    if (left.width != right.width || left.height != right.height)
        throw Error(BK_ERROR_SHAPE, "the arrays of a dot product differ in width or height");
    if (left.height == 1)
        return as_vectors(vecdot(a, b));
    return as_vectors(vecdot(as_rows(a), as_rows(b)));
}

/* Each slot has the bits that it would have alone. */
inline Array multiply_slots(const Array &a, const Array &b) {
    const Layout left = layout_of(a), right = layout_of(b);
    if (left.height == 1 && right.height == 1)
        return transpose_slots(a) * b;
    if (right.height == 1)
        return as_vectors(b.rank() > 0 ? vecdot(a, b) : vecdot(a, flatten(b)));
    if (left.height == 1 && (left.is_batch() || right.is_batch()))
        return as_vectors(vecdot(laid_out(a, left), transpose_slots(b)));
    return beck::matmul(laid_out(a, left), b);
}

/* A float may be past the range of integers, so it is wrapped first, which is exact. */
inline Array floored(const Array &x, std::int64_t extent) {
    if (x.dtype() == BK_U32 && extent <= INT32_MAX)
        return bitcast(x, BK_I32); /* so that 0 - 1 is the last */
    if (x.dtype() < BK_F32)
        return x;
    const Array rest = beck::fmod(beck::floor(extent > 1 << 24 ? as_type(x, BK_F64) : x), extent);
    return cast(beck::select(rest < 0, rest + extent, rest), extent <= INT32_MAX ? BK_I32 : BK_I64);
}

/* `positions` index the last axes of `source`. Along any other, each place gathers from itself. */
inline Array gather_last(const Array &source, const std::vector<Array> &positions) {
    std::vector<Array> indices;
    int axis = 0;
    for (; axis < source.rank() - detail::count_of(positions); axis++) {
        const std::int64_t extent = source.extent(axis);
        const bool is_rows = axis == source.rank() - 2;
        indices.push_back(reshape(iota(source.context(), BK_I32, extent),
                                  is_rows ? Shape{extent, 1} : Shape{extent, 1, 1}));
    }
    bool are_wrapped = true;
    for (const Array &position : positions) {
        are_wrapped &= position.dtype() >= BK_F32;
        indices.push_back(floored(position, source.extent(axis++)));
    }
    return gather(source, indices, are_wrapped ? BK_BOUNDS_CLAMP : BK_BOUNDS_WRAP);
}

/* Calls a function of two arrays with both in their common type. */
inline ArrayExp combine(Array (*function)(const Array &, const Array &), const ArrayExp &a,
                        const ArrayExp &b) {
    auto converted = [function](bk_context, const Array &x, const Array &y) {
        const Meeting meeting(x, y);
        return function(meeting.convert(x), meeting.convert(y));
    };
    return compute(converted, a, b);
}

} // namespace impl

inline ArrayExp sum(const ArrayExp &a) {
    return impl::compute([](bk_context, const Array &x) { return impl::reduce_slots(BK_SUM, x); },
                         a);
}

inline ArrayExp mean(const ArrayExp &a) {
    return impl::compute([](bk_context, const Array &x) { return impl::reduce_slots(BK_MEAN, x); },
                         a);
}

inline ArrayExp transpose(const ArrayExp &a) {
    return impl::compute([](bk_context, const Array &x) { return impl::transpose_slots(x); }, a);
}

inline ArrayExp dot_product(const ArrayExp &a, const ArrayExp &b) {
    return impl::combine(impl::dot_slots, a, b);
}

/* An operand of height 1 is a vector, and two vectors give their outer product. */
inline ArrayExp matmul(const ArrayExp &a, const ArrayExp &b) {
    return impl::combine(impl::multiply_slots, a, b);
}

inline ArrayExp matmul(const ArrayExp &a, const ArrayExp &b, const ArrayExp &c) {
    return matmul(a, b) + c;
}

inline ArrayExp matmul(const ArrayExp &a, const ArrayExp &b, const ArrayExp &c, double alpha,
                       double beta) {
    return alpha * matmul(a, b) + beta * c;
}

/* The elements of `a` at the floors of `x`, which wrap around. Each row gathers from itself. */
inline ArrayExp gather1_floor(const ArrayExp &a, const ArrayExp &x) {
    auto pick = [](bk_context, const Array &source, const Array &position) {
        const impl::Layout layout = impl::layout_of(source);
        const std::size_t rows = impl::layout_of(position).height;
        if (layout.height != 1 && rows != 1 && rows != layout.height)
            throw Error(BK_ERROR_SHAPE, "gather1_floor has " + std::to_string(layout.height) +
                                            " rows, and indices for " + std::to_string(rows));
        return impl::gather_last(impl::laid_out(source, layout), {position});
    };
    return impl::compute(pick, a, x);
}

/* The same, with `x` along the width and `y` down the height. */
inline ArrayExp gather2_floor(const ArrayExp &a, const ArrayExp &x, const ArrayExp &y) {
    auto pick = [](bk_context, const Array &source, const Array &column, const Array &row) {
        const impl::Layout layout = impl::layout_of(source);
        const Shape shape = layout.is_batch() ? layout.shape() : Shape{layout.height, layout.width};
        return impl::gather_last(reshape(source, shape), {row, column});
    };
    return impl::compute(pick, a, x, y);
}

} // namespace beck::peakstream

#endif
