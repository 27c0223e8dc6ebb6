/* A one-year put that may be exercised on each date, by Longstaff and Schwartz's least-squares
 * Monte Carlo, in f32. Prices are in units of the strike. */
#include <math.h>
#include <stdlib.h>

#include "bench/workload.h"

#define SPOT 0.9
#define RATE 0.06
#define VOLATILITY 0.2

/* The regression is on 1, x and x^2. */
enum { TERMS = 3 };

/* Of the matrix with these columns. */
static bk_array determinant(const bk_array *a, const bk_array *b, const bk_array *c) {
    bk_array terms[TERMS];
    for (int i = 0; i < TERMS; i++) {
        int j = (i + 1) % TERMS, k = (i + 2) % TERMS;
        terms[i] = bk_mul(a[i], bk_sub(bk_mul(b[j], c[k]), bk_mul(b[k], c[j])));
    }
    return bk_add(bk_add(terms[0], terms[1]), terms[2]);
}

/* The parabola in x that best fits y where x is positive: the normal equations by Cramer's rule. */
static bk_array fitted(bk_array x, bk_array y) {
    bk_array power = bk_cast(bk_gt(x, 0), BK_F32), m[2 * TERMS - 1], b[TERMS];
    for (int i = 0; i < 2 * TERMS - 1; i++) {
        m[i] = bk_mean(power);
        if (i < TERMS)
            b[i] = bk_mean(bk_mul(power, y));
        power = bk_mul(power, x);
    }
    bk_array whole = determinant(m, m + 1, m + 2);
    bk_array constant = bk_div(determinant(b, m + 1, m + 2), whole);
    bk_array linear = bk_div(determinant(m, b, m + 2), whole);
    bk_array quadratic = bk_div(determinant(m, m + 1, b), whole);
    return bk_add(constant, bk_mul(x, bk_add(linear, bk_mul(x, quadratic))));
}

static bk_array payoff(bk_array paths, int64_t date) {
    return bk_maximum(bk_sub(1, bk_slice(paths, BK_AT(date))), 0);
}

static void run_american(const Problem *problem, bk_array *out) {
    int64_t dates = problem->size.steps;
    double dt = 1 / (double)dates, discount = exp(-RATE * dt);
    bk_array draws = bk_normal(problem->cx, bk_seed(1), BK_F32, BK_SHAPE(dates, problem->size.n));
    bk_array returns =
        bk_add((RATE - VOLATILITY * VOLATILITY / 2) * dt, bk_mul(VOLATILITY * sqrt(dt), draws));
    bk_array paths = bk_mul(SPOT, bk_exp(bk_cumsum(returns, 0)));
    bk_scope s = bk_enter(problem->cx);
    bk_array value = payoff(paths, dates - 1);
    for (int64_t date = dates - 2; date >= 0; date--) {
        bk_array now = payoff(paths, date), later = bk_mul(discount, value);
        value = bk_select(bk_and(bk_gt(now, 0), bk_gt(now, fitted(now, later))), now, later);
        bk_keep(s, value);
    }
    out[0] = bk_leave(s, bk_mul(discount, bk_mean(value)));
}

/* By a binomial tree with this many levels between dates. */
static double tree_price(int64_t dates, int64_t levels_a_date) {
    int64_t levels = dates * levels_a_date;
    double jump = VOLATILITY / sqrt((double)levels), growth = exp(RATE / (double)levels);
    double up = (growth - exp(-jump)) / (2 * sinh(jump));
    double *value = calloc((size_t)levels + 2, sizeof *value);
    if (!value)
        return NAN;
    for (int64_t level = levels; level >= 0; level--)
        for (int64_t i = 0; i <= level; i++) {
            value[i] = (up * value[i + 1] + (1 - up) * value[i]) / growth;
            if (level > 0 && level % levels_a_date == 0)
                value[i] = fmax(value[i], 1 - SPOT * exp(jump * (double)(2 * i - level)));
        }
    double price = value[0];
    free(value);
    return price;
}

/* In standard deviations, of which a path has about 0.08, beyond what a parabola's rule forgoes. */
static double american_error(const Evidence *evidence) {
    const float *price = evidence->out[0];
    double distance = fabs(*price - tree_price(evidence->size.steps, 40));
    return worse(distance - 4e-4, 0) * sqrt((double)evidence->size.n) / 0.08;
}

const Workload american = {
    .name = "american",
    .summary = "An American put on n f32 paths, as a C loop with a regression on each date",
    .sizes = {{8192, 4}, {1000000, 50}, {1000000, 50}},
    .work = {BYTES, 16, 1},
    .outputs = 1,
    .run = run_american,
    .error = american_error,
    .tolerance = 5,
};
