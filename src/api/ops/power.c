/* NumPy's `**`, from products where the exponent allows. */
#include "beck/elementwise.h"

#include "api/ops/build.h"
#include "api/ops/deferred_checks.h"
#include "base/dtype.h"
#include "base/wide.h"
#include "graph/promotion.h"

/* Each product of floats adds a rounding error, and each exponent makes kernels of its own. */
enum { MOST_MULTIPLIED = 16 };

static const char negative_exponent[] =
    "an integer has no negative powers; make an operand a float, as in 2.0 ** n";

/* For n > 0. No intermediate value is further from 1 than the result is. */
static Node *multiply_out(Call *call, Node *x, int n) {
    Node *power = x;
    for (int bit = 30 - __builtin_clz((unsigned)n); bit >= 0; bit--) {
        power = APPLY(call, mul, power, power);
        if (n >> bit & 1)
            power = APPLY(call, mul, power, x);
    }
    return power;
}

static Node *build_small_power(Call *call, Node *x, int n) {
    if (n == 0) /* 1, with the shape and the shards of x */
        return APPLY(call, select, false, x, 1);
    if (n > 0)
        return multiply_out(call, x, n);
    /* In two halves, since x^-n may overflow although its reciprocal fits. */
    Node *power = APPLY(call, div, 1, multiply_out(call, x, (1 - n) / 2));
    return n == -1 ? power : APPLY(call, div, power, multiply_out(call, x, -n / 2));
}

static Node *build_power(Call *call, Term base, Term exponent) {
    bk_dtype type = common_type(2, (Term[]){base, exponent});
    promote_for_domain(DOMAIN_NUMBERS, &type);
    Wide n = 0;
    bool is_whole = wide_of_whole(exponent.scalar, &n);
    if (is_whole && n < 0 && !dtype_is_float(type))
        return call_fail(call, BK_ERROR_ARGUMENT, "%s", negative_exponent);
    if (is_whole && n >= -MOST_MULTIPLIED && n <= MOST_MULTIPLIED)
        return build_small_power(call, build_term(call, base, type), (int)n);
    if (exponent.scalar.kind == BK_OPERAND_FLOAT && exponent.scalar.as.f == 0.5)
        return APPLY(call, sqrt, base);
    if (dtype_is_float(type))
        return APPLY(call, pow, base, exponent);
    if (!term_is_scalar(&exponent) && dtype_is_signed(exponent.node->dtype))
        exponent.node = build_checked(call, exponent.node, APPLY(call, minimum, exponent, 0),
                                      negative_exponent);
    return APPLY(call, ipow, base, exponent);
}

bk_array bk_power_at(const char *site, const bk_operand *base, const bk_operand *exponent) {
    Call call;
    call_begin(&call, site, "power");
    Term a = call_operand(&call, base), b = call_operand(&call, exponent);
    return call_finish(&call, call_check_some_array(&call) ? build_power(&call, a, b) : NULL);
}
