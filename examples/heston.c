/* A call under Heston's stochastic volatility, from paths by Euler's scheme with full truncation.
 */
#include <complex.h>

#include "example.h"

static const double spot = 100, strike = 110, rate = 0.03, years = 1;
static const double v0 = 0.04, kappa = 2, theta = 0.05, xi = 0.4, rho = -0.7;

static const char euler_step[] =
    "(x, v, z1, z2, dt, r, kappa, theta, xi, rho) ->"
    "variance = maximum(v, 0);"
    "shock = sqrt(variance * dt);"
    "x + (r - variance/2) * dt + shock * z1,"
    "v + kappa * (theta - variance) * dt + xi * shock * (rho * z1 + sqrt(1 - rho*rho) * z2)";

static bk_array final_prices(bk_context cx, bk_shape paths, uint64_t steps) {
    bk_scope s = bk_enter(cx);
    bk_array x = bk_zeros(cx, BK_F32, paths), v = bk_full(cx, BK_F32, paths, v0);
    for (uint64_t step = 0; step < steps; step++) {
        bk_array z1 = bk_normal(cx, bk_fold_in(bk_seed(4), step), BK_F32, paths);
        bk_array z2 = bk_normal(cx, bk_fold_in(bk_seed(5), step), BK_F32, paths);
        bk_formula_into(BK_RESULTS(&x, &v), euler_step, x, v, z1, z2, years / (double)steps, rate,
                        kappa, theta, xi, rho);
        bk_keep(s, x, v);
    }
    return bk_leave(s, bk_mul(spot, bk_exp(x)));
}

/* The characteristic function of the logarithm of the final price over the forward price. */
static double complex characteristic(double complex u) {
    double complex b = kappa - rho * xi * I * u, d = csqrt(b * b + xi * xi * (I * u + u * u));
    double complex g = (b - d) / (b + d), decay = cexp(-d * years);
    double complex from_mean = (b - d) * years - 2 * clog((1 - g * decay) / (1 - g));
    double complex from_start = (b - d) * (1 - decay) / (1 - g * decay);
    return cexp((kappa * theta * from_mean + v0 * from_start) / (xi * xi));
}

/* Lewis's integral, by the midpoint rule. */
static double call_by_fourier(void) {
    double present = strike * exp(-rate * years), du = 0.02, sum = 0;
    for (int i = 0; i < 10000; i++) {
        double u = (i + 0.5) * du;
        sum += creal(cpow(spot / present, I * u) * characteristic(u - 0.5 * I)) / (u * u + 0.25);
    }
    return spot - sqrt(spot * present) * sum * du / acos(-1);
}

int main(int argc, char **argv) {
    int64_t paths = size_argument(argc, argv, "paths", 100, 1 << 15);
    bk_context cx = bk_open(NULL);
    bk_array values = bk_formula("exp(-r*T) * maximum(S - K, 0)", rate, years,
                                 final_prices(cx, BK_SHAPE(paths), 32), strike);
    const double bias_of_32_steps = 0.02;
    return finish(cx, check_mean("call", values, call_by_fourier(), bias_of_32_steps));
}
