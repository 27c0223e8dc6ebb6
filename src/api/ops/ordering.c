/* Scans, sorts, and what is built on sorts: quantiles and random permutations. */
#include <float.h>
#include <math.h>

#include "api/ops/build.h"
#include "graph/promotion.h"

#include "beck/ordering.h"

static Node *build_scan(Call *call, bk_reduction reduction, Node *x, int axis, bool exclusive) {
    static const Fold folds[] = {
        [BK_SUM] = FOLD_SUM, [BK_PRODUCT] = FOLD_PRODUCT, [BK_MIN] = FOLD_MIN, [BK_MAX] = FOLD_MAX};
    if (!x || !call_check_axis(call, &axis, x->shape.rank))
        return NULL;
    if ((unsigned)reduction > BK_MAX)
        return call_fail(call, BK_ERROR_ARGUMENT,
                         "a scan takes BK_SUM, BK_PRODUCT, BK_MIN or BK_MAX, not reduction %d",
                         (int)reduction);
    bk_dtype dtype = reduction <= BK_PRODUCT ? sum_type(x->dtype) : x->dtype;
    if (x->count == 0)
        return build_cast(call, x, dtype);

    Node *scan = build_primitive(call, PRIMITIVE_scan, dtype, &x->shape, 1, &x);
    if (scan) {
        scan->attributes.scan.fold = folds[reduction];
        scan->attributes.scan.axis = axis;
        scan->attributes.scan.exclusive = exclusive;
    }
    return scan;
}

/* Exchanges a checked axis with the last. */
static Node *swap_with_last(Call *call, Node *x, int axis) {
    if (!x || axis == x->shape.rank - 1)
        return x;
    int axes[BK_MAX_RANK];
    for (int i = 0; i < x->shape.rank; i++)
        axes[i] = i;
    axes[axis] = x->shape.rank - 1;
    axes[x->shape.rank - 1] = axis;
    return build_permute(call, x, x->shape.rank, axes);
}

static Node *build_ordering(Call *call, Node *x, int axis, bk_direction direction,
                            bool gives_indices) {
    if (!x || !call_check_axis(call, &axis, x->shape.rank))
        return NULL;
    if (direction != BK_ASCENDING && direction != BK_DESCENDING)
        return call_fail(call, BK_ERROR_ARGUMENT, "%d is not a direction", (int)direction);
    if (x->count == 0 || x->shape.dims[axis] == 1)
        return gives_indices ? build_full(call, BK_I64, &x->shape, TERM(0)) : x;

    Node *rows = swap_with_last(call, x, axis);
    if (!rows)
        return NULL;
    Node *sort = build_primitive(call, PRIMITIVE_sort, gives_indices ? BK_I64 : x->dtype,
                                 &rows->shape, 1, &rows);
    if (sort) {
        sort->attributes.sort.descending = direction == BK_DESCENDING;
        sort->attributes.sort.gives_indices = gives_indices;
    }
    return swap_with_last(call, sort, axis);
}

static Node *build_sort(Call *call, Node *x, int axis, bk_direction direction) {
    return build_ordering(call, x, axis, direction, false);
}

static Node *build_argsort(Call *call, Node *x, int axis, bk_direction direction) {
    return build_ordering(call, x, axis, direction, true);
}

/* Works from the nearer end, as NumPy does. A gap that is not finite takes a weighted mean. */
static Node *interpolate(Call *call, Node *low, Node *high, Node *exact_fraction) {
    if (call_failed(call))
        return NULL;
    Node *fraction = build_cast(call, exact_fraction, low->dtype);
    Node *gap = APPLY(call, sub, high, low);
    Node *from_low = APPLY(call, add, low, APPLY(call, mul, gap, fraction));
    Node *from_high = APPLY(call, sub, high, APPLY(call, mul, gap, APPLY(call, sub, 1, fraction)));
    Node *between = APPLY(call, select, APPLY(call, lt, fraction, 0.5), from_low, from_high);

    /* Neither weight may round to 0, which would make NaN of an infinity. */
    Node *rest = build_cast(call, APPLY(call, sub, 1, exact_fraction), low->dtype);
    Node *share = APPLY(call, maximum, fraction, FLT_TRUE_MIN);
    Node *weighted = APPLY(call, add, APPLY(call, mul, low, rest), APPLY(call, mul, high, share));
    between = APPLY(call, select, APPLY(call, isfinite, gap), between, weighted);
    return APPLY(call, select, APPLY(call, eq, low, high), low, between);
}

static Node *build_levels(Call *call, Term q) {
    if (term_is_scalar(&q)) {
        double level = q.scalar.kind == BK_OPERAND_FLOAT    ? q.scalar.as.f
                       : q.scalar.kind == BK_OPERAND_SIGNED ? (double)q.scalar.as.i
                                                            : (double)q.scalar.as.u;
        if (!(level >= 0 && level <= 1))
            return call_fail(call, BK_ERROR_ARGUMENT, "q is not a number from 0 to 1");
    }
    return build_term(call, q, BK_F64);
}

/* Gives `x` trailing axes of extent 1, up to `rank`. */
static Node *extend_rank(Call *call, Node *x, int rank) {
    while (x && x->shape.rank < rank)
        x = build_expand_dims(call, x, x->shape.rank);
    return x;
}

static Node *take_sorted(Call *call, Node *sorted, Node *places, bk_dtype dtype) {
    Node *indices = build_cast(call, places, BK_I64);
    return build_cast(call, build_take(call, sorted, indices, 0, BK_BOUNDS_CLAMP, TERM(0)), dtype);
}

static Node *build_quantile(Call *call, Node *x, Term q, int axis) {
    if (!x || !call_check_axis(call, &axis, x->shape.rank))
        return NULL;
    int64_t last = x->shape.dims[axis] - 1;
    if (last < 0)
        return call_fail(call, BK_ERROR_SHAPE, "there is no quantile of an empty axis");
    Node *levels = build_levels(call, q);
    if (!levels)
        return NULL;
    int rank = levels->shape.rank + x->shape.rank - 1;
    if (!call_check_rank(call, rank))
        return NULL;
    bk_dtype dtype = x->dtype == BK_F32 ? BK_F32 : BK_F64;

    Node *sorted = build_move_axis(call, build_sort(call, x, axis, BK_ASCENDING), axis, 0);
    Node *place = APPLY(call, mul, levels, last);
    Node *below = APPLY(call, floor, place);
    Node *fraction = APPLY(call, sub, place, below);
    Node *result = interpolate(call, take_sorted(call, sorted, below, dtype),
                               take_sorted(call, sorted, APPLY(call, ceil, place), dtype),
                               extend_rank(call, fraction, rank));

    Node *in_range =
        APPLY(call, logical_and, APPLY(call, ge, levels, 0), APPLY(call, le, levels, 1));
    Node *greatest = take_sorted(call, sorted, build_term(call, TERM(last), BK_I64), dtype);
    result = APPLY(call, select, APPLY(call, isnan, greatest), greatest, result);
    return APPLY(call, select, extend_rank(call, in_range, rank), result, NAN);
}

bk_array bk_scan_at(const char *site, bk_reduction reduction, bk_array x, int axis,
                    bool exclusive) {
    Call call;
    call_begin(&call, site, "scan");
    Node *source = build_flatten_for(&call, call_array(&call, x), &axis);
    return call_finish(&call, build_scan(&call, reduction, source, axis, exclusive));
}

bk_array bk_sort_at(const char *site, bk_array x, int axis, bk_direction direction) {
    Call call;
    call_begin(&call, site, "sort");
    Node *source = build_flatten_for(&call, call_array(&call, x), &axis);
    return call_finish(&call, build_sort(&call, source, axis, direction));
}

bk_array bk_argsort_at(const char *site, bk_array x, int axis, bk_direction direction) {
    Call call;
    call_begin(&call, site, "argsort");
    Node *source = build_flatten_for(&call, call_array(&call, x), &axis);
    return call_finish(&call, build_argsort(&call, source, axis, direction));
}

bk_array bk_quantile_at(const char *site, bk_array x, const bk_operand *q, int axis) {
    Call call;
    call_begin(&call, site, "quantile");
    Node *source = build_flatten_for(&call, call_array(&call, x), &axis);
    Term levels = call_operand(&call, q);
    return call_finish(&call, build_quantile(&call, source, levels, axis));
}

/* Two of n keys tie with a chance below n^2 / 2^65, and nothing else favours any order. */
bk_array bk_permutation_at(const char *site, bk_context cx, const bk_key *key,
                           const bk_shape *shape) {
    Call call;
    call_begin(&call, site, "permutation");
    call_context(&call, cx);
    Node *keys = build_random(&call, key, BK_BITS, BK_U64, shape);
    if (keys && keys->shape.rank == 0)
        keys = call_fail(&call, BK_ERROR_SHAPE, "a permutation needs at least one axis");
    return call_finish(&call, build_argsort(&call, keys, -1, BK_ASCENDING));
}
