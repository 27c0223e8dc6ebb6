/* Comparing one program on some configurations with the interpreter. */
#pragma once

#include "programs/run.h"
#include "support/configs.h"

enum { CONFIG_NAME_SIZE = sizeof(((TestConfig *)0)->name) };

/* Kept up to date as the trial goes, so that it tells where a crash came. */
typedef struct {
    Program program;
    Listing listing; /* of the pass in hand */
    int pass;
    char config[CONFIG_NAME_SIZE]; /* "oracle" while the expected bits are computed */
    char fault[BK_MESSAGE_SIZE];   /* empty unless it has failed */
} Trial;

typedef struct {
    char config[CONFIG_NAME_SIZE];
    uint64_t programs, launches, kernels_compiled;
    uint64_t swept_loops, swept_chains, forced_sweeps; /* programs that had any */
    double seconds;
} Tally;

/*
 * Runs the program twice in one context of each configuration, the second time with other data, so
 * that it meets cached plans and kernels. Stops at the first fault. `tallies` has one for each.
 */
bool trial_passes(Trial *trial, int count, const TestConfig *const *configs, Tally *tallies);
