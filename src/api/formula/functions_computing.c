/* Scans, sorts and products. */
#include "api/formula/functions.h"
#include "api/formula/operations.h"
#include "base/dtype.h"
#include "base/numbers.h"
#include "graph/shape.h"

#include "beck/array.h"
#include "beck/linalg.h"
#include "beck/ordering.h"
#include "beck/scatter.h"

static Value total(bk_array sums) {
    Value value = value_of_array(sums);
    value.origin.is_total = true;
    return value;
}

static Value call_scan(Evaluation *run, int reduction, const Value *arguments) {
    bk_array x = value_to_array(run, &arguments[0]);
    int axis = axis_or_flatten(run, &arguments[1], &x);
    bk_array scanned = bk_scan_at(NULL, (bk_reduction)reduction, x, axis, false);
    return reduction == BK_SUM ? total(scanned) : value_of_array(scanned);
}

enum { ELEMENTS, POSITIONS };

static Value call_sort(Evaluation *run, int variant, const Value *arguments) {
    bk_array x = value_to_array(run, &arguments[0]);
    bool is_left_out = arguments[1].kind == VALUE_NONE && arguments[1].is_left_out;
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
    Value half = value_of_real(0.5);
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
    return total(bk_bincount_at(evaluation_lasting_site(run), x, &weights, bins, BK_BOUNDS_ERROR));
}

/* NumPy sums the products of bools with `or`, and Beck's arithmetic would count them. */
static bk_array other_factor(Evaluation *run, bk_array a, const Value *value) {
    bk_array b = value_to_array(run, value);
    if (bk_dtype_of(a) == BK_BOOL && bk_dtype_of(b) == BK_BOOL)
        evaluation_fail(run, run->at, BK_ERROR_TYPE,
                        "both factors are bool; to count write i32(a) @ b, and for NumPy's "
                        "logical product, i32(a) @ b > 0");
    return b;
}

static Value call_matmul(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_array a = value_to_array_or_sparse(run, &arguments[0]);
    return value_of_array(bk_matmul_at(NULL, a, other_factor(run, a, &arguments[1])));
}

/* Every row of `a` meets every column in the stack `b`, where matmul would pair off matrices. */
static Value dot_with_stack(Evaluation *run, bk_array a, bk_array b) {
    bk_shape left = bk_shape_of(a), right = bk_shape_of(b);
    int inner = right.rank - 2;
    bk_shape columns = shape_without(&right, 1U << inner), shape = left;
    if (--shape.rank + columns.rank > BK_MAX_RANK)
        return evaluation_fail(run, run->at, BK_ERROR_SHAPE, "an array has at most %d axes",
                               BK_MAX_RANK);
    int order[BK_MAX_RANK] = {inner};
    for (int axis = 0; axis < columns.rank; axis++) {
        shape.dims[shape.rank++] = columns.dims[axis];
        order[axis + 1] = axis + (axis == inner);
    }
    bk_array wide = bk_reshape_at(NULL, bk_permute_at(NULL, b, right.rank, order),
                                  &BK_SHAPE(right.dims[inner], shape_count(&columns)));
    return value_of_array(bk_reshape_at(NULL, bk_matmul_at(NULL, a, wide), &shape));
}

static Value call_dot(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    if (arguments[0].kind == VALUE_SCALAR || arguments[1].kind == VALUE_SCALAR)
        return operation_apply(run, OP_mul, arguments);
    bk_array a = value_to_array_or_sparse(run, &arguments[0]);
    bk_array b = other_factor(run, a, &arguments[1]);
    if (bk_rank(a) == 0 || bk_rank(b) == 0)
        return OPERATE(run, mul, value_of_array(a), value_of_array(b));
    return bk_rank(a) > 1 && bk_rank(b) > 2 ? dot_with_stack(run, a, b)
                                            : value_of_array(bk_matmul_at(NULL, a, b));
}

static Value call_vdot(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_array a = value_to_array(run, &arguments[0]);
    return value_of_array(bk_dot_at(NULL, a, other_factor(run, a, &arguments[1])));
}

static Value call_outer(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_array a = value_to_array(run, &arguments[0]), b = value_to_array(run, &arguments[1]);
    Value column = value_of_array(bk_reshape_at(NULL, a, &BK_SHAPE(bk_size(a), 1)));
    Value row = value_of_array(bk_reshape_at(NULL, b, &BK_SHAPE(1, bk_size(b))));
    return OPERATE(run, mul, column, row);
}

/* clang-format off */
const Function computing_functions[] = {
    {"cumsum",   call_scan,     BK_SUM,     1, {"x", "#axis"}},
    {"cumprod",  call_scan,     BK_PRODUCT, 1, {"x", "#axis"}},
    {"cummin",   call_scan,     BK_MIN,     1, {"x", "#axis"}},
    {"cummax",   call_scan,     BK_MAX,     1, {"x", "#axis"}},
    {"sort",     call_sort,     ELEMENTS,   1, {"x", "#axis", "#descending"}},
    {"argsort",  call_sort,     POSITIONS,  1, {"#x", "#axis", "#descending"}},
    {"quantile", call_quantile, 0,          2, {"x", "q", "#axis"}},
    {"median",   call_median,   0,          1, {"x", "#axis"}},
    {"bincount", call_bincount, 0,          1, {"#x", "weights", "#minlength"}},

    {"matmul",   call_matmul,   0,          2, {"a", "b"}},
    {"dot",      call_dot,      0,          2, {"a", "b"}},
    {"vdot",     call_vdot,     0,          2, {"a", "b"}},
    {"outer",    call_outer,    0,          2, {"a", "b"}},
    {0},
};
/* clang-format on */
