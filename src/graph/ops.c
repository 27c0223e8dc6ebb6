#include "graph/ops.h"

#include <stdatomic.h>
#include <string.h>

#include "base/dtype.h"

const OpInfo op_infos[OP_COUNT] = {
#define OP(name, arity, domain, signature, cost, expression) \
    {#name, arity, DOMAIN_##domain, SIGNATURE_##signature, cost},
#include "graph/op_table.h"
#undef OP
};

enum { SLOT_BITS = 12 };
_Static_assert(OP_COUNT <= UINT8_MAX + 1, "an op must fit a slot");

/* The op last found for each hash. A guess is checked before use, so threads may race freely. */
static _Atomic uint8_t guesses[1 << SLOT_BITS];

static uint32_t slot_of(const char *name) {
    uint32_t hash = 0;
    for (; *name; name++)
        hash = hash * 33 + (uint8_t)*name;
    return hash * 0x9e3779b1U >> (32 - SLOT_BITS);
}

Op op_named(const char *name) {
    _Atomic uint8_t *guess = &guesses[slot_of(name)];
    int op = atomic_load_explicit(guess, memory_order_relaxed);
    if (strcmp(op_infos[op].name, name) == 0)
        return (Op)op;
    for (op = 0; op < OP_COUNT; op++) {
        if (strcmp(op_infos[op].name, name) == 0) {
            atomic_store_explicit(guess, (uint8_t)op, memory_order_relaxed);
            break;
        }
    }
    return (Op)op;
}

bool op_is_defined_for(Op op, bk_dtype type) {
    switch (op_infos[op].domain) {
    case DOMAIN_ANY:
        return true;
    case DOMAIN_NUMBERS:
        return type != BK_BOOL;
    case DOMAIN_FLOATS:
        return dtype_is_float(type);
    case DOMAIN_INTEGERS:
        return dtype_is_integer(type);
    case DOMAIN_BITS:
        return !dtype_is_float(type);
    case DOMAIN_FLAGS:
        return type == BK_BOOL;
    }
    return false;
}

bool op_operand_is_generic(Op op, int operand) {
    OpSignature signature = op_infos[op].signature;
    return !(signature == SIGNATURE_CHOOSE && operand == 0) &&
           !(signature == SIGNATURE_SCALE && operand == 1);
}

bk_dtype op_operand_type(Op op, int operand, bk_dtype type) {
    if (op_operand_is_generic(op, operand))
        return type;
    return op_infos[op].signature == SIGNATURE_CHOOSE ? BK_BOOL : BK_I32;
}

bk_dtype op_result_type(Op op, bk_dtype type) {
    switch (op_infos[op].signature) {
    case SIGNATURE_TEST:
        return BK_BOOL;
    case SIGNATURE_EXPONENT:
        return BK_I32;
    default:
        return type;
    }
}
