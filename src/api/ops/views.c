/* Views in general, and those that reshape, repeat or reorder whole axes. */
#include "api/context.h"
#include "api/ops/build.h"

ViewSpec identity_view(const bk_shape *shape) {
    ViewSpec spec = {.shape = *shape};
    for (int axis = 0; axis < shape->rank; axis++)
        spec.coordinates[axis] = linear_coordinate(axis, 0, 1);
    return spec;
}

static bool changes_nothing(const Node *source, const ViewSpec *spec) {
    bool same = shape_equal(&source->shape, &spec->shape);
    for (int axis = 0; same && axis < source->shape.rank; axis++) {
        const Coordinate *coordinate = &spec->coordinates[axis];
        same = coordinate->kind == COORDINATE_LINEAR && coordinate->from == axis &&
               coordinate->start == 0 && coordinate->step == 1;
    }
    return same;
}

/* It refers to no other node, so nothing is computed or kept for its sake. */
static Node *build_empty(Call *call, bk_dtype dtype, const bk_shape *shape) {
    void *elements;
    return build_data(call, dtype, shape, &elements);
}

static Node *build_view_node(Call *call, Node *source, const ViewSpec *spec) {
    Node *inputs[MAX_VIEW_INPUTS] = {source, spec->fill};
    int input_count = spec->edge == EDGE_FILL ? 2 : 1;
    int next_index = input_count;
    for (int axis = 0; axis < source->shape.rank; axis++)
        if (spec->coordinates[axis].kind == COORDINATE_INDEXED)
            inputs[input_count++] = spec->indices[spec->coordinates[axis].from];
    Node *node = build_node(call, NODE_VIEW, source->dtype, &spec->shape, input_count, inputs);
    if (!node)
        return NULL;
    node->attributes.view.edge = spec->edge;
    for (int axis = 0; axis < source->shape.rank; axis++) {
        Coordinate *coordinate = &node->view->coordinates[axis];
        *coordinate = spec->coordinates[axis];
        if (coordinate->kind == COORDINATE_INDEXED)
            coordinate->from = (int16_t)next_index++;
    }
    return node;
}

Node *build_view(Call *call, Node *source, const ViewSpec *spec) {
    if (!call_check_shape(call, &spec->shape))
        return NULL;
    if (changes_nothing(source, spec))
        return source;
    if (shape_count(&spec->shape) == 0)
        return build_empty(call, source->dtype, &spec->shape);
    if (source->count > 0)
        return build_view_node(call, source, spec);
    if (spec->edge != EDGE_FILL)
        return call_fail(call, BK_ERROR_INDEX, "an empty array has no element to take");
    ViewSpec spread = broadcast_view(&spec->fill->shape, &spec->shape);
    return build_view_node(call, spec->fill, &spread);
}

ViewSpec broadcast_view(const bk_shape *from, const bk_shape *to) {
    ViewSpec spec = {.shape = *to};
    for (int axis = 0; axis < from->rank; axis++) {
        int target = axis + to->rank - from->rank;
        spec.coordinates[axis] = from->dims[axis] == to->dims[target]
                                     ? linear_coordinate(target, 0, 1)
                                     : fixed_coordinate(0);
    }
    return spec;
}

bool call_check_broadcast(Call *call, const Node *x, const bk_shape *shape) {
    if (call_check_shape(call, shape) && !shape_broadcasts_to(&x->shape, shape))
        call_fail(call, BK_ERROR_SHAPE, "the shape %s does not broadcast to %s",
                  shape_text(&x->shape).text, shape_text(shape).text);
    return !call_failed(call);
}

Node *build_broadcast(Call *call, Node *x, const bk_shape *shape) {
    if (!call_check_broadcast(call, x, shape))
        return NULL;
    if (shape_equal(&x->shape, shape))
        return x;
    ViewSpec spec = broadcast_view(&x->shape, shape);
    return build_view(call, x, &spec);
}

/* Replaces an extent of -1, and checks the number of elements. */
static bool complete_shape(Call *call, const Node *x, const bk_shape *wanted, bk_shape *shape) {
    *shape = *wanted;
    int inferred = -1;
    for (int axis = 0; axis < shape->rank && axis < BK_MAX_RANK && inferred < 0; axis++)
        if (shape->dims[axis] == -1)
            inferred = axis;
    if (inferred >= 0)
        shape->dims[inferred] = 1;
    if (!call_check_shape(call, shape))
        return false;
    int64_t known = shape_count(shape);
    if (inferred >= 0 && known > 0)
        shape->dims[inferred] = x->count / known;
    if (shape_count(shape) != x->count || (inferred >= 0 && known == 0))
        call_fail(call, BK_ERROR_SHAPE, "the elements do not fit the shape %s",
                  shape_text(wanted).text);
    return !call_failed(call);
}

/* A reshape that only adds or drops axes of extent 1 is a view, which needs no division. */
static bool reshape_as_view(const bk_shape *from, const bk_shape *to, ViewSpec *spec) {
    *spec = (ViewSpec){.shape = *to};
    int target = 0;
    for (int axis = 0; axis < from->rank; axis++) {
        if (from->dims[axis] == 1)
            continue;
        while (target < to->rank && to->dims[target] == 1)
            target++;
        if (target == to->rank || to->dims[target] != from->dims[axis])
            return false;
        spec->coordinates[axis] = linear_coordinate(target++, 0, 1);
    }
    return true;
}

Node *build_reshape(Call *call, Node *x, const bk_shape *shape) {
    bk_shape whole;
    if (!call_check_pointer(call, shape, "the shape") || !complete_shape(call, x, shape, &whole))
        return NULL;
    if (shape_equal(&x->shape, &whole))
        return x;
    if (x->count == 0)
        return build_empty(call, x->dtype, &whole);
    if (x->kind == NODE_DATA)
        return call_own(call, session_alias_data(call->context->session, x, &whole, &call->error));
    ViewSpec spec;
    if (reshape_as_view(&x->shape, &whole, &spec))
        return build_view(call, x, &spec);
    return build_node(call, NODE_RESHAPE, x->dtype, &whole, 1, &x);
}

Node *build_flatten(Call *call, Node *x) {
    return build_reshape(call, x, &BK_SHAPE(-1));
}

Node *build_flatten_for(Call *call, Node *x, int *axis) {
    if (*axis != BK_FLAT)
        return x;
    *axis = 0;
    return build_flatten(call, x);
}

bool call_check_rank(Call *call, int rank) {
    if (rank > BK_MAX_RANK)
        call_fail(call, BK_ERROR_SHAPE, "the result would have more than %d axes", BK_MAX_RANK);
    return !call_failed(call);
}

Node *build_expand_dims(Call *call, Node *x, int axis) {
    if (call_failed(call) || !call_check_rank(call, x->shape.rank + 1) ||
        !call_check_axis(call, &axis, x->shape.rank + 1))
        return NULL;
    bk_shape shape = {.rank = x->shape.rank + 1};
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = i == axis ? 1 : x->shape.dims[i - (i > axis)];
    return build_reshape(call, x, &shape);
}

Node *build_permute(Call *call, Node *x, int count, const int *axes) {
    if (!call_check_list(call, count, axes, "axes"))
        return NULL;
    if (count != x->shape.rank)
        return call_fail(call, BK_ERROR_SHAPE, "the number of axes listed is %d, not %d", count,
                         x->shape.rank);
    call_axes(call, x, count, axes);
    ViewSpec spec = {.shape.rank = count};
    for (int i = 0; i < count; i++) {
        int axis = axes[i];
        if (!call_check_axis(call, &axis, count))
            return NULL;
        spec.shape.dims[i] = x->shape.dims[axis];
        spec.coordinates[axis] = linear_coordinate(i, 0, 1);
    }
    return build_view(call, x, &spec);
}

Node *build_move_axis(Call *call, Node *x, int from, int to) {
    if (call_failed(call))
        return NULL;
    int axes[BK_MAX_RANK];
    for (int axis = 0, next = 0; axis < x->shape.rank; axis++) {
        next += axis != to && next == from;
        axes[axis] = axis == to ? from : next++;
    }
    return build_permute(call, x, x->shape.rank, axes);
}

static Node *build_transpose(Call *call, Node *x) {
    static const int backwards[BK_MAX_RANK] = {-1, -2, -3, -4, -5, -6, -7, -8};
    return call_failed(call) ? NULL : build_permute(call, x, x->shape.rank, backwards);
}

static Node *build_flip(Call *call, Node *x, int axis) {
    return build_slice_axis(call, x, axis, BK_STEP(BK_END, BK_END, -1));
}

static Node *build_roll(Call *call, Node *x, int64_t shift, int axis) {
    if (axis == BK_FLAT && !call_failed(call))
        return build_reshape(call, build_roll(call, build_flatten(call, x), shift, 0), &x->shape);
    if (call_failed(call) || !call_check_axis(call, &axis, x->shape.rank))
        return NULL;
    ViewSpec spec = identity_view(&x->shape);
    spec.edge = EDGE_WRAP;
    if (x->count > 0)
        spec.coordinates[axis].start = -(shift % x->shape.dims[axis]);
    return build_view(call, x, &spec);
}

bk_array bk_reshape_at(const char *site, bk_array x, const bk_shape *shape) {
    Call call;
    call_begin(&call, site, "reshape");
    return call_finish(&call, build_reshape(&call, call_array(&call, x), shape));
}

bk_array bk_expand_dims_at(const char *site, bk_array x, int axis) {
    Call call;
    call_begin(&call, site, "expand_dims");
    return call_finish(&call, build_expand_dims(&call, call_array(&call, x), axis));
}

bk_array bk_broadcast_at(const char *site, bk_array x, const bk_shape *shape) {
    Call call;
    call_begin(&call, site, "broadcast");
    return call_finish(&call, build_broadcast(&call, call_array(&call, x), shape));
}

bk_array bk_transpose_at(const char *site, bk_array x) {
    Call call;
    call_begin(&call, site, "transpose");
    return call_finish(&call, build_transpose(&call, call_array(&call, x)));
}

bk_array bk_permute_at(const char *site, bk_array x, int count, const int *axes) {
    Call call;
    call_begin(&call, site, "permute");
    return call_finish(&call, build_permute(&call, call_array(&call, x), count, axes));
}

bk_array bk_flip_at(const char *site, bk_array x, int axis) {
    Call call;
    call_begin(&call, site, "flip");
    return call_finish(&call, build_flip(&call, call_array(&call, x), axis));
}

bk_array bk_roll_at(const char *site, bk_array x, int64_t shift, int axis) {
    Call call;
    call_begin(&call, site, "roll");
    return call_finish(&call, build_roll(&call, call_array(&call, x), shift, axis));
}
