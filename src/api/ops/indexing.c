/* Gathers: views whose coordinates come from arrays. */
#include "api/ops/build.h"
#include "base/dtype.h"

static void append_axes(bk_shape *shape, const bk_shape *from, int first, int end) {
    for (int axis = first; axis < end; axis++)
        shape->dims[shape->rank++] = from->dims[axis];
}

/* Gives `axis` of the source to `indices`, which are followed by `trailing` axes of the view. */
static void index_axis(Call *call, ViewSpec *spec, int axis, Node *indices, int trailing) {
    if (!dtype_is_integer(indices->dtype))
        call_fail(call, BK_ERROR_TYPE, "indices must be integers, not %s",
                  bk_dtype_name(indices->dtype));
    bk_shape aligned = indices->shape;
    for (int i = 0; i < trailing && indices->shape.rank > 0; i++)
        aligned.dims[aligned.rank++] = 1;
    spec->indices[axis] = build_reshape(call, indices, &aligned);
    spec->coordinates[axis] = (Coordinate){.kind = COORDINATE_INDEXED, .from = (int16_t)axis};
}

static Node *build_bounded(Call *call, Node *x, ViewSpec *spec, bk_bounds bounds, Term fill) {
    static const Edge edges[] = {[BK_BOUNDS_ERROR] = EDGE_ERROR,
                                 [BK_BOUNDS_CLAMP] = EDGE_CLAMP,
                                 [BK_BOUNDS_WRAP] = EDGE_WRAP,
                                 [BK_BOUNDS_FILL] = EDGE_FILL};
    if ((unsigned)bounds > BK_BOUNDS_FILL)
        return call_fail(call, BK_ERROR_ARGUMENT, "%d is no rule for bounds", (int)bounds);
    spec->edge = edges[bounds];
    if (bounds == BK_BOUNDS_FILL) {
        spec->fill = build_term(call, fill, x->dtype);
        call_check_broadcast(call, spec->fill, &spec->shape);
    }
    return build_view(call, x, spec);
}

/* The view in which the axes of the indices replace `count` axes of `x`, from `first` on. */
static bool gather_view(Call *call, const Node *x, int first, int count, Node *const *indices,
                        ViewSpec *spec) {
    bk_shape joint = {0};
    for (int i = 0; i < count; i++)
        call_broadcast(call, &joint, &indices[i]->shape);
    if (!call_check_rank(call, x->shape.rank - count + joint.rank))
        return false;

    *spec = (ViewSpec){0};
    int end = first + count;
    append_axes(&spec->shape, &x->shape, 0, first);
    append_axes(&spec->shape, &joint, 0, joint.rank);
    append_axes(&spec->shape, &x->shape, end, x->shape.rank);
    for (int axis = 0; axis < x->shape.rank; axis++) {
        if (axis >= first && axis < end)
            index_axis(call, spec, axis, indices[axis - first], x->shape.rank - end);
        else
            spec->coordinates[axis] =
                linear_coordinate(axis < first ? axis : axis - count + joint.rank, 0, 1);
    }
    return !call_failed(call);
}

Node *build_take(Call *call, Node *x, Node *indices, int axis, bk_bounds bounds, Term fill) {
    ViewSpec spec;
    if (call_failed(call) || !call_check_axis(call, &axis, x->shape.rank) ||
        !gather_view(call, x, axis, 1, &indices, &spec))
        return NULL;
    return build_bounded(call, x, &spec, bounds, fill);
}

Node *build_gather(Call *call, Node *x, bk_bounds bounds, Term fill, int count,
                   Node *const *indices) {
    if (call_failed(call))
        return NULL;
    if (count > x->shape.rank)
        return call_fail(call, BK_ERROR_SHAPE, "there are more index arrays than axes");
    ViewSpec spec;
    if (!gather_view(call, x, 0, count, indices, &spec))
        return NULL;
    return build_bounded(call, x, &spec, bounds, fill);
}

Node *build_take_along_axis(Call *call, Node *x, Node *indices, int axis, bk_bounds bounds,
                            Term fill) {
    if (call_failed(call) || !call_check_axis(call, &axis, x->shape.rank))
        return NULL;
    if (indices->shape.rank != x->shape.rank)
        return call_fail(call, BK_ERROR_SHAPE, "the indices must have the array's rank");
    bk_shape shape = x->shape;
    shape.dims[axis] = indices->shape.dims[axis];
    if (!shape_broadcast(&shape, &indices->shape, &shape))
        return call_fail(call, BK_ERROR_SHAPE, "the other axes do not broadcast");
    ViewSpec spec = broadcast_view(&x->shape, &shape);
    index_axis(call, &spec, axis, indices, 0);
    return build_bounded(call, x, &spec, bounds, fill);
}

typedef Node *Taker(Call *call, Node *x, Node *indices, int axis, bk_bounds bounds, Term fill);

static bk_array take_with(Call *call, Taker *taker, bk_array x, bk_array indices, int axis,
                          bk_bounds bounds, const bk_operand *fill) {
    Node *source = call_array(call, x);
    Node *positions = call_array(call, indices);
    Term term = call_operand(call, fill);
    source = build_flatten_for(call, source, &axis);
    return call_finish(call, taker(call, source, positions, axis, bounds, term));
}

bk_array bk_take_at(const char *site, bk_array x, bk_array indices, int axis, bk_bounds bounds,
                    const bk_operand *fill) {
    Call call;
    call_begin(&call, site, "take");
    return take_with(&call, build_take, x, indices, axis, bounds, fill);
}

bk_array bk_take_along_axis_at(const char *site, bk_array x, bk_array indices, int axis,
                               bk_bounds bounds, const bk_operand *fill) {
    Call call;
    call_begin(&call, site, "take_along_axis");
    return take_with(&call, build_take_along_axis, x, indices, axis, bounds, fill);
}

bk_array bk_gather_at(const char *site, bk_array x, bk_bounds bounds, const bk_operand *fill,
                      int count, const bk_array *indices) {
    Call call;
    call_begin(&call, site, "gather");
    Node *source = call_array(&call, x);
    Node **positions = call_arrays(&call, count, indices);
    Term term = call_operand(&call, fill);
    return call_finish(&call, build_gather(&call, source, bounds, term, count, positions));
}
