/*
 * One row of the scaling table, as JSON: bench_ranks [--alone] SIDE ITERATIONS. It times CG on a
 * Poisson grid over MPI's ranks or, alone, in an ordinary context. The heat stencil and pi follow.
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "beck/mpi.h"
#include "bench/poisson.h"
#include "bench/stopwatch.h"

enum { RUNS = 3 };

typedef struct {
    bk_context cx;
    int64_t side;
    bk_array matrix, b;
} Problem;

typedef bk_array Work(const Problem *problem, int64_t steps);

static bk_array multiply(bk_array x, void *matrix) {
    return bk_matmul(*(const bk_array *)matrix, x);
}

static bk_array solve(const Problem *problem, int64_t steps) {
    bk_array matrix = problem->matrix;
    bk_cg_options options = {.tolerance = 0, .max_iterations = steps};
    return bk_cg_operator(&(bk_operator){multiply, &matrix, NULL, true}, problem->b, &options,
                          NULL);
}

static bk_array diffuse(const Problem *problem, int64_t steps) {
    bk_scope scope = bk_enter(problem->cx);
    bk_array u =
        bk_uniform(problem->cx, bk_seed(2), BK_F32, BK_SHAPE(problem->side, problem->side));
    bk_eval(u);
    for (int64_t step = 0; step < steps; step++) {
        u = bk_formula(
            "p = pad(u, 1);"
            "u + 0.1875 * (p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4*u)",
            u);
        bk_keep(scope, u);
    }
    return bk_leave(scope, u);
}

static bk_array estimate_pi(const Problem *problem, int64_t steps) {
    bk_shape shape = BK_SHAPE(problem->side * problem->side * steps / 8);
    bk_array x = bk_uniform(problem->cx, bk_seed(3), BK_F32, shape);
    bk_array y = bk_uniform(problem->cx, bk_seed(4), BK_F32, shape);
    return bk_formula("4 * mean(x*x + y*y <= 1)", x, y);
}

typedef struct {
    double seconds, launches, exchanges, bytes;
} Cost;

static Cost cost_so_far(bk_context cx) {
    bk_stats stats;
    bk_sync(cx);
    bk_agree(cx);
    bk_get_stats(cx, &stats);
    bk_rank_info info = bk_rank_info_of(cx);
    return (Cost){seconds_now(), (double)stats.launches, (double)info.exchanges,
                  (double)info.bytes_received};
}

static Cost difference(Cost a, Cost b, double steps) {
    return (Cost){(a.seconds - b.seconds) / steps, (a.launches - b.launches) / steps,
                  (a.exchanges - b.exchanges) / steps, (a.bytes - b.bytes) / steps};
}

/* The fastest of a few runs, of which the first compiles. */
static Cost time_work(Work *work, const Problem *problem, int64_t steps) {
    Cost best = {.seconds = INFINITY};
    for (int run = 0; run < RUNS; run++) {
        bk_scope scope = bk_enter(problem->cx);
        Cost before = cost_so_far(problem->cx);
        bk_eval(work(problem, steps));
        Cost cost = difference(cost_so_far(problem->cx), before, 1);
        best = cost.seconds < best.seconds ? cost : best;
        bk_discard(scope);
    }
    return best;
}

/* The cost of starting and ending cancels. */
static Cost time_step(Work *work, const Problem *problem, int64_t steps) {
    Cost shorter = time_work(work, problem, steps / 4);
    return difference(time_work(work, problem, steps / 4 + steps), shorter, (double)steps);
}

static double largest_among_ranks(bk_context cx, double value) {
    bk_array own = bk_from(cx, BK_F64, BK_SHAPE(1), &value);
    return bk_value(bk_max(bk_from_shards(own, bk_rank_info_of(cx).ranks)));
}

static uint64_t hash_of(Work *work, const Problem *problem, int64_t steps) {
    return bk_hash(bk_unshard(work(problem, steps)));
}

static void report(const Problem *problem, int64_t steps) {
    bk_context cx = problem->cx;
    Cost cg = time_step(solve, problem, steps);
    bk_stats stats;
    struct rusage usage;
    bk_get_stats(cx, &stats);
    getrusage(RUSAGE_SELF, &usage);
    double arrays = largest_among_ranks(cx, (double)stats.peak_bytes);
    double resident = largest_among_ranks(cx, (double)usage.ru_maxrss * 1024);
    double bytes = largest_among_ranks(cx, cg.bytes);
    Cost heat = time_step(diffuse, problem, steps), pi = time_work(estimate_pi, problem, steps);
    uint64_t hash = hash_of(solve, problem, steps / 4);
    hash ^= hash_of(diffuse, problem, steps / 4);
    hash ^= hash_of(estimate_pi, problem, steps);
    if (bk_agree(cx) != BK_OK || bk_rank_info_of(cx).rank != 0)
        return;
    printf("{\"cg_seconds\": %g, \"launches\": %g, \"exchanges\": %g, \"bytes_received\": %g, "
           "\"array_bytes\": %g, \"resident_bytes\": %g, \"heat_seconds\": %g, \"pi_seconds\": %g, "
           "\"hash\": \"%016" PRIx64 "\"}\n",
           cg.seconds, cg.launches, cg.exchanges, bytes, arrays, resident, heat.seconds, pi.seconds,
           hash);
}

int main(int argc, char **argv) {
    enum { LARGEST = 46340, FEWEST_STEPS = 4 };
    bool is_alone = argc > 1 && strcmp(argv[1], "--alone") == 0;
    int64_t side = argc == 3 + is_alone ? strtoll(argv[argc - 2], NULL, 10) : 0;
    int64_t steps = side ? strtoll(argv[argc - 1], NULL, 10) : 0;
    if (side < 2 || side > LARGEST || steps < FEWEST_STEPS || steps > LARGEST) {
        fprintf(stderr, "Usage: bench_ranks [--alone] SIDE ITERATIONS, from 2 and 4 up to %d\n",
                LARGEST);
        return 2;
    }
    Problem problem = {
        is_alone ? bk_open(NULL) : bk_open_sharded(bk_mpi_world(), NULL), side, {0}, {0}};
    problem.matrix = poisson_matrix(problem.cx, side);
    problem.b = bk_uniform(problem.cx, bk_seed(1), BK_F64, BK_SHAPE(side * side));
    bk_eval(problem.b);
    report(&problem, steps);
    return bk_close(problem.cx) != BK_OK;
}
