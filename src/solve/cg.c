/*
 * Conjugate gradient as ordinary array code.
 *
 * The recurrence's residual drifts from the true one, so a solve is a series of rounds: each takes
 * the true residual r and solves A d = r for a correction. The first round is textbook CG, and is
 * usually the only one.
 */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "beck/beck.h"
#include "solve/checks.h"

/* Rounds in a row that may fail to lower the residual by a tenth. */
enum { FRUITLESS_ROUNDS = 4 };

/* A vector as `scaled` times 2^exponent, so that its squares neither overflow nor vanish. */
typedef struct {
    bk_array scaled;
    int exponent;
    double length; /* of `scaled`; NaN unless the vector is finite */
} Measured;

typedef struct {
    bk_context cx;
    bk_dtype dtype;
    const bk_operator *matrix;
    bk_cg_options options;
    bool is_preconditioned;
    bk_array inverse_diagonal;
    bk_array b;
    Measured measured_b;
    int64_t iterations;
    bool stopped;
} Solver;

static bool failed(const Solver *solver) {
    return bk_check(solver->cx) != BK_OK;
}

static bk_array multiply(const Solver *solver, bk_array x) {
    bk_array product = solver->matrix->apply(x, solver->matrix->user);
    if (bk_rank(product) != 1 || bk_size(product) != bk_size(x))
        return bk_fail(solver->cx, BK_ERROR_SHAPE,
                       "the operator should return a vector of %" PRId64 " elements", bk_size(x));
    return bk_dtype_of(product) == solver->dtype ? product : bk_cast(product, solver->dtype);
}

static bk_array precondition(const Solver *solver, bk_array r) {
    return solver->is_preconditioned ? bk_mul(solver->inverse_diagonal, r) : r;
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

/* A length in the units of `residual`, as a share of the length of b. */
static double relative(const Solver *solver, const Measured *residual, double length) {
    const Measured *b = &solver->measured_b;
    return ldexp(length / b->length, residual->exponent - b->exponent);
}

/* `x` is NULL for zeros. */
static bk_array corrected(const bk_array *x, const Measured *residual, bk_array correction) {
    if (residual->exponent)
        correction = bk_mul(correction, ldexp(1, residual->exponent));
    return x ? bk_add(*x, correction) : correction;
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
    double goal; /* for r'r */
} Round;

static void iterate(bk_array *state, void *round) {
    const Solver *solver = ((const Round *)round)->solver;
    bk_array p = state[DIRECTION], Ap = multiply(solver, p), pAp = bk_dot(p, Ap);
    bk_array alpha = bk_div(state[RZ], pAp);
    bk_array r = bk_sub(state[RESIDUAL], bk_mul(alpha, Ap)), z = precondition(solver, r);
    bk_array rz = bk_dot(r, z);
    state[CORRECTION] = bk_add(state[CORRECTION], bk_mul(alpha, p));
    state[RESIDUAL] = r;
    state[DIRECTION] = bk_add(z, bk_mul(bk_div(rz, state[RZ]), p));
    state[RZ] = rz;
    state[NEWS] = bk_select(bk_le(pAp, 0), -1, solver->is_preconditioned ? bk_dot(r, r) : rz);
}

static bk_array is_unfinished(const bk_array *state, void *round) {
    return bk_and(bk_gt(state[NEWS], ((const Round *)round)->goal), bk_isfinite(state[NEWS]));
}

static bool is_sound(double news) {
    return news >= 0 && isfinite(news);
}

/* The same trips as bk_while's, with the host taking part in each. */
static void iterate_on_host(Round *round, bk_array *state, const bk_array *x,
                            const Measured *residual) {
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
            bk_cg_progress progress = {solver->iterations, relative(solver, residual, sqrt(news)),
                                       corrected(x, residual, state[CORRECTION])};
            solver->stopped = !solver->options.monitor(&progress, solver->options.user);
            bk_discard(call);
        }
    } while (news > round->goal && is_sound(news) && may_continue(solver));
    bk_leave_at(BK_HERE, scope, STATE_COUNT, state);
}

/* Improves x, whose true residual is given, until the recurrence has cut that by `reduction`. */
static bk_array run_round(Solver *solver, const bk_array *x, const Measured *residual,
                          double reduction) {
    bk_scope scope = bk_enter(solver->cx);
    double goal = reduction * residual->length * reduction * residual->length;
    Round round = {solver, solver->dtype == BK_F32 ? (float)goal : goal};
    bk_array r = residual->scaled, p = precondition(solver, r);
    bk_array state[STATE_COUNT] = {bk_zeros_like(r), r, p, bk_dot(r, p),
                                   bk_scalar(solver->cx, solver->dtype, 2 * round.goal + 1)};
    /* So that the first iteration needs no kernels of its own. */
    bk_eval(state[CORRECTION], p, state[RZ],
            solver->is_preconditioned ? solver->inverse_diagonal : r);
    if (solver->options.monitor || !solver->matrix->is_traceable)
        iterate_on_host(&round, state, x, residual);
    else
        solver->iterations += bk_while(is_unfinished, iterate, &round, STATE_COUNT, state,
                                       solver->options.max_iterations - solver->iterations);

    double news = bk_value(state[NEWS]);
    if (is_sound(news))
        return bk_leave(scope, corrected(x, residual, state[CORRECTION]));
    bk_discard(scope);
    return news < 0 ? refuse_curvature(solver) : refuse_overflow(solver);
}

static Measured residual_of(const Solver *solver, bk_array x) {
    return measure(bk_sub(solver->b, multiply(solver, x)));
}

/* A later round aims below the tolerance, since rounding will spoil its result too. Past epsilon
 * the recurrence means nothing. */
static double reduction_wanted(const Solver *solver, double residual) {
    double goal = solver->options.tolerance / (solver->iterations ? 4 : 1);
    return fmax(goal / residual, epsilon_of(solver->dtype));
}

static bk_cg_outcome outcome_of(const Solver *solver, double residual) {
    if (residual <= solver->options.tolerance)
        return BK_CG_CONVERGED;
    if (solver->stopped)
        return BK_CG_STOPPED;
    return may_continue(solver) ? BK_CG_STALLED : BK_CG_AT_LIMIT;
}

static bk_array run_rounds(Solver *solver, bk_array x, Measured residual, bk_cg_result *result) {
    bk_scope scope = bk_enter(solver->cx);
    double tolerance = solver->options.tolerance, best = INFINITY, now;
    for (int fruitless = 0;;) {
        now = relative(solver, &residual, residual.length);
        if (isnan(now))
            refuse_overflow(solver);
        /* A tolerance of 0 asks for every iteration up to the limit. */
        fruitless = now < 0.9 * best || tolerance == 0 ? 0 : fruitless + 1;
        best = fmin(best, now);
        if (failed(solver) || now <= tolerance || !may_continue(solver) ||
            fruitless == FRUITLESS_ROUNDS)
            break;
        bool is_zero = !solver->iterations && !solver->options.guess;
        x = run_round(solver, is_zero ? NULL : &x, &residual, reduction_wanted(solver, now));
        bk_keep(scope, x);
        residual = residual_of(solver, x);
    }
    if (!failed(solver))
        *result =
            (bk_cg_result){outcome_of(solver, now), now <= tolerance, solver->iterations, now};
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
    if (!guess)
        return run_rounds(solver, bk_zeros_like(b), solver->measured_b, result);
    bk_array x = as_vector(solver, *guess);
    return check_finite(x, "the guess") ? run_rounds(solver, x, residual_of(solver, x), result) : b;
}

/* The operator and `b` have been checked. */
static bk_array solve(const bk_operator *matrix, bk_array b, bk_dtype dtype,
                      const bk_cg_options *options, bk_cg_result *result) {
    Solver solver = {.cx = bk_context_of(b), .dtype = dtype, .matrix = matrix};
    solver.options = options ? *options : bk_cg_defaults();
    if (!check_options(&solver))
        return b;
    if (solver.options.max_iterations < 0)
        solver.options.max_iterations = bk_size(b) > 10 ? 100 * bk_size(b) : 1000;
    solver.is_preconditioned =
        matrix->diagonal && solver.options.preconditioner == BK_PRECONDITION_JACOBI;
    if (solver.is_preconditioned)
        solver.inverse_diagonal = bk_div(1, as_vector(&solver, *matrix->diagonal));
    solver.b = as_vector(&solver, b);
    return bk_reshape(solve_vector(&solver, result), bk_shape_of(b));
}

/* Closes an entry point's scope. After an error, `x` means nothing and the result is poison. */
static bk_array finish(bk_context cx, bk_scope scope, bk_array x, bk_cg_result outcome,
                       bk_cg_result *result) {
    bool solved = bk_check(cx) == BK_OK;
    if (result)
        *result = solved ? outcome : (bk_cg_result){.outcome = BK_CG_FAILED, .residual = NAN};
    return bk_leave(scope, solved ? x : bk_fail(cx, BK_ERROR_ARGUMENT, "the solve failed"));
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
    bk_cg_result outcome = {0};
    bk_dtype dtype = bk_dtype_of(matrix) == BK_F32 ? BK_F32 : BK_F64;
    if (bk_dtype_of(matrix) != dtype)
        matrix = bk_cast(matrix, dtype);
    if (bk_context_of(b).id != cx.id)
        bk_fail(cx, BK_ERROR_HANDLE, "the right-hand side is not an array of the matrix's context");
    else if (check_square(matrix) && check_vector(b, "the right-hand side", bk_extent(matrix, 0)) &&
             check_entries(matrix))
        b = solve(
            &(bk_operator){apply_matrix, &matrix, BK_ITEMS(bk_array, bk_diagonal(matrix)), true}, b,
            dtype, options, &outcome);
    return finish(cx, scope, b, outcome, result);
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
    bk_cg_result outcome = {0};
    if (check_vector(b, "the right-hand side", -1) && check_operator(cx, matrix, bk_size(b)))
        b = solve(matrix, b, bk_dtype_of(b) == BK_F32 ? BK_F32 : BK_F64, options, &outcome);
    return finish(cx, scope, b, outcome, result);
}
