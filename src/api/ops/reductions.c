/* Reductions, each made of folds and elementwise ops. */
#include "api/ops/statistics.h"
#include "base/dtype.h"
#include "graph/promotion.h"

static const char *const names[] = {"sum", "product", "min",  "max",      "argmin", "argmax",
                                    "any", "all",     "mean", "variance", "norm",   "std"};

static AxisSet axes_of(const bk_shape *shape, AxisSet axes) {
    return axes & ((1U << shape->rank) - 1);
}

/* The shape with the listed axes at extent 1. */
static bk_shape flatten_axes(const bk_shape *shape, AxisSet axes) {
    bk_shape flat = *shape;
    for (int axis = 0; axis < flat.rank; axis++)
        if (axis_in(axes, axis))
            flat.dims[axis] = 1;
    return flat;
}

int64_t count_terms(const bk_shape *shape, AxisSet axes) {
    bk_shape reduced = shape_without(shape, ~axes);
    return shape_count(&reduced);
}

AxisSet call_axes(Call *call, const Node *x, int count, const int *axes) {
    if (call_failed(call))
        return 0;
    if (!axes)
        return axes_of(&x->shape, EVERY_AXIS);
    AxisSet set = 0;
    call_check_list(call, count, axes, "axes");
    for (int i = 0; i < count; i++) {
        int axis = axes[i];
        if (!call_check_axis(call, &axis, x->shape.rank))
            return 0;
        if (axis_in(set, axis))
            call_fail(call, BK_ERROR_SHAPE, "axis %d is listed twice", axis);
        set |= 1U << axis;
    }
    return set;
}

/* A fold over no axes has one term for each element. */
static Node *fold_single_terms(Call *call, Fold fold, int count, Node *const *operands) {
    if (count == 1 && (fold != FOLD_SUM || !dtype_is_float(operands[0]->dtype)))
        return operands[0];
    Node *term = count == 2 ? APPLY(call, fma, operands[0], operands[1], 0) : operands[0];
    return APPLY(call, add, term, 0);
}

static Node *fold_operands(Call *call, Fold fold, int count, Node *const *operands, AxisSet axes) {
    if (call_failed(call))
        return NULL;
    bk_shape whole = operands[0]->shape;
    if (count == 2 &&
        !(call_broadcast(call, &whole, &operands[1]->shape) && call_check_shape(call, &whole)))
        return NULL;
    axes = axes_of(&whole, axes);
    if (!axes)
        return fold_single_terms(call, fold, count, operands);

    bk_dtype dtype = operands[0]->dtype;
    bk_shape shape = shape_without(&whole, axes);
    if (count_terms(&whole, axes) == 0 && (fold == FOLD_MIN || fold == FOLD_MAX))
        return call_fail(call, BK_ERROR_SHAPE, "there are no elements to choose from");
    if (shape_count(&whole) == 0)
        return build_full(call, dtype, &shape, TERM(fold == FOLD_PRODUCT ? 1 : 0));
    Node *node = build_node(call, NODE_REDUCE, dtype, &shape, count, operands);
    if (node) {
        node->attributes.reduce.fold = fold;
        node->attributes.reduce.axes = axes;
    }
    return node;
}

Node *build_fold(Call *call, Fold fold, Node *x, AxisSet axes) {
    return fold_operands(call, fold, 1, &x, axes);
}

Node *build_fold_products(Call *call, Fold fold, Node *a, Node *b, AxisSet axes) {
    return fold_operands(call, fold, 2, (Node *[]){a, b}, axes);
}

Node *restore_axes(Call *call, Node *reduced, const Node *x, AxisSet axes) {
    if (call_failed(call))
        return NULL;
    bk_shape shape = flatten_axes(&x->shape, axes);
    return build_reshape(call, reduced, &shape);
}

/* Each element's row-major place among those that it is reduced with. */
static Node *build_places(Call *call, bk_dtype dtype, const Node *x, AxisSet axes) {
    bk_shape shape = flatten_axes(&x->shape, ~axes);
    return build_reshape(call, build_iota(call, dtype, shape_count(&shape)), &shape);
}

/* A u32 that is least for the best element: NaN, or else the extreme, with -0 equal to +0. */
static Node *build_ranking(Call *call, Fold fold, Node *x) {
    const uint32_t sign = UINT32_C(1) << 31;
    Node *key;
    if (x->dtype == BK_F32) {
        Node *bits = build_bitcast(call, APPLY(call, add, x, 0), BK_I32);
        Node *flips = build_cast(call, APPLY(call, shift_right, bits, 31), BK_U32);
        key =
            APPLY(call, bit_xor, build_cast(call, bits, BK_U32), APPLY(call, bit_or, flips, sign));
    } else {
        key = build_cast(call, x, BK_U32);
        key = dtype_is_signed(x->dtype) ? APPLY(call, bit_xor, key, sign) : key;
    }
    key = fold == FOLD_MAX ? APPLY(call, bit_not, key) : key;
    return x->dtype == BK_F32 ? APPLY(call, select, APPLY(call, isnan, x), 0, key) : key;
}

static Node *build_arg_extreme(Call *call, Fold fold, Node *x, AxisSet axes) {
    bool has_ranking = dtype_is_float(x->dtype) ? x->dtype == BK_F32 : dtype_size(x->dtype) <= 4;
    if (has_ranking && count_terms(&x->shape, axes) <= UINT32_MAX) {
        /* One pass, with the ranking in the high half of a word and the place in the low half. */
        Node *ranking = build_cast(call, build_ranking(call, fold, x), BK_U64);
        Node *places = build_places(call, BK_U64, x, axes);
        Node *packed = APPLY(call, bit_or, APPLY(call, shift_left, ranking, 32), places);
        Node *best = build_fold(call, FOLD_MIN, packed, axes);
        return build_cast(call, APPLY(call, bit_and, best, UINT32_MAX), BK_I64);
    }
    Node *best = restore_axes(call, build_fold(call, fold, x, axes), x, axes);
    Node *is_best = APPLY(call, eq, x, best);
    if (dtype_is_float(x->dtype))
        is_best = APPLY(call, logical_or, is_best, APPLY(call, isnan, x));
    Node *places = build_places(call, BK_I64, x, axes);
    return build_fold(call, FOLD_MIN, APPLY(call, select, is_best, places, INT64_MAX), axes);
}

static Node *build_quantifier(Call *call, Fold fold, Node *x, AxisSet axes) {
    if (count_terms(&x->shape, axes) > 0)
        return build_fold(call, fold, build_cast(call, x, BK_BOOL), axes);
    bk_shape shape = shape_without(&x->shape, axes);
    return build_full(call, BK_BOOL, &shape, TERM(fold == FOLD_MIN ? 1 : 0));
}

Node *build_reduction(Call *call, bk_reduction reduction, Node *x, AxisSet axes) {
    if (call_failed(call))
        return NULL;
    switch (reduction) {
    case BK_SUM:
        return build_fold(call, FOLD_SUM, build_cast(call, x, sum_type(x->dtype)), axes);
    case BK_PRODUCT:
        x = build_cast(call, x, sum_type(x->dtype));
        return x ? build_product(call, x, axes) : NULL;
    case BK_MIN:
    case BK_MAX:
        return build_fold(call, reduction == BK_MIN ? FOLD_MIN : FOLD_MAX, x, axes);
    case BK_ARGMIN:
    case BK_ARGMAX:
        return build_arg_extreme(call, reduction == BK_ARGMIN ? FOLD_MIN : FOLD_MAX, x, axes);
    case BK_ANY:
    case BK_EVERY:
        return build_quantifier(call, reduction == BK_ANY ? FOLD_MAX : FOLD_MIN, x, axes);
    case BK_MEAN:
        return build_mean(call, x, axes);
    case BK_VARIANCE:
        return build_variance(call, x, axes);
    case BK_NORM:
        return build_norm(call, x, axes);
    case BK_STD:
        return build_std(call, x, axes);
    }
    return call_fail(call, BK_ERROR_ARGUMENT, "%d is no reduction", (int)reduction);
}

static Node *build_reduction_keeping(Call *call, bk_reduction reduction, Node *x, AxisSet axes) {
    return restore_axes(call, build_reduction(call, reduction, x, axes), x, axes);
}

bk_array bk_reduce_at(const char *site, bk_reduction reduction, bk_array x, bool keep_axes,
                      int count, const int *axes) {
    Call call;
    call_begin(&call, site, (unsigned)reduction <= BK_STD ? names[reduction] : "reduce");
    Node *source = call_array(&call, x);
    AxisSet set = call_axes(&call, source, count, axes);
    return call_finish(&call, keep_axes ? build_reduction_keeping(&call, reduction, source, set)
                                        : build_reduction(&call, reduction, source, set));
}
