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

inline Array floored(const Array &x) {
    if (x.dtype() < BK_F32)
        return x;
    return cast(beck::floor(x), x.dtype() == BK_F32 ? BK_I32 : BK_I64);
}

/* `source` has an axis for the slots, then one for each index. */
inline Array gather_slots(const Array &source, std::vector<Array> indices) {
    const std::int64_t slots = source.extent(0);
    if (slots == 1)
        return gather(slice(source, {0}), indices, BK_BOUNDS_WRAP);
    std::vector<Array> all = {reshape(iota(source.context(), BK_I32, slots), {slots, 1, 1})};
    std::move(indices.begin(), indices.end(), std::back_inserter(all));
    return gather(source, all, BK_BOUNDS_WRAP);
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

/* The elements of `a` at the floors of `x`, which wrap around. Rows follow one another. */
inline ArrayExp gather1_floor(const ArrayExp &a, const ArrayExp &x) {
    auto pick = [](bk_context, const Array &source, const Array &position) {
        const impl::Layout layout = impl::layout_of(source);
        return impl::gather_slots(reshape(source, {layout.slots, layout.slot_size()}),
                                  {impl::floored(position)});
    };
    return impl::compute(pick, a, x);
}

/* The same, with `x` along the width and `y` down the height. */
inline ArrayExp gather2_floor(const ArrayExp &a, const ArrayExp &x, const ArrayExp &y) {
    auto pick = [](bk_context, const Array &source, const Array &column, const Array &row) {
        const impl::Layout layout = impl::layout_of(source);
        return impl::gather_slots(reshape(source, {layout.slots, layout.height, layout.width}),
                                  {impl::floored(row), impl::floored(column)});
    };
    return impl::compute(pick, a, x, y);
}

} // namespace beck::peakstream

#endif
