#include "api/formula/scalars.h"

#include <string.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "graph/promotion.h"
#include "ref/elementwise.h"

__extension__ typedef __int128 Wide;

bk_dtype scalar_own_type(bk_operand scalar) {
    bool fits_signed = scalar.kind == BK_OPERAND_UNSIGNED && scalar.as.u <= INT64_MAX;
    return fits_signed ? BK_I64 : scalar_type(&scalar);
}

static Wide widen(bk_operand integer) {
    return integer.kind == BK_OPERAND_SIGNED ? (Wide)integer.as.i : (Wide)integer.as.u;
}

void scalar_store(bk_operand scalar, bk_dtype dtype, void *element) {
    bool is_float = scalar.kind == BK_OPERAND_FLOAT;
    if (dtype == BK_BOOL) {
        *(uint8_t *)element = is_float ? scalar.as.f != 0 : scalar.as.u != 0;
        return;
    }
    if (dtype == BK_F64 && !is_float)
        scalar = bk_operand_of_float((double)widen(scalar));
    memcpy(element, &scalar.as, sizeof scalar.as);
}

static bool power_overflows(Wide base, Wide exponent, Wide *power) {
    for (*power = 1; exponent > 0; exponent--)
        if (__builtin_mul_overflow(*power, base, power))
            return true;
    return false;
}

typedef enum { EXACT_RESULT, EXACT_OVERFLOW, EXACT_NOT_NEEDED } Exactness;

/* C's operators, whose operands and results may lie anywhere from -2^63 to 2^64 - 1. */
static Exactness compute_exactly(Op op, Wide a, Wide b, Wide *result) {
    bool overflows = false;
    /* clang-format off */
    switch (op) {
    case OP_add:     *result = a + b; break;
    case OP_sub:     *result = a - b; break;
    case OP_neg:     *result = -a; break;
    case OP_abs:     *result = a < 0 ? -a : a; break;
    case OP_div:     *result = b ? a / b : 0; break;
    case OP_rem:     *result = b ? a % b : 0; break;
    case OP_bit_and: *result = a & b; break;
    case OP_bit_or:  *result = a | b; break;
    case OP_bit_xor: *result = a ^ b; break;
    case OP_mul:     overflows = __builtin_mul_overflow(a, b, result); break;
    case OP_shift_left:
        overflows = b < 0 || power_overflows(2, b, &b) || __builtin_mul_overflow(a, b, result);
        break;
    default:
        return EXACT_NOT_NEEDED;
    }
    /* clang-format on */
    return overflows || *result < INT64_MIN || *result > UINT64_MAX ? EXACT_OVERFLOW : EXACT_RESULT;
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
            int64_t integer = value_to_integer(run, &operands[i]);
            int32_t narrow = (int32_t)max_i64(INT32_MIN, min_i64(integer, INT32_MAX));
            memcpy(&words[i], &narrow, sizeof narrow);
        } else {
            scalar_store(operands[i].operand, dtype, &words[i]);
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
        bk_operand scalar = operands[i].operand;
        bool fits_any_integer = scalar_own_type(scalar) == BK_I64 && scalar.as.i >= 0;
        if (op_operand_is_generic(op, i))
            types |= type_set_of(fits_any_integer ? BK_U8 : scalar_own_type(scalar));
    }
    *type = promote_types(types);
    if (!promote_for_domain(op_infos[op].domain, type))
        return false;
    if (dtype_is_integer(*type) && *type != BK_U64)
        *type = BK_I64;
    return true;
}

static Origin origin_of(Op op, const Value *operands, Wide a, Wide b) {
    Origin origin = ORIGIN_LITERAL;
    for (int i = 0; i < op_infos[op].arity; i++) {
        if (operands[i].origin == ORIGIN_TRUNCATED_FRACTION && (op == OP_neg || op == OP_mul))
            return ORIGIN_TRUNCATED_FRACTION;
        if (operands[i].origin != ORIGIN_LITERAL)
            origin = ORIGIN_OTHER;
    }
    bool truncates = origin == ORIGIN_LITERAL && op == OP_div && b != 0 && a % b != 0;
    return truncates ? ORIGIN_TRUNCATED_FRACTION : origin;
}

Value scalars_apply(Evaluation *run, Op op, const Value *operands) {
    const Value *last = &operands[op_infos[op].arity - 1];
    bk_dtype first_type = scalar_type(&operands->operand), last_type = scalar_type(&last->operand);
    bool are_integers = first_type != BK_F64 && last_type != BK_F64 &&
                        (first_type != BK_BOOL || last_type != BK_BOOL);
    if (are_integers) {
        Wide a = widen(operands->operand), b = widen(last->operand), exact = 0;
        Exactness exactness = compute_exactly(op, a, b, &exact);
        if (exactness == EXACT_OVERFLOW)
            return evaluation_fail(run, run->at, BK_ERROR_ARGUMENT,
                                   "the result does not fit in 64 bits");
        if (exactness == EXACT_RESULT) {
            Value result =
                value_of_operand(exact > INT64_MAX ? bk_operand_of_unsigned((uint64_t)exact)
                                                   : bk_operand_of_signed((int64_t)exact));
            result.origin = origin_of(op, operands, a, b);
            return result;
        }
    }
    bk_dtype type;
    if (!find_working_type(op, operands, &type))
        return evaluation_fail(run, run->at, BK_ERROR_TYPE, "%s takes integers, not floats",
                               op_infos[op].name);
    return interpret(run, op, type, operands);
}
