/*
 * The reductions whose plain formula can overflow or underflow on the way to a result that fits.
 * Each folds rescaled terms in the same pass as the plain ones and chooses at the end, so nothing
 * waits for the data, and a plain result that is right keeps its bits.
 */
#include "api/ops/statistics.h"

#include <math.h>

#include "base/dtype.h"

typedef struct {
    double epsilon, least_normal;
    int max_exponent; /* 2 to this power is the first to overflow */
    int precision;    /* in bits */
} Format;

static Format format_of(const Node *x) {
    int precision = dtype_digits(x->dtype), max_exponent = dtype_max_exponent(x->dtype);
    return (Format){ldexp(1, 1 - precision), ldexp(1, 2 - max_exponent), max_exponent, precision};
}

/* Whether a reduction of `x` has floats to combine. Integers are far inside f64's range. */
static bool has_floats(const Node *x) {
    return dtype_is_float(x->dtype) && x->count > 0;
}

static Node *as_floats(Call *call, Node *x) {
    return build_cast(call, x, dtype_is_float(x->dtype) ? x->dtype : BK_F64);
}

static Node *sum_of_squares(Call *call, Node *x, AxisSet axes) {
    return build_fold_products(call, FOLD_DOT, x, x, axes);
}

/* A power of two below 1 / count, by a factor of 4 at most. */
static double share_of_term(int64_t count) {
    return ldexp(1, -ilogb((double)count) - 2);
}

Node *build_mean(Call *call, Node *x, AxisSet axes) {
    int64_t count = count_terms(&x->shape, axes);
    Node *sum = build_fold(call, FOLD_SUM, as_floats(call, x), axes);
    if (!has_floats(x) || count == 1)
        return APPLY(call, div, sum, count);
    double share = share_of_term(count);
    Node *shrunk =
        build_fold_products(call, FOLD_DOT, x, build_term(call, TERM(share), x->dtype), axes);
    Node *fits = APPLY(call, isfinite, sum);
    Node *divisor =
        APPLY(call, select, fits, build_term(call, TERM(count), x->dtype), (double)count * share);
    return APPLY(call, div, APPLY(call, select, fits, sum, shrunk), divisor);
}

/* J. L. Blue's three sums (ACM TOMS 4, 1978), but with every term in each, which needs no test. */
Node *build_norm(Call *call, Node *x, AxisSet axes) {
    Node *plain = sum_of_squares(call, as_floats(call, x), axes);
    if (!has_floats(x))
        return APPLY(call, sqrt, plain);
    Format format = format_of(x);
    double shrink = ldexp(1, -format.max_exponent / 2 - 2);
    double grow = ldexp(1, format.max_exponent / 2 + format.precision);
    /* The offset is too small to show in a sum that is chosen. It keeps the others from being
     * subnormal, which is slow on some processors. */
    Node *shrunk = APPLY(call, fma, x, shrink, sqrt(format.least_normal));
    Node *large = sum_of_squares(call, shrunk, axes);
    Node *small = sum_of_squares(call, APPLY(call, mul, x, grow), axes);

    Node *is_large = APPLY(call, isinf, plain);
    Node *is_small =
        APPLY(call, lt, plain, format.least_normal * (double)count_terms(&x->shape, axes));
    Node *squares =
        APPLY(call, select, is_large, large, APPLY(call, select, is_small, small, plain));
    Node *unit = APPLY(call, select, is_small, 1 / grow, build_term(call, TERM(1), x->dtype));
    return APPLY(call, mul, APPLY(call, sqrt, squares),
                 APPLY(call, select, is_large, 1 / shrink, unit));
}

/* A power of two near the mean size of the terms. Both it and its inverse are normal. */
static Node *build_unit(Call *call, Node *x, AxisSet axes) {
    double least = format_of(x).least_normal;
    Node *total = build_fold(call, FOLD_SUM, APPLY(call, abs, x), axes);
    Node *size = APPLY(call, mul, total, share_of_term(count_terms(&x->shape, axes)));
    Node *bits = build_bitcast(call, APPLY(call, clamp, size, least, 1 / least),
                               x->dtype == BK_F32 ? BK_I32 : BK_I64);
    int64_t exponent_mask = -(INT64_C(1) << (format_of(x).precision - 1));
    return build_bitcast(call, APPLY(call, bit_and, bits, exponent_mask), x->dtype);
}

/* The mean squared distance from the mean, in units that scale the distances exactly. */
typedef struct {
    Node *mean_square;
    Node *unit; /* NULL for 1 */
} Deviation;

static Node *in_units(Call *call, Node *x, Node *unit) {
    return unit ? APPLY(call, mul, x, unit) : x;
}

static Deviation deviation_of(Call *call, Node *x, AxisSet axes) {
    int64_t count = count_terms(&x->shape, axes);
    Node *mean = build_mean(call, x, axes);
    if (!has_floats(x)) {
        Node *distances = APPLY(call, sub, as_floats(call, x), restore_axes(call, mean, x, axes));
        return (Deviation){APPLY(call, div, sum_of_squares(call, distances, axes), count), NULL};
    }
    Node *unit = build_unit(call, x, axes), *scale = APPLY(call, div, 1, unit);
    Node *offset = APPLY(call, neg, APPLY(call, mul, mean, scale));
    Node *distances = APPLY(call, fma, x, restore_axes(call, scale, x, axes),
                            restore_axes(call, offset, x, axes));
    Node *plain = APPLY(call, div, sum_of_squares(call, distances, axes), count);
    /* Among huge equal terms, the square of the mean's rounding error alone can overflow. */
    Node *error = APPLY(call, div, build_fold(call, FOLD_SUM, distances, axes), count);
    Node *corrected = APPLY(call, fdim, plain, APPLY(call, mul, error, error));
    Node *overflows = APPLY(call, isinf, in_units(call, in_units(call, plain, unit), unit));
    return (Deviation){APPLY(call, select, overflows, corrected, plain), unit};
}

Node *build_std(Call *call, Node *x, AxisSet axes) {
    Deviation deviation = deviation_of(call, x, axes);
    return in_units(call, APPLY(call, sqrt, deviation.mean_square), deviation.unit);
}

Node *build_variance(Call *call, Node *x, AxisSet axes) {
    Deviation deviation = deviation_of(call, x, axes);
    return in_units(call, in_units(call, deviation.mean_square, deviation.unit), deviation.unit);
}

/* A product as fraction * 2^exponent, from factors between 1/2 and 2, 0, infinite or NaN. */
static Node *multiply_fractions(Call *call, Node *factors, Node *exponent, AxisSet axes) {
    if (count_terms(&factors->shape, axes) <= format_of(factors).max_exponent - 2)
        return APPLY(call, ldexp, build_fold(call, FOLD_PRODUCT, factors, axes), exponent);
    Node *sign = build_fold(call, FOLD_PRODUCT, APPLY(call, copysign, 1, factors), axes);
    Node *logarithm =
        build_fold(call, FOLD_SUM, APPLY(call, log2, APPLY(call, abs, factors)), axes);
    Node *whole = APPLY(call, clamp, APPLY(call, rint, logarithm), -0x1p60, 0x1p60);
    Node *fraction = APPLY(call, mul, sign, APPLY(call, exp2, APPLY(call, sub, logarithm, whole)));
    return APPLY(call, ldexp, fraction,
                 APPLY(call, add, exponent, build_cast(call, whole, BK_I64)));
}

/* Lanes make this a real risk: each lane of 10, 0.1, 10, 0.1, ... gets one of the two. A partial
 * product may also pass through the subnormals and lose digits, which only a comparison shows. */
Node *build_product(Call *call, Node *x, AxisSet axes) {
    Node *plain = build_fold(call, FOLD_PRODUCT, x, axes);
    int64_t count = count_terms(&x->shape, axes);
    if (!has_floats(x) || count <= 2)
        return plain;
    Node *exponents = APPLY(call, add, APPLY(call, ilogb, APPLY(call, mul, x, M_SQRT1_2)), 1);
    Node *factors = APPLY(call, ldexp, x, APPLY(call, neg, exponents));
    Node *exponent = build_fold(call, FOLD_SUM, build_cast(call, exponents, BK_I64), axes);
    if (call_failed(call))
        return NULL;
    Node *scaled = multiply_fractions(call, factors, exponent, axes);

    Format format = format_of(x);
    Node *size = APPLY(call, minimum, APPLY(call, abs, plain), APPLY(call, abs, scaled));
    Node *rounding = APPLY(call, fma, size, 4 * format.epsilon * (double)count,
                           format.least_normal * format.epsilon);
    Node *gap = APPLY(call, abs, APPLY(call, sub, plain, scaled));
    return APPLY(call, select, APPLY(call, le, gap, rounding), plain, scaled);
}
