#include "formula/idioms.h"

#include <string.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "formula/arguments.h"
#include "formula/operations.h"
#include "formula/origin.h"

#include "beck/array.h"

/* A number has no type until it meets an array, so only the language's arithmetic can take it. */
static bool is_number(const Value *value) {
    return value->kind == VALUE_SCALAR || value->kind == VALUE_HUGE;
}

static Value as_power(Evaluation *run, const ArrayFunction *function, const Value *arguments) {
    origin_refuse_quotient(run, &arguments[1]); /* 4 ** (1/2) is meant as a root */
    Value base = value_as_operand(run, &arguments[0]), n = value_as_operand(run, &arguments[1]);
    bool has_float = value_is_float(&base) || value_is_float(&n);
    if (is_number(&base) && is_number(&n))
        return has_float || value_to_real(run, &n) < 0 ? OPERATE(run, pow, base, n)
                                                       : OPERATE(run, ipow, base, n);
    if (has_float && (base.kind == VALUE_HUGE || n.kind == VALUE_HUGE))
        return OPERATE(run, pow, base, n);
    return arguments_apply(run, function, (const Value[]){base, n});
}

static Value as_square(Evaluation *run, const ArrayFunction *function, const Value *arguments) {
    const Value factors[] = {arguments[0], arguments[0]};
    if (is_number(factors))
        return operation_apply(run, OP_mul, factors);
    Value square = arguments_apply(run, function, arguments);
    if (origin_is_known(factors))
        origin_pass_op(run, OP_mul, factors, &square);
    return square;
}

static Value as_clip(Evaluation *run, const ArrayFunction *function, const Value *arguments) {
    Value x = arguments[0], low = arguments[1], high = arguments[2];
    if (!is_number(&x) && low.kind != VALUE_HUGE && high.kind != VALUE_HUGE)
        return arguments_apply(run, function, arguments);
    x = value_is_given(&low) ? OPERATE(run, maximum, x, low) : x;
    return value_is_given(&high) ? OPERATE(run, minimum, x, high) : x;
}

static Value as_select(Evaluation *run, const ArrayFunction *function, const Value *arguments) {
    if (arguments[0].kind == VALUE_LIST && arguments[1].kind == VALUE_LIST)
        return evaluation_fail(run, run->at, BK_ERROR_INPUT,
                               "this is not NumPy's select of lists: write c ? a : d ? b : other, "
                               "or for lists as arrays, where(c, a, b)");
    bool has_number =
        is_number(&arguments[0]) || is_number(&arguments[1]) || is_number(&arguments[2]);
    return has_number ? operation_apply(run, OP_select, arguments)
                      : arguments_apply(run, function, arguments);
}

static Value shift(Evaluation *run, const ArrayFunction *function, const Value *arguments, Op op) {
    return is_number(&arguments[0]) && is_number(&arguments[1])
               ? operation_apply(run, op, arguments)
               : arguments_apply(run, function, arguments);
}

static Value as_left_shift(Evaluation *run, const ArrayFunction *function, const Value *arguments) {
    return shift(run, function, arguments, OP_shift_left);
}

static Value as_right_shift(Evaluation *run, const ArrayFunction *function,
                            const Value *arguments) {
    return shift(run, function, arguments, OP_shift_right);
}

static Value as_bit_count(Evaluation *run, const ArrayFunction *function, const Value *arguments) {
    return is_number(arguments) ? OPERATE(run, popcount, OPERATE(run, abs, arguments[0]))
                                : arguments_apply(run, function, arguments);
}

/* NumPy sums the products of bools with `or`, and Beck's arithmetic would count them. */
static Value as_product(Evaluation *run, const ArrayFunction *function, const Value *arguments) {
    bk_array a = value_to_array_or_sparse(run, &arguments[0]);
    bk_array b = value_to_array_or_sparse(run, &arguments[1]);
    if (bk_dtype_of(a) == BK_BOOL && bk_dtype_of(b) == BK_BOOL)
        return evaluation_fail(run, run->at, BK_ERROR_TYPE,
                               "both factors are bool; to count write i32(a) @ b, and for NumPy's "
                               "logical product, i32(a) @ b > 0");
    return arguments_apply(run, function, (const Value[]){value_of_array(a), value_of_array(b)});
}

/* NumPy makes an array of a number here, so that an integer widens narrow ones to i64. */
static Value as_dot(Evaluation *run, const ArrayFunction *function, const Value *arguments) {
    if (arguments[0].kind != VALUE_SCALAR && arguments[1].kind != VALUE_SCALAR)
        return as_product(run, function, arguments);
    Value factors[] = {arguments[0], arguments[1]};
    for (int i = 0; i < 2; i++) {
        Value other = value_as_operand(run, &arguments[1 - i]);
        if (other.kind == VALUE_ARRAY && !value_is_float(&other) && !value_is_bool(&factors[i]))
            factors[i] = value_of_array(value_to_array(run, &factors[i]));
    }
    return operation_apply(run, OP_mul, factors);
}

/* To convert a quotient to an integer type is to say that it should truncate. */
static Value as_conversion(Evaluation *run, const ArrayFunction *function, const Value *arguments) {
    Value converted = arguments_apply(run, function, arguments);
    if (!value_is_given(&arguments[1]))
        converted.origin = arguments[0].origin;
    else if (value_is_float(&converted))
        origin_refuse_quotient(run, &arguments[0]);
    origin_pass_measure(&arguments[0], &converted);
    return converted;
}

static Value as_integers(Evaluation *run, const ArrayFunction *function, const Value *arguments) {
    Value converted = arguments_apply(run, function, arguments);
    origin_pass_measure(&arguments[0], &converted);
    return converted;
}

/* A type, which is the last parameter, may come early, in place of an optional one. */
static void put_type_last(const ArrayFunction *function, const Value *arguments, Value *moved) {
    int last = parameter_count(function) - 1;
    memcpy(moved, arguments, (size_t)(last + 1) * sizeof *moved);
    for (int i = function->required; i < last && !value_is_given(&moved[last]); i++) {
        if (moved[i].kind == VALUE_TYPE) {
            moved[last] = moved[i];
            moved[i] = (Value){.kind = VALUE_NONE, .is_left_out = true};
        }
    }
}

static Value as_linspace(Evaluation *run, const ArrayFunction *function, const Value *arguments) {
    Value moved[MAX_PARAMETERS];
    put_type_last(function, arguments, moved);
    return arguments_apply(run, function, moved);
}

static Value as_arange(Evaluation *run, const ArrayFunction *function, const Value *arguments) {
    Value moved[MAX_PARAMETERS] = {0};
    put_type_last(function, arguments, moved);
    bool has_float = false;
    for (int i = 0; i < 3; i++)
        has_float |= value_is_float(&moved[i]);
    if (has_float && !value_is_given(&moved[2]))
        moved[2] = value_of_real(1);
    for (int i = 0; has_float && i < 3; i++)
        if (value_is_given(&moved[i]))
            moved[i] = value_of_real(value_to_real(run, &moved[i]));
    if (moved[0].kind == VALUE_HUGE || moved[2].kind == VALUE_HUGE) /* only a stop may be 2^64 */
        return evaluation_overflow(run, moved[moved[0].kind == VALUE_HUGE ? 0 : 2].at);
    Wide step;
    if (value_is_whole(&moved[2], &step) && step == 0)
        origin_refuse_quotient(run, &moved[2]);
    Value range = arguments_apply(run, function, moved);
    bool has_start = value_is_given(&moved[1]);
    if (value_is_float(&range))
        origin_refuse_quotient(run, &moved[has_start]);
    /* The stop only counts the elements, but they are computed from the start and the step. */
    if (has_start)
        origin_pass(run, &moved[0], &range);
    origin_pass(run, &moved[2], &range);
    return range;
}

static Value as_size(Evaluation *run, const ArrayFunction *function, const Value *arguments) {
    Value size = arguments_apply(run, function, arguments);
    size.origin.is_size = true;
    return size;
}

static Value as_total(Evaluation *run, const ArrayFunction *function, const Value *arguments) {
    Value total = arguments_apply(run, function, arguments);
    total.origin.is_total = true;
    return total;
}

static Value as_bincount(Evaluation *run, const ArrayFunction *function, const Value *arguments) {
    if (arguments[1].kind == VALUE_SCALAR)
        return evaluation_fail(
            run, arguments[1].at, BK_ERROR_INPUT,
            "expected an array of weights; for a number of bins write minlength=n");
    return as_total(run, function, arguments);
}

static Value as_sum(Evaluation *run, const ArrayFunction *function, const Value *arguments) {
    bk_array x = value_to_array(run, &arguments[0]);
    Value sum =
        as_total(run, function, (const Value[]){value_of_array(x), arguments[1], arguments[2]});
    int64_t sums = evaluation_failed(run) ? 0 : bk_size(sum.operand.as.array);
    sum.origin.among = sums > 0 ? bk_size(x) / sums : 0;
    return sum;
}

/* In C and in most languages, max(a, b) is the greater of two values. */
static Value as_extreme(Evaluation *run, const ArrayFunction *function, const Value *arguments) {
    const Value *x = &arguments[0], *axis = &arguments[1];
    bool is_axis = axis->keyword > 0 || !value_is_given(axis) || axis->kind == VALUE_LIST ||
                   (x->kind != VALUE_SCALAR && axis->kind == VALUE_SCALAR && !value_is_float(axis));
    if (!is_axis)
        return evaluation_fail(run, axis->at, BK_ERROR_INPUT,
                               "this argument is an axis; to compare two values write %simum(a, b)",
                               function->name);
    return as_total(run, function, arguments); /* x / max(x) is a share too */
}

/* An order that is refused was most likely meant for an axis. */
static Value as_norm(Evaluation *run, const ArrayFunction *function, const Value *arguments) {
    Value norm = arguments_apply(run, function, arguments);
    if (run->fault.error.status == BK_ERROR_ARGUMENT && run->fault.at == run->at &&
        value_is_given(&arguments[1])) {
        run->fault.at = arguments[1].at;
        error_set(&run->fault.error, BK_ERROR_ARGUMENT,
                  "this argument is the order: any number over one axis, and 'fro', 1, -1, inf or "
                  "-inf over two; for an axis write norm(x, axis=0)");
    }
    return norm;
}

/* clang-format off */
static const struct {
    const char *name;
    Caller *caller;
} idioms[] = {
    {"**", as_power},              {"power", as_power},             {"square", as_square},
    {"left_shift", as_left_shift}, {"right_shift", as_right_shift}, {"bitwise_count", as_bit_count},
    {"clip", as_clip},             {"select", as_select},
    {"matmul", as_product},        {"vdot", as_product},            {"dot", as_dot},
    {"array", as_conversion},      {"astype", as_conversion},
    {"arange", as_arange},         {"linspace", as_linspace},
    {"shape", as_size},            {"size", as_size},               {"len", as_size},
    {"sum", as_sum},               {"cumsum", as_total},            {"bincount", as_bincount},
    {"min", as_extreme},           {"max", as_extreme},             {"norm", as_norm},
};
/* clang-format on */

Caller *idiom_for(const char *name) {
    for (int i = 0; i < COUNT_OF(idioms); i++)
        if (strcmp(name, idioms[i].name) == 0)
            return idioms[i].caller;
    for (bk_dtype dtype = 0; (int)dtype < DTYPE_COUNT; dtype++)
        if (dtype_is_integer(dtype) && strcmp(name, bk_dtype_name(dtype)) == 0)
            return as_integers;
    return arguments_apply;
}
