#include "solve/scales.h"

#include <float.h>
#include <math.h>

#include "solve/checks.h"

enum {
    CLASS_RATIO = 16,   /* of the roots in a class, so 256 of the diagonal */
    NOISE_EPSILONS = 8, /* of a row's terms: what rounding alone can leave of its residual */
    PROBES = 3,
    MAX_SWEEPS = 16 /* each halves the logarithm of the spread */
};

static double least_normal_of(bk_dtype dtype) {
    return dtype == BK_F32 ? FLT_MIN : DBL_MIN;
}

/* Roughly |A||x|, and the same without the diagonal. */
typedef struct {
    bk_array all, couplings;
} Terms;

/* Random weights seldom cancel. A probe applies A to two random halves of x, so that one of them
 * shows each row without its own unknown. */
static Terms probe_terms(const bk_operator *matrix, bk_array x) {
    bk_context cx = bk_context_of(x);
    bk_scope scope = bk_enter(cx);
    Terms terms = {bk_zeros_like(x), bk_zeros_like(x)};
    bk_eval(x, terms.all, terms.couplings);
    for (uint64_t probe = 0; probe < PROBES; probe++) {
        bk_array weights = bk_normal(cx, bk_seed(probe), bk_dtype_of(x), bk_shape_of(x));
        bk_array is_first =
            bk_gt(bk_uniform(cx, bk_seed(PROBES + probe), BK_F32, bk_shape_of(x)), 0.5);
        bk_array weighted = bk_mul(x, weights);
        bk_array first = bk_abs(matrix->apply(bk_select(is_first, weighted, 0), matrix->user));
        bk_array second = bk_abs(matrix->apply(bk_select(is_first, 0, weighted), matrix->user));
        terms.all = bk_fmax(terms.all, bk_add(first, second));
        terms.couplings = bk_fmax(terms.couplings, bk_select(is_first, second, first));
        bk_eval(terms.all, terms.couplings);
        bk_keep(scope, terms.all, terms.couplings);
    }
    bk_leave(scope, terms.all, terms.couplings);
    return terms;
}

/* A size of 0 says nothing: the operator ignores that row, as it may a boundary's. */
static Scales with_range(const bk_operator *matrix, bk_array squares) {
    bk_array roots = bk_sqrt(squares);
    bk_array least = bk_min(bk_select(bk_gt(roots, 0), roots, INFINITY)), greatest = bk_max(roots);
    bk_eval(roots, least, greatest);
    return (Scales){matrix, roots, bk_value(least), bk_value(greatest)};
}

static bool scales_differ(const Scales *scales) {
    return scales->greatest >= CLASS_RATIO * scales->least;
}

/* Ruiz's equilibration, with probes for the rows' norms. A definite matrix whose rows all have a
 * norm near 1 has such a diagonal too. */
static bk_array estimate_diagonal(const bk_operator *matrix, bk_array b) {
    bk_scope scope = bk_enter(bk_context_of(b));
    bk_array roots = bk_ones_like(b);
    for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        bk_array norms = probe_terms(matrix, bk_div(1, roots)).all;
        Scales rows = with_range(matrix, bk_div(norms, roots));
        if (!isfinite(rows.least) || !isfinite(rows.greatest))
            break;
        bool is_even = !scales_differ(&rows);
        bk_array is_known = bk_gt(rows.roots, 0);
        roots = bk_mul(roots, bk_select(is_even ? bk_zeros_like(is_known) : is_known, rows.roots,
                                        rows.greatest));
        bk_keep(scope, roots);
        if (is_even)
            break;
    }
    return bk_leave(scope, bk_mul(roots, roots));
}

Scales scales_of(const bk_operator *matrix, bk_array b) {
    return with_range(matrix, matrix->diagonal ? *matrix->diagonal : estimate_diagonal(matrix, b));
}

bool scales_are_extreme(const Scales *scales) {
    double limit = pow(least_normal_of(bk_dtype_of(scales->roots)), 1.0 / 6);
    return scales->least < limit || scales->greatest > 1 / limit;
}

/* |A||x| + |b|, roughly, and equilibrated. What has underflowed is not missing, so a solution may
 * decay to nothing. */
static bk_array row_sizes(bk_array roots, bk_array b, bk_array x, bk_array terms) {
    double tiny = least_normal_of(bk_dtype_of(x));
    return bk_fmax(bk_mul(bk_add(bk_abs(x), tiny), roots),
                   bk_div(bk_add(bk_fmax(terms, bk_abs(b)), tiny), roots));
}

/* One kernel settles most solves, since b - Dx is what a row's couplings add up to. */
static bool hides_nothing(const Scales *scales, bk_array b, bk_array x, bk_array residual,
                          double tolerance) {
    if (!scales->matrix->diagonal)
        return false;
    bk_scope scope = bk_enter(bk_context_of(x));
    bk_array couplings =
        bk_mul(bk_abs(bk_sub(b, bk_mul(*scales->matrix->diagonal, x))), CLASS_RATIO);
    bool is_sound = bk_true(scales_differ(scales)
                                ? bk_all(bk_le(bk_abs(residual), bk_mul(couplings, tolerance)))
                                : bk_ge(bk_max(couplings), bk_max(bk_abs(b))));
    bk_discard(scope);
    return is_sound;
}

Shortfall shortfall_of(const Scales *scales, bk_array b, bk_array x, bk_array residual,
                       double tolerance) {
    if (hides_nothing(scales, b, x, residual, tolerance))
        return (Shortfall){0};
    bk_scope scope = bk_enter(bk_context_of(x));
    Terms terms = probe_terms(scales->matrix, x);
    bk_array roots = scales->roots, sizes = row_sizes(roots, b, x, terms.all);
    residual = bk_div(residual, roots);
    double noise = NOISE_EPSILONS * epsilon_of(bk_dtype_of(x));
    bk_array is_unsolved = bk_gt(bk_abs(residual), bk_mul(sizes, fmax(tolerance, noise)));
    bk_array errors = bk_select(is_unsolved, residual, 0);
    bk_array references = bk_select(is_unsolved, sizes, bk_div(terms.couplings, roots));
    Shortfall shortfall = {0, INFINITY,
                           bk_select(bk_gt(bk_abs(residual), bk_mul(sizes, noise)), residual, 0)};
    bk_eval(errors, references, shortfall.residual);
    for (double high = scales->greatest; high > 0;) {
        bk_array is_lower = bk_le(roots, high / CLASS_RATIO);
        bk_array is_member = bk_and(bk_le(roots, high), bk_not(is_lower));
        bk_array left = bk_norm(bk_select(is_member, errors, 0));
        bk_array whole = bk_norm(bk_select(is_member, references, 0));
        bk_array next = bk_max(bk_select(is_lower, roots, 0));
        bk_eval(left, whole, next);
        double reference = bk_value(whole), error = bk_value(left) / reference;
        if (error > tolerance) {
            shortfall.error = fmax(shortfall.error, error);
            shortfall.reference = fmin(shortfall.reference, reference);
        }
        high = bk_value(next);
        bk_keep(scope, errors, references, shortfall.residual);
    }
    bk_leave(scope, shortfall.residual);
    return shortfall;
}
