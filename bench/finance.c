/* Monte Carlo and closed forms, in f32. */
#include <math.h>

#include "bench/workload.h"

#define RATE 0.02
#define VOLATILITY 0.3

/* Ten rounds of Philox, each of four half products and four xors, give four words. */
enum { DRAW_OPERATIONS = 20 };

static void run_pi(const Problem *problem, bk_array *out) {
    bk_shape shape = BK_SHAPE(problem->size.n);
    bk_array x = bk_uniform(problem->cx, bk_seed(1), BK_F32, shape);
    bk_array y = bk_uniform(problem->cx, bk_seed(2), BK_F32, shape);
    out[0] = bk_sum(bk_le(bk_sqrt(bk_add(bk_mul(x, x), bk_mul(y, y))), 1));
}

/* In standard deviations. */
static double pi_error(const Evidence *evidence) {
    const int64_t *inside = evidence->out[0];
    double n = (double)evidence->size.n, p = M_PI / 4;
    return fabs((double)*inside - n * p) / sqrt(n * p * (1 - p));
}

const Workload pi = {
    .name = "pi",
    .summary = "Counts how many of n random f32 points lie in the unit circle",
    .sizes = {{1 << 14, 0}, {1 << 26, 0}, {1 << 30, 0}},
    .work = {F32_OPERATIONS, 2 * DRAW_OPERATIONS + 6, 1},
    .outputs = 1,
    .run = run_pi,
    .error = pi_error,
    .tolerance = 5,
};

static double exact_call(double spot, double strike, double years) {
    double spread = VOLATILITY * sqrt(years);
    double d1 = (log(spot / strike) + RATE * years) / spread + spread / 2;
    return (spot * erfc(-d1 * M_SQRT1_2) -
            strike * exp(-RATE * years) * erfc((spread - d1) * M_SQRT1_2)) /
           2;
}

/* Of a one-year call whose spot and strike are 1. */
static bk_array payoff(bk_array shock) {
    return bk_maximum(bk_sub(bk_exp(bk_add(RATE - VOLATILITY * VOLATILITY / 2, shock)), 1), 0);
}

static void run_option(const Problem *problem, bk_array *out) {
    bk_context cx = problem->cx;
    bk_shape paths = BK_SHAPE(problem->size.n);
    bk_scope s = bk_enter(cx);
    bk_array walk = bk_zeros(cx, BK_F32, paths);
    for (int64_t step = 0; step < problem->size.steps; step++) {
        walk = bk_add(walk, bk_normal(cx, bk_fold_in(bk_seed(1), (uint64_t)step), BK_F32, paths));
        bk_keep(s, walk);
    }
    bk_array shock = bk_mul(VOLATILITY / sqrt((double)problem->size.steps), walk);
    bk_array mean = bk_mean(bk_add(payoff(shock), payoff(bk_neg(shock))));
    out[0] = bk_leave(s, bk_mul(exp(-RATE) / 2, mean));
}

/* In standard deviations, of which one antithetic pair has about 0.12. */
static double option_error(const Evidence *evidence) {
    const float *price = evidence->out[0];
    return fabs(*price - exact_call(1, 1, 1)) * sqrt((double)evidence->size.n) / 0.12;
}

const Workload option = {
    .name = "option",
    .summary = "An antithetic Monte Carlo call on n paths, as a C loop that adds normal draws",
    .sizes = {{1 << 14, 8}, {1 << 19, 100}, {1 << 24, 100}},
    .work = {F32_OPERATIONS, DRAW_OPERATIONS + 2, 1},
    .outputs = 1,
    .run = run_option,
    .error = option_error,
    .tolerance = 5,
};

enum { SPOT, STRIKE, YEARS };

static void prepare_black_scholes(Problem *problem) {
    problem->in[SPOT] = uniform_vector(problem->cx, 1, problem->size.n, 5, 30);
    problem->in[STRIKE] = uniform_vector(problem->cx, 2, problem->size.n, 1, 100);
    problem->in[YEARS] = uniform_vector(problem->cx, 3, problem->size.n, 0.25, 10);
}

/* Abramowitz and Stegun, 26.2.17. */
static bk_array normal_cdf(bk_array d) {
    static const double terms[] = {-1.821255978, 1.781477937, -0.356563782, 0.319381530};
    bk_array k = bk_div(1, bk_add(1, bk_mul(0.2316419, bk_abs(d))));
    bk_array series = bk_mul(k, 1.330274429);
    for (int i = 0; i < 4; i++)
        series = bk_mul(k, bk_add(terms[i], series));
    bk_array density = bk_mul(1 / sqrt(2 * M_PI), bk_exp(bk_mul(-0.5, bk_mul(d, d))));
    bk_array tail = bk_mul(density, series);
    return bk_select(bk_gt(d, 0), bk_sub(1, tail), tail);
}

static void run_black_scholes(const Problem *problem, bk_array *out) {
    bk_array spot = problem->in[SPOT], strike = problem->in[STRIKE], years = problem->in[YEARS];
    bk_array spread = bk_mul(VOLATILITY, bk_sqrt(years));
    bk_array drift = bk_mul(RATE + VOLATILITY * VOLATILITY / 2, years);
    bk_array d1 = bk_div(bk_add(bk_log(bk_div(spot, strike)), drift), spread);
    bk_array n1 = normal_cdf(d1), n2 = normal_cdf(bk_sub(d1, spread));
    bk_array discounted = bk_mul(strike, bk_exp(bk_mul(-RATE, years)));
    out[0] = bk_sub(bk_mul(spot, n1), bk_mul(discounted, n2));
    out[1] = bk_sub(bk_mul(discounted, bk_sub(1, n2)), bk_mul(spot, bk_sub(1, n1)));
}

static double black_scholes_error(const Evidence *evidence) {
    const float *spot = evidence->in[SPOT], *strike = evidence->in[STRIKE];
    const float *years = evidence->in[YEARS], *call = evidence->out[0], *put = evidence->out[1];
    double error = 0;
    for (int64_t i = 0, n = evidence->size.n; i < n; i += sampling_stride(n, 65536)) {
        double exact = exact_call(spot[i], strike[i], years[i]);
        error = worse(error, fabs(call[i] - exact));
        error = worse(error, fabs(put[i] - (exact - spot[i] + strike[i] * exp(-RATE * years[i]))));
    }
    return error;
}

const Workload black_scholes = {
    .name = "black-scholes",
    .summary = "f32 call and put prices from three arrays of n",
    .sizes = {{1000, 0}, {1 << 24, 0}, {1 << 26, 0}},
    .work = {BYTES, 20, 1},
    .inputs = 3,
    .outputs = 2,
    .prepare = prepare_black_scholes,
    .run = run_black_scholes,
    .error = black_scholes_error,
    .tolerance = 1e-4,
};
