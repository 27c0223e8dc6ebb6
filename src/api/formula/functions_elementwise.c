/* NumPy's elementwise functions that are not just an op of the table. */
#include "api/formula/functions.h"
#include "api/formula/operations.h"
#include "api/formula/origin.h"
#include "base/dtype.h"

#include "beck/array.h"
#include "beck/elementwise.h"

enum { MULTIPLIES_FLOATS, POW_OF_FLOATS };

static Value call_power(Evaluation *run, int variant, const Value *arguments) {
    origin_refuse_quotient(run, &arguments[1]); /* 4 ** (1/2) is meant as a root */
    Value base = value_as_operand(run, &arguments[0]), n = value_as_operand(run, &arguments[1]);
    bool has_float = value_is_float(&base) || value_is_float(&n);
    if (base.kind != VALUE_ARRAY && n.kind != VALUE_ARRAY)
        return has_float || value_to_real(run, &n) < 0 ? OPERATE(run, pow, base, n)
                                                       : OPERATE(run, ipow, base, n);
    if (has_float && variant == POW_OF_FLOATS)
        return OPERATE(run, pow, base, n);
    bk_operand a = value_to_operand(run, &base), b = value_to_operand(run, &n);
    bool may_fail_later = !has_float && n.kind == VALUE_ARRAY;
    return value_of_array(
        bk_power_at(may_fail_later ? evaluation_lasting_site(run) : NULL, &a, &b));
}

static Value call_square(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    return OPERATE(run, mul, arguments[0], arguments[0]);
}

static Value call_clip(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    Value x = arguments[0];
    if (value_is_given(&arguments[1]))
        x = OPERATE(run, maximum, x, arguments[1]);
    if (value_is_given(&arguments[2]))
        x = OPERATE(run, minimum, x, arguments[2]);
    return x;
}

static Value call_select(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    if (arguments[0].kind == VALUE_LIST && arguments[1].kind == VALUE_LIST)
        return evaluation_fail(run, run->at, BK_ERROR_INPUT,
                               "this is not NumPy's select of lists: write c ? a : d ? b : other, "
                               "or for lists as arrays, where(c, a, b)");
    return operation_apply(run, OP_select, arguments);
}

/* A count outside the width shifts every bit out, where the operators take it modulo the width. */
static Value call_shift(Evaluation *run, int op, const Value *arguments) {
    Value x = value_as_operand(run, &arguments[0]), count = value_as_operand(run, &arguments[1]);
    Value shifted = operation_apply(run, (Op)op, (const Value[]){x, count});
    if (shifted.kind != VALUE_ARRAY)
        return shifted;
    Value zero = value_of_integer(0), one = value_of_integer(1);
    Value last = value_of_integer(8 * (int)dtype_size(bk_dtype_of(shifted.operand.as.array)) - 1);
    Value emptied = op == OP_shift_left
                        ? zero
                        : OPERATE(run, shift_right, OPERATE(run, shift_right, x, last), one);
    Value is_within =
        OPERATE(run, logical_and, OPERATE(run, ge, count, zero), OPERATE(run, le, count, last));
    return OPERATE(run, select, is_within, shifted, emptied);
}

static Value call_bitwise_count(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    return OPERATE(run, popcount, OPERATE(run, abs, arguments[0]));
}

/* clang-format off */
const Function elementwise_functions[] = {
    {"**",            call_power,         MULTIPLIES_FLOATS, 2, {"x1", "x2"}},
    {"power",         call_power,         POW_OF_FLOATS,     2, {"x1", "x2"}},
    {"square",        call_square,        0,                 1, {"x"}},
    {"clip",          call_clip,          0,                 1, {"x", "min", "max"}},
    {"select",        call_select,        0,                 3, {"#condition", "a", "b"}},
    {"left_shift",    call_shift,         OP_shift_left,     2, {"#x1", "#x2"}},
    {"right_shift",   call_shift,         OP_shift_right,    2, {"#x1", "#x2"}},
    {"bitwise_count", call_bitwise_count, 0,                 1, {"#x"}},
    {0},
};
/* clang-format on */
