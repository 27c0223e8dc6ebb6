/* Reductions that take a number: degrees of freedom, or the order of a norm. */
#include <math.h>

#include "functions/composite.h"

/* As bk_reduce_at takes them. */
typedef struct {
    int count;
    const int *items;
} Axes;

static bk_array reduce(Composite call, bk_reduction reduction, bk_array x, Axes axes, bool keeps) {
    return bk_reduce_at(call.site, reduction, x, keeps, axes.count, axes.items);
}

static bk_array spread(Composite call, bk_reduction reduction, bk_array x, double ddof, Axes axes,
                       bool keeps) {
    bk_array plain = reduce(call, reduction, x, axes, keeps);
    if (ddof == 0 || composite_failed(call))
        return plain;
    int64_t terms = bk_size(plain) > 0 ? bk_size(x) / bk_size(plain) : 0;
    double ratio = (double)terms / fmax((double)terms - ddof, 0);
    return bk_mul(plain, reduction == BK_STD ? sqrt(ratio) : ratio);
}

bk_array bk_variance_at(const char *site, bk_array x, double ddof, bool keep_axes, int count,
                        const int *axes) {
    Composite call = composite_of(site, "variance", BK_LIST(bk_array, x));
    Axes over = {count, axes};
    return composite_finish(call, spread(call, BK_VARIANCE, x, ddof, over, keep_axes));
}

bk_array bk_std_at(const char *site, bk_array x, double ddof, bool keep_axes, int count,
                   const int *axes) {
    Composite call = composite_of(site, "std", BK_LIST(bk_array, x));
    Axes over = {count, axes};
    return composite_finish(call, spread(call, BK_STD, x, ddof, over, keep_axes));
}

/* The greatest for a positive order, and otherwise the least. This and the next three keep axes. */
static bk_array extreme(Composite call, bk_array sizes, double order, Axes axes) {
    return reduce(call, order > 0 ? BK_MAX : BK_MIN, sizes, axes, true);
}

/* Terms are measured against the one that counts most, so that no power leaves the range. */
static bk_array power_norm(Composite call, bk_array sizes, double order, Axes axis) {
    bk_operand scale = BK_OPERAND(1.0);
    if ((order >= 1 || order <= -0.5) && bk_size(sizes) > 0) {
        bk_array most = extreme(call, sizes, order, axis);
        scale = BK_OPERAND(bk_select(bk_and(most, bk_isfinite(most)), most, scale));
    }
    bk_array total = reduce(call, BK_SUM, bk_pow(bk_div(sizes, scale), order), axis, true);
    return bk_mul(bk_pow(total, 1 / order), scale);
}

static bk_array vector_norm(Composite call, bk_array sizes, double order, Axes axis) {
    if (order == 0) {
        bk_array nonzeros = reduce(call, BK_SUM, bk_cast(sizes, BK_BOOL), axis, true);
        return bk_cast(nonzeros, bk_dtype_of(sizes));
    }
    if (order == 1 || order == 2)
        return reduce(call, order == 1 ? BK_SUM : BK_NORM, sizes, axis, true);
    return isinf(order) ? extreme(call, sizes, order, axis) : power_norm(call, sizes, order, axis);
}

static bk_array matrix_norm(Composite call, bk_array sizes, double order, Axes axes) {
    int summed = isinf(order) ? 1 : 0;
    bk_array sums = bk_reduce_keeping(BK_SUM, sizes, axes.items ? axes.items[summed] : summed);
    return extreme(call, sums, order, axes);
}

static bk_array norm(Composite call, bk_array x, double order, Axes axes, bool keeps) {
    if (composite_failed(call))
        return composite_poison(call);
    int count = axes.items ? axes.count : bk_rank(x);
    bool is_matrix = count == 2 && (fabs(order) == 1 || isinf(order));
    if (!is_matrix && (count != 1 || isnan(order)))
        return REFUSE(call, BK_ERROR_ARGUMENT,
                      "the order must be a number over one axis, or 1, -1, inf or -inf over two; "
                      "it is %g, over %d",
                      order, count);
    bk_array kept = (is_matrix ? matrix_norm : vector_norm)(call, bk_fabs(x), order, axes);
    return keeps ? kept : reduce(call, BK_MAX, kept, axes, false); /* of one element each */
}

bk_array bk_norm_at(const char *site, bk_array x, double order, bool keep_axes, int count,
                    const int *axes) {
    Composite call = composite_of(site, "norm", BK_LIST(bk_array, x));
    return composite_finish(call, norm(call, x, order, (Axes){count, axes}, keep_axes));
}
