/*
 * (width, height) arrays as Beck's. A batch has the shape (slots, height, width). Others drop their
 * leading extents of 1, so that they give the same graphs as C. Beck's broadcasting does the rest.
 */
#ifndef BECK_PEAKSTREAM_LAYOUT_HPP
#define BECK_PEAKSTREAM_LAYOUT_HPP

#include <cstring>

#include "beck/beck.hpp"

namespace beck::peakstream::impl {

/* A PeakStream array's extents: a vector or a matrix, in each slot of a batch. */
struct Layout {
    std::size_t width = 1, height = 1, slots = 1;

    bool is_batch() const {
        return slots != 1;
    }
    std::size_t slot_size() const {
        return width * height;
    }
    Shape shape() const {
        if (is_batch())
            return {slots, height, width};
        return height != 1 ? Shape{height, width} : Shape{width};
    }
};

inline Layout layout_of(const Array &x) {
    const Shape shape = x.shape();
    auto from_last = [&](int axis) {
        return axis < shape.rank ? static_cast<std::size_t>(shape.dims[shape.rank - 1 - axis]) : 1;
    };
    return {from_last(0), from_last(1), from_last(2)};
}

/* A size_t above this is a negative number, and -1 would mean something to reshape. */
inline void check_extents(const Layout &layout) {
    if (std::max({layout.width, layout.height, layout.slots}) > INT64_MAX)
        throw Error(BK_ERROR_SHAPE, "a width, height or number of slots is negative");
}

inline Array as_type(const Array &x, bk_dtype dtype) {
    return x.dtype() == dtype ? x : cast(x, dtype);
}

inline Array laid_out(const Array &x, const Layout &layout) {
    const Shape shape = layout.shape();
    return x.rank() == shape.rank && std::equal(shape.dims, shape.dims + shape.rank, x.shape().dims)
               ? x
               : reshape(x, shape);
}

/* Each slot as one row. */
inline Array as_rows(const Array &x) {
    const Layout layout = layout_of(x);
    return laid_out(x, {layout.slot_size(), 1, layout.slots});
}

template <typename T>
Array from_slots(bk_context cx, Layout layout, const std::vector<T *> &slots) {
    layout.slots = slots.size();
    check_extents(layout);
    zeros(cx, BK_BOOL, layout.shape()); /* refuses a size that would overflow */
    std::vector<std::remove_const_t<T>> packed;
    packed.reserve(layout.slots * layout.slot_size());
    for (const T *slot : slots) {
        if (!slot)
            throw Error(BK_ERROR_ARGUMENT, "a slot's pointer is null");
        packed.insert(packed.end(), slot, slot + layout.slot_size());
    }
    return from(cx, layout.shape(), packed.data());
}

/* Host memory of `bytes`, with `stride` bytes from one element to the next and `pad` after a row.
 */
struct Spacing {
    std::size_t bytes, stride, pad;
};

/* Divides rather than multiplies, so that no spacing overflows. */
inline bool fits(const Layout &layout, const Spacing &spacing, std::size_t element_bytes) {
    if (spacing.bytes < element_bytes || spacing.stride < element_bytes)
        return false;
    std::size_t room = spacing.bytes - element_bytes, steps = layout.slot_size() - 1;
    return steps <= room / spacing.stride &&
           (spacing.pad == 0 || layout.height - 1 <= (room - steps * spacing.stride) / spacing.pad);
}

template <typename T>
void spread(const T *elements, const Layout &layout, const Spacing &spacing, T *out) {
    auto *bytes = reinterpret_cast<unsigned char *>(out);
    for (std::size_t i = 0; i < layout.slot_size(); i++)
        std::memcpy(bytes + i * spacing.stride + i / layout.width * spacing.pad, elements + i,
                    sizeof(T));
}

/* An array that is no batch goes to every destination. */
template <typename T>
void read_slots(const Array &x, const std::vector<T *> &out, Spacing spacing) {
    const Layout layout = layout_of(x);
    spacing.stride = spacing.stride ? spacing.stride : sizeof(T);
    if (layout.is_batch() && out.size() != layout.slots)
        throw Error(BK_ERROR_SHAPE, "the batch has " + std::to_string(layout.slots) +
                                        " slots, not " + std::to_string(out.size()));
    if (layout.slot_size() == 0)
        return;
    if (!fits(layout, spacing, sizeof(T)))
        throw Error(BK_ERROR_SHAPE, std::to_string(layout.slot_size()) + " elements of " +
                                        bk_dtype_name(dtype_of<T>()) + " do not fit in " +
                                        std::to_string(spacing.bytes) + " bytes at a stride of " +
                                        std::to_string(spacing.stride));
    if (std::find(out.begin(), out.end(), nullptr) != out.end())
        throw Error(BK_ERROR_ARGUMENT, "the destination is null");
    if (out.size() == 1 && spacing.stride == sizeof(T) && spacing.pad == 0)
        return x.read(out[0], layout.slot_size());
    const std::vector<T> elements = x.to_vector<T>();
    for (std::size_t slot = 0; slot < out.size(); slot++)
        spread(&elements[slot % layout.slots * layout.slot_size()], layout, spacing, out[slot]);
}

} // namespace beck::peakstream::impl

#endif
