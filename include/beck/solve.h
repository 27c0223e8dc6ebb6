/* Conjugate gradient, for symmetric positive definite systems of f64 or f32. */
#ifndef BECK_SOLVE_H
#define BECK_SOLVE_H

#include "beck/types.h"

/* Jacobi divides by the matrix's diagonal. */
typedef enum bk_preconditioner { BK_PRECONDITION_NONE, BK_PRECONDITION_JACOBI } bk_preconditioner;

/* The state after an iteration. */
typedef struct bk_cg_progress {
    int64_t iteration; /* from 1 */
    double residual;   /* the recurrence's estimate of |b - Ax| / |b|, or of hidden rows' error */
    bk_array x;        /* a vector that lasts until the monitor returns; free unless it is used */
} bk_cg_progress;

/* Start from bk_cg_defaults(). */
typedef struct bk_cg_options {
    double tolerance;       /* for |b - Ax| / |b|, and rows that it hides. 0 runs to the limit */
    int64_t max_iterations; /* negative for the default: 100 an unknown, and at least 1000 */
    bk_preconditioner preconditioner;
    const bk_array *guess; /* where to start, or NULL for zeros */
    /* Called after each iteration unless NULL. Returning false ends the solve. */
    bool (*monitor)(const bk_cg_progress *progress, void *user);
    void *user;
} bk_cg_options;

/* A tolerance of 1e-8, the default limit, Jacobi and a start from zero. */
BK_API bk_cg_options bk_cg_defaults(void);

/* Why a solve ended. */
typedef enum bk_cg_outcome {
    BK_CG_FAILED, /* the context holds the error */
    BK_CG_CONVERGED,
    BK_CG_AT_LIMIT,
    BK_CG_STALLED, /* rounding keeps the residual above the tolerance */
    BK_CG_STOPPED  /* by the monitor */
} bk_cg_outcome;

/* How far a solve got. */
typedef struct bk_cg_result {
    bk_cg_outcome outcome;
    bool converged; /* whether the outcome is BK_CG_CONVERGED */
    int64_t iterations;
    double residual; /* |b - Ax| / |b|, computed afresh from the x returned; 0 if b is */
} bk_cg_result;

/*
 * Solves Ax = b for a dense or sparse matrix. `b` is a vector, a column or a row, and x has its
 * shape. A matrix that is not square, finite, symmetric or positive definite is an error.
 * `options` may be NULL. So may `result`, and then a solve that falls short is an error too.
 */
BK_API bk_array bk_cg(bk_array matrix, bk_array b, const bk_cg_options *options,
                      bk_cg_result *result);

/* A matrix known by its action, and trusted to be symmetric. */
typedef struct bk_operator {
    /* Returns A times the vector `x`. The arrays it makes are released for it. */
    bk_array (*apply)(bk_array x, void *user);
    void *user;
    const bk_array *diagonal; /* for Jacobi and the rows' scales. If NULL, products reveal those */
    /* `apply` could be a callback of bk_while, and so need not be called for each iteration. */
    bool is_traceable;
} bk_operator;

/* The same for an operator. The type is f32 if that of `b` is, and otherwise f64. */
BK_API bk_array bk_cg_operator(const bk_operator *matrix, bk_array b, const bk_cg_options *options,
                               bk_cg_result *result);

#endif
