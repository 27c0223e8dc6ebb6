/* Arrays that are larger than their sources: pads, concatenations and stacks. */
#include <inttypes.h>

#include "api/memos.h"
#include "api/ops/build.h"
#include "graph/promotion.h"

/* Each nested view costs every element a test, so more pieces than this are written in turn. */
enum { MAX_NESTED_PIECES = 8 };

static bool check_widths(Call *call, const Node *x, int count, const int64_t *widths) {
    if (!call_check_list(call, count, widths, "widths"))
        return false;
    if (count != 1 && count != 2 * x->shape.rank)
        call_fail(call, BK_ERROR_ARGUMENT, "the number of widths is %d, not 1 or %d", count,
                  2 * x->shape.rank);
    for (int i = 0; i < count && !call_failed(call); i++)
        if (widths[i] < 0 || widths[i] > MAX_ELEMENTS)
            call_fail(call, BK_ERROR_ARGUMENT, "the width %" PRId64 " is outside 0 to 2^56",
                      widths[i]);
    return !call_failed(call);
}

/* A plan cannot see the values of constants. So pads share their zero, which shows it that two
 * of one array are equal. */
static Node *shared_if_zero(Call *call, Node *fill) {
    if (!fill || fill->kind != NODE_CONSTANT || fill->bits != 0 || fill->shape.rank > 0)
        return fill;
    Node **zero = &call->context->graph->padding_zeros[fill->dtype];
    if (!*zero && fill->handles == 0 && fill->references == 1)
        *zero = node_retain(fill);
    return *zero ? *zero : fill;
}

Node *build_pad(Call *call, Node *x, bk_pad_mode mode, Term value, int count,
                const int64_t *widths) {
    static const Edge edges[] = {[BK_PAD_CONSTANT] = EDGE_FILL,
                                 [BK_PAD_EDGE] = EDGE_CLAMP,
                                 [BK_PAD_REFLECT] = EDGE_REFLECT,
                                 [BK_PAD_WRAP] = EDGE_WRAP};
    if ((unsigned)mode > BK_PAD_WRAP)
        return call_fail(call, BK_ERROR_ARGUMENT, "%d is no way to pad", (int)mode);
    if (!check_widths(call, x, count, widths))
        return NULL;

    ViewSpec spec = identity_view(&x->shape);
    spec.edge = edges[mode];
    for (int axis = 0; axis < x->shape.rank; axis++) {
        int64_t before = widths[count == 1 ? 0 : 2 * axis];
        int64_t after = widths[count == 1 ? 0 : 2 * axis + 1];
        spec.shape.dims[axis] += before + after;
        spec.coordinates[axis].start = -before;
        if (x->shape.dims[axis] == 1 && mode != BK_PAD_CONSTANT)
            spec.coordinates[axis] = fixed_coordinate(0);
    }
    if (mode == BK_PAD_CONSTANT) {
        spec.fill = shared_if_zero(call, build_term(call, value, x->dtype));
        call_check_broadcast(call, spec.fill, &spec.shape);
    }
    return build_view(call, x, &spec);
}

static bool joined_shape(Call *call, int axis, int count, Node *const *pieces, bk_shape *shape) {
    *shape = pieces[0]->shape;
    for (int i = 1; i < count && call_check_shape(call, shape); i++) {
        bk_shape expected = *shape;
        if (pieces[i]->shape.rank == shape->rank)
            expected.dims[axis] = pieces[i]->shape.dims[axis];
        if (!shape_equal(&pieces[i]->shape, &expected))
            call_fail(call, BK_ERROR_SHAPE, "array %d has the shape %s, which does not match %s", i,
                      shape_text(&pieces[i]->shape).text, shape_text(&pieces[0]->shape).text);
        shape->dims[axis] += expected.dims[axis];
    }
    return call_check_shape(call, shape);
}

/* Lays `piece` over what has been joined so far, if anything, at `start` along the axis. */
static Node *nest_piece(Call *call, Node *joined, Node *piece, const bk_shape *shape, int axis,
                        int64_t start) {
    ViewSpec spec = identity_view(shape);
    spec.coordinates[axis].start = -start;
    spec.edge = joined ? EDGE_FILL : EDGE_CLAMP;
    spec.fill = joined;
    return build_view(call, piece, &spec);
}

static Node *write_piece(Call *call, Node *joined, Node *piece, const bk_shape *shape, int axis,
                         int64_t start) {
    ViewSpec place = identity_view(&piece->shape);
    place.coordinates[axis].start = start;
    Node *base = joined ? joined : build_full(call, piece->dtype, shape, TERM(0));
    return build_update(call, base, piece, &place);
}

Node *build_concatenate(Call *call, int axis, int count, Node *const *pieces) {
    if (count < 1)
        return call_fail(call, BK_ERROR_ARGUMENT, "there are no arrays to join");
    bk_shape shape;
    if (call_failed(call) || !call_check_axis(call, &axis, pieces[0]->shape.rank) ||
        !joined_shape(call, axis, count, pieces, &shape))
        return NULL;
    TypeSet types = 0;
    for (int i = 0; i < count; i++)
        types |= type_set_of(pieces[i]->dtype);
    bk_dtype dtype = promote_types(types);

    Node *joined = NULL;
    int64_t start = 0;
    for (int i = 0; i < count; start += pieces[i++]->shape.dims[axis]) {
        Node *piece = build_cast(call, pieces[i], dtype);
        if (piece && piece->count > 0)
            joined = count <= MAX_NESTED_PIECES
                         ? nest_piece(call, joined, piece, &shape, axis, start)
                         : write_piece(call, joined, piece, &shape, axis, start);
    }
    return joined && !call_failed(call) ? joined : build_full(call, dtype, &shape, TERM(0));
}

static Node *build_stack(Call *call, int axis, int count, Node *const *pieces) {
    Node **layers = (Node **)call_allocate(call, count, sizeof(Node *));
    for (int i = 0; i < count && !call_failed(call); i++) {
        if (!shape_equal(&pieces[i]->shape, &pieces[0]->shape))
            call_fail(call, BK_ERROR_SHAPE, "array %d has the shape %s, not %s", i,
                      shape_text(&pieces[i]->shape).text, shape_text(&pieces[0]->shape).text);
        layers[i] = build_expand_dims(call, pieces[i], axis);
    }
    return build_concatenate(call, axis, count, layers);
}

/* Returns the context, or NULL if the call has no memo. */
static Context *make_memo(Memo *memo, bk_array x, bk_pad_mode mode, const bk_operand *value,
                          int count, const int64_t *widths) {
    Context *context = context_with_tape(x);
    if (!context || !value || !widths || count < 1 || count > MEMO_WORDS - 3)
        return NULL;
    memo_begin(memo, MEMO_PAD);
    memo_describe(memo, 1, (unsigned)mode);
    memo_describe(memo, 2, (unsigned)count);
    memo_add_array(memo, context, x);
    memo_add_operand(memo, context, 0, value);
    for (int i = 0; i < count; i++)
        memo_add(memo, (uint64_t)widths[i]);
    return context;
}

bk_array bk_pad_at(const char *site, bk_array x, bk_pad_mode mode, const bk_operand *value,
                   int count, const int64_t *widths) {
    static const char name[] = "pad";
    Memo memo;
    bk_array result;
    Context *context = make_memo(&memo, x, mode, value, count, widths);
    if (context && recall(context, site, name, &memo, &result))
        return result;
    Call call;
    call_begin(&call, site, name);
    call.memo = context ? &memo : NULL;
    Node *source = call_array(&call, x);
    Term term = call_operand(&call, value);
    return call_finish(&call, build_pad(&call, source, mode, term, count, widths));
}

bk_array bk_concatenate_at(const char *site, int axis, int count, const bk_array *arrays) {
    Call call;
    call_begin(&call, site, "concatenate");
    Node **pieces = call_arrays(&call, count, arrays);
    for (int i = 0; axis == BK_FLAT && pieces && i < count; i++)
        pieces[i] = build_flatten(&call, pieces[i]);
    return call_finish(&call, build_concatenate(&call, axis == BK_FLAT ? 0 : axis, count, pieces));
}

bk_array bk_stack_at(const char *site, int axis, int count, const bk_array *arrays) {
    Call call;
    call_begin(&call, site, "stack");
    Node **pieces = call_arrays(&call, count, arrays);
    return call_finish(&call, build_stack(&call, axis, count, pieces));
}
