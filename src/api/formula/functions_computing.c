/* Reductions, scans, sorts and products, and NumPy's functions that are a few ops together. */
#include "api/formula/functions.h"
#include "base/dtype.h"
#include "base/numbers.h"

#include "beck/array.h"
#include "beck/linalg.h"
#include "beck/ordering.h"
#include "beck/scatter.h"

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
    int axes[BK_MAX_RANK];
    int count = value_is_given(axis) ? value_to_axes(run, axis, axes) : 0;
    bool keeps_axes = value_to_flag(run, &arguments[2]);
    return value_of_array(bk_reduce_at(NULL, (bk_reduction)reduction, x, keeps_axes, count,
                                       value_is_given(axis) ? axes : NULL));
}

static Value call_std(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    Value variance = call_reduce(run, BK_VARIANCE, arguments);
    return function_apply(run, OP_sqrt, &variance);
}

static Value call_scan(Evaluation *run, int reduction, const Value *arguments) {
    bk_array x = value_to_array(run, &arguments[0]);
    int axis = axis_or_flatten(run, &arguments[1], &x);
    return value_of_array(bk_scan_at(NULL, (bk_reduction)reduction, x, axis, false));
}

enum { ELEMENTS, POSITIONS };

static Value call_sort(Evaluation *run, int variant, const Value *arguments) {
    bk_array x = value_to_array(run, &arguments[0]);
    bool is_left_out = arguments[1].kind == VALUE_NONE && arguments[1].at == run->at;
    int axis = is_left_out ? -1 : axis_or_flatten(run, &arguments[1], &x);
    bk_direction direction = value_to_flag(run, &arguments[2]) ? BK_DESCENDING : BK_ASCENDING;
    return value_of_array(variant == POSITIONS ? bk_argsort_at(NULL, x, axis, direction)
                                               : bk_sort_at(NULL, x, axis, direction));
}

static Value call_quantile(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_array x = value_to_array(run, &arguments[0]);
    bk_operand q = value_to_operand(run, &arguments[1]);
    int axis = axis_or_flatten(run, &arguments[2], &x);
    return value_of_array(bk_quantile_at(NULL, x, &q, axis));
}

static Value call_median(Evaluation *run, int variant, const Value *arguments) {
    Value half = value_of_operand(bk_operand_of_float(0.5));
    return call_quantile(run, variant, (const Value[]){arguments[0], half, arguments[1]});
}

static Value call_bincount(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_array x = value_to_array(run, &arguments[0]);
    if (arguments[1].kind == VALUE_SCALAR)
        return evaluation_fail(
            run, arguments[1].at, BK_ERROR_INPUT,
            "expected an array of weights; for a number of bins write minlength=n");
    if (dtype_is_float(bk_dtype_of(x)))
        return evaluation_expect(run, &arguments[0], "integers");
    bk_operand weights =
        value_is_given(&arguments[1]) ? value_to_operand(run, &arguments[1]) : BK_OPERAND(1);
    int64_t bins = value_is_given(&arguments[2]) ? value_to_integer(run, &arguments[2]) : 0;
    if (bk_size(x) > 0) {
        int64_t largest = bk_integer_at(NULL, bk_reduce_at(NULL, BK_MAX, x, false, 0, NULL));
        bins = max_i64(bins, min_i64(largest, INT64_MAX - 1) + 1);
    }
    return value_of_array(
        bk_bincount_at(evaluation_lasting_site(run), x, &weights, bins, BK_BOUNDS_ERROR));
}

static Value call_matmul(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_array a = value_to_array_or_sparse(run, &arguments[0]),
             b = value_to_array(run, &arguments[1]);
    return value_of_array(bk_matmul_at(NULL, a, b));
}

static Value call_dot(Evaluation *run, int variant, const Value *arguments) {
    if (arguments[0].kind == VALUE_SCALAR || arguments[1].kind == VALUE_SCALAR)
        return function_apply(run, OP_mul, arguments);
    return call_matmul(run, variant, arguments);
}

static Value call_vdot(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_array a = value_to_array(run, &arguments[0]), b = value_to_array(run, &arguments[1]);
    return value_of_array(bk_dot_at(NULL, a, b));
}

static Value call_outer(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_array a = value_to_array(run, &arguments[0]), b = value_to_array(run, &arguments[1]);
    Value column = value_of_array(bk_reshape_at(NULL, a, &BK_SHAPE(bk_size(a), 1)));
    Value row = value_of_array(bk_reshape_at(NULL, b, &BK_SHAPE(1, bk_size(b))));
    return function_apply(run, OP_mul, (const Value[]){column, row});
}

static Value call_square(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    return function_apply(run, OP_mul, (const Value[]){arguments[0], arguments[0]});
}

static Value call_clip(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    Value x = arguments[0];
    if (value_is_given(&arguments[1]))
        x = function_apply(run, OP_maximum, (const Value[]){x, arguments[1]});
    if (value_is_given(&arguments[2]))
        x = function_apply(run, OP_minimum, (const Value[]){x, arguments[2]});
    return x;
}

/* clang-format off */
const Function computing_functions[] = {
    {"sum",      call_reduce,   BK_SUM,      1, {"x", "*axis", "keepdims"}},
    {"prod",     call_reduce,   BK_PRODUCT,  1, {"x", "*axis", "keepdims"}},
    {"min",      call_reduce,   BK_MIN,      1, {"x", "*axis", "keepdims"}},
    {"max",      call_reduce,   BK_MAX,      1, {"x", "*axis", "keepdims"}},
    {"argmin",   call_reduce,   BK_ARGMIN,   1, {"x", "*axis", "keepdims"}},
    {"argmax",   call_reduce,   BK_ARGMAX,   1, {"x", "*axis", "keepdims"}},
    {"any",      call_reduce,   BK_ANY,      1, {"x", "*axis", "keepdims"}},
    {"all",      call_reduce,   BK_EVERY,    1, {"x", "*axis", "keepdims"}},
    {"mean",     call_reduce,   BK_MEAN,     1, {"x", "*axis", "keepdims"}},
    {"var",      call_reduce,   BK_VARIANCE, 1, {"x", "*axis", "keepdims"}},
    {"norm",     call_reduce,   BK_NORM,     1, {"x", "*axis", "keepdims"}},
    {"std",      call_std,      0,           1, {"x", "*axis", "keepdims"}},

    {"cumsum",   call_scan,     BK_SUM,      1, {"x", "axis"}},
    {"cumprod",  call_scan,     BK_PRODUCT,  1, {"x", "axis"}},
    {"cummin",   call_scan,     BK_MIN,      1, {"x", "axis"}},
    {"cummax",   call_scan,     BK_MAX,      1, {"x", "axis"}},
    {"sort",     call_sort,     ELEMENTS,    1, {"x", "axis", "descending"}},
    {"argsort",  call_sort,     POSITIONS,   1, {"x", "axis", "descending"}},
    {"quantile", call_quantile, 0,           2, {"x", "q", "axis"}},
    {"median",   call_median,   0,           1, {"x", "axis"}},
    {"bincount", call_bincount, 0,           1, {"x", "weights", "minlength"}},

    {"matmul",   call_matmul,   0,           2, {"a", "b"}},
    {"dot",      call_dot,      0,           2, {"a", "b"}},
    {"vdot",     call_vdot,     0,           2, {"a", "b"}},
    {"outer",    call_outer,    0,           2, {"a", "b"}},
    {"square",   call_square,   0,           1, {"x"}},
    {"clip",     call_clip,     0,           1, {"x", "min", "max"}},
    {0},
};
/* clang-format on */
