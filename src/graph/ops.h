/* The elementwise ops, as data. */
#pragma once

#include "beck/types.h"

enum { MAX_ARITY = 3 };

typedef enum {
#define OP(name, ...) OP_##name,
#include "graph/op_table.h"
#undef OP
    OP_COUNT
} Op;

/* The types T that an op is defined for, and what becomes of operands of the others. */
typedef enum {
    DOMAIN_ANY,
    DOMAIN_NUMBERS,  /* bool becomes i32 */
    DOMAIN_FLOATS,   /* the others become f64 */
    DOMAIN_INTEGERS, /* bool becomes i32, and floats are refused */
    DOMAIN_BITS,     /* integers and bool; floats are refused */
    DOMAIN_FLAGS     /* the others become bool */
} OpDomain;

typedef enum {
    SIGNATURE_SAME,    /* (T...) -> T */
    SIGNATURE_TEST,    /* (T...) -> bool */
    SIGNATURE_CHOOSE,  /* (bool, T, T) -> T */
    SIGNATURE_SCALE,   /* (T, i32) -> T */
    SIGNATURE_EXPONENT /* (T) -> i32 */
} OpSignature;

typedef struct {
    const char *name;
    int arity;
    OpDomain domain;
    OpSignature signature;
    int cost; /* roughly in additions: what the planner weighs against storing a value */
} OpInfo;

extern const OpInfo op_infos[OP_COUNT];

/* OP_COUNT if no op has this name. */
Op op_named(const char *name);
bool op_is_defined_for(Op op, bk_dtype type);

static inline bool op_is_comparison(Op op) {
    return op_infos[op].signature == SIGNATURE_TEST && op_infos[op].arity == 2;
}

/* Whether this operand has type T, rather than one that the signature fixes. */
static inline bool op_operand_is_generic(Op op, int operand) {
    OpSignature signature = op_infos[op].signature;
    return !(signature == SIGNATURE_CHOOSE && operand == 0) &&
           !(signature == SIGNATURE_SCALE && operand == 1);
}

static inline bk_dtype op_operand_type(Op op, int operand, bk_dtype type) {
    if (op_operand_is_generic(op, operand))
        return type;
    return op_infos[op].signature == SIGNATURE_CHOOSE ? BK_BOOL : BK_I32;
}

static inline bk_dtype op_result_type(Op op, bk_dtype type) {
    switch (op_infos[op].signature) {
    case SIGNATURE_TEST:
        return BK_BOOL;
    case SIGNATURE_EXPONENT:
        return BK_I32;
    default:
        return type;
    }
}
