#include "formula/origin.h"

#include "beck/array.h"

void origin_refuse_quotient(Evaluation *run, const Value *value) {
    if (value->origin.is_truncated)
        evaluation_fail(run, value->origin.divided_at, BK_ERROR_INPUT,
                        "dividing integers truncates, as in C, but %s; for a fraction make an "
                        "operand a float, as in 1.0/2 or f64(a)/b, and for a whole number write "
                        "a // b",
                        value->origin.is_share
                            ? "a quotient by a size or a total is most often a share"
                            : "this quotient goes on to serve as a float");
}

void origin_refuse_share(Evaluation *run, const Value *value) {
    if (value->origin.is_share)
        origin_refuse_quotient(run, value);
}

void origin_pass(Evaluation *run, const Value *source, Value *result) {
    if (!source->origin.is_truncated)
        return;
    if (value_is_float(result))
        origin_refuse_quotient(run, source);
    if (result->origin.is_share)
        return;
    result->origin.is_truncated = true;
    result->origin.is_share = source->origin.is_share;
    result->origin.divided_at = source->origin.divided_at;
}

static bool is_single(const Value *value) {
    return value->kind != VALUE_ARRAY || bk_rank(value->operand.as.array) == 0;
}

static bool divides_exactly(const Value *dividend, const Value *divisor) {
    Wide a, b;
    if (!value_is_whole(divisor, &b) || b == 0)
        return false;
    return b == 1 || b == -1 || (value_is_whole(dividend, &a) && a % b == 0);
}

/* Positions that span several rows, as in arange(n) / len(row), outnumber the length of one. */
static bool spans_rows(const Value *dividend, Wide length) {
    if (is_single(dividend) || dividend->origin.is_total)
        return false;
    bk_shape shape = bk_shape_of(dividend->operand.as.array);
    for (int axis = 0; axis < shape.rank; axis++)
        if (shape.dims[axis] - 1 > length) /* i / (len(i) - 1) is a share too */
            return true;
    return false;
}

static bool is_share(const Value *dividend, const Value *divisor) {
    if (divisor->origin.is_total)
        return true;
    Wide size;
    if (!value_is_whole(divisor, &size))
        return divisor->origin.is_size;
    if (divisor->origin.is_size)
        return !spans_rows(dividend, size);
    return size > 0 && size == dividend->origin.among; /* as in sum(x > 0) / n */
}

static bool is_measure(const Value *value) {
    return value->origin.is_size || value->origin.is_total;
}

void origin_pass_measure(const Value *source, Value *result) {
    result->origin.is_size |= source->origin.is_size;
    result->origin.is_total |= source->origin.is_total;
    if (result->origin.among == 0)
        result->origin.among = source->origin.among;
}

static bool keeps_measure(Op op, int operand) {
    switch (op) {
    case OP_add:
    case OP_sub:
    case OP_mul:
    case OP_neg:
    case OP_abs:
    case OP_minimum:
    case OP_maximum:
    case OP_clamp:
        return true;
    case OP_ipow:
        return operand == 0;
    case OP_select:
        return operand > 0;
    default:
        return false;
    }
}

/* As in len(x) - 1, 100 * sum(x > 0, 0) and maximum(sum(x), 1), but not in i * len(x). */
static void pass_measures(Op op, const Value *operands, Value *result) {
    for (int i = 0; i < op_infos[op].arity; i++)
        if (keeps_measure(op, i) && !is_single(&operands[i]) && !is_measure(&operands[i]))
            return;
    for (int i = 0; i < op_infos[op].arity; i++)
        if (keeps_measure(op, i))
            origin_pass_measure(&operands[i], result);
}

/* Whoever takes the bits or the truth of a quotient means it as an integer. */
static bool wants_integer(Op op, int operand) {
    OpDomain domain = op_infos[op].domain;
    return !op_operand_is_generic(op, operand) || domain == DOMAIN_FLAGS || domain == DOMAIN_BITS ||
           (domain == DOMAIN_INTEGERS && op != OP_rem && op != OP_ipow);
}

void origin_pass_op(Evaluation *run, Op op, const Value *operands, Value *result) {
    int count = op_infos[op].arity;
    result->origin = (Origin){0};
    if (op == OP_div && !value_is_float(result) && !divides_exactly(&operands[0], &operands[1]))
        result->origin = (Origin){.is_truncated = true,
                                  .is_share = is_share(&operands[0], &operands[1]),
                                  .divided_at = run->at};
    pass_measures(op, operands, result);
    for (int i = 0; i < count; i++) {
        if (!operands[i].origin.is_truncated || wants_integer(op, i))
            continue;
        if (values_meet_in_floats(op, operands))
            origin_refuse_quotient(run, &operands[i]);
        else if (op_infos[op].signature == SIGNATURE_TEST)
            origin_refuse_share(run, &operands[i]);
        else
            origin_pass(run, &operands[i], result);
    }
}
