#include "programs/trial.h"

#include "os/clock.h"
#include "programs/forcing.h"
#include "programs/forms.h"
#include "support/checks.h"

#include <stdio.h>
#include <string.h>

enum { PASSES = 2 };

typedef struct {
    Trace traces[PASSES];
    Listing listings[PASSES];
} Reference;

static void begin_pass(Trial *trial, const char *config, int pass) {
    snprintf(trial->config, sizeof trial->config, "%s", config);
    trial->pass = pass;
}

static bool interpret(Trial *trial, Reference *reference) {
    bk_context cx = open_ref();
    trial->program.spelling.loops = LOOPS_ON_HOST;
    for (int pass = 0; pass < PASSES && !trial->fault[0]; pass++) {
        Trace *trace = &reference->traces[pass];
        begin_pass(trial, "oracle", pass);
        trial->listing.length = 0;
        program_run(&trial->program, cx, pass, &trial->listing, trace);
        reference->listings[pass] = trial->listing;
        if (trace->error.status != BK_OK)
            snprintf(trial->fault, sizeof trial->fault, "%s", trace->error.message);
    }
    bk_close(cx);
    return !trial->fault[0];
}

static bool compare(Trial *trial, const Reference *reference, const TestConfig *config,
                    Tally *tally) {
    double start = clock_seconds();
    begin_pass(trial, config->name, 0);
    bk_context cx = config_open(config);
    if (trial->program.seed % 2 == 0 && strcmp(config->device, "auto") != 0)
        join_at_once(cx);
    bool differs = false, lacks_f64 = false;
    for (int pass = 0; pass < PASSES && !differs && !lacks_f64; pass++) {
        Trace trace;
        Program program = trial->program;
        program.spelling.loops = LOOPS_AS_DRAWN;
        char how[sizeof trial->fault];
        begin_pass(trial, config->name, pass);
        trial->listing = reference->listings[pass];
        program_run(&program, cx, pass, NULL, &trace);
        lacks_f64 = !config->has_f64 && trace.error.status == BK_ERROR_DEVICE;
        differs = !lacks_f64 && traces_differ(&trace, &reference->traces[pass], how, sizeof how);
        if (differs)
            snprintf(trial->fault, sizeof trial->fault, "%s", how);
        trace_free(&trace);
    }
    bk_stats stats = stats_of(cx);
    SweepCounts sweeps = count_sweeps(cx);
    bk_close(cx);
    if (stats.fallbacks > 0 && !differs && trial->program.steps[0].form == &stencil_form) {
        differs = true;
        snprintf(trial->fault, sizeof trial->fault, "some work failed, and was done another way");
    }
    if (stats.verify_failures > 0 && !differs) {
        differs = true;
        snprintf(trial->fault, sizeof trial->fault, "the verifier caught a kernel");
    }
    tally->programs += !lacks_f64;
    tally->launches += stats.launches;
    tally->kernels_compiled += stats.kernels_compiled;
    tally->swept_loops += sweeps.loops > 0;
    tally->swept_chains += sweeps.chains > 0;
    tally->forced_sweeps += sweeps.forced > 0;
    tally->seconds += clock_seconds() - start;
    return !differs;
}

bool trial_passes(Trial *trial, int count, const TestConfig *const *configs, Tally *tallies) {
    Reference reference = {0};
    trial->fault[0] = '\0';
    bool passes = interpret(trial, &reference);
    for (int i = 0; passes && i < count; i++)
        passes = compare(trial, &reference, configs[i], &tallies[i]);
    for (int pass = 0; pass < PASSES; pass++)
        trace_free(&reference.traces[pass]);
    return passes;
}
