/* Reductions, and NumPy's norms. */
#include <math.h>

#include "api/formula/functions.h"
#include "api/formula/operations.h"

#include "beck/array.h"
#include "beck/reduce.h"

typedef struct {
    int count;
    int items[BK_MAX_RANK];
} Axes;

/* None is all that `x` has. */
static Axes axes_from(Evaluation *run, const Value *axis, bk_array x) {
    Axes axes = {bk_rank(x), {0, 1, 2, 3, 4, 5, 6, 7}};
    if (value_is_given(axis))
        axes.count = value_to_axes(run, axis, axes.items);
    return axes;
}

static Value reduce(bk_reduction reduction, Value x, const Axes *axes, bool keeps_axes) {
    return value_of_array(
        bk_reduce_at(NULL, reduction, x.operand.as.array, keeps_axes, axes->count, axes->items));
}

/* How many elements of `x` went into each of its reduction. */
static int64_t terms_of(bk_array x, const Value *reduced) {
    int64_t results = bk_size(reduced->operand.as.array);
    return results > 0 ? bk_size(x) / results : 0;
}

/* In C and in most languages, max(a, b) is the greater of two values. */
static bool means_two_operands(const Value *x, const Value *axis) {
    if (axis->keyword > 0 || !value_is_given(axis) || axis->kind == VALUE_LIST)
        return false;
    return x->kind == VALUE_SCALAR || axis->kind != VALUE_SCALAR ||
           axis->operand.kind == BK_OPERAND_FLOAT;
}

static Value call_reduce(Evaluation *run, int reduction, const Value *arguments) {
    const Value *axis = &arguments[1];
    if ((reduction == BK_MIN || reduction == BK_MAX) && means_two_operands(arguments, axis))
        return evaluation_fail(run, axis->at, BK_ERROR_INPUT,
                               "this argument is an axis; to compare two values write %s(a, b)",
                               reduction == BK_MIN ? "minimum" : "maximum");
    bk_array x = value_to_array(run, &arguments[0]);
    Axes axes = axes_from(run, axis, x);
    Value result = reduce((bk_reduction)reduction, value_of_array(x), &axes,
                          value_to_flag(run, &arguments[2]));
    result.origin.is_total = reduction == BK_SUM;
    bool is_count = reduction == BK_SUM && bk_dtype_of(x) == BK_BOOL;
    result.origin.is_size = is_count || arguments[0].origin.is_size;
    result.origin.among = is_count ? terms_of(x, &result) : 0;
    return result;
}

static Value call_spread(Evaluation *run, int reduction, const Value *arguments) {
    Value x = value_of_array(value_to_array(run, &arguments[0]));
    Value spread = call_reduce(run, reduction, (const Value[]){x, arguments[1], arguments[2]});
    if (!value_is_given(&arguments[3]))
        return spread;
    double terms = (double)terms_of(x.operand.as.array, &spread);
    double ratio = terms / fmax(terms - value_to_real(run, &arguments[3]), 0);
    return OPERATE(run, mul, spread, value_of_real(reduction == BK_STD ? sqrt(ratio) : ratio));
}

/* Terms are measured against the one that counts most, so that no power leaves the range. */
static Value power_norm(Evaluation *run, Value sizes, double order, const Axes *axis) {
    Value scale = value_of_real(1);
    if ((order >= 1 || order <= -0.5) && bk_size(sizes.operand.as.array) > 0) {
        Value extreme = reduce(order > 0 ? BK_MAX : BK_MIN, sizes, axis, true);
        Value is_usable = OPERATE(run, logical_and, extreme, OPERATE(run, isfinite, extreme));
        scale = OPERATE(run, select, is_usable, extreme, scale);
    }
    Value powers = OPERATE(run, pow, OPERATE(run, div, sizes, scale), value_of_real(order));
    Value total = reduce(BK_SUM, powers, axis, true);
    return OPERATE(run, mul, OPERATE(run, pow, total, value_of_real(1 / order)), scale);
}

/* This and the next keep the axes. */
static Value vector_norm(Evaluation *run, Value sizes, double order, const Axes *axis) {
    if (order == 0) {
        bk_array is_nonzero = bk_cast_at(NULL, sizes.operand.as.array, BK_BOOL);
        bk_array count = reduce(BK_SUM, value_of_array(is_nonzero), axis, true).operand.as.array;
        return value_of_array(bk_cast_at(NULL, count, bk_dtype_of(sizes.operand.as.array)));
    }
    if (order == 1 || order == 2)
        return reduce(order == 1 ? BK_SUM : BK_NORM, sizes, axis, true);
    return isinf(order) ? reduce(order > 0 ? BK_MAX : BK_MIN, sizes, axis, true)
                        : power_norm(run, sizes, order, axis);
}

static Value matrix_norm(Value sizes, double order, const Axes *axes) {
    Axes summed = {1, {axes->items[isinf(order) ? 1 : 0]}};
    return reduce(order > 0 ? BK_MAX : BK_MIN, reduce(BK_SUM, sizes, &summed, true), axes, true);
}

static Value call_norm(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    const Value *ord = &arguments[1];
    Value x = value_of_array(value_to_array(run, &arguments[0]));
    Axes axes = axes_from(run, &arguments[2], x.operand.as.array);
    bool keeps_axes = value_to_flag(run, &arguments[3]);
    if (!value_is_given(ord) || (ord->kind == VALUE_WORD && span_is(ord->word, "fro")))
        return reduce(BK_NORM, x, &axes, keeps_axes);

    double order = ord->kind == VALUE_WORD ? NAN : value_to_real(run, ord);
    bool is_matrix = axes.count == 2 && (fabs(order) == 1 || isinf(order));
    if (!is_matrix && (axes.count != 1 || isnan(order)))
        return evaluation_fail(run, ord->at, BK_ERROR_ARGUMENT,
                               "this argument is the order: any number over one axis, and 'fro', "
                               "1, -1, inf or -inf over two; for an axis write norm(x, axis=0)");
    Value sizes = OPERATE(run, fabs, x);
    Value norm =
        is_matrix ? matrix_norm(sizes, order, &axes) : vector_norm(run, sizes, order, &axes);
    return keeps_axes ? norm : reduce(BK_MAX, norm, &axes, false); /* of one element each */
}

/* clang-format off */
const Function reducing_functions[] = {
    {"sum",    call_reduce, BK_SUM,      1, {"x", "*axis", "#keepdims"}},
    {"prod",   call_reduce, BK_PRODUCT,  1, {"x", "*axis", "#keepdims"}},
    {"min",    call_reduce, BK_MIN,      1, {"x", "*axis", "#keepdims"}},
    {"max",    call_reduce, BK_MAX,      1, {"x", "*axis", "#keepdims"}},
    {"argmin", call_reduce, BK_ARGMIN,   1, {"#x", "*axis", "#keepdims"}},
    {"argmax", call_reduce, BK_ARGMAX,   1, {"#x", "*axis", "#keepdims"}},
    {"any",    call_reduce, BK_ANY,      1, {"#x", "*axis", "#keepdims"}},
    {"all",    call_reduce, BK_EVERY,    1, {"#x", "*axis", "#keepdims"}},
    {"mean",   call_reduce, BK_MEAN,     1, {"x", "*axis", "#keepdims"}},
    {"var",    call_spread, BK_VARIANCE, 1, {"x", "*axis", "#keepdims", "ddof"}},
    {"std",    call_spread, BK_STD,      1, {"x", "*axis", "#keepdims", "ddof"}},
    {"norm",   call_norm,   0,           1, {"x", "ord", "#axis", "#keepdims"}},
    {0},
};
/* clang-format on */
