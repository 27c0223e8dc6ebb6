/* beck solve */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bench/stopwatch.h"
#include "history.h"
#include "json.h"
#include "overwrite.h"
#include "ranks.h"
#include "report.h"

enum { RIGHT_SIDE, PRECONDITIONER, TOLERANCE, MAX_ITERATIONS, OUTPUT, HISTORY, ON_RANKS };

#define PROGRESS_SECONDS 0.1
#define ERASE_LINE "\r\033[K"

typedef struct {
    double due;
    bool is_wanted, shown;
} ProgressLine;

typedef struct {
    ProgressLine line;
    History history;
} Monitor;

static void show_progress(ProgressLine *line, const bk_cg_progress *progress) {
    double now = seconds_now();
    if (now >= line->due) {
        fprintf(stderr, ERASE_LINE "iteration %" PRId64 ", residual %.2e", progress->iteration,
                progress->residual);
        line->due = now + PROGRESS_SECONDS;
        line->shown = true;
    }
}

static bool watch(const bk_cg_progress *progress, void *user) {
    Monitor *monitor = user;
    if (monitor->line.is_wanted)
        show_progress(&monitor->line, progress);
    history_add(&monitor->history, progress);
    return true;
}

static bk_cg_options options_of(const OptionValue *given) {
    bk_cg_options options = bk_cg_defaults();
    if (given[PRECONDITIONER].given)
        options.preconditioner = (bk_preconditioner)given[PRECONDITIONER].count;
    if (given[TOLERANCE].given)
        options.tolerance = given[TOLERANCE].number;
    if (given[MAX_ITERATIONS].given)
        options.max_iterations = given[MAX_ITERATIONS].count;
    return options;
}

static bk_array load(bk_context cx, const Invocation *invocation, const char *operand) {
    if (!invocation->options[ON_RANKS].given)
        return bk_load(cx, input_path(operand));
    if (strcmp(operand, "-") == 0)
        return bk_fail(cx, BK_ERROR_ARGUMENT,
                       "with --mpi every rank reads the input, so name a file");
    return bk_load_sharded(cx, operand);
}

static bk_array solve_files(bk_context cx, const Invocation *invocation, bk_cg_options options,
                            Monitor *monitor, bk_cg_result *result) {
    const char *b_path = invocation->options[RIGHT_SIDE].text;
    bk_array matrix = load(cx, invocation, invocation->operands[0]);
    if (bk_dtype_of(matrix) != BK_F64)
        matrix = bk_cast(matrix, BK_F64);
    if (bk_rank(matrix) == 1 && bk_size(matrix) == 1 && !bk_is_sharded(matrix))
        matrix = bk_reshape(matrix, BK_SHAPE(1, 1)); /* a table of one number */
    int64_t rows = bk_rank(matrix) ? bk_extent(matrix, 0) : 1;
    bk_array b = b_path ? load(cx, invocation, b_path) : bk_ones(cx, BK_F64, BK_SHAPE(rows));

    if (monitor->line.is_wanted || invocation->options[HISTORY].given) {
        options.monitor = watch;
        options.user = monitor;
    }
    bk_array x = bk_cg(matrix, b, &options, result);
    if (monitor->line.shown)
        fputs(ERASE_LINE, stderr);
    return x;
}

static void print_result(bk_context cx, const bk_cg_result *result, const Invocation *invocation) {
    if (!invocation->json) {
        printf("%s after %" PRId64 " iteration%s: |b - Ax| / |b| = %.3e\n",
               result->converged ? "Converged" : "Not converged", result->iterations,
               result->iterations == 1 ? "" : "s", result->residual);
        return;
    }
    json_begin_object(NULL);
    json_integer("iterations", result->iterations);
    json_bool("converged", result->converged);
    json_number("residual", result->residual);
    if (invocation->options[ON_RANKS].given)
        json_integer("ranks", bk_rank_info_of(cx).ranks);
    json_stats(cx);
    json_end_object();
}

static void explain_shortfall(const bk_cg_result *result, double tolerance) {
    if (result->residual <= tolerance)
        complain(
            "did not converge: the largest rows meet the tolerance of %g, but hide others that "
            "do not; raise %s",
            tolerance, result->outcome == BK_CG_STALLED ? "--tol" : "--max-iter or --tol");
    else if (result->outcome == BK_CG_STALLED)
        complain("did not converge: rounding holds the residual at %.2e, above the tolerance of "
                 "%g; raise --tol",
                 result->residual, tolerance);
    else
        complain("did not converge to %g within %" PRId64 " iterations; raise --max-iter or --tol",
                 tolerance, result->iterations);
}

static ExitStatus solve_in(bk_context cx, const Invocation *invocation) {
    const char *output = invocation->options[OUTPUT].text;
    bool is_first = bk_rank_info_of(cx).rank == 0, writes = output && is_first;
    const char *outputs[] = {output, invocation->options[HISTORY].text};
    const char *inputs[] = {invocation->operands[0], invocation->options[RIGHT_SIDE].text};
    if (is_first)
        check_outputs(cx, invocation, 2, outputs, 2, inputs);
    if (writes)
        bk_check_save(cx, output);
    Monitor monitor = {.line.is_wanted =
                           isatty(STDERR_FILENO) && !invocation->options[ON_RANKS].given,
                       .history.path = is_first ? invocation->options[HISTORY].text : NULL};
    history_check(cx, &monitor.history);
    bk_cg_options options = options_of(invocation->options);
    bk_cg_result result;
    bk_array x = solve_files(cx, invocation, options, &monitor, &result);
    if (output) {
        x = bk_unshard(x);
        bk_eval(x);
    }
    if (writes)
        bk_save(x, output);
    history_finish(cx, &monitor.history, options.tolerance);
    if (bk_agree(cx) != BK_OK)
        return close_context(cx);
    print_result(cx, &result, invocation);
    if (!result.converged)
        explain_shortfall(&result, options.tolerance);
    close_context(cx);
    return result.converged ? EXIT_DONE : EXIT_FAILED;
}

static ExitStatus run_solve(const Invocation *invocation) {
    if (invocation->options[ON_RANKS].given)
        return run_on_ranks(invocation, solve_in);
    bk_context cx;
    return open_context(invocation->device, &cx) ? solve_in(cx, invocation) : EXIT_USAGE;
}

const Command solve_command = {
    .name = "solve",
    .operands = "A",
    .summary = "Solve Ax = b by conjugate gradient, in f64 from a zero start",
    .details = "A is symmetric positive definite. A file is Matrix Market, .npy, .npz or a table\n"
               "such as CSV, perhaps compressed. ARCHIVE/NAME is a member of an archive, and '-'\n"
               "is standard input. X is written even if the solve does not converge.",
    .min_operands = 1,
    .max_operands = 1,
    .options =
        {
            [RIGHT_SIDE] = {"--rhs", "-b", OPTION_TEXT, "B", "the right-hand side (all ones)"},
            [PRECONDITIONER] = {"--precond", NULL, OPTION_CHOICE, "none|jacobi",
                                "the preconditioner (jacobi)"},
            [TOLERANCE] = {"--tol", NULL, OPTION_NUMBER, "T", "stop at |b - Ax| <= T|b| (1e-8)"},
            [MAX_ITERATIONS] = {"--max-iter", NULL, OPTION_COUNT, "N",
                                "the most iterations (100 an unknown, at least 1000)"},
            [OUTPUT] = {"--output", "-o", OPTION_TEXT, "X", "where to write the solution"},
            [HISTORY] = {"--history", NULL, OPTION_TEXT, "FILE",
                         "write each iteration's residual as .csv, or plot it as .svg"},
            [ON_RANKS] = {"--mpi", NULL, OPTION_FLAG, NULL, "share the rows among mpirun's ranks"},
        },
    .computes = true,
    .run = run_solve,
};
