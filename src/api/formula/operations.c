#include "api/formula/operations.h"

#include <math.h>

#include "api/formula/origin.h"
#include "api/formula/scalars.h"

#include "beck/elementwise.h"

/* A scalar that does for a huge integer in this op, if there is one. */
static Value stand_in(Op op, const Value *operands, const Value *huge) {
    bool is_positive = huge->huge.value > 0;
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
    return result;
}
