/*
 * Conjugate gradient as ordinary array code.
 *
 * The recurrence's residual drifts from the true one, so a solve is a series of rounds: each takes
 * the true residual r and solves A d = r for a correction. The first round is textbook CG, and is
 * usually the only one. If |b - Ax| hides rows that are not solved (scales.h), further rounds work
 * on the equilibrated system.
 */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "beck/beck.h"
#include "solve/checks.h"
#include "solve/scales.h"

/* Rounds in a row that may fail to lower the residual by a tenth. */
enum { FRUITLESS_ROUNDS = 4 };
/* A later round aims this far below the tolerance, since rounding will spoil its result too. One
 * for hidden rows aims lower, since a backward error is the laxer measure. */
enum { MARGIN = 4, HIDDEN_MARGIN = 16 };

/* A vector as `scaled` times 2^exponent, so that its squares neither overflow nor vanish. */
typedef struct {
    bk_array scaled;
    int exponent;
    double length; /* of `scaled`; NaN unless the vector is finite */
} Measured;

typedef struct {
    bk_context cx;
    bk_dtype dtype;
    const bk_operator *given;
    bk_operator matrix; /* the same, with checked products and a diagonal of the solver's type */
    bk_cg_options options;
    bk_array inverse_diagonal;
    Scales scales;
    bool has_scales;
    bool is_equilibrated; /* rounds solve the scaled system, which is Jacobi by another way */
    bk_array b;
    Measured measured_b;
    int64_t iterations;
    bool stopped;
    bool has_broken_down; /* in a round for hidden rows, where rounding is the likely cause */
    double hidden_error;  /* of rows that |b - Ax| does not show, or 0 */
} Solver;

static bool failed(const Solver *solver) {
    return bk_check(solver->cx) != BK_OK;
}

static bk_array multiply(bk_array x, void *user) {
    const Solver *solver = user;
    bk_array product = solver->given->apply(x, solver->given->user);
    if (bk_rank(product) != 1 || bk_size(product) != bk_size(x))
        return bk_fail(solver->cx, BK_ERROR_SHAPE,
                       "the operator should return a vector of %" PRId64 " elements", bk_size(x));
    return bk_dtype_of(product) == solver->dtype ? product : bk_cast(product, solver->dtype);
}

static bk_array equilibrated(const Solver *solver, bk_array x) {
    return solver->is_equilibrated ? bk_div(x, solver->scales.roots) : x;
}

static bool uses_jacobi(const Solver *solver) {
    return solver->matrix.diagonal && solver->options.preconditioner == BK_PRECONDITION_JACOBI;
}

static bool is_preconditioned(const Solver *solver) {
    return uses_jacobi(solver) && !solver->is_equilibrated;
}

static bk_array precondition(const Solver *solver, bk_array r) {
    return is_preconditioned(solver) ? bk_mul(solver->inverse_diagonal, r) : r;
}

/* Most vectors lie far inside the type's range, and are spared the kernels that rescale them. */
static Measured measure(bk_array x) {
    int limit = bk_dtype_of(x) == BK_F32 ? -FLT_MIN_EXP : -DBL_MIN_EXP;
    bk_array squares = bk_dot(x, x);
    bk_eval(x, squares);
    double length = sqrt(bk_value(squares));
    if (length > ldexp(1, -limit / 12) && length < ldexp(1, limit / 12))
        return (Measured){x, 0, length};
    double peak = bk_size(x) ? bk_value(bk_max(bk_abs(x))) : 0;
    if (peak == 0 || !isfinite(peak))
        return (Measured){x, 0, peak == 0 ? 0 : NAN};
    int exponent = (int)fmax(-limit, fmin(logb(peak), limit));
    bk_array scaled = bk_mul(x, ldexp(1, -exponent));
    return (Measured){scaled, exponent, sqrt(bk_value(bk_dot(scaled, scaled)))};
}

static double relative(const Solver *solver, const Measured *residual) {
    const Measured *b = &solver->measured_b;
    return ldexp(residual->length / b->length, residual->exponent - b->exponent);
}

static bool may_continue(const Solver *solver) {
    return !solver->stopped && solver->iterations < solver->options.max_iterations;
}

static bk_array refuse_overflow(const Solver *solver) {
    return bk_fail(solver->cx, BK_ERROR_NUMERICAL,
                   "a NaN or an infinity arose by iteration %" PRId64
                   ": the matrix is singular, or the numbers are too large for %s",
                   solver->iterations, bk_dtype_name(solver->dtype));
}

static bk_array refuse_curvature(const Solver *solver) {
    return bk_fail(solver->cx, BK_ERROR_NUMERICAL,
                   "the matrix is not positive definite: iteration %" PRId64
                   " found a direction p for which p'Ap is not positive",
                   solver->iterations);
}

/* The state of a round. NEWS tells of both progress and breakdown: it is r'r, or else -1. */
enum { CORRECTION, RESIDUAL, DIRECTION, RZ, NEWS, STATE_COUNT };

typedef struct {
    Solver *solver;
    const bk_array *x; /* NULL for zeros */
    Measured residual;
    double error; /* what the monitor is told that the residual amounts to */
    bool is_for_hidden;
    double goal; /* for r'r */
} Round;

static bk_array corrected(const Round *round, bk_array correction) {
    if (round->residual.exponent)
        correction = bk_mul(correction, ldexp(1, round->residual.exponent));
    correction = equilibrated(round->solver, correction);
    return round->x ? bk_add(*round->x, correction) : correction;
}

static void iterate(bk_array *state, void *round) {
    Solver *solver = ((Round *)round)->solver;
    bk_array p = state[DIRECTION];
    bk_array Ap = equilibrated(solver, multiply(equilibrated(solver, p), solver));
    bk_array pAp = bk_dot(p, Ap), alpha = bk_div(state[RZ], pAp);
    bk_array r = bk_sub(state[RESIDUAL], bk_mul(alpha, Ap)), z = precondition(solver, r);
    bk_array rz = bk_dot(r, z);
    state[CORRECTION] = bk_add(state[CORRECTION], bk_mul(alpha, p));
    state[RESIDUAL] = r;
    state[DIRECTION] = bk_add(z, bk_mul(bk_div(rz, state[RZ]), p));
    state[RZ] = rz;
    state[NEWS] = bk_select(bk_le(pAp, 0), -1, is_preconditioned(solver) ? bk_dot(r, r) : rz);
}

static bk_array is_unfinished(const bk_array *state, void *round) {
    return bk_and(bk_gt(state[NEWS], ((const Round *)round)->goal), bk_isfinite(state[NEWS]));
}

static bool is_sound(double news) {
    return news >= 0 && isfinite(news);
}

/* The same trips as bk_while's, with the host taking part in each. */
static void iterate_on_host(Round *round, bk_array *state) {
    Solver *solver = round->solver;
    bk_scope scope = bk_enter(solver->cx);
    double news;
    do {
        iterate(state, round);
        bk_keep_at(BK_HERE, scope, STATE_COUNT, state);
        news = bk_value(state[NEWS]);
        solver->iterations++;
        if (solver->options.monitor && is_sound(news)) {
            bk_scope call = bk_enter(solver->cx);
            bk_cg_progress progress = {solver->iterations,
                                       round->error * (sqrt(news) / round->residual.length),
                                       corrected(round, state[CORRECTION])};
            solver->stopped = !solver->options.monitor(&progress, solver->options.user);
            bk_discard(call);
        }
    } while (news > round->goal && is_sound(news) && may_continue(solver));
    bk_leave_at(BK_HERE, scope, STATE_COUNT, state);
}

/* Improves x until the recurrence has cut the residual by `reduction`, or to where it means
 * nothing.
 */
static bk_array run_round(Round round, double reduction) {
    Solver *solver = round.solver;
    bk_scope scope = bk_enter(solver->cx);
    reduction = fmax(reduction, epsilon_of(solver->dtype));
    double goal = reduction * round.residual.length * reduction * round.residual.length;
    round.goal = solver->dtype == BK_F32 ? (float)goal : goal;
    bk_array r = round.residual.scaled, p = precondition(solver, r);
    bk_array state[STATE_COUNT] = {bk_zeros_like(r), r, p, bk_dot(r, p),
                                   bk_scalar(solver->cx, solver->dtype, 2 * round.goal + 1)};
    /* So that the first iteration needs no kernels of its own. */
    bk_eval(state[CORRECTION], p, state[RZ],
            is_preconditioned(solver) ? solver->inverse_diagonal : r);
    if (solver->options.monitor || !solver->given->is_traceable)
        iterate_on_host(&round, state);
    else
        solver->iterations += bk_while(is_unfinished, iterate, &round, STATE_COUNT, state,
                                       solver->options.max_iterations - solver->iterations);

    double news = bk_value(state[NEWS]);
    if (is_sound(news))
        return bk_leave(scope, corrected(&round, state[CORRECTION]));
    bk_discard(scope);
    solver->has_broken_down = round.is_for_hidden;
    if (round.is_for_hidden)
        return *round.x;
    return news < 0 ? refuse_curvature(solver) : refuse_overflow(solver);
}

/* Whether rounds still lower a length, of which this holds the logarithm. */
typedef struct {
    double best;
    int fruitless;
} Progress;

static bool has_stalled(Progress *progress, const Measured *measured) {
    double now = log2(measured->length) + measured->exponent;
    progress->fruitless = now < progress->best + log2(0.9) ? 0 : progress->fruitless + 1;
    progress->best = fmin(progress->best, now);
    return progress->fruitless >= FRUITLESS_ROUNDS;
}

/* A round on |b - Ax| as a whole, which is `error` times |b|. */
static bk_array improve_whole(Solver *solver, bk_array x, bk_array r, Measured residual,
                              double error) {
    bool is_zero = !solver->iterations && !solver->options.guess;
    if (solver->is_equilibrated)
        residual = measure(equilibrated(solver, r));
    if (residual.length == 0) /* the correction would underflow */
        return x;
    double goal = solver->options.tolerance / (solver->iterations ? MARGIN : 1);
    return run_round((Round){solver, is_zero ? NULL : &x, residual, error, false, 0}, goal / error);
}

/* Solves for forces that are in doubt. False if x hardly moves, and then it stays as it is. */
static bool settle_doubt(Round round, double reduction, bk_array *x, bk_array sizes) {
    Solver *solver = round.solver;
    double limit = sqrt(fmax(solver->options.tolerance, epsilon_of(solver->dtype)));
    bk_array moved = run_round(round, fmax(reduction, limit * limit));
    if (solver->has_broken_down)
        return false;
    double drift = drift_of(&solver->scales, sizes, *x, moved);
    if (drift <= limit && may_continue(solver)) {
        solver->hidden_error = 0;
        return false;
    }
    solver->hidden_error = drift > 0 ? drift : round.error;
    *x = moved;
    return true;
}

/* A round for the rows that |b - Ax| hides. False if there are none, or they cannot gain. */
static bool improve_hidden(Solver *solver, bk_array *x, bk_array r, Progress *progress) {
    if (!solver->has_scales)
        return false;
    double tolerance = fmax(solver->options.tolerance, epsilon_of(solver->dtype));
    Shortfall shortfall = shortfall_of(&solver->scales, solver->b, *x, r, tolerance,
                                       bk_seed((uint64_t)solver->iterations));
    solver->hidden_error =
        shortfall.is_in_doubt ? fmax(solver->hidden_error, tolerance) : shortfall.error;
    if (solver->hidden_error == 0 || !may_continue(solver))
        return false;
    Round round = {solver, x, measure(shortfall.residual), solver->hidden_error, true, 0};
    if (failed(solver) || has_stalled(progress, &round.residual))
        return false;
    solver->is_equilibrated = true;
    double reference = ldexp(shortfall.reference / round.residual.length, -round.residual.exponent);
    double reduction = tolerance / HIDDEN_MARGIN * reference;
    if (shortfall.is_in_doubt)
        return settle_doubt(round, reduction, x, shortfall.sizes);
    *x = run_round(round, reduction);
    return !solver->has_broken_down;
}

static bk_cg_outcome outcome_of(const Solver *solver, double error) {
    if (error <= solver->options.tolerance && solver->hidden_error == 0)
        return BK_CG_CONVERGED;
    if (solver->stopped)
        return BK_CG_STOPPED;
    return may_continue(solver) ? BK_CG_STALLED : BK_CG_AT_LIMIT;
}

static bk_array residual_of(Solver *solver, bk_array x) {
    return bk_sub(solver->b, multiply(x, solver));
}

static bk_array run_rounds(Solver *solver, bk_array x, bk_cg_result *result) {
    bk_scope scope = bk_enter(solver->cx);
    bk_array r = solver->options.guess ? residual_of(solver, x) : solver->b;
    Measured residual = solver->options.guess ? measure(r) : solver->measured_b;
    Progress whole = {INFINITY, 0}, hidden = {INFINITY, 0};
    double tolerance = solver->options.tolerance, error;
    for (;;) {
        error = relative(solver, &residual);
        if (isnan(error))
            refuse_overflow(solver);
        if (failed(solver))
            break;
        /* A tolerance of 0 asks for every iteration up to the limit. */
        if (error <= tolerance || (tolerance > 0 && has_stalled(&whole, &residual))) {
            if (!improve_hidden(solver, &x, r, &hidden))
                break;
        } else {
            bk_array before = x;
            if (may_continue(solver))
                x = improve_whole(solver, x, r, residual, error);
            if (x.id == before.id)
                break;
        }
        bk_keep(scope, x);
        r = residual_of(solver, x);
        residual = measure(r);
    }
    bk_cg_outcome outcome = outcome_of(solver, error);
    *result = (bk_cg_result){outcome, outcome == BK_CG_CONVERGED, solver->iterations, error};
    return bk_leave(scope, x);
}

/* A checked vector, column or row as a dense vector of the solver's type. */
static bk_array as_vector(const Solver *solver, bk_array x) {
    return bk_cast(bk_flatten(bk_to_dense(x)), solver->dtype);
}

static bool check_options(const Solver *solver) {
    const bk_cg_options *options = &solver->options;
    if (!(options->tolerance >= 0))
        bk_fail(solver->cx, BK_ERROR_ARGUMENT, "the tolerance should be 0 or more");
    else if (options->preconditioner != BK_PRECONDITION_NONE &&
             options->preconditioner != BK_PRECONDITION_JACOBI)
        bk_fail(solver->cx, BK_ERROR_ARGUMENT, "there is no preconditioner number %d",
                (int)options->preconditioner);
    return !failed(solver);
}

static bk_array solve_vector(Solver *solver, bk_cg_result *result) {
    bk_array b = solver->b;
    const bk_array *guess = solver->options.guess;
    if (guess && !check_vector(*guess, "the guess", bk_size(b)))
        return b;
    solver->measured_b = measure(b);
    if (isnan(solver->measured_b.length) && !check_finite(b, "the right-hand side"))
        return b;
    if (solver->measured_b.length == 0) {
        *result = (bk_cg_result){.outcome = BK_CG_CONVERGED, .converged = true};
        return bk_zeros_like(b);
    }
    bk_array x = guess ? as_vector(solver, *guess) : bk_zeros_like(b);
    if (guess && !check_finite(x, "the guess"))
        return b;
    /* With a tolerance of 0 only an exact solution converges, whatever the scales. */
    solver->has_scales = solver->options.tolerance > 0;
    if (solver->has_scales) {
        solver->scales = scales_of(&solver->matrix, b);
        solver->is_equilibrated = scales_are_extreme(&solver->scales);
    }
    return run_rounds(solver, x, result);
}

/* The default tolerance is beyond f32, where a solve has done its job if rounding alone ends it. */
static bool is_as_asked(const Solver *solver, const bk_cg_result *result) {
    double tolerance = solver->options.tolerance;
    if (result->outcome == BK_CG_STALLED)
        return solver->dtype == BK_F32 && tolerance == bk_cg_defaults().tolerance &&
               result->residual <= 0.01 && solver->hidden_error == 0;
    return result->outcome != BK_CG_AT_LIMIT || tolerance == 0;
}

static void refuse_shortfall(const Solver *solver, const bk_cg_result *result) {
    bool is_hidden = solver->hidden_error > 0;
    bk_fail(solver->cx, BK_ERROR_NUMERICAL,
            "the solve did not converge to %g: %s %" PRId64 " iterations, %s %.2e; pass a "
            "bk_cg_result to get this x all the same",
            solver->options.tolerance,
            result->outcome == BK_CG_STALLED ? "stalled by rounding after" : "at its limit of",
            result->iterations,
            is_hidden ? "rows that larger ones hide are off by" : "|b - Ax| / |b| is",
            is_hidden ? solver->hidden_error : result->residual);
}

/* The operator and `b` have been checked. */
static bk_array solve(const bk_operator *matrix, bk_array b, bk_dtype dtype,
                      const bk_cg_options *options, bk_cg_result *result) {
    Solver solver = {.cx = bk_context_of(b), .dtype = dtype, .given = matrix};
    solver.options = options ? *options : bk_cg_defaults();
    if (!check_options(&solver))
        return b;
    if (solver.options.max_iterations < 0)
        solver.options.max_iterations = bk_size(b) > 10 ? 100 * bk_size(b) : 1000;
    bk_array diagonal = matrix->diagonal ? as_vector(&solver, *matrix->diagonal) : b;
    solver.matrix = (bk_operator){multiply, &solver, matrix->diagonal ? &diagonal : NULL, false};
    if (uses_jacobi(&solver))
        solver.inverse_diagonal = bk_div(1, diagonal);
    solver.b = as_vector(&solver, b);
    bk_cg_result unseen = {0};
    bk_array x = solve_vector(&solver, result ? result : &unseen);
    if (!result && !failed(&solver) && !is_as_asked(&solver, &unseen))
        refuse_shortfall(&solver, &unseen);
    return bk_reshape(x, bk_shape_of(b));
}

/* Closes an entry point's scope. After an error, `x` means nothing and the result is poison. */
static bk_array finish(bk_context cx, bk_scope scope, bk_array x, bk_cg_result *result) {
    if (bk_check(cx) == BK_OK)
        return bk_leave(scope, x);
    if (result)
        *result = (bk_cg_result){.outcome = BK_CG_FAILED, .residual = NAN};
    return bk_leave(scope, bk_fail(cx, BK_ERROR_ARGUMENT, "the solve failed"));
}

bk_cg_options bk_cg_defaults(void) {
    return (bk_cg_options){
        .tolerance = 1e-8, .max_iterations = -1, .preconditioner = BK_PRECONDITION_JACOBI};
}

static bk_array apply_matrix(bk_array x, void *matrix) {
    return bk_matmul(*(const bk_array *)matrix, x);
}

bk_array bk_cg(bk_array matrix, bk_array b, const bk_cg_options *options, bk_cg_result *result) {
    bk_context cx = bk_context_of(matrix);
    bk_scope scope = bk_enter(cx);
    bk_dtype dtype = bk_dtype_of(matrix) == BK_F32 ? BK_F32 : BK_F64;
    if (bk_dtype_of(matrix) != dtype)
        matrix = bk_cast(matrix, dtype);
    if (bk_context_of(b).id != cx.id)
        bk_fail(cx, BK_ERROR_HANDLE, "the right-hand side is not an array of the matrix's context");
    else if (check_square(matrix) && check_vector(b, "the right-hand side", bk_extent(matrix, 0)) &&
             check_entries(matrix))
        b = solve(
            &(bk_operator){apply_matrix, &matrix, BK_ITEMS(bk_array, bk_diagonal(matrix)), true}, b,
            dtype, options, result);
    return finish(cx, scope, b, result);
}

static bool check_operator(bk_context cx, const bk_operator *matrix, int64_t rows) {
    if (!matrix || !matrix->apply) {
        bk_fail(cx, BK_ERROR_ARGUMENT, "the operator or its `apply` is NULL");
        return false;
    }
    return !matrix->diagonal || (check_vector(*matrix->diagonal, "the diagonal", rows) &&
                                 check_diagonal(bk_flatten(bk_to_dense(*matrix->diagonal))));
}

bk_array bk_cg_operator(const bk_operator *matrix, bk_array b, const bk_cg_options *options,
                        bk_cg_result *result) {
    bk_context cx = bk_context_of(b);
    bk_scope scope = bk_enter(cx);
    if (check_vector(b, "the right-hand side", -1) && check_operator(cx, matrix, bk_size(b)))
        b = solve(matrix, b, bk_dtype_of(b) == BK_F32 ? BK_F32 : BK_F64, options, result);
    return finish(cx, scope, b, result);
}
