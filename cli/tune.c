/* beck tune */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "json.h"
#include "report.h"

enum { OPTION_BUDGET, OPTION_CANDIDATES, OPTION_RESTART };

static volatile sig_atomic_t is_interrupted;

static void note_interruption(int signal) {
    (void)signal;
    is_interrupted = true;
}

typedef struct {
    bool is_terminal;
    int trials;
} Progress;

/* Faults and new records get a line each. A terminal also shows every trial in passing. */
static bool show_trial(const bk_tuning_trial *trial, void *user) {
    Progress *progress = user;
    progress->trials += !trial->is_final;
    if (progress->is_terminal)
        fputs("\r\033[K", stderr);
    if (trial->fault)
        fprintf(stderr, "%s  rejected %s: %.*s\n", trial->shape, trial->variant,
                (int)strcspn(trial->fault, "\n"), trial->fault);
    else if (!trial->is_final && trial->seconds <= trial->best_seconds)
        fprintf(stderr, "%s  %.4f ms  %s\n", trial->shape, 1e3 * trial->seconds, trial->variant);
    if (progress->is_terminal)
        fprintf(stderr, "%s  %s %d", trial->shape,
                trial->is_final ? "finalists after trial" : "trial", progress->trials);
    return !is_interrupted;
}

static void json_side(const char *key, const char *variant, double seconds) {
    json_begin_object(key);
    json_string("variant", *variant ? variant : NULL);
    if (seconds > 0)
        json_number("seconds", seconds);
    else
        json_string("seconds", NULL);
    json_end_object();
}

static void json_results(int count, const bk_tuning_result *results) {
    json_begin_list(NULL);
    for (const bk_tuning_result *result = results; result < results + count; result++) {
        json_begin_object(NULL);
        json_string("device", result->device);
        json_string("shape", result->shape);
        json_string("class", *result->shape_class ? result->shape_class : NULL);
        json_side("before", result->before, result->before_seconds);
        json_side("after", result->after, result->after_seconds);
        json_integer("tried", result->tried);
        json_integer("rejected", result->rejected);
        json_integer("resumed", result->resumed);
        json_integer("untried", result->untried);
        json_end_object();
    }
    json_end_list();
}

static void print_figure(int width, int decimals, double figure) {
    if (figure > 0)
        printf(" %*.*f", width, decimals, figure);
    else
        printf(" %*s", width, "-");
}

static const char *outcome(const bk_tuning_result *result) {
    if (!*result->after)
        return is_interrupted ? "interrupted" : "nothing to tune";
    return strcmp(result->before, result->after) == 0 ? "default" : result->after;
}

static void print_results(int count, const bk_tuning_result *results) {
    printf("%-34s %10s %10s %6s %6s %8s %7s  choice\n", results->device, "before ms", "after ms",
           "gain", "tried", "rejected", "untried");
    for (const bk_tuning_result *result = results; result < results + count; result++) {
        printf("%-34s", result->shape);
        print_figure(10, 4, 1e3 * result->before_seconds);
        print_figure(10, 4, 1e3 * result->after_seconds);
        print_figure(6, 2, *result->after ? result->before_seconds / result->after_seconds : 0);
        printf(" %6d %8d %7d  %s\n", result->tried, result->rejected, result->untried,
               outcome(result));
    }
}

static void tune(bk_context cx, const Invocation *invocation, int count,
                 const char *const *shapes) {
    bk_tuning_result *results = calloc((size_t)count, sizeof *results);
    if (!results) {
        bk_fail(cx, BK_ERROR_MEMORY, "out of host memory");
        return;
    }
    int64_t most = invocation->options[OPTION_CANDIDATES].count;
    Progress progress = {.is_terminal = isatty(STDERR_FILENO)};
    bk_tuning_options options = {.budget_seconds = invocation->options[OPTION_BUDGET].number,
                                 .most_candidates = most < INT32_MAX ? (int)most : INT32_MAX,
                                 .restart = invocation->options[OPTION_RESTART].given,
                                 .on_trial = show_trial,
                                 .user = &progress};
    /* The first interruption lets the trial end, and a second does not wait for it. */
    struct sigaction action = {.sa_handler = note_interruption, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    bk_status status = bk_tune(cx, count, shapes, &options, results);
    if (progress.is_terminal)
        fputs("\r\033[K", stderr);
    if (status == BK_OK)
        (invocation->json ? json_results : print_results)(count, results);
    free(results);
}

static ExitStatus run_tune(const Invocation *invocation) {
    const OptionValue *budget = &invocation->options[OPTION_BUDGET];
    const OptionValue *candidates = &invocation->options[OPTION_CANDIDATES];
    if ((budget->given && budget->number == 0) || (candidates->given && candidates->count == 0)) {
        complain("tune: --budget and --candidates must be above 0");
        return EXIT_USAGE;
    }
    bk_context cx;
    if (!open_context(invocation->device, &cx))
        return EXIT_USAGE;
    int count = invocation->operand_count;
    const char *const *shapes = (const char *const *)invocation->operands;
    if (count == 0) {
        shapes = bk_usual_tuning_shapes(cx);
        do
            count++;
        while (shapes[count]);
    }
    tune(cx, invocation, count, shapes);
    ExitStatus status = close_context(cx);
    if (status != EXIT_DONE || !is_interrupted)
        return status;
    complain("tune: interrupted; the same command resumes the search");
    return EXIT_FAILED;
}

const Command tune_command = {
    .name = "tune",
    .operands = "[SHAPE ...]",
    .summary = "Find the fastest kernels for a device, and keep them for all programs",
    .details = "Shapes look like these. Without any, a few common ones are tuned.\n"
               "  2048  f64:1000x500x64  f32:100x32x32x32:nt    matrix products, as [Bx]MxNxK\n"
               "  sum:f32:4096x4096  column_sum:f64:100000x64   reductions\n"
               "  spmv:f64:1000000x7  spmv_dot:f64:1000000x27   sparse products, as ROWSxENTRIES\n"
               "  stencil:4096x4096  stencil:f64:256x256x256    loops of a light stencil",
    .max_operands = ANY_NUMBER,
    .options =
        {
            [OPTION_BUDGET] = {"--budget", NULL, OPTION_NUMBER, "SECONDS",
                               "Time for all shapes together (60)"},
            [OPTION_CANDIDATES] = {"--candidates", NULL, OPTION_COUNT, "N",
                                   "Try at most N more for each shape"},
            [OPTION_RESTART] = {"--restart", NULL, OPTION_FLAG, NULL,
                                "Forget what the journal says of these shapes"},
        },
    .run = run_tune,
};
