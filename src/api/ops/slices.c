/* Reading and replacing slices. */
#include <inttypes.h>
#include <string.h>

#include "api/memos.h"
#include "api/ops/build.h"
#include "base/numbers.h"

static int64_t clip_position(int64_t position, int64_t extent, int64_t lowest, int64_t if_absent) {
    if (position == BK_END)
        return if_absent;
    position += position < 0 ? extent : 0;
    return max_i64(lowest, min_i64(position, extent + lowest));
}

/* Adds an axis to `spec`, which runs along the source's `axis`. */
static void add_span(ViewSpec *spec, bk_range range, int axis, int64_t extent) {
    bool ascends = range.step > 0;
    int64_t lowest = ascends ? 0 : -1;
    int64_t start = clip_position(range.start, extent, lowest, ascends ? 0 : extent - 1);
    int64_t stop = clip_position(range.stop, extent, lowest, ascends ? extent : -1);
    int64_t stride = ascends ? range.step : -max_i64(range.step, -INT64_MAX);
    int64_t distance = max_i64(ascends ? stop - start : start - stop, 0);
    int64_t count = stride == 1 ? distance : divide_up(distance, stride);
    spec->shape.dims[spec->shape.rank] = count;
    /* A step that is never taken could overflow a product with a stride. */
    spec->coordinates[axis] = (Coordinate){COORDINATE_LINEAR, .from = (int16_t)spec->shape.rank++,
                                           .start = start, .step = count > 1 ? range.step : 1};
}

static void add_subscript(Call *call, ViewSpec *spec, bk_range range, const Node *x, int axis) {
    int64_t extent = x->shape.dims[axis];
    if (range.kind == BK_RANGE_INDEX) {
        if (range.start < -extent || range.start >= extent)
            call_fail(call, BK_ERROR_INDEX, "index %" PRId64 " is outside axis %d", range.start,
                      axis);
        spec->coordinates[axis] = fixed_coordinate(range.start + (range.start < 0 ? extent : 0));
    } else if (range.kind == BK_RANGE_ELLIPSIS || range.kind == BK_RANGE_ARRAY) {
        call_fail(call, BK_ERROR_ARGUMENT, "a slice takes no ellipsis or array; bk_subscript does");
    } else if (range.kind != BK_RANGE_SPAN) {
        call_fail(call, BK_ERROR_ARGUMENT, "%d is no kind of subscript", (int)range.kind);
    } else if (range.step == 0) {
        call_fail(call, BK_ERROR_ARGUMENT, "the step on axis %d is zero", axis);
    } else if (call_check_rank(call, spec->shape.rank + 1)) {
        add_span(spec, range, axis, extent);
    }
}

static bool slice_view(Call *call, const Node *x, int count, const bk_range *ranges,
                       ViewSpec *spec) {
    if (!call_check_list(call, count, ranges, "subscripts"))
        return false;
    /* The rest is written below, or is not read. Zeroing it would double the cost of a slice. */
    spec->shape = (bk_shape){0};
    spec->edge = EDGE_NONE;
    spec->fill = NULL;
    int axis = 0;
    for (int i = 0; !call_failed(call) && (i < count || axis < x->shape.rank); i++) {
        bk_range range = i < count ? ranges[i] : BK_ALL;
        if (range.kind != BK_RANGE_NEW_AXIS && axis == x->shape.rank)
            call_fail(call, BK_ERROR_SHAPE, "there are more subscripts than axes");
        else if (range.kind != BK_RANGE_NEW_AXIS)
            add_subscript(call, spec, range, x, axis++);
        else if (call_check_rank(call, spec->shape.rank + 1))
            spec->shape.dims[spec->shape.rank++] = 1;
    }
    return !call_failed(call);
}

Node *build_slice(Call *call, Node *x, int count, const bk_range *ranges) {
    ViewSpec spec;
    return slice_view(call, x, count, ranges, &spec) ? build_view(call, x, &spec) : NULL;
}

Node *build_slice_axis(Call *call, Node *x, int axis, bk_range range) {
    if (call_failed(call) || !call_check_axis(call, &axis, x->shape.rank))
        return NULL;
    bk_range ranges[BK_MAX_RANK];
    for (int i = 0; i <= axis; i++)
        ranges[i] = i == axis ? range : BK_ALL;
    return build_slice(call, x, axis + 1, ranges);
}

Node *build_update(Call *call, Node *base, Node *values, const ViewSpec *place) {
    if (call_failed(call))
        return NULL;
    Node *node =
        build_node(call, NODE_UPDATE, base->dtype, &base->shape, 2, (Node *[]){base, values});
    if (node)
        memcpy(node->view->coordinates, place->coordinates,
               (size_t)base->shape.rank * sizeof(Coordinate));
    return node;
}

static bool is_solid(const ViewSpec *place, int rank) {
    for (int axis = 0; axis < rank; axis++)
        if (place->coordinates[axis].kind == COORDINATE_LINEAR &&
            place->coordinates[axis].step != 1)
            return false;
    return true;
}

/* The values, padded out with `base`. Unlike an update this fuses, but it visits every element. */
static Node *build_overlay(Call *call, Node *base, Node *values, const ViewSpec *place) {
    ViewSpec spec = identity_view(&base->shape);
    spec.edge = EDGE_FILL;
    spec.fill = base;
    bk_shape box = base->shape;
    for (int axis = 0; axis < box.rank; axis++) {
        const Coordinate *coordinate = &place->coordinates[axis];
        box.dims[axis] =
            coordinate->kind == COORDINATE_LINEAR ? place->shape.dims[coordinate->from] : 1;
        spec.coordinates[axis].start = -coordinate->start;
    }
    return build_view(call, build_reshape(call, values, &box), &spec);
}

static Node *build_set_slice(Call *call, Node *x, Term value, int count, const bk_range *ranges) {
    ViewSpec place;
    if (!slice_view(call, x, count, ranges, &place))
        return NULL;
    Node *values = build_full(call, x->dtype, &place.shape, value);
    if (!values)
        return NULL;
    if (values->count == 0)
        return x;
    if (is_solid(&place, x->shape.rank) && 2 * values->count >= x->count)
        return build_overlay(call, x, values, &place);
    return build_update(call, x, values, &place);
}

/* Returns the context, or NULL if the call has no memo. */
static Context *make_memo(Memo *memo, bk_array x, int count, const bk_range *ranges) {
    enum { MOST_RANGES = (MEMO_WORDS - 2) / 3 };
    Context *context = context_with_tape(x);
    if (!context || !ranges || count < 0 || count > MOST_RANGES)
        return NULL;
    memo_begin(memo, MEMO_SLICE);
    memo_describe(memo, MOST_RANGES, (unsigned)count);
    memo_add_array(memo, context, x);
    for (int i = 0; i < count; i++) {
        memo_describe(memo, i, (unsigned)ranges[i].kind);
        memo_add(memo, (uint64_t)ranges[i].start);
        memo_add(memo, (uint64_t)ranges[i].stop);
        memo_add(memo, (uint64_t)ranges[i].step);
    }
    return context;
}

bk_array bk_slice_at(const char *site, bk_array x, int count, const bk_range *ranges) {
    static const char name[] = "slice";
    Memo memo;
    bk_array result;
    Context *context = make_memo(&memo, x, count, ranges);
    if (context && recall(context, site, name, &memo, &result))
        return result;
    Call call;
    call_begin(&call, site, name);
    call.memo = context ? &memo : NULL;
    return call_finish(&call, build_slice(&call, call_array(&call, x), count, ranges));
}

bk_array bk_set_slice_at(const char *site, bk_array x, const bk_operand *value, int count,
                         const bk_range *ranges) {
    Call call;
    call_begin(&call, site, "set_slice");
    Node *base = call_array(&call, x);
    Term term = call_operand(&call, value);
    return call_finish(&call, build_set_slice(&call, base, term, count, ranges));
}
