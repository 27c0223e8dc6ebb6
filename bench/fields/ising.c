/* Ising's model on a periodic grid of i32 spins, by Metropolis updates of a chequerboard's colours.
 */
#include <math.h>

#include "bench/workload.h"

#define TEMPERATURE 1.8

static void prepare_ising(Problem *problem) {
    problem->in[0] = bk_ones(problem->cx, BK_I32, BK_SHAPE(problem->size.n, problem->size.n));
}

static bk_array update(bk_array spins, bk_array chosen, bk_array chance) {
    bk_array around = bk_add(bk_add(bk_roll(spins, 1, 0), bk_roll(spins, -1, 0)),
                             bk_add(bk_roll(spins, 1, 1), bk_roll(spins, -1, 1)));
    bk_array odds = bk_exp(bk_mul(-2 / TEMPERATURE, bk_cast(bk_mul(spins, around), BK_F32)));
    return bk_select(bk_and(chosen, bk_lt(chance, odds)), bk_neg(spins), spins);
}

static void run_ising(const Problem *problem, bk_array *out) {
    int64_t n = problem->size.n;
    bk_array spins = problem->in[0], line = bk_iota(problem->cx, BK_I32, n);
    bk_array colours = bk_mod(bk_add(bk_reshape(line, BK_SHAPE(n, 1)), line), 2);
    bk_scope s = bk_enter(problem->cx);
    for (int64_t step = 0; step < problem->size.steps; step++) {
        bk_array chance =
            bk_uniform(problem->cx, bk_fold_in(bk_seed(1), step), BK_F32, BK_SHAPE(n, n));
        for (int colour = 0; colour < 2; colour++)
            spins = update(spins, bk_eq(colours, colour), chance);
        bk_keep(s, spins);
    }
    out[0] = spins;
    bk_leave(s, spins);
}

/* The magnetisation against Onsager's, in standard deviations beyond what a short run lacks. */
static double ising_error(const Evidence *evidence) {
    const int32_t *spins = evidence->out[0];
    int64_t n = evidence->size.n, sum = 0;
    for (int64_t at = 0; at < n * n; at++)
        sum += spins[at];
    double exact = pow(1 - pow(sinh(2 / TEMPERATURE), -4), 1.0 / 8);
    return (fabs((double)sum / (double)(n * n) - exact) - 1e-3) * (double)n / 0.5;
}

const Workload ising = {
    .name = "ising",
    .summary = "Metropolis sweeps of n x n i32 spins, one colour of a chequerboard at a time",
    .sizes = {{24, 6}, {2048, 24}, {8192, 24}},
    .work = {BYTES, 8, 2},
    .per_step = true,
    .inputs = 1,
    .outputs = 1,
    .unchecked_inputs = 1,
    .prepare = prepare_ising,
    .run = run_ising,
    .error = ising_error,
    .tolerance = 5,
};
