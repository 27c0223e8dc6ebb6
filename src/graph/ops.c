#include "graph/ops.h"

#include <stdatomic.h>

#include "base/dtype.h"

const OpInfo op_infos[OP_COUNT] = {
#define OP(name, arity, domain, signature, cost, expression) \
    {#name, arity, DOMAIN_##domain, SIGNATURE_##signature, cost},
#include "graph/op_table.h"
#undef OP
};

enum { SLOT_BITS = 12 };
_Static_assert(OP_COUNT <= UINT8_MAX + 1, "an op must fit a slot");

/* The op last found for each address of a name, which is nearly always a literal. A guess is
 * checked before use, so threads may race freely. */
static _Atomic uint8_t guesses[1 << SLOT_BITS];

static uint32_t slot_of(const char *name) {
    return (uint32_t)(uintptr_t)name * 0x9e3779b1U >> (32 - SLOT_BITS);
}

/* Names are shorter than it takes to call strcmp. */
static bool is_named(int op, const char *name) {
    const char *own = op_infos[op].name;
    for (; *own == *name; own++, name++)
        if (!*own)
            return true;
    return false;
}

Op op_named(const char *name) {
    _Atomic uint8_t *guess = &guesses[slot_of(name)];
    int op = atomic_load_explicit(guess, memory_order_relaxed);
    if (is_named(op, name))
        return (Op)op;
    for (op = 0; op < OP_COUNT; op++) {
        if (is_named(op, name)) {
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
