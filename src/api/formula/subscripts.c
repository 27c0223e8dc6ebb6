#include "api/formula/subscripts.h"

#include "api/formula/origin.h"
#include "base/numbers.h"
#include "graph/shape.h"

#include "beck/array.h"
#include "beck/elementwise.h"
#include "beck/scatter.h"

/* Every axis may be dropped, and as many new ones made. */
enum { MAX_RANGES = 2 * BK_MAX_RANK };

static int64_t position_from(Evaluation *run, const Value *value) {
    if (!value_is_given(value))
        return BK_END;
    return max_i64(value_to_integer(run, value), BK_END + 1);
}

Value subscripts_range(Evaluation *run, const Value *bounds) {
    int64_t start = position_from(run, &bounds[0]), stop = position_from(run, &bounds[1]);
    int64_t step = value_is_given(&bounds[2]) ? value_to_integer(run, &bounds[2]) : 1;
    return (Value){.kind = VALUE_RANGE, .range = BK_STEP(start, stop, step)};
}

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

static bool is_position(const Value *subscript) {
    return subscript->kind == VALUE_SCALAR || subscript->kind == VALUE_ARRAY ||
           subscript->kind == VALUE_LIST;
}

static bool positions_are_side_by_side(const Value *subscripts, int count) {
    int runs = 0;
    for (int i = 0; i < count; i++)
        runs += is_position(&subscripts[i]) && (i == 0 || !is_position(&subscripts[i - 1]));
    return runs <= 1;
}

static bool is_mask(const Value *subscript) {
    return subscript->kind == VALUE_ARRAY && bk_dtype_of(subscript->operand.as.array) == BK_BOOL;
}

static void add_range(Selection *selection, bk_range range) {
    selection->ranges[selection->range_count++] = range;
    selection->rank += range.kind != BK_RANGE_INDEX;
}

static void add_indices(Evaluation *run, Selection *selection, const Value *subscript,
                        int64_t extent) {
    bk_array indices = value_to_array(run, subscript);
    if (bk_dtype_of(indices) == BK_BOOL) {
        if (bk_rank(indices) != 1 || bk_size(indices) != extent)
            evaluation_fail(run, subscript->at, BK_ERROR_SHAPE,
                            "beside other subscripts, a mask must be a vector as long as its axis, "
                            "which is %lld",
                            (long long)extent);
        indices = bk_nonzero_at(NULL, indices);
    }
    selection->indices[selection->index_count] = indices;
    selection->indexed_axes[selection->index_count++] = selection->rank;
    add_range(selection, BK_ALL);
}

/* How many axes no subscript names, or -1 after an error. */
static int count_unnamed_axes(Evaluation *run, int rank, const Value *subscripts, int count) {
    int named = 0, added = 0, ellipses = 0;
    for (int i = 0; i < count && !evaluation_failed(run); i++) {
        ValueKind kind = subscripts[i].kind;
        int at = subscripts[i].at;
        if (kind == VALUE_ELLIPSIS && ++ellipses > 1)
            evaluation_fail(run, at, BK_ERROR_INPUT, "only one '...' is allowed");
        if (kind == VALUE_NONE && ++added > BK_MAX_RANK)
            evaluation_fail(run, at, BK_ERROR_SHAPE, "an array has at most %d axes", BK_MAX_RANK);
        if (kind != VALUE_ELLIPSIS && kind != VALUE_NONE && ++named > rank)
            evaluation_fail(run, at, BK_ERROR_SHAPE, "too many subscripts for an array of rank %d",
                            rank);
    }
    return evaluation_failed(run) ? -1 : rank - named;
}

static bool select_from(Evaluation *run, bk_array x, const Value *subscripts, int count,
                        Selection *selection) {
    *selection = (Selection){0};
    bk_shape shape = bk_shape_of(x);
    int unnamed = count_unnamed_axes(run, shape.rank, subscripts, count);
    for (int i = 0, axis = 0; i < count && unnamed >= 0; i++) {
        const Value *subscript = &subscripts[i];
        switch (subscript->kind) {
        case VALUE_NONE:
            add_range(selection, BK_NEW_AXIS);
            continue;
        case VALUE_ELLIPSIS:
            for (int skipped = 0; skipped < unnamed; skipped++, axis++)
                add_range(selection, BK_ALL);
            continue;
        case VALUE_RANGE:
            add_range(selection, subscript->range);
            break;
        case VALUE_ARRAY:
        case VALUE_LIST:
            add_indices(run, selection, subscript, shape.dims[axis]);
            break;
        default:
            add_range(selection, BK_AT(value_to_integer(run, subscript)));
        }
        axis++;
    }
    if (positions_are_side_by_side(subscripts, count))
        selection->destination = selection->indexed_axes[0];
    return !evaluation_failed(run);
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
static bk_array exchange_axes(bk_array x, int leading, int following) {
    int order[BK_MAX_RANK];
    int rank = bk_rank(x);
    for (int axis = 0; axis < rank; axis++)
        order[axis] = axis < leading + following ? (axis + leading) % (leading + following) : axis;
    return bk_permute_at(NULL, x, rank, order);
}

static int rank_of_indices(const Selection *selection) {
    int64_t rank = 0;
    for (int i = 0; i < selection->index_count; i++)
        rank = max_i64(rank, bk_rank(selection->indices[i]));
    return (int)rank;
}

static Value list_item(Evaluation *run, const Value *list, const Value *subscript) {
    int64_t position = value_to_integer(run, subscript);
    int count = list->list.count;
    if (position < -count || position >= count)
        return evaluation_fail(run, subscript->at, BK_ERROR_INDEX,
                               "position %lld is outside a list of %d", (long long)position, count);
    return list->list.items[position < 0 ? position + count : position];
}

/* x[(i, j)] is x[i, j]. */
static Value spread_tuple(const Value *subscripts, int count) {
    bool is_tuple = count == 1 && subscripts->kind == VALUE_LIST && subscripts->list.is_tuple;
    return is_tuple ? *subscripts : value_of_list(subscripts, count, subscripts->at);
}

static Value get(Evaluation *run, const Value *base, const Value *subscripts, int count) {
    bk_array x = value_to_array(run, base);
    if (count == 1 && is_mask(subscripts))
        return value_of_array(bk_compact_at(NULL, x, subscripts->operand.as.array));

    Selection selection;
    if (!select_from(run, x, subscripts, count, &selection))
        return *base;
    x = bk_slice_at(NULL, x, selection.range_count, selection.ranges);
    if (selection.index_count == 0)
        return value_of_array(x);

    int order[BK_MAX_RANK];
    order_indexed_first(&selection, bk_rank(x), order);
    x = bk_permute_at(NULL, x, bk_rank(x), order);
    x = bk_gather_at(evaluation_lasting_site(run), x, BK_BOUNDS_ERROR, BK_OPERAND_REF(0),
                     selection.index_count, selection.indices);
    return value_of_array(exchange_axes(x, rank_of_indices(&selection), selection.destination));
}

Value subscripts_get(Evaluation *run, const Value *base, const Value *subscripts, int count) {
    if (base->kind == VALUE_LIST && count == 1 && subscripts->kind == VALUE_SCALAR)
        return list_item(run, base, subscripts);
    Value spread = spread_tuple(subscripts, count);
    Value part = get(run, base, spread.list.items, spread.list.count);
    part.origin = base->origin;
    return part;
}

/* x[mask] = values, for a mask over the leading axes. */
static bk_array set_masked(Evaluation *run, bk_array x, const Value *subscript, bk_operand values) {
    bk_array mask = subscript->operand.as.array;
    bk_shape shape = bk_shape_of(x), masked = bk_shape_of(mask), leading = shape;
    leading.rank = masked.rank;
    if (masked.rank > shape.rank || !shape_equal(&masked, &leading))
        return evaluation_fail(run, subscript->at, BK_ERROR_SHAPE,
                               "a mask of %s does not match the leading axes of %s",
                               shape_text(&masked).text, shape_text(&shape).text)
            .operand.as.array;
    if (values.kind != BK_OPERAND_ARRAY) { /* which needs no count, and fuses */
        for (int axis = masked.rank; axis < shape.rank; axis++)
            mask = bk_expand_dims_at(NULL, mask, axis);
        return bk_apply_at(NULL, "select", BK_OPERANDS(mask, bk_full_like_at(NULL, x, &values), x));
    }
    bk_shape rows = {1, {shape_count(&masked)}};
    for (int axis = masked.rank; axis < shape.rank && rows.rank < BK_MAX_RANK; axis++)
        rows.dims[rows.rank++] = shape.dims[axis];
    bk_array changed = bk_put_at(NULL, bk_reshape_at(NULL, x, &rows), &values,
                                 bk_nonzero_at(NULL, mask), 0, BK_REPLACE, BK_BOUNDS_CLAMP);
    return bk_reshape_at(NULL, changed, &shape);
}

static bk_array scatter_into(Evaluation *run, bk_array slice, const Selection *selection,
                             bk_operand values) {
    int rank = bk_rank(slice), index_rank = rank_of_indices(selection);
    if (values.kind == BK_OPERAND_ARRAY && selection->destination > 0) {
        int gathered_rank = rank - selection->index_count + index_rank;
        bk_array array = values.as.array;
        for (int missing = gathered_rank - bk_rank(array); missing > 0; missing--)
            array = bk_expand_dims_at(NULL, array, 0);
        values.as.array = exchange_axes(array, selection->destination, index_rank);
    }
    int order[BK_MAX_RANK] = {0}, inverse[BK_MAX_RANK];
    order_indexed_first(selection, rank, order);
    for (int axis = 0; axis < rank; axis++)
        inverse[order[axis]] = axis;
    bk_array changed = bk_scatter_at(evaluation_lasting_site(run),
                                     bk_permute_at(NULL, slice, rank, order), &values, BK_REPLACE,
                                     BK_BOUNDS_ERROR, selection->index_count, selection->indices);
    return bk_permute_at(NULL, changed, rank, inverse);
}

static Value set(Evaluation *run, const Value *base, const Value *subscripts, int count,
                 const Value *values) {
    bk_array x = value_to_array(run, base);
    bk_operand operand = value_to_operand(run, values);
    if (count == 1 && is_mask(subscripts))
        return value_of_array(set_masked(run, x, subscripts, operand));

    Selection selection;
    if (!select_from(run, x, subscripts, count, &selection))
        return *base;
    if (selection.index_count > 0) {
        bk_array slice = bk_slice_at(NULL, x, selection.range_count, selection.ranges);
        operand = bk_operand_of_array(scatter_into(run, slice, &selection, operand));
    }
    return value_of_array(
        bk_set_slice_at(NULL, x, &operand, selection.range_count, selection.ranges));
}

Value subscripts_set(Evaluation *run, const Value *base, const Value *subscripts, int count,
                     const Value *values) {
    Value spread = spread_tuple(subscripts, count);
    Value changed = set(run, base, spread.list.items, spread.list.count, values);
    origin_pass(run, base, &changed);
    origin_pass(run, values, &changed);
    return changed;
}
