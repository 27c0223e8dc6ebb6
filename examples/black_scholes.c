/* Calls and puts by the formula of Black and Scholes: one kernel with two results. */
#include "example.h"

static const char black_scholes[] = "(S, K, T, r, sigma) ->"
                                    "spread = sigma * sqrt(T);"
                                    "present = K * exp(-r * T);"
                                    "d = log(S / present) / spread + spread / 2;"
                                    "call = S * normal_cdf(d) - present * normal_cdf(d - spread);"
                                    "call, call - S + present";

int main(int argc, char **argv) {
    int64_t n = size_argument(argc, argv, "options", 1, 1 << 16);
    const double rate = 0.02, sigma = 0.3;
    bk_context cx = bk_open(NULL);

    bk_array spot, strike, years, call, put;
    bk_formula_into(BK_RESULTS(&spot, &strike, &years),
                    "5 + 25 * u[0], 1 + 99 * u[1], 0.25 + 9.75 * u[2]",
                    bk_uniform(cx, bk_seed(3), BK_F32, BK_SHAPE(3, n)));
    float *S = copy_to_host(spot), *K = copy_to_host(strike), *T = copy_to_host(years);

    bk_stats before, after;
    bk_get_stats(cx, &before);
    bk_formula_into(BK_RESULTS(&call, &put), black_scholes, spot, strike, years, rate, sigma);
    bk_eval(call, put);
    bk_get_stats(cx, &after);
    printf("launches %" PRIu64 "\n", after.launches - before.launches);

    float *calls = copy_to_host(call), *puts = copy_to_host(put);
    int64_t wrong = 0;
    for (int64_t i = 0; i < n; i++) {
        /* A put is a call with spot and strike exchanged, once the strike is discounted. */
        double exact_put = exact_call(K[i] * exp(-rate * T[i]), S[i], 0, sigma, T[i]);
        wrong += !(fabs(calls[i] - exact_call(S[i], K[i], rate, sigma, T[i])) < 5e-5);
        wrong += !(fabs(puts[i] - exact_put) < 5e-5);
    }
    check("prices off by 5e-5", (double)wrong, 0, 0);
    free(S), free(K), free(T), free(calls), free(puts);
    return finish(cx, bk_stack(0, call, put));
}
