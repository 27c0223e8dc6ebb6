#include "api/formula/origin.h"

#include "beck/array.h"

void origin_refuse_quotient(Evaluation *run, const Value *value) {
    if (value->origin.is_truncated)
        evaluation_fail(run, value->origin.divided_at, BK_ERROR_INPUT,
                        "dividing integers truncates, as in C, but %s; for a fraction make an "
                        "operand a float, as in 1.0/2 or f64(a)/b, and for a whole number write "
                        "a // b",
                        value->origin.is_share ? "a quotient by a size is most often a share"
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
    if (!result->origin.is_share)
        result->origin = source->origin;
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

static bool is_share(const Value *dividend, const Value *divisor) {
    if (divisor->origin.is_size)
        return dividend->origin.is_total || is_single(dividend);
    Wide size; /* as in sum(x > 0) / n */
    return value_is_whole(divisor, &size) && size > 0 && size == dividend->origin.among;
}

static Origin origin_of_result(const Evaluation *run, Op op, const Value *a, const Value *b,
                               const Value *result) {
    if (op == OP_div && !value_is_float(result) && !divides_exactly(a, b))
        return (Origin){.is_truncated = true, .is_share = is_share(a, b), .divided_at = run->at};
    Origin origin = {0};
    if (op != OP_add && op != OP_sub && op != OP_mul)
        return origin;
    /* As in len(x) - 1 and 100 * sum(x > 0, 0). */
    for (int i = 0; i < 2; i++) {
        const Origin *own = i == 0 ? &a->origin : &b->origin;
        if ((own->is_size || own->is_total) && is_single(i == 0 ? b : a)) {
            origin.is_size |= own->is_size;
            origin.is_total |= own->is_total;
            origin.among = own->among ? own->among : origin.among;
        }
    }
    return origin;
}

/* Whoever takes the bits or the truth of a quotient means it as an integer. */
static bool wants_integer(Op op, int operand) {
    OpDomain domain = op_infos[op].domain;
    return !op_operand_is_generic(op, operand) || domain == DOMAIN_FLAGS || domain == DOMAIN_BITS ||
           (domain == DOMAIN_INTEGERS && op != OP_rem && op != OP_ipow);
}

void origin_pass_op(Evaluation *run, Op op, const Value *operands, Value *result) {
    int count = op_infos[op].arity;
    result->origin = origin_of_result(run, op, &operands[0], &operands[count - 1], result);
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
