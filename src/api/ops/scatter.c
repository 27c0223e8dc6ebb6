/*
 * A scatter finds its targets by the matching gather, from an array of its base's own positions.
 * So the two agree on shapes, on indices out of range and on errors.
 */
#include "beck/scatter.h"

#include "api/ops/build.h"
#include "graph/promotion.h"

/* The target that the gather's fill gives to an index out of range. */
#define DROPPED TERM(-1)

static Node *own_positions(Call *call, const Node *x) {
    if (!x)
        return NULL;
    bk_dtype dtype = x->count <= INT32_MAX ? BK_I32 : BK_I64;
    return build_reshape(call, build_iota(call, dtype, x->count), &x->shape);
}

static Node *build_scatter(Call *call, Node *x, Node *targets, Term values, bk_combine combine) {
    if (!x || !targets)
        return NULL;
    if (combine != BK_REPLACE && combine != BK_ACCUMULATE)
        return call_fail(call, BK_ERROR_ARGUMENT, "%d is not a way to combine", (int)combine);
    if (combine == BK_ACCUMULATE && x->dtype == BK_BOOL)
        return call_fail(call, BK_ERROR_TYPE, "cannot add to bool; cast it to a number first");

    Node *given = build_term(call, values, x->dtype);
    Node *spread = build_broadcast(call, given, &targets->shape);
    if (!spread)
        return NULL;
    if (x->count == 0 || targets->count == 0)
        return x;
    Node *inputs[] = {x, targets, given->count == 1 ? given : spread};
    Node *scatter = build_primitive(call, PRIMITIVE_scatter, x->dtype, &x->shape, 3, inputs);
    if (scatter)
        scatter->attributes.scatter.adds = combine == BK_ACCUMULATE;
    return scatter;
}

bk_array bk_scatter_at(const char *site, bk_array x, const bk_operand *values, bk_combine combine,
                       bk_bounds bounds, int count, const bk_array *indices) {
    Call call;
    call_begin(&call, site, "scatter");
    Node *base = call_array(&call, x);
    Term given = call_operand(&call, values);
    Node **nodes = call_arrays(&call, count, indices);
    Node *targets = build_gather(&call, own_positions(&call, base), bounds, DROPPED, count, nodes);
    return call_finish(&call, build_scatter(&call, base, targets, given, combine));
}

typedef Node *Gather(Call *call, Node *x, Node *indices, int axis, bk_bounds bounds, Term fill);

static bk_array put(Call *call, Gather *gather, bk_array x, const bk_operand *values,
                    bk_array indices, int axis, bk_combine combine, bk_bounds bounds) {
    Node *base = call_array(call, x);
    Term given = call_operand(call, values);
    Node *places = call_array(call, indices);
    Node *targets = gather(call, own_positions(call, base), places, axis, bounds, DROPPED);
    return call_finish(call, build_scatter(call, base, targets, given, combine));
}

bk_array bk_put_at(const char *site, bk_array x, const bk_operand *values, bk_array indices,
                   int axis, bk_combine combine, bk_bounds bounds) {
    Call call;
    call_begin(&call, site, "put");
    return put(&call, build_take, x, values, indices, axis, combine, bounds);
}

bk_array bk_put_along_axis_at(const char *site, bk_array x, const bk_operand *values,
                              bk_array indices, int axis, bk_combine combine, bk_bounds bounds) {
    Call call;
    call_begin(&call, site, "put_along_axis");
    return put(&call, build_take_along_axis, x, values, indices, axis, combine, bounds);
}

bk_array bk_bincount_at(const char *site, bk_array indices, const bk_operand *weights, int64_t bins,
                        bk_bounds bounds) {
    Call call;
    call_begin(&call, site, "bincount");
    Node *places = call_array(&call, indices);
    Term given = call_operand(&call, weights);
    if (call_failed(&call))
        return call_finish(&call, NULL);

    bk_dtype dtype = term_is_scalar(&given) ? scalar_type(&given.scalar) : given.node->dtype;
    Node *zeros = build_full(&call, sum_type(dtype), &(bk_shape){1, {bins}}, TERM(0));
    Node *targets = build_take(&call, own_positions(&call, zeros), places, 0, bounds, DROPPED);
    return call_finish(&call, build_scatter(&call, zeros, targets, given, BK_ACCUMULATE));
}

/* The values at which the mask is true, or without values the positions. Waits for their count. */
static Node *build_compaction(Call *call, Node *mask, Node *values) {
    Node *inputs[] = {build_cast(call, mask, BK_BOOL), values};
    Node *count = build_reduction(call, BK_SUM, inputs[0], EVERY_AXIS);
    const int64_t *fetched = call_fetch(call, count);
    if (!fetched)
        return NULL;
    bk_shape shape = {1, {*fetched}};
    bk_dtype dtype = values ? values->dtype : BK_I64;
    if (shape.dims[0] == 0)
        return build_full(call, dtype, &shape, TERM(false));
    return build_primitive(call, PRIMITIVE_compact, dtype, &shape, values ? 2 : 1, inputs);
}

static Node *build_compact(Call *call, Node *x, Node *mask) {
    if (!x || !mask)
        return NULL;
    bk_shape leading = x->shape;
    leading.rank = mask->shape.rank;
    if (mask->shape.rank > x->shape.rank || !shape_equal(&leading, &mask->shape))
        return call_fail(call, BK_ERROR_SHAPE, "the mask must have the array's leading axes");
    if (mask->shape.rank == x->shape.rank)
        return build_compaction(call, mask, x);
    if (!call_check_rank(call, x->shape.rank - mask->shape.rank + 1))
        return NULL;

    bk_shape rows = {1, {mask->count}};
    for (int axis = mask->shape.rank; axis < x->shape.rank; axis++)
        rows.dims[rows.rank++] = x->shape.dims[axis];
    Node *kept = build_compaction(call, mask, NULL);
    return build_take(call, build_reshape(call, x, &rows), kept, 0, BK_BOUNDS_CLAMP, TERM(false));
}

bk_array bk_compact_at(const char *site, bk_array x, bk_array mask) {
    Call call;
    call_begin(&call, site, "compact");
    Node *source = call_array(&call, x);
    return call_finish(&call, build_compact(&call, source, call_array(&call, mask)));
}

bk_array bk_nonzero_at(const char *site, bk_array x) {
    Call call;
    call_begin(&call, site, "nonzero");
    return call_finish(&call, build_compaction(&call, call_array(&call, x), NULL));
}
