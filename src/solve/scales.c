#include "solve/scales.h"

#include <float.h>
#include <math.h>

#include "solve/checks.h"

enum {
    CLASS_RATIO = 16,   /* of the roots in a class, so 256 of the diagonal */
    NOISE_EPSILONS = 8, /* of a row's terms: what rounding alone can leave of its residual */
    /* Rows of one scale get a second look only if |b - Ax| flatters them by more than this. */
    FLATTERY = 4096,
    PENALTY_RATIO = 256, /* by which a held row's own term outweighs the others */
    DOUBT = 16,          /* tolerances of a soft force, past which a stiff row's may matter */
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
    bk_array couplings = bk_abs(bk_sub(b, bk_mul(*scales->matrix->diagonal, x)));
    bk_array verdict = bk_ge(bk_max(couplings), bk_div(bk_max(bk_abs(b)), FLATTERY));
    if (scales_differ(scales)) {
        bk_array forces = bk_add(bk_abs(residual), bk_mul(couplings, epsilon_of(bk_dtype_of(x))));
        bk_array is_softest = bk_lt(scales->roots, CLASS_RATIO * scales->least);
        bk_array soft_force = bk_max(bk_select(is_softest, couplings, 0));
        verdict = bk_and(bk_all(bk_le(forces, bk_mul(couplings, CLASS_RATIO * tolerance))),
                         bk_le(bk_max(forces), bk_mul(soft_force, DOUBT * tolerance)));
    }
    bool is_sound = bk_true(verdict);
    bk_discard(scope);
    return is_sound;
}

/* The lengths of two vectors over the rows whose roots are at most `top`, and above the next's. */
typedef struct {
    double top, next_top;
    double part, whole;
} Class;

static Class measure_class(const Scales *scales, double top, bk_array parts, bk_array wholes) {
    bk_scope scope = bk_enter(bk_context_of(parts));
    bk_array is_lower = bk_le(scales->roots, top / CLASS_RATIO);
    bk_array is_member = bk_and(bk_le(scales->roots, top), bk_not(is_lower));
    bk_array part = bk_norm(bk_select(is_member, parts, 0));
    bk_array whole = bk_norm(bk_select(is_member, wholes, 0));
    bk_array next = bk_max(bk_select(is_lower, scales->roots, 0));
    bk_eval(parts, wholes);
    bk_eval(part, whole, next);
    Class class = {top, bk_value(next), bk_value(part), bk_value(whole)};
    bk_discard(scope);
    return class;
}

/* The residual with a random stand-in for what rounding hides of it. Held rows pass on neither. */
static bk_array doubtful_forces(bk_key key, bk_array residual, bk_array sizes, bk_array couplings) {
    bk_dtype dtype = bk_dtype_of(sizes);
    bk_array draws = bk_normal(bk_context_of(sizes), key, dtype, bk_shape_of(sizes));
    double rounding = epsilon_of(dtype) / NOISE_EPSILONS;
    bk_array forces = bk_add(residual, bk_mul(bk_mul(draws, rounding), sizes));
    return bk_select(bk_gt(couplings, bk_div(sizes, PENALTY_RATIO)), forces, 0);
}

Shortfall shortfall_of(const Scales *scales, bk_array b, bk_array x, bk_array residual,
                       double tolerance, bk_key key) {
    Shortfall shortfall = {.reference = INFINITY};
    if (hides_nothing(scales, b, x, residual, tolerance))
        return shortfall;
    bk_scope scope = bk_enter(bk_context_of(x));
    Terms terms = probe_terms(scales->matrix, x);
    bk_array roots = scales->roots, couplings = bk_div(terms.couplings, roots);
    bk_array sizes = shortfall.sizes = row_sizes(roots, b, x, terms.all);
    residual = bk_div(residual, roots);
    double noise = NOISE_EPSILONS * epsilon_of(bk_dtype_of(x)), least_force = INFINITY;
    tolerance = fmax(scales_differ(scales) ? tolerance : FLATTERY * tolerance, noise);
    bk_array is_unsolved = bk_gt(bk_abs(residual), bk_mul(sizes, tolerance));
    bk_array errors = bk_select(is_unsolved, residual, 0);
    bk_array references = bk_select(is_unsolved, sizes, couplings);
    for (Class class = {.next_top = scales->greatest}; class.next_top > 0;) {
        class = measure_class(scales, class.next_top, errors, references);
        if (class.part > tolerance * class.whole) {
            shortfall.error = fmax(shortfall.error, class.part / class.whole);
            shortfall.reference = fmin(shortfall.reference, class.whole);
        }
        if (class.whole > 0 && class.top < scales->greatest)
            least_force = fmin(least_force, class.whole * class.top);
    }
    shortfall.residual = shortfall.error > 0
                             ? bk_select(bk_gt(bk_abs(residual), bk_mul(sizes, noise)), residual, 0)
                             : doubtful_forces(key, residual, sizes, couplings);
    shortfall.is_in_doubt =
        shortfall.error == 0 && isfinite(least_force) &&
        bk_value(bk_norm(bk_mul(shortfall.residual, roots))) > DOUBT * tolerance * least_force;
    if (shortfall.is_in_doubt)
        shortfall.reference = DOUBT * least_force / scales->greatest;
    bk_leave(scope, shortfall.residual, shortfall.sizes);
    return shortfall;
}

double drift_of(const Scales *scales, bk_array sizes, bk_array before, bk_array after) {
    bk_scope scope = bk_enter(bk_context_of(sizes));
    bk_array moves = bk_mul(bk_sub(after, before), scales->roots);
    double drift = 0;
    for (Class class = {.next_top = scales->greatest}; class.next_top > 0;) {
        class = measure_class(scales, class.next_top, moves, sizes);
        drift = fmax(drift, class.part / class.whole);
    }
    bk_discard(scope);
    return drift;
}
