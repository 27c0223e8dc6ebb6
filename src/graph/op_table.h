/*
 * The elementwise ops, one row each: OP(name, arity, domain, signature, cost, expression).
 * The includer defines OP. ops.h explains the columns. In an expression the operands are a, b and
 * c, T is their type, and M(f) is the function f of src/math for that type.
 */
/* clang-format off */
OP(add,         2, NUMBERS,  SAME,   1, M(add)(a, b))
OP(sub,         2, NUMBERS,  SAME,   1, M(sub)(a, b))
OP(mul,         2, NUMBERS,  SAME,   1, M(mul)(a, b))
OP(div,         2, NUMBERS,  SAME,   8, M(div)(a, b))
OP(neg,         1, NUMBERS,  SAME,   1, M(neg)(a))
OP(abs,         1, NUMBERS,  SAME,   1, M(abs)(a))
OP(sqrt,        1, FLOATS,   SAME,   8, M(sqrt)(a))
OP(fma,         3, NUMBERS,  SAME,   1, M(fma)(a, b, c))
OP(minimum,     2, ANY,      SAME,   2, M(minimum)(a, b))
OP(maximum,     2, ANY,      SAME,   2, M(maximum)(a, b))

OP(eq,          2, ANY,      TEST,   1, a == b)
OP(ne,          2, ANY,      TEST,   1, a != b)
OP(lt,          2, ANY,      TEST,   1, a < b)
OP(le,          2, ANY,      TEST,   1, a <= b)
OP(gt,          2, ANY,      TEST,   1, a > b)
OP(ge,          2, ANY,      TEST,   1, a >= b)

OP(logical_and, 2, FLAGS,    SAME,   1, a & b)
OP(logical_or,  2, FLAGS,    SAME,   1, a | b)
OP(logical_not, 1, FLAGS,    SAME,   1, a ^ 1)
OP(select,      3, ANY,      CHOOSE, 1, M(select)(a, b, c))
/* clang-format on */
