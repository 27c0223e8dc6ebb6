/* Views as they are drawn, or written with other operations that must give the same bits. */
#include "programs/forms.h"

static bool respells(const Run *run, bk_array x) {
    return run->program->spelling.respells_views && bk_size(x) > 0;
}

static bk_array slice_of_axis(bk_array x, int axis, bk_range range) {
    bk_range ranges[BK_MAX_RANK];
    for (int i = 0; i <= axis; i++)
        ranges[i] = i == axis ? range : BK_ALL;
    return bk_slice_at(BK_HERE, x, axis + 1, ranges);
}

/* Where each element of the slice is in the flattened array. */
static bk_array places_of_slice(bk_array x, int count, const bk_range *ranges) {
    bk_array places = bk_reshape(bk_iota(bk_context_of(x), BK_I64, bk_size(x)), bk_shape_of(x));
    return bk_slice_at(BK_HERE, places, count, ranges);
}

bk_array spelt_roll(const Run *run, bk_array x, int64_t shift, int axis) {
    if (!respells(run, x))
        return bk_roll(x, shift, axis);
    int64_t extent = bk_extent(x, axis), cut = ((-shift % extent) + extent) % extent;
    return bk_concatenate(axis, slice_of_axis(x, axis, BK_RANGE(cut, BK_END)),
                          slice_of_axis(x, axis, BK_RANGE(0, cut)));
}

bk_array spelt_flip(const Run *run, bk_array x, int axis) {
    if (!respells(run, x))
        return bk_flip(x, axis);
    int64_t extent = bk_extent(x, axis);
    return bk_take(x, bk_sub(extent - 1, bk_iota(run->cx, BK_I64, extent)), axis);
}

bk_array spelt_slice(const Run *run, bk_array x, int count, const bk_range *ranges) {
    if (!respells(run, x))
        return bk_slice_at(BK_HERE, x, count, ranges);
    return bk_take_with(bk_flatten(x), places_of_slice(x, count, ranges), 0, BK_BOUNDS_CLAMP, 0);
}

/* A select between `x` and the value, padded out to its shape; with steps, a scatter. */
bk_array spelt_set_slice(const Run *run, bk_array x, const bk_operand *value, int count,
                         const bk_range *ranges) {
    if (!respells(run, x))
        return bk_set_slice_at(BK_HERE, x, value, count, ranges);
    bk_shape shape = bk_shape_of(x), box = shape;
    bk_array places = places_of_slice(x, count, ranges);
    int64_t widths[2 * BK_MAX_RANK] = {0};
    for (int axis = 0; axis < count; axis++) {
        bk_range range = ranges[axis];
        bool is_index = range.kind == BK_RANGE_INDEX;
        if (bk_size(places) == 0 || (!is_index && range.step != 1))
            return bk_reshape(bk_put(bk_flatten(x), *value, places, 0), shape);
        int64_t extent = shape.dims[axis], start = range.start == BK_END ? 0 : range.start;
        box.dims[axis] = is_index ? 1 : bk_extent(slice_of_axis(x, axis, range), axis);
        widths[2 * axis] = start < 0 ? start + extent : start;
        widths[2 * axis + 1] = extent - widths[2 * axis] - box.dims[axis];
    }
    bk_array part = value->kind == BK_OPERAND_ARRAY
                        ? bk_broadcast(value->as.array, bk_shape_of(places))
                        : bk_full(run->cx, bk_dtype_of(x), box, *value);
    bk_array layers[] = {bk_ones(run->cx, BK_BOOL, box), bk_reshape(part, box)};
    for (int i = 0; i < COUNT_OF(layers); i++)
        layers[i] = bk_pad_at(BK_HERE, layers[i], BK_PAD_CONSTANT, BK_OPERAND_REF(0),
                              2 * shape.rank, widths);
    return bk_select(layers[0], layers[1], x);
}
