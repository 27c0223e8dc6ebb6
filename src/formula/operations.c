#include "formula/operations.h"

#include <math.h>

#include "api/ops/deferred_checks.h"
#include "api/ops/mixed_types.h"
#include "formula/origin.h"
#include "formula/scalars.h"

#include "beck/array.h"
#include "beck/elementwise.h"

/* A scalar that does for a huge integer in this op, if there is one. */
static Value stand_in(Op op, const Value *operands, const Value *huge) {
    bool is_positive = huge->huge.value > 0;
    int place = (int)(huge - operands);
    if (op_is_comparison(op) && values_meet_in_floats(op, operands))
        return value_of_real(comparable_float(op, place, huge->huge.value,
                                              bk_dtype_of(operands[1 - place].operand.as.array)));
    if (values_meet_in_floats(op, operands))
        return value_of_real((double)huge->huge.value);
    if (op_is_comparison(op))
        return value_of_real(is_positive ? INFINITY : -INFINITY);
    if (op == (is_positive ? OP_minimum : OP_maximum))
        return value_of_whole(is_positive ? (Wide)UINT64_MAX : INT64_MIN);
    return *huge;
}

static Value apply_to_arrays(Evaluation *run, Op op, const Value *values) {
    bk_operand operands[MAX_ARITY] = {0};
    for (int i = 0; i < op_infos[op].arity; i++) {
        operands[i] = values[i].operand;
        if (values[i].kind == VALUE_HUGE) {
            Value scalar = stand_in(op, values, &values[i]);
            operands[i] = value_to_operand(run, &scalar);
        }
    }
    return value_of_array(bk_apply_at(NULL, op_infos[op].name, op_infos[op].arity, operands));
}

static bool may_exceed_f64(const Value *integer) {
    Wide whole, limit = (Wide)1 << 53;
    if (value_is_whole(integer, &whole))
        return whole > limit || whole < -limit;
    bk_dtype dtype = bk_dtype_of(integer->operand.as.array);
    return dtype == BK_I64 || dtype == BK_U64;
}

/* Whether NumPy's function of this name gives back one of these integers, which f64 may
 * not hold. */
static bool may_lose_digits(Op op, const Value *operands) {
    if (op != OP_fmax && op != OP_fmin && op != OP_round && op != OP_floor && op != OP_ceil &&
        op != OP_trunc)
        return false;
    const Value *a = &operands[0], *b = &operands[op_infos[op].arity - 1];
    return !value_is_float(a) && !value_is_float(b) && (may_exceed_f64(a) || may_exceed_f64(b));
}

/* Whether the result is `own`, and for fmax or fmin, rightly so. */
static Value is_choice(Evaluation *run, Op op, Value result, Value own, Value other) {
    Value is_own = OPERATE(run, eq, result, own);
    if (op_infos[op].arity == 1)
        return is_own;
    Value wins = op == OP_fmax ? OPERATE(run, ge, result, other) : OPERATE(run, le, result, other);
    return OPERATE(run, logical_and, is_own, wins);
}

static Value refuse_lost_digits(Evaluation *run, Op op, const Value *operands, Value result) {
    static const char complaint[] =
        "this function gives f64, which cannot hold this integer; integers need no rounding, and "
        "minimum and maximum keep their type";
    Value a = operands[0], b = operands[op_infos[op].arity - 1];
    Value is_exact = is_choice(run, op, result, a, b);
    if (op_infos[op].arity == 2)
        is_exact = OPERATE(run, logical_or, is_exact, is_choice(run, op, result, b, a));
    if (is_exact.kind != VALUE_ARRAY)
        return value_to_flag(run, &is_exact)
                   ? result
                   : evaluation_fail(run, run->at, BK_ERROR_TYPE, "%s", complaint);
    bk_array faults = OPERATE(run, sub, value_of_integer(1), is_exact).operand.as.array;
    return value_of_array(
        checked_array(evaluation_lasting_site(run), result.operand.as.array, faults, complaint));
}

Value operation_apply(Evaluation *run, Op op, const Value *arguments) {
    Value values[MAX_ARITY] = {0};
    bool has_array = false, has_origin = op == OP_div;
    for (int i = 0; i < op_infos[op].arity; i++) {
        values[i] = value_as_operand(run, &arguments[i]);
        has_array |= values[i].kind == VALUE_ARRAY;
        has_origin |= origin_is_known(&values[i]);
    }
    if (op == OP_bit_xor && values_meet_in_floats(op, values))
        return evaluation_fail(run, run->at, BK_ERROR_TYPE,
                               "'^' is the exclusive or of integers; for a power write a ** b");
    if (op == OP_rem && values_meet_in_floats(op, values))
        op = OP_fmod;
    Value result = has_array ? apply_to_arrays(run, op, values) : scalars_apply(run, op, values);
    if (has_origin)
        origin_pass_op(run, op, values, &result);
    return may_lose_digits(op, values) ? refuse_lost_digits(run, op, values, result) : result;
}
