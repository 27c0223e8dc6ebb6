/* NumPy's subscripts, from slices, gathers and scatters. */
#include <inttypes.h>

#include "base/numbers.h"
#include "functions/composite.h"

/* Every axis may be dropped, and as many new ones made. */
enum { MAX_RANGES = 2 * BK_MAX_RANK };

/* Subscripts as a slice, and then a gather on the axes that arrays index, which it leaves whole. */
typedef struct {
    bk_range ranges[MAX_RANGES];
    int range_count;
    int rank; /* of the slice */
    bk_array indices[BK_MAX_RANK];
    int indexed_axes[BK_MAX_RANK]; /* of the slice */
    int index_count;
    /* Where the axes of the indices go: in their place if the arrays and integers among the
     * subscripts are side by side, and otherwise first. */
    int destination;
} Selection;

static bk_array array_of(bk_range subscript) {
    return (bk_array){(uint64_t)subscript.start};
}

static bool is_position(bk_range subscript) {
    return subscript.kind == BK_RANGE_INDEX || subscript.kind == BK_RANGE_ARRAY;
}

static bool positions_are_side_by_side(int count, const bk_range *subscripts) {
    int runs = 0;
    for (int i = 0; i < count; i++)
        runs += is_position(subscripts[i]) && (i == 0 || !is_position(subscripts[i - 1]));
    return runs <= 1;
}

/* Such subscripts, and a bad list, go to the slice as they are. */
static bool is_slice(int count, const bk_range *subscripts) {
    for (int i = 0; subscripts && i < count; i++)
        if (subscripts[i].kind == BK_RANGE_ARRAY || subscripts[i].kind == BK_RANGE_ELLIPSIS)
            return false;
    return true;
}

static bool is_mask(bk_range subscript) {
    return subscript.kind == BK_RANGE_ARRAY && bk_is_valid(array_of(subscript)) &&
           bk_dtype_of(array_of(subscript)) == BK_BOOL;
}

static void add_range(Selection *selection, bk_range range) {
    selection->ranges[selection->range_count++] = range;
    selection->rank += range.kind != BK_RANGE_INDEX;
}

static void add_indices(Composite call, Selection *selection, bk_range subscript, int64_t extent) {
    bk_array indices = array_of(subscript);
    if (is_mask(subscript)) {
        if (bk_rank(indices) != 1 || bk_size(indices) != extent)
            REFUSE(call, BK_ERROR_SHAPE,
                   "beside other subscripts, a mask must be a vector as long as its axis, which "
                   "is %" PRId64,
                   extent);
        indices = bk_nonzero(indices);
    } else if (!bk_is_valid(indices)) {
        indices = bk_flatten(indices); /* which says why */
    }
    selection->indices[selection->index_count] = indices;
    selection->indexed_axes[selection->index_count++] = selection->rank;
    add_range(selection, BK_ALL);
}

/* How many axes no subscript names, or -1 after an error. */
static int count_unnamed_axes(Composite call, int rank, int count, const bk_range *subscripts) {
    int added = 0, ellipses = 0;
    for (int i = 0; i < count; i++) {
        added += subscripts[i].kind == BK_RANGE_NEW_AXIS;
        ellipses += subscripts[i].kind == BK_RANGE_ELLIPSIS;
    }
    int named = count - added - ellipses;
    if (ellipses > 1)
        REFUSE(call, BK_ERROR_ARGUMENT, "only one ellipsis is allowed");
    else if (added > BK_MAX_RANK)
        REFUSE(call, BK_ERROR_SHAPE, "an array has at most %d axes", BK_MAX_RANK);
    else if (named > rank)
        REFUSE(call, BK_ERROR_SHAPE, "there are more subscripts than axes");
    else
        return rank - named;
    return -1;
}

static bool select_from(Composite call, bk_array x, int count, const bk_range *subscripts,
                        Selection *selection) {
    *selection = (Selection){0};
    bk_shape shape = bk_shape_of(x);
    int unnamed = count_unnamed_axes(call, shape.rank, count, subscripts);
    for (int i = 0, axis = 0; i < count && unnamed >= 0; i++) {
        if (subscripts[i].kind == BK_RANGE_ELLIPSIS) {
            for (int skipped = 0; skipped < unnamed; skipped++, axis++)
                add_range(selection, BK_ALL);
        } else if (subscripts[i].kind == BK_RANGE_ARRAY) {
            add_indices(call, selection, subscripts[i], shape.dims[axis++]);
        } else {
            add_range(selection, subscripts[i]);
            axis += subscripts[i].kind != BK_RANGE_NEW_AXIS;
        }
    }
    if (positions_are_side_by_side(count, subscripts))
        selection->destination = selection->indexed_axes[0];
    return !composite_failed(call);
}

static bk_array slice_of(Composite call, bk_array x, const Selection *selection) {
    return bk_slice_at(call.site, x, selection->range_count, selection->ranges);
}

/* An order of `rank` axes that has the indexed ones first. */
static void order_indexed_first(const Selection *selection, int rank, int order[BK_MAX_RANK]) {
    for (int axis = 0, indexed = 0, others = selection->index_count; axis < rank; axis++) {
        bool is_indexed =
            indexed < selection->index_count && selection->indexed_axes[indexed] == axis;
        order[is_indexed ? indexed++ : others++] = axis;
    }
}

/* Exchanges the first `leading` axes with the `following` ones after them. */
static bk_array exchange_axes(Composite call, bk_array x, int leading, int following) {
    int order[BK_MAX_RANK];
    int rank = bk_rank(x);
    for (int axis = 0; axis < rank; axis++)
        order[axis] = axis < leading + following ? (axis + leading) % (leading + following) : axis;
    return bk_permute_at(call.site, x, rank, order);
}

static int rank_of_indices(const Selection *selection) {
    int64_t rank = 0;
    for (int i = 0; i < selection->index_count; i++)
        rank = max_i64(rank, bk_rank(selection->indices[i]));
    return (int)rank;
}

static bk_array get(Composite call, bk_array x, int count, const bk_range *subscripts) {
    if (count == 1 && is_mask(subscripts[0]))
        return bk_compact(x, array_of(subscripts[0]));
    Selection selection;
    if (!select_from(call, x, count, subscripts, &selection))
        return composite_poison(call);
    x = slice_of(call, x, &selection);
    if (selection.index_count == 0)
        return x;

    int order[BK_MAX_RANK];
    order_indexed_first(&selection, bk_rank(x), order);
    x = bk_permute_at(call.site, x, bk_rank(x), order);
    x = bk_gather_at(call.site, x, BK_BOUNDS_ERROR, BK_OPERAND_REF(0), selection.index_count,
                     selection.indices);
    return exchange_axes(call, x, rank_of_indices(&selection), selection.destination);
}

bk_array bk_subscript_at(const char *site, bk_array x, int count, const bk_range *subscripts) {
    if (is_slice(count, subscripts))
        return bk_slice_at(site, x, count, subscripts);
    Composite call = composite_of(site, "subscript", BK_LIST(bk_array, x));
    return composite_finish(call, get(call, x, count, subscripts));
}

static bk_array set_masked(Composite call, bk_array x, bk_array mask, bk_operand values) {
    bk_shape shape = bk_shape_of(x), masked = bk_shape_of(mask);
    for (int axis = 0; axis < masked.rank; axis++)
        if (axis == shape.rank || masked.dims[axis] != shape.dims[axis])
            return REFUSE(call, BK_ERROR_SHAPE,
                          "the mask must have the array's leading axes, but its axis %d differs",
                          axis);
    if (values.kind != BK_OPERAND_ARRAY) { /* which needs no count, and fuses */
        for (int axis = masked.rank; axis < shape.rank; axis++)
            mask = bk_expand_dims(mask, axis);
        return bk_select(mask, bk_full_like(x, values), x);
    }
    bk_shape rows = {1, {bk_size(mask)}};
    for (int axis = masked.rank; axis < shape.rank && rows.rank < BK_MAX_RANK; axis++)
        rows.dims[rows.rank++] = shape.dims[axis];
    bk_array changed =
        bk_put_with(bk_reshape(x, rows), values, bk_nonzero(mask), 0, BK_REPLACE, BK_BOUNDS_CLAMP);
    return bk_reshape(changed, shape);
}

static bk_array scatter_into(Composite call, bk_array slice, const Selection *selection,
                             bk_operand values) {
    int rank = bk_rank(slice), index_rank = rank_of_indices(selection);
    if (values.kind == BK_OPERAND_ARRAY && selection->destination > 0) {
        int gathered_rank = rank - selection->index_count + index_rank;
        bk_array array = values.as.array;
        for (int missing = gathered_rank - bk_rank(array); missing > 0; missing--)
            array = bk_expand_dims(array, 0);
        values.as.array = exchange_axes(call, array, selection->destination, index_rank);
    }
    int order[BK_MAX_RANK] = {0}, inverse[BK_MAX_RANK];
    order_indexed_first(selection, rank, order);
    for (int axis = 0; axis < rank; axis++)
        inverse[order[axis]] = axis;
    bk_array changed =
        bk_scatter_at(call.site, bk_permute_at(call.site, slice, rank, order), &values, BK_REPLACE,
                      BK_BOUNDS_ERROR, selection->index_count, selection->indices);
    return bk_permute_at(call.site, changed, rank, inverse);
}

static bk_array set(Composite call, bk_array x, bk_operand values, int count,
                    const bk_range *subscripts) {
    if (count == 1 && is_mask(subscripts[0]))
        return set_masked(call, x, array_of(subscripts[0]), values);
    Selection selection;
    if (!select_from(call, x, count, subscripts, &selection))
        return composite_poison(call);
    if (selection.index_count > 0)
        values = BK_OPERAND(scatter_into(call, slice_of(call, x, &selection), &selection, values));
    return bk_set_slice_at(call.site, x, &values, selection.range_count, selection.ranges);
}

bk_array bk_set_subscript_at(const char *site, bk_array x, const bk_operand *values, int count,
                             const bk_range *subscripts) {
    if (!values || is_slice(count, subscripts))
        return bk_set_slice_at(site, x, values, count, subscripts);
    bk_array operands[] = {x, values->kind == BK_OPERAND_ARRAY ? values->as.array : x};
    Composite call = composite_of(site, "set_subscript", COUNT_OF(operands), operands);
    return composite_finish(call, set(call, x, *values, count, subscripts));
}
