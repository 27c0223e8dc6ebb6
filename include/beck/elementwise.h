/*
 * Elementwise operations. Operands broadcast as in NumPy, and all but one may be C scalars. A
 * scalar takes the array's type, except that a float scalar with an integer or bool array gives
 * f64.
 */
#ifndef BECK_ELEMENTWISE_H
#define BECK_ELEMENTWISE_H

#include "beck/types.h"

/* Applies the elementwise operation called `name`. */
#define bk_apply(name, ...) bk_apply_at(BK_HERE, name, BK_OPERANDS(__VA_ARGS__))
BK_API bk_array bk_apply_at(const char *site, const char *name, int count,
                            const bk_operand *operands);

/* The name of the operation at `index`, counting from 0, or NULL past the last. */
BK_API const char *bk_op_name(int index);
/* How many operands an operation takes, or 0 if there is none of that name. */
BK_API int bk_op_arity(const char *name);

/* Arithmetic. Integers wrap, their division truncates, and dividing one by zero gives 0. */
#define bk_add(a, b) bk_apply("add", a, b)
#define bk_sub(a, b) bk_apply("sub", a, b)
#define bk_mul(a, b) bk_apply("mul", a, b)
#define bk_div(a, b) bk_apply("div", a, b)
#define bk_neg(a) bk_apply("neg", a)
#define bk_abs(a) bk_apply("abs", a)
#define bk_sqrt(a) bk_apply("sqrt", a)
#define bk_fma(a, b, c) bk_apply("fma", a, b, c)   /* a*b + c, rounded once */
#define bk_minimum(a, b) bk_apply("minimum", a, b) /* NaN wins, and -0 is below +0 */
#define bk_maximum(a, b) bk_apply("maximum", a, b)

/* Comparisons, which give bool. */
#define bk_eq(a, b) bk_apply("eq", a, b)
#define bk_ne(a, b) bk_apply("ne", a, b)
#define bk_lt(a, b) bk_apply("lt", a, b)
#define bk_le(a, b) bk_apply("le", a, b)
#define bk_gt(a, b) bk_apply("gt", a, b)
#define bk_ge(a, b) bk_apply("ge", a, b)

/* Logic, in which any nonzero value is true. */
#define bk_and(a, b) bk_apply("logical_and", a, b)
#define bk_or(a, b) bk_apply("logical_or", a, b)
#define bk_not(a) bk_apply("logical_not", a)
#define bk_select(condition, a, b) bk_apply("select", condition, a, b)

#endif
