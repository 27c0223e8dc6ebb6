#include "formula/scalars.h"

#include <math.h>
#include <string.h>

#include "base/dtype.h"
#include "graph/promotion.h"
#include "ref/elementwise.h"

/* Integers stay below this in size, so that no sum of two overflows. */
#define WIDE_LIMIT ((Wide)1 << 126)

void scalar_store(bk_operand scalar, bk_dtype dtype, void *element) {
    if (dtype == BK_BOOL) {
        *(uint8_t *)element = scalar.kind == BK_OPERAND_FLOAT ? scalar.as.f != 0 : scalar.as.u != 0;
        return;
    }
    if (dtype == BK_F64 && scalar.kind != BK_OPERAND_FLOAT)
        scalar = bk_operand_of_float(scalar.kind == BK_OPERAND_SIGNED ? (double)scalar.as.i
                                                                      : (double)scalar.as.u);
    memcpy(element, &scalar.as, sizeof scalar.as);
}

/* These two give WIDE_LIMIT for a result that is too large. */
static Wide product(Wide a, Wide b) {
    Wide result;
    return __builtin_mul_overflow(a, b, &result) ? WIDE_LIMIT : result;
}

static Wide power(Wide base, Wide exponent) {
    Wide result = 1;
    for (; exponent > 0; exponent /= 2, base = product(base, base))
        result = product(result, exponent % 2 ? base : 1);
    return result;
}

static Wide least(Wide a, Wide b) {
    return a < b ? a : b;
}

static Wide greatest(Wide a, Wide b) {
    return a > b ? a : b;
}

static Wide floored_remainder(Wide a, Wide b) {
    return (a % b + b) % b;
}

/* C's `remainder`: the quotient is the nearest, or the even one of two. */
static double nearest_remainder(Wide a, Wide b) {
    Wide size = greatest(a, -a), step = greatest(b, -b), over = size % step;
    bool rounds_up = over + size / step % 2 > step - over;
    return (double)(rounds_up ? over - step : over) * copysign(1, (double)a);
}

/* False for an op that needs a width, or that makes no integer. */
static bool compute_exactly(Op op, Wide a, Wide b, Wide c, Wide *result) {
    /* clang-format off */
    switch (op) {
    case OP_add:         *result = a + b; break;
    case OP_sub:         *result = a - b; break;
    case OP_neg:         *result = -a; break;
    case OP_abs:         *result = greatest(a, -a); break;
    case OP_mul:         *result = product(a, b); break;
    case OP_div:         *result = b ? a / b : 0; break;
    case OP_rem:         *result = b ? a % b : 0; break;
    case OP_floor_div:   *result = b ? (a - floored_remainder(a, b)) / b : 0; break;
    case OP_mod:         *result = b ? floored_remainder(a, b) : 0; break;
    case OP_ipow:        *result = power(a, b); return b >= 0;
    case OP_minimum:     *result = least(a, b); break;
    case OP_maximum:     *result = greatest(a, b); break;
    case OP_clamp:       *result = least(greatest(a, b), c); break;
    case OP_select:      *result = a ? b : c; break;
    case OP_bit_and:     *result = a & b; break;
    case OP_bit_or:      *result = a | b; break;
    case OP_bit_xor:     *result = a ^ b; break;
    case OP_shift_left:  *result = b < 0 ? WIDE_LIMIT : product(a, power(2, b)); break;
    case OP_shift_right: *result = b < 0 ? WIDE_LIMIT : a >> least(b, 127); break;
    default:             return false;
    }
    /* clang-format on */
    return true;
}

static bk_operand load_scalar(bk_dtype dtype, const void *element) {
    if (dtype == BK_BOOL)
        return bk_operand_of_bool(*(const uint8_t *)element);
    if (dtype == BK_I32) {
        int32_t narrow;
        memcpy(&narrow, element, sizeof narrow);
        return bk_operand_of_signed(narrow);
    }
    bk_operand scalar = {.kind = dtype == BK_F64   ? BK_OPERAND_FLOAT
                                 : dtype == BK_U64 ? BK_OPERAND_UNSIGNED
                                                   : BK_OPERAND_SIGNED};
    memcpy(&scalar.as, element, sizeof scalar.as);
    return scalar;
}

/* The interpreter gives a function of a literal the bits that it has for an array. */
static Value interpret(Evaluation *run, Op op, bk_dtype type, const Value *operands) {
    int arity = op_infos[op].arity;
    uint64_t words[MAX_ARITY] = {0};
    const void *elements[MAX_ARITY] = {0};
    for (int i = 0; i < arity; i++) {
        bk_dtype dtype = op_operand_type(op, i, type);
        if (dtype == BK_I32) {
            Wide whole = value_to_whole(run, &operands[i]);
            int32_t narrow = (int32_t)greatest(INT32_MIN, least(whole, INT32_MAX));
            if (narrow != whole && op != OP_ldexp)
                evaluation_fail(run, operands[i].at, BK_ERROR_TYPE,
                                "this exponent does not fit i32");
            memcpy(&words[i], &narrow, sizeof narrow);
        } else if (operands[i].kind == VALUE_HUGE && dtype == BK_F64) {
            scalar_store(bk_operand_of_float((double)operands[i].huge.value), dtype, &words[i]);
        } else {
            scalar_store(value_to_operand(run, &operands[i]), dtype, &words[i]);
        }
        elements[i] = &words[i];
    }
    uint64_t result = 0;
    ref_apply(op, type, elements, &result, 1);
    return value_of_operand(load_scalar(op_result_type(op, type), &result));
}

/* False if the op takes no such operands. */
static bool find_working_type(Op op, const Value *operands, bk_dtype *type) {
    TypeSet types = 0;
    for (int i = 0; i < op_infos[op].arity; i++) {
        const bk_operand *scalar = &operands[i].operand;
        bk_dtype own = operands[i].kind == VALUE_HUGE ? BK_U64 : scalar_type(scalar);
        bool fits_any_integer = own == BK_I64 && scalar->as.i >= 0;
        if (op_operand_is_generic(op, i))
            types |= type_set_of(fits_any_integer ? BK_U8 : own);
    }
    *type = promote_types(types);
    if (!promote_for_domain(op_infos[op].domain, type))
        return false;
    if (dtype_is_integer(*type) && *type != BK_U64)
        *type = BK_I64;
    return true;
}

static bool is_exactly(const Value *value, Wide *whole) {
    return value_is_whole(value, whole) || wide_of_whole(value->operand, whole);
}

/* Floats may tie where whole numbers do not, so only the order of those goes to the interpreter. */
static Value compare(Evaluation *run, Op op, const Value *operands) {
    Wide a, b;
    if (is_exactly(&operands[0], &a) && is_exactly(&operands[1], &b))
        return interpret(run, op, BK_I64,
                         (const Value[]){value_of_integer(a > b), value_of_integer(b > a)});
    return interpret(run, op, BK_F64, operands);
}

/* Whether all are integers or bools, and the result is not to be a bool. */
static bool are_integers(Op op, const Value *operands, Wide wholes[MAX_ARITY]) {
    bool has_integer = false;
    for (int i = 0; i < op_infos[op].arity; i++) {
        if (!value_is_whole(&operands[i], &wholes[i]))
            return false;
        has_integer |= op_operand_is_generic(op, i) && !value_is_bool(&operands[i]);
    }
    return has_integer;
}

Value scalars_apply(Evaluation *run, Op op, const Value *operands) {
    if (op_is_comparison(op))
        return compare(run, op, operands);
    Wide x[MAX_ARITY] = {0}, exact;
    if (are_integers(op, operands, x)) {
        if (compute_exactly(op, x[0], x[1], x[2], &exact))
            return exact > -WIDE_LIMIT && exact < WIDE_LIMIT ? value_of_whole(exact)
                                                             : evaluation_overflow(run, run->at);
        if (op == OP_fmod && x[1] != 0)
            return value_of_real(copysign((double)(x[0] % x[1]), (double)x[0]));
        if (op == OP_remainder && x[1] != 0)
            return value_of_real(nearest_remainder(x[0], x[1]));
    }
    bk_dtype type;
    if (!find_working_type(op, operands, &type))
        return evaluation_fail(run, run->at, BK_ERROR_TYPE, "%s takes integers, not floats",
                               op_infos[op].name);
    return interpret(run, op, type, operands);
}
