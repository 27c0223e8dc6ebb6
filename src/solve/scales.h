/*
 * Systems whose rows differ in scale. In |b - Ax| a few huge rows hide all the others, so rows
 * with like diagonal entries form a class, and each class must be solved by itself.
 */
#pragma once

#include "beck/beck.h"

typedef struct {
    const bk_operator *matrix;
    bk_array roots; /* of the diagonal. Dividing rows and columns by them equilibrates the matrix */
    double least, greatest; /* of the roots */
} Scales;

/* `b` gives the type and length. Without a diagonal, the matrix's action gives an estimate. */
Scales scales_of(const bk_operator *matrix, bk_array b);

/* Whether the inner products of the system as it stands could overflow or vanish. */
bool scales_are_extreme(const Scales *scales);

/* What is left to solve, class by class. Arrays and lengths are those of the
 * equilibrated system. */
typedef struct {
    double error;     /* the greatest backward error that is too large, or 0 */
    double reference; /* the length that the tolerance should be a share of */
    /* With no such error, stiff rows may still hold forces that would matter to soft ones. Whether
     * they move x, as they do an inclusion that floats, only solving for them shows. */
    bool is_in_doubt;
    bk_array residual; /* what to solve for, in either case */
    bk_array sizes;    /* of each row's terms */
} Shortfall;

/* A class's backward error is the length of its unsolved rows' residuals over that of its terms. A
 * solved row adds only those off the diagonal, since a penalty makes the other as large as it
 * likes. Each call needs a new key, or x could move to where it cancels the draws. */
Shortfall shortfall_of(const Scales *scales, bk_array b, bk_array x, bk_array residual,
                       double tolerance, bk_key key);

/* The greatest share of a class's `sizes` by which x has moved. */
double drift_of(const Scales *scales, bk_array sizes, bk_array before, bk_array after);
