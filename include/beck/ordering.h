/* Operations that follow the order of an axis, or put it in order: scans, sorts and quantiles. */
#ifndef BECK_ORDERING_H
#define BECK_ORDERING_H

#include "beck/reduce.h"
#include "beck/types.h"
#include "beck/views.h"

/* Running results along an axis, typed as the reductions are: a sum of i32 is i64. */
#define bk_cumsum(x, axis) bk_scan(BK_SUM, x, axis)
#define bk_cumprod(x, axis) bk_scan(BK_PRODUCT, x, axis)
#define bk_cummin(x, axis) bk_scan(BK_MIN, x, axis)
#define bk_cummax(x, axis) bk_scan(BK_MAX, x, axis)

/* Element i reduces elements 0 to i, by one of the four reductions above. An exclusive scan stops
 * before i, so it starts with 0, 1, or the greatest or least value of the type. */
#define bk_scan(reduction, x, axis) bk_scan_at(BK_HERE, reduction, x, axis, false)
#define bk_exclusive_scan(reduction, x, axis) bk_scan_at(BK_HERE, reduction, x, axis, true)
BK_API bk_array bk_scan_at(const char *site, bk_reduction reduction, bk_array x, int axis,
                           bool exclusive);

/* In either direction equal elements keep their order, -0 equals +0, and NaN comes last. */
typedef enum bk_direction { BK_ASCENDING, BK_DESCENDING } bk_direction;

/* Sorts along an axis. */
#define bk_sort(x, axis) bk_sort_with(x, axis, BK_ASCENDING)
#define bk_sort_with(x, axis, direction) bk_sort_at(BK_HERE, x, axis, direction)
BK_API bk_array bk_sort_at(const char *site, bk_array x, int axis, bk_direction direction);

/* The i64 positions along the axis from which the sorted elements come. */
#define bk_argsort(x, axis) bk_argsort_with(x, axis, BK_ASCENDING)
#define bk_argsort_with(x, axis, direction) bk_argsort_at(BK_HERE, x, axis, direction)
BK_API bk_array bk_argsort_at(const char *site, bk_array x, int axis, bk_direction direction);

/*
 * NumPy's `quantile` by the linear method, in f32 for f32 and else in f64. `q` is a number from 0
 * to 1, or an array of them, whose axes then come first in the result. A NaN along the axis gives
 * NaN, and so does an element of an array `q` that is out of range.
 */
#define bk_quantile(x, q, axis) bk_quantile_at(BK_HERE, x, BK_OPERAND_REF(q), axis)
#define bk_median(x, axis) bk_quantile(x, 0.5, axis)
BK_API bk_array bk_quantile_at(const char *site, bk_array x, const bk_operand *q, int axis);

#endif
