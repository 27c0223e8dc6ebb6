/*
 * Running many programs in several processes. A job never touches a driver itself: it leaves that
 * to child processes, so that it outlives their crashes and can shrink those too.
 */
#pragma once

#include "programs/trial.h"

enum { MAX_JOBS = 256 };

typedef struct {
    uint64_t seed, count;
    const char *devices;
    int jobs;
    double seconds;        /* after which no program is started */
    double shrink_seconds; /* for each failure */
    int failures;          /* after which no program is started */
    ProgramLimits limits;
    bool lists_programs;
} Campaign;

typedef struct {
    uint64_t programs;
    uint64_t with_loops, of_kind[LOOP_KINDS]; /* among those that passed */
    int failures;
    int config_count;
    Tally tallies[MAX_CONFIGS];
} Outcome;

/* Prints each failure as it is found. */
void campaign_run(const Campaign *campaign, Outcome *outcome);
