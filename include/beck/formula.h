/* Infix formulas over arrays. docs/formulas.md describes the language. */
#ifndef BECK_FORMULA_H
#define BECK_FORMULA_H

#include "beck/types.h"

#define BK_FORMULA_MAX_BYTES (1 << 20)
#define BK_FORMULA_MAX_RESULTS 16
#define BK_FORMULA_MAX_NESTING 128   /* of brackets, and of conditionals between ? and : */
#define BK_FORMULA_MAX_CALL_DEPTH 16 /* of a program's functions within one another */

/*
 * bk_formula("alpha * p + x", x, alpha, p). The operands are arrays or C scalars. If they are all
 * variables with the formula's names, they bind by name. Otherwise they bind to the names in order
 * of first appearance, and one that has another's name is an error. A text that begins by listing
 * its names, "(a, b) -> b - a", takes the operands in that order, however they are spelt.
 */
#define bk_formula(text, ...) \
    bk_formula_spelt_at(BK_HERE, bk_no_context(), text, #__VA_ARGS__, BK_OPERANDS(__VA_ARGS__))
/* The same where no operand is an array to tell the context. */
#define bk_formula_in(cx, text, ...) \
    bk_formula_spelt_at(BK_HERE, cx, text, #__VA_ARGS__, BK_OPERANDS(__VA_ARGS__))
BK_API bk_array bk_formula_spelt_at(const char *site, bk_context cx, const char *text,
                                    const char *spelling, int count, const bk_operand *operands);

/* Several results: bk_formula_into(BK_RESULTS(&low, &high), "min(x), max(x)", x). */
#define bk_formula_into(results, text, ...)                                         \
    bk_formula_into_spelt_at(BK_HERE, bk_no_context(), results, text, #__VA_ARGS__, \
                             BK_OPERANDS(__VA_ARGS__))
#define BK_RESULTS(...) BK_LIST(bk_result, __VA_ARGS__)
typedef bk_array *bk_result;
BK_API bk_status bk_formula_into_spelt_at(const char *site, bk_context cx, int result_count,
                                          const bk_result *results, const char *text,
                                          const char *spelling, int count,
                                          const bk_operand *operands);

/* The same two for operands that have no spelling, as in a list made at run time. */
BK_API bk_array bk_formula_at(const char *site, bk_context cx, const char *text, int count,
                              const bk_operand *operands);
BK_API bk_status bk_formula_into_at(const char *site, bk_context cx, int result_count,
                                    const bk_result *results, const char *text, int count,
                                    const bk_operand *operands);

/* Binds operands[i] to names[i], for text that comes from a user. A name need not be used. */
#define bk_formula_named(cx, text, count, names, operands) \
    bk_formula_named_at(BK_HERE, cx, text, count, names, operands)
BK_API bk_array bk_formula_named_at(const char *site, bk_context cx, const char *text, int count,
                                    const char *const *names, const bk_operand *operands);

/*
 * Adds a function to the formulas of one context: bk_define(cx, "softplus", "log1p(exp(x))").
 * Its arguments bind to its names as listed, or else in order of first appearance. The name must
 * be new.
 */
#define bk_define(cx, name, text) bk_define_at(BK_HERE, cx, name, text)
BK_API bk_status bk_define_at(const char *site, bk_context cx, const char *name, const char *text);

/* The same for a function written in C. A scalar argument arrives as an array of rank 0, of the
 * type in which the arguments meet. The arrays that the function makes are released for it. */
typedef bk_array (*bk_function)(const bk_array *arguments, void *user);
#define bk_define_function(cx, name, arity, function, user) \
    bk_define_function_at(BK_HERE, cx, name, arity, function, user)
BK_API bk_status bk_define_function_at(const char *site, bk_context cx, const char *name, int arity,
                                       bk_function function, void *user);

/* As the context of a formula: that of its first array. */
static inline bk_context bk_no_context(void) {
    bk_context none = {0};
    return none;
}

#endif
