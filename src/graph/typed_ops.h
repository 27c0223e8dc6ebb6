/*
 * Expands TYPED_OP(name, arity, signature, expression) for every op and every type T of its domain.
 * The includer defines TYPED_OP, with the help of the macros here.
 */
#ifndef BECK_TYPED_OPS_H
#define BECK_TYPED_OPS_H

#include "math/generic.h"

/* clang-format off */
#define IN_ANY(pick)      pick(KEEP, KEEP, KEEP)
#define IN_NUMBERS(pick)  pick(DROP, KEEP, KEEP)
#define IN_FLOATS(pick)   pick(DROP, DROP, KEEP)
#define IN_INTEGERS(pick) pick(DROP, KEEP, DROP)
#define IN_BITS(pick)     pick(KEEP, KEEP, DROP)
#define IN_FLAGS(pick)    pick(KEEP, DROP, DROP)

#define TYPES_SAME(pick)     pick(T,    T,    T)
#define TYPES_TEST(pick)     pick(flag, T,    T)
#define TYPES_CHOOSE(pick)   pick(T,    flag, T)
#define TYPES_SCALE(pick)    pick(T,    T,    i32)
#define TYPES_EXPONENT(pick) pick(i32,  T,    T)
/* clang-format on */

#define PICK_1(a, b, c) a
#define PICK_2(a, b, c) b
#define PICK_3(a, b, c) c
#define KEEP(...) __VA_ARGS__
#define DROP(...)

/* A third operand is always a T. */
#define RESULT_TYPE(signature) TYPES_##signature(PICK_1)
#define FIRST_TYPE(signature) TYPES_##signature(PICK_2)
#define SECOND_TYPE(signature) TYPES_##signature(PICK_3)
/* The function that op_functions.h defines. */
#define OP_FUNCTION(name) PASTE(name##_, T)

#endif

#define OP(name, arity, domain, signature, cost, expression) \
    IN_##domain(PICK_KIND)(TYPED_OP(name, arity, signature, expression))

#define PICK_KIND PICK_1
#define T flag
#include "graph/op_table.h"
#undef T
#undef PICK_KIND

#define PICK_KIND PICK_2
#define GENERIC_FILE "graph/op_table.h"
#include "math/each_integer.h"
#undef PICK_KIND

#define PICK_KIND PICK_3
#define GENERIC_FILE "graph/op_table.h"
#include "math/each_float.h"
#undef PICK_KIND

#undef OP
#undef TYPED_OP
