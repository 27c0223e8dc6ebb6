#include "oracles.h"

#include <float.h>
#include <math.h>
#include <mpfr.h>

#include "support/framework.h"

enum { PRECISION = 128 };

static double rounded(bk_dtype type, mpfr_srcptr x) {
    return type == BK_F32 ? mpfr_get_flt(x, MPFR_RNDN) : mpfr_get_d(x, MPFR_RNDN);
}

double nearest_float(bk_dtype type, long double value) {
    MPFR_DECL_INIT(x, PRECISION);
    mpfr_set_ld(x, value, MPFR_RNDN);
    return rounded(type, x);
}

/* Sets x, rounding towards zero, and returns whether that lost anything. */
static bool truncated(Op op, mpfr_ptr x, mpfr_srcptr a, mpfr_srcptr b, mpfr_srcptr c) {
    switch (op) {
    case OP_div:
        return mpfr_div(x, a, b, MPFR_RNDZ);
    case OP_sqrt:
        return mpfr_sqrt(x, a, MPFR_RNDZ);
    case OP_minimum:
        return mpfr_min(x, a, b, MPFR_RNDZ);
    case OP_maximum:
        return mpfr_max(x, a, b, MPFR_RNDZ);
    default:
        return mpfr_fma(x, a, b, c, MPFR_RNDZ);
    }
}

/* One more bit marks an inexact result, so that rounding it again is as good as rounding once. */
static double by_mpfr(Op op, bk_dtype type, double a, double b, double c) {
    MPFR_DECL_INIT(first, DBL_MANT_DIG);
    MPFR_DECL_INIT(second, DBL_MANT_DIG);
    MPFR_DECL_INIT(third, DBL_MANT_DIG);
    MPFR_DECL_INIT(result, PRECISION);
    MPFR_DECL_INIT(marked, PRECISION + 1);
    mpfr_set_d(first, a, MPFR_RNDN);
    mpfr_set_d(second, b, MPFR_RNDN);
    mpfr_set_d(third, c, MPFR_RNDN);
    bool inexact = truncated(op, result, first, second, third);
    mpfr_set(marked, result, MPFR_RNDN);
    if (inexact)
        (mpfr_signbit(marked) ? mpfr_nextbelow : mpfr_nextabove)(marked);
    return rounded(type, marked);
}

static double sum(bk_dtype type, double a, double b) {
    return by_mpfr(OP_fma, type, a, 1, b);
}

static double product(bk_dtype type, double a, double b) {
    return by_mpfr(OP_fma, type, a, b, -0.0);
}

/* MPFR's least and greatest ignore a NaN and order the zeros, as Beck's fmin and fmax do. */
static double least(double a, double b) {
    return by_mpfr(OP_minimum, BK_F64, a, b, 0);
}

static double greatest(double a, double b) {
    return by_mpfr(OP_maximum, BK_F64, a, b, 0);
}

static double blend(bk_dtype type, double from, double to, double share) {
    return sum(type, from, product(type, sum(type, to, -from), share));
}

static double weighted(bk_dtype type, double a, double weight) {
    return isinf(a) && weight == 0 ? 0 : product(type, a, weight);
}

static double mix(bk_dtype type, double from, double to, double share) {
    double value = blend(type, from, to, share);
    if (!isfinite(value))
        value =
            product(type, 2, blend(type, product(type, from, 0.5), product(type, to, 0.5), share));
    if (isnan(value))
        value = sum(type, weighted(type, from, sum(type, 1, -share)), weighted(type, to, share));
    return value;
}

static double smoothstep(bk_dtype type, double low, double high, double a) {
    if (isinf(sum(type, high, -low))) {
        low = product(type, low, 0.5);
        high = product(type, high, 0.5);
        a = product(type, a, 0.5);
    }
    double share = by_mpfr(OP_div, type, sum(type, a, -low), sum(type, high, -low), 0);
    double t = least(greatest(share, 0), 1);
    return product(type, product(type, t, t), sum(type, 3, -2 * t));
}

static double floored_remainder(bk_dtype type, double a, double b) {
    double rest = fmod(a, b);
    return rest == 0 ? copysign(0, b) : signbit(rest) == signbit(b) ? rest : sum(type, rest, b);
}

/* Python's rule, which NumPy follows. */
static double floored_quotient(bk_dtype type, double a, double b) {
    if (b == 0)
        return a / b;
    double rest = fmod(a, b), nearly = by_mpfr(OP_div, type, sum(type, a, -rest), b, 0);
    if (rest != 0 && signbit(rest) != signbit(b))
        nearly = sum(type, nearly, -1);
    if (nearly == 0)
        return copysign(0, a / b);
    return floor(nearly) + (sum(type, nearly, -floor(nearly)) > 0.5);
}

bool comparison_oracle(Op op, long double a, long double b, bool *answer) {
    const int answers[EXACT_OP_COUNT] = {
        [OP_eq] = 1 + (a == b),
        [OP_isequal] = 1 + (a == b),
        [OP_ne] = 1 + (a != b),
        [OP_isnotequal] = 1 + (a != b),
        [OP_lt] = 1 + isless(a, b),
        [OP_isless] = 1 + isless(a, b),
        [OP_le] = 1 + islessequal(a, b),
        [OP_islessequal] = 1 + islessequal(a, b),
        [OP_gt] = 1 + isgreater(a, b),
        [OP_isgreater] = 1 + isgreater(a, b),
        [OP_ge] = 1 + isgreaterequal(a, b),
        [OP_isgreaterequal] = 1 + isgreaterequal(a, b),
        [OP_islessgreater] = 1 + islessgreater(a, b),
        [OP_isordered] = 1 + !isunordered(a, b),
        [OP_isunordered] = 1 + isunordered(a, b),
        [OP_isnan] = 1 + !!isnan(a),
        [OP_isinf] = 1 + !!isinf(a),
        [OP_isfinite] = 1 + !!isfinite(a),
    };
    *answer = answers[op] == 2;
    return answers[op] != 0;
}

static double part_of(Op op, bk_dtype type, double a, double b) {
    switch (op) {
    case OP_neg:
        return -a;
    case OP_abs:
    case OP_fabs:
        return fabs(a);
    case OP_sign:
        return isnan(a) ? 0 : copysign(a != 0, a);
    case OP_floor:
        return floor(a);
    case OP_ceil:
        return ceil(a);
    case OP_trunc:
        return trunc(a);
    case OP_round:
        return round(a);
    case OP_rint:
        return nearbyint(a);
    case OP_copysign:
        return copysign(a, isnan(b) ? 1 : b);
    case OP_nextafter:
        return type == BK_F32 ? nextafterf((float)a, (float)b) : nextafter(a, b);
    case OP_nan:
        return NAN;
    case OP_ldexp:
        return nearest_float(type, ldexpl(a, (int)b));
    case OP_ilogb:
        return isnan(a) ? INT32_MAX : fmin(fmax(logb(a), INT32_MIN), INT32_MAX);
    case OP_logb:
        return logb(a);
    case OP_isnormal:
        return type == BK_F32 ? isnormal((float)a) : isnormal(a);
    case OP_signbit:
        return !isnan(a) && signbit(a);
    default:
        fail_with("%s has no float oracle", op_infos[op].name);
    }
}

static double choice(Op op, bk_dtype type, double a, double b, double c) {
    bool sizes_differ = islessgreater(fabs(a), fabs(b));
    double smaller = fabs(a) < fabs(b) ? a : b, larger = fabs(a) < fabs(b) ? b : a;
    switch (op) {
    case OP_select:
        return a != 0 ? b : c;
    case OP_minimum:
        return isunordered(a, b) ? NAN : least(a, b);
    case OP_maximum:
        return isunordered(a, b) ? NAN : greatest(a, b);
    case OP_fmin:
        return least(a, b);
    case OP_fmax:
        return greatest(a, b);
    case OP_minmag:
        return sizes_differ ? smaller : least(a, b);
    case OP_maxmag:
        return sizes_differ ? larger : greatest(a, b);
    case OP_clamp:
        return least(greatest(a, b), c);
    case OP_step:
        return !(b < a);
    default:
        return part_of(op, type, a, b);
    }
}

double float_oracle(Op op, bk_dtype type, double a, double b, double c) {
    const long double half_turn = 3.14159265358979323846264338327950288L;
    bool answer = false;
    if (comparison_oracle(op, a, b, &answer))
        return answer;
    switch (op) {
    case OP_add:
        return sum(type, a, b);
    case OP_sub:
        return sum(type, a, -b);
    case OP_mul:
        return product(type, a, b);
    case OP_div:
    case OP_sqrt:
    case OP_fma:
        return by_mpfr(op, type, a, b, c);
    case OP_mad:
        return sum(type, product(type, a, b), c);
    case OP_floor_div:
        return floored_quotient(type, a, b);
    case OP_mod:
        return floored_remainder(type, a, b);
    case OP_fdim:
        return type == BK_F32 ? fdimf((float)a, (float)b) : fdim(a, b);
    case OP_mix:
        return mix(type, a, b, c);
    case OP_smoothstep:
        return smoothstep(type, a, b, c);
    case OP_degrees:
        return product(type, a, nearest_float(type, 180 / half_turn));
    case OP_radians:
        return product(type, a, nearest_float(type, half_turn / 180));
    default:
        return choice(op, type, a, b, c);
    }
}
