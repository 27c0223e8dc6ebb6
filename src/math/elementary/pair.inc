/*
 * Numbers of twice the precision, as unevaluated sums. Results are not renormalised, so when one
 * overflows, its `hi` is the right infinity and only its `lo` is spoilt.
 */
typedef struct {
    T hi, lo;
} PAIR;

FN PAIR M(pair)(T hi, T lo) {
    PAIR pair = {hi, lo};
    return pair;
}

FN PAIR M(pair_select)(flag condition, PAIR a, PAIR b) {
    return M(pair)(M(select)(condition, a.hi, b.hi), M(select)(condition, a.lo, b.lo));
}

FN PAIR M(pair_neg)(PAIR a) {
    return M(pair)(M(neg)(a.hi), M(neg)(a.lo));
}

/* Needs a to be a multiple of the last place of b, as it is if it is the larger. */
FN PAIR M(ordered_sum)(T a, T b) {
    T sum = a + b;
    return M(pair)(sum, (a - sum) + b);
}

FN PAIR M(exact_sum)(T a, T b) {
    T sum = a + b;
    T b_share = sum - a;
    return M(pair)(sum, (a - (sum - b_share)) + (b - b_share));
}

FN PAIR M(exact_product)(T a, T b) {
    T product = M(mul)(a, b);
    return M(pair)(product, M(fma)(a, b, -product));
}

/* a * b + c, for a product under half of c. */
FN PAIR M(ordered_fma)(T a, T b, T c) {
    T sum = M(fma)(a, b, c);
    return M(pair)(sum, M(fma)(a, b, c - sum));
}

FN PAIR M(pair_add)(PAIR a, PAIR b) {
    PAIR sum = M(exact_sum)(a.hi, b.hi);
    return M(pair)(sum.hi, sum.lo + (a.lo + b.lo));
}

FN PAIR M(pair_times)(PAIR a, T b) {
    PAIR product = M(exact_product)(a.hi, b);
    return M(pair)(product.hi, M(fma)(a.lo, b, product.lo));
}

FN PAIR M(pair_mul)(PAIR a, PAIR b) {
    PAIR product = M(pair_times)(a, b.hi);
    return M(pair)(product.hi, M(fma)(a.hi, b.lo, product.lo));
}

FN PAIR M(pair_div)(PAIR a, PAIR b) {
    T quotient = a.hi / b.hi;
    T residue = M(fma)(-quotient, b.lo, M(fma)(-quotient, b.hi, a.hi) + a.lo);
    return M(pair)(quotient, residue / b.hi);
}

/* The rest serves every family. */

/* These two let a NaN a through. */
FN T M(at_most)(T a, T limit) {
    return M(select)(a > limit, limit, a);
}

FN T M(at_least)(T a, T limit) {
    return M(select)(a < limit, limit, a);
}

/* Negates a if the top bit of `word` is set. */
FN T M(flip_sign)(T a, WORD word) {
    return HW(from_bits)(HW(bits)(a) ^ (word & SIGN_BIT));
}

/* For a whole a. */
FN flag M(is_odd)(T a) {
    T half_of_a = M(mul)(a, K(0.5));
    return M(rint)(half_of_a) != half_of_a;
}
