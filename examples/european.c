/* A European call by Monte Carlo, with each path paired with its mirror image. */
#include "example.h"

int main(int argc, char **argv) {
    int64_t paths = size_argument(argc, argv, "paths", 100, 1 << 16);
    const double spot = 100, strike = 105, rate = 0.05, sigma = 0.2, years = 1;
    const int steps = 16;
    bk_context cx = bk_open(NULL);

    bk_scope s = bk_enter(cx);
    bk_array walk = bk_zeros(cx, BK_F32, BK_SHAPE(paths));
    for (int step = 0; step < steps; step++) {
        bk_key key = bk_fold_in(bk_seed(2), (uint64_t)step);
        walk = bk_add(walk, bk_normal(cx, key, BK_F32, BK_SHAPE(paths)));
        bk_keep(s, walk);
    }

    bk_define(cx, "payoff", "maximum(price - strike, 0)");
    bk_array values =
        bk_formula("(walk, S, K, r, sigma, T, steps) ->"
                   "median = S * exp((r - sigma*sigma/2) * T);"
                   "move = exp(sigma * sqrt(T/steps) * walk);"
                   "exp(-r*T) * (payoff(median*move, K) + payoff(median/move, K)) / 2",
                   walk, spot, strike, rate, sigma, years, steps);

    return finish(cx, check_mean("call", values, exact_call(spot, strike, rate, sigma, years), 0));
}
