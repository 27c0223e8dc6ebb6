/*
 * Ops on numbers that the common type cannot hold: it is a float, or too narrow for a scalar. A
 * comparison or a bound needs only the operands' order, so they give way to others in that order.
 */
#include "api/ops/mixed_types.h"

#include <float.h>
#include <math.h>

#include "api/ops/build.h"
#include "base/dtype.h"
#include "graph/promotion.h"

typedef enum { BELOW = -1, WITHIN, ABOVE } Side;

static bool is_whole_array(const Term *term) {
    return !term_is_scalar(term) && !dtype_is_float(term->node->dtype);
}

/* Where an integer scalar lies, against a type that is not a float. Other terms are within. */
static Side side_of(const Term *term, bk_dtype type) {
    if (!term_is_scalar(term) || term->scalar.kind == BK_OPERAND_BOOL ||
        integer_fits(term->scalar, type))
        return WITHIN;
    return term->scalar.kind == BK_OPERAND_SIGNED && term->scalar.as.i < 0 ? BELOW : ABOVE;
}

/* The op with `a` as its operand number `place`, and `b` as the other. */
static Node *apply_placed(Call *call, Op op, int place, Term a, Term b) {
    return build_apply(call, op, place == 0 ? (Term[]){a, b} : (Term[]){b, a});
}

static Node *compare_with_outlier(Call *call, Op op, int place, Node *x, Side side) {
    Node *inner = side == ABOVE ? APPLY(call, minimum, x, 0) : APPLY(call, maximum, x, 1);
    return apply_placed(call, op, place, TERM(inner), TERM(side == ABOVE ? 1 : 0));
}

static Node *compare_with_u64(Call *call, Op op, int place, Node *x, Node *other) {
    Node *raised = build_cast(call, APPLY(call, maximum, x, 0), BK_U64);
    other = APPLY(call, select, APPLY(call, lt, x, 0), 1, other);
    return apply_placed(call, op, place, TERM(raised), TERM(other));
}

/* Rounding keeps the order or makes a tie, and a float that ties converts back exactly, provided
 * that the greatest integers do not round up out of their type. */
static Node *compare_with_float(Call *call, Op op, int place, Node *x, Node *other) {
    if (call_failed(call))
        return NULL;
    int digits = dtype_digits(x->dtype);
    double highest = ldexp(1, digits) - ldexp(1, digits - dtype_digits(other->dtype));
    Node *rounded = APPLY(call, minimum, build_cast(call, x, other->dtype), highest);
    Node *if_tied = apply_placed(call, op, place, TERM(x), TERM(build_cast(call, other, x->dtype)));
    Node *otherwise = apply_placed(call, op, place, TERM(rounded), TERM(other));
    return APPLY(call, select, APPLY(call, eq, rounded, other), if_tied, otherwise);
}

/* For a number between two adjacent floats, as operand number `place`. No float equals it, and in
 * each of the other comparisons one of the two does for it. */
static double neighbour_for(Op op, int place, double a, double b) {
    if (op == OP_eq || op == OP_ne)
        return NAN;
    return (op == OP_lt || op == OP_ge) == (place == 1) ? fmax(a, b) : fmin(a, b);
}

double comparable_float(Op op, int place, Wide whole, bk_dtype type) {
    double near = type == BK_F32 ? (float)whole : (double)whole;
    if (near < 0x1p127 && (Wide)near == whole)
        return near;
    float side = near < 0x1p127 && (Wide)near < whole ? INFINITY : -INFINITY;
    return neighbour_for(op, place, near,
                         type == BK_F32 ? nextafterf((float)near, side) : nextafter(near, side));
}

/* A float scalar is rounded to the type, so that f32(0.1) equals 0.1, but not to 0 or infinity. */
static Term comparable_scalar(Op op, int place, const Term *term, bk_dtype type) {
    Wide whole;
    bool is_whole = wide_of_whole(term->scalar, &whole);
    if (term->scalar.kind != BK_OPERAND_FLOAT)
        return TERM(comparable_float(op, place, whole, type));
    double size = fabs(term->scalar.as.f), sign = copysign(1, term->scalar.as.f);
    if (type == BK_F32 && size >= 0x1.ffffffp127 && isfinite(size))
        return TERM(neighbour_for(op, place, sign * FLT_MAX, sign * INFINITY));
    if (type == BK_F32 && size <= 0x1p-150 && !is_whole)
        return TERM(neighbour_for(op, place, 0, sign * 0x1p-149));
    return *term;
}

static Node *build_comparison(Call *call, Op op, const Term *terms) {
    for (int place = 0; place < 2; place++) {
        if (term_is_scalar(&terms[place]))
            continue;
        Node *x = terms[place].node;
        const Term *other = &terms[1 - place];
        if (dtype_is_float(x->dtype)) {
            if (!term_is_scalar(other))
                continue;
            return apply_placed(call, op, place, TERM(x),
                                comparable_scalar(op, 1 - place, other, x->dtype));
        }
        bk_dtype type = common_type(2, terms);
        if (!dtype_is_float(type)) {
            Side side = side_of(other, type);
            if (side != WITHIN)
                return compare_with_outlier(call, op, place, x, side);
        } else if (is_whole_array(other)) {
            if (dtype_is_signed(x->dtype))
                return compare_with_u64(call, op, place, x, other->node);
        } else if (dtype_digits(x->dtype) > dtype_digits(type) &&
                   !(term_is_scalar(other) && fabs(other->scalar.as.f) < 0x1p53)) {
            return compare_with_float(call, op, place, x, build_term(call, *other, type));
        }
    }
    return build_apply(call, op, terms);
}

/* A bound that is beyond the type on this side becomes the type's own. */
static Term loosen(const Term *bound, bk_dtype type, Side side) {
    if (dtype_is_float(type) || side_of(bound, type) != side)
        return *bound;
    uint64_t highest = dtype_highest(type);
    return side == ABOVE ? TERM(highest) : TERM(dtype_is_signed(type) ? -(int64_t)highest - 1 : 0);
}

static Node *build_extreme(Call *call, Op op, const Term *terms) {
    bk_dtype type = common_type(2, terms);
    Side side = op == OP_minimum ? ABOVE : BELOW;
    return build_apply(call, op,
                       (Term[]){loosen(&terms[0], type, side), loosen(&terms[1], type, side)});
}

static Node *build_clamp(Call *call, const Term *terms) {
    bk_dtype type = common_type(3, terms);
    promote_for_domain(DOMAIN_NUMBERS, &type);
    return APPLY(call, clamp, terms[0], loosen(&terms[1], type, BELOW),
                 loosen(&terms[2], type, ABOVE));
}

Node *build_narrow_exponent(Call *call, Node *n) {
    Node *near = APPLY(call, clamp, n, dtype_is_signed(n->dtype) ? INT32_MIN : 0, INT32_MAX);
    Node *parity_lost = APPLY(call, bit_and, APPLY(call, bit_xor, near, n), 1);
    return build_cast(call, APPLY(call, bit_xor, near, parity_lost), BK_I32);
}

/* Of two u64, for the nearest quotient or the even one of two. */
static Node *nearest_remainder(Call *call, Node *a, Node *b) {
    Node *over = APPLY(call, rem, a, b), *under = APPLY(call, sub, b, over);
    Node *is_odd = APPLY(call, bit_and, APPLY(call, div, a, b), 1);
    Node *rounds_up = APPLY(call, gt, APPLY(call, add, over, is_odd), under);
    return APPLY(call, select, rounds_up, APPLY(call, neg, build_cast(call, under, BK_F64)),
                 build_cast(call, over, BK_F64));
}

static Node *build_magnitude(Call *call, Node *x) {
    return build_cast(call, APPLY(call, abs, x), BK_U64);
}

/* Of integers they are floats too, but rounding the operands first would change all
 * their digits. */
static Node *build_remainder(Call *call, Op op, const Term *terms) {
    bk_dtype type = common_type(2, terms);
    if (dtype_is_float(type) || dtype_digits(type) < dtype_digits(BK_F64) ||
        side_of(&terms[0], type) != WITHIN || side_of(&terms[1], type) != WITHIN)
        return build_apply(call, op, terms);
    Node *a = build_term(call, terms[0], type), *b = build_term(call, terms[1], type);
    if (op == OP_fmod)
        return APPLY(call, select, b, APPLY(call, copysign, APPLY(call, rem, a, b), a), NAN);
    Node *rest = nearest_remainder(call, build_magnitude(call, a), build_magnitude(call, b));
    return APPLY(call, select, b, APPLY(call, mul, rest, APPLY(call, copysign, 1, a)), NAN);
}

Node *build_apply_exactly(Call *call, Op op, const Term *terms) {
    if (call_failed(call))
        return NULL;
    switch (op) {
    case OP_minimum:
    case OP_maximum:
        return build_extreme(call, op, terms);
    case OP_clamp:
        return build_clamp(call, terms);
    case OP_fmod:
    case OP_remainder:
        return build_remainder(call, op, terms);
    default:
        return op_is_comparison(op) ? build_comparison(call, op, terms)
                                    : build_apply(call, op, terms);
    }
}
