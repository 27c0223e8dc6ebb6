/* Reductions. Floating-point results follow one fixed order, set by the index alone. */
#ifndef BECK_REDUCE_H
#define BECK_REDUCE_H

#include "beck/types.h"

/* What a reduction computes. */
typedef enum bk_reduction {
    BK_SUM, /* of bool and signed integers i64, of unsigned ones u64; likewise the product */
    BK_PRODUCT,
    BK_MIN, /* NaN wins; an error over no elements */
    BK_MAX,
    BK_ARGMIN, /* i64: the first NaN, else the first of the ties, row-major over the reduced axes */
    BK_ARGMAX,
    BK_ANY,
    BK_EVERY,
    BK_MEAN,     /* this and the rest give f64 for integers */
    BK_VARIANCE, /* the mean squared distance from the mean */
    BK_NORM,     /* Euclidean */
    BK_STD       /* the root of the variance */
} bk_reduction;

/* Reduces over the listed axes, or over all of them if `axes` is NULL. With `keep_axes` they stay,
 * at extent 1, so that the result broadcasts against `x`. */
BK_API bk_array bk_reduce_at(const char *site, bk_reduction reduction, bk_array x, bool keep_axes,
                             int count, const int *axes);
#define bk_reduce(reduction, x, ...) \
    bk_reduce_at(BK_HERE, reduction, x, false, BK_LIST(int, __VA_ARGS__))
#define bk_reduce_keeping(reduction, x, ...) \
    bk_reduce_at(BK_HERE, reduction, x, true, BK_LIST(int, __VA_ARGS__))
#define bk_reduce_all(reduction, x) bk_reduce_at(BK_HERE, reduction, x, false, 0, NULL)

/* bk_sum(x) reduces every axis, and bk_sum(x, 0, 2) the listed ones. Likewise the others. */
#define bk_sum(...) BK_REDUCE(BK_SUM, __VA_ARGS__)
#define bk_product(...) BK_REDUCE(BK_PRODUCT, __VA_ARGS__)
#define bk_min(...) BK_REDUCE(BK_MIN, __VA_ARGS__)
#define bk_max(...) BK_REDUCE(BK_MAX, __VA_ARGS__)
#define bk_argmin(...) BK_REDUCE(BK_ARGMIN, __VA_ARGS__)
#define bk_argmax(...) BK_REDUCE(BK_ARGMAX, __VA_ARGS__)
#define bk_any(...) BK_REDUCE(BK_ANY, __VA_ARGS__)
#define bk_all(...) BK_REDUCE(BK_EVERY, __VA_ARGS__)
#define bk_mean(...) BK_REDUCE(BK_MEAN, __VA_ARGS__)
#define bk_variance(...) BK_REDUCE(BK_VARIANCE, __VA_ARGS__)
#define bk_std(...) BK_REDUCE(BK_STD, __VA_ARGS__)
#define bk_norm(...) BK_REDUCE(BK_NORM, __VA_ARGS__)

#define BK_REDUCE(reduction, ...)                                                                 \
    BK_REDUCE_FORM(__VA_ARGS__, bk_reduce, bk_reduce, bk_reduce, bk_reduce, bk_reduce, bk_reduce, \
                   bk_reduce, bk_reduce, bk_reduce_all, 0)                                        \
    (reduction, __VA_ARGS__)
#define BK_REDUCE_FORM(x, a, b, c, d, e, f, g, h, form, ...) form

#endif
