/* beck demo */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "bench/poisson.h"
#include "bench/stopwatch.h"
#include "json.h"
#include "report.h"

enum { GRID };
enum { DEFAULT_SIDE = 128, LARGEST_SIDE = 46340 /* whose square is a sparse matrix's limit */ };

typedef struct {
    bk_cg_result result;
    double first_seconds, warm_seconds;
    uint64_t hash;
} Solution;

/* What the devices so far have shown. */
typedef struct {
    int solved, failed;
    uint64_t hash;
    bool differ;
} Tally;

static double time_solve(bk_array matrix, bk_array b, Solution *solution) {
    double start = seconds_now();
    bk_array x = bk_cg(matrix, b, NULL, &solution->result);
    double seconds = seconds_now() - start;
    solution->hash = bk_hash(x);
    return seconds;
}

/* Complains if it returns false. */
static bool solve_on(const char *device, int64_t side, Solution *solution) {
    bk_context cx;
    if (!open_context(device, &cx))
        return false;
    bk_array matrix = poisson_matrix(cx, side), b = bk_ones(cx, BK_F64, BK_SHAPE(side * side));
    solution->first_seconds = time_solve(matrix, b, solution);
    solution->warm_seconds = time_solve(matrix, b, solution);
    if (bk_check(cx) == BK_OK && !solution->result.converged)
        bk_fail(cx, BK_ERROR_NUMERICAL, "the solve did not converge on %s", device);
    return close_context(cx) == EXIT_DONE;
}

static void print_solution(const bk_device_info *device, const Solution *solution, bool json) {
    HashText hash = hash_text(solution->hash);
    if (!json) {
        printf("%-9s %9.1f %9.1f %10" PRId64 " %9.2e  %s  %s\n", device->id,
               1e3 * solution->first_seconds, 1e3 * solution->warm_seconds,
               solution->result.iterations, solution->result.residual, hash.text, device->name);
        fflush(stdout);
        return;
    }
    json_begin_object(NULL);
    json_string("device", device->id);
    json_number("first_seconds", solution->first_seconds);
    json_number("seconds", solution->warm_seconds);
    json_integer("iterations", solution->result.iterations);
    json_number("residual", solution->result.residual);
    json_string("hash", hash.text);
    json_end_object();
}

static void try_device(const bk_device_info *device, int64_t side, bool json, Tally *tally) {
    Solution solution;
    if (!device->enabled || !device->has_f64) {
        if (!json)
            printf("%-9s left out: %s\n", device->id, device->reason);
    } else if (solve_on(device->id, side, &solution)) {
        print_solution(device, &solution, json);
        tally->differ |= tally->solved++ && solution.hash != tally->hash;
        tally->hash = solution.hash;
    } else {
        tally->failed++;
    }
}

static ExitStatus conclude(const Tally *tally, bool json) {
    if (tally->differ)
        complain("the devices returned different bits");
    else if (!tally->solved && !tally->failed)
        complain("no device could take the problem");
    else if (!json && tally->solved > 1)
        printf("\nAll %d devices returned the same bits.\n", tally->solved);
    return tally->differ || tally->failed || !tally->solved ? EXIT_FAILED : EXIT_DONE;
}

static ExitStatus run_demo(const Invocation *invocation) {
    const OptionValue *grid = &invocation->options[GRID];
    int64_t side = grid->given ? grid->count : DEFAULT_SIDE;
    if (side < 1 || side > LARGEST_SIDE) {
        complain("--grid takes a number from 1 to %d, not '%s'", LARGEST_SIDE, grid->text);
        return EXIT_USAGE;
    }
    const char *only = invocation->device;
    if (!can_open(only ? only : "ref"))
        return EXIT_USAGE;
    if (only && strcmp(only, "auto") == 0)
        only = NULL;

    if (invocation->json)
        json_begin_list(NULL);
    else
        printf("Conjugate gradient on a %" PRId64 " x %" PRId64 " Poisson grid, twice a device. "
               "The first solve\nincludes compiling whatever the cache lacks.\n\n"
               "%-9s %9s %9s %10s %9s  %-16s  %s\n",
               side, side, "device", "first ms", "again ms", "iterations", "residual", "hash of x",
               "name");
    Tally tally = {0};
    bk_device_info device;
    for (int i = 0; bk_device_at(i, &device); i++)
        if (!only || strcmp(device.id, only) == 0)
            try_device(&device, side, invocation->json, &tally);
    if (invocation->json)
        json_end_list();
    return conclude(&tally, invocation->json);
}

const Command demo_command = {
    .name = "demo",
    .summary = "Solve a Poisson problem on every device and compare the bits",
    .details = "With --device, solves on that one alone.",
    .options = {[GRID] = {"--grid", NULL, OPTION_COUNT, "N", "points along a side (128)"}},
    .computes = true,
    .run = run_demo,
};
