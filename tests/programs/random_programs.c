/* Compares every device with the interpreter on random programs. */
#include "programs/jobs.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { STATUS_USAGE = 2, STATUS_SKIPPED = 77 };

static const char usage[] =
    "Usage: random_programs [OPTION...]\n"
    "  --seed N       the first program's seed; the others follow it (1)\n"
    "  --count N      how many programs (100, or with --seconds as many as fit)\n"
    "  --seconds N    start no program after this long\n"
    "  --devices LIST configurations, as in cpu,opencl:0/gpu (BECK_TEST_DEVICES, or all)\n"
    "  --jobs N       processes (1)\n"
    "  --loops        give every program a loop, and try those of ref too\n"
    "  --stencils     make every program a loop or a chain of stencils, to be swept\n"
    "  --steps N      the most steps in a program (12, or 3 with --loops)\n"
    "  --elements N   roughly the most elements in an array (400000, 3000 with --loops,\n"
    "                 or 100000 with --stencils)\n"
    "  --shrink N     seconds to spend on shrinking each failure (60)\n"
    "  --failures N   stop after this many (5)\n"
    "  --list         print the programs that pass too\n";

static _Noreturn void refuse(void) {
    fputs(usage, stderr);
    exit(STATUS_USAGE);
}

static int64_t number(int64_t least, int64_t most) {
    char *end;
    errno = 0;
    long long value = strtoll(optarg, &end, 10);
    if (errno == 0 && end != optarg && *end == '\0' && value >= least && value <= most)
        return value;
    fprintf(stderr, "'%s' is not a whole number from %" PRId64 " to %" PRId64 "\n", optarg, least,
            most);
    refuse();
}

static void set_option(Campaign *campaign, int option) {
    switch (option) {
    case 's':
        campaign->seed = (uint64_t)number(0, INT64_MAX);
        break;
    case 'n':
        campaign->count = (uint64_t)number(1, INT64_MAX);
        break;
    case 't':
        campaign->seconds = (double)number(1, INT32_MAX);
        break;
    case 'd':
        campaign->devices = optarg;
        break;
    case 'j':
        campaign->jobs = (int)number(1, MAX_JOBS);
        break;
    case 'p':
        campaign->limits.steps = (int)number(1, MAX_STEPS);
        break;
    case 'e':
        campaign->limits.elements = number(1, INT32_MAX);
        break;
    case 'k':
        campaign->shrink_seconds = (double)number(0, INT32_MAX);
        break;
    case 'f':
        campaign->failures = (int)number(1, INT32_MAX);
        break;
    case 'o':
        campaign->limits.loops = true;
        break;
    case 'w':
        campaign->limits.stencils = true;
        break;
    case 'l':
        campaign->lists_programs = true;
        break;
    default:
        refuse();
    }
}

static Campaign parse_options(int argc, char **argv) {
    static const struct option options[] = {{"seed", required_argument, NULL, 's'},
                                            {"count", required_argument, NULL, 'n'},
                                            {"seconds", required_argument, NULL, 't'},
                                            {"devices", required_argument, NULL, 'd'},
                                            {"jobs", required_argument, NULL, 'j'},
                                            {"steps", required_argument, NULL, 'p'},
                                            {"elements", required_argument, NULL, 'e'},
                                            {"shrink", required_argument, NULL, 'k'},
                                            {"failures", required_argument, NULL, 'f'},
                                            {"loops", no_argument, NULL, 'o'},
                                            {"stencils", no_argument, NULL, 'w'},
                                            {"list", no_argument, NULL, 'l'},
                                            {0}};
    Campaign campaign = {.seed = 1,
                         .devices = configs_filter(),
                         .jobs = 1,
                         .seconds = INFINITY,
                         .shrink_seconds = 60,
                         .failures = 5};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
        set_option(&campaign, option);
    if (optind < argc)
        refuse();
    ProgramLimits *limits = &campaign.limits;
    if (limits->steps == 0)
        limits->steps = limits->loops ? 3 : 12;
    if (limits->elements == 0)
        limits->elements = limits->loops ? 3000 : limits->stencils ? 100000 : 400000;
    if (campaign.count == 0)
        campaign.count = isfinite(campaign.seconds) ? INT64_MAX : 100;
    return campaign;
}

static void print_loop_kinds(const Outcome *outcome) {
    printf("%" PRIu64 " programs with loops passed\n", outcome->with_loops);
    for (int kind = 0; kind < LOOP_KINDS; kind++)
        if (outcome->of_kind[kind] > 0)
            printf("%9" PRIu64 "  %s\n", outcome->of_kind[kind], loop_kind_names[kind]);
}

/* False if a run that was meant for sweeps has met none on some configuration. */
static bool print_sweeps(const Outcome *outcome) {
    bool has_met_some = true;
    for (int i = 0; i < outcome->config_count; i++) {
        const Tally *tally = &outcome->tallies[i];
        printf("%s: %" PRIu64 " programs had swept loops, %" PRIu64 " swept chains, and %" PRIu64
               " a forced variant\n",
               tally->config, tally->swept_loops, tally->swept_chains, tally->forced_sweeps);
        has_met_some &= tally->programs == 0 || tally->swept_loops + tally->swept_chains > 0;
    }
    return has_met_some;
}

int main(int argc, char **argv) {
    Campaign campaign = parse_options(argc, argv);
    Outcome outcome;
    campaign_run(&campaign, &outcome);
    if (outcome.config_count == 0 && outcome.failures == 0) {
        puts("skipped: none of the devices asked for can be used");
        return STATUS_SKIPPED;
    }
    bool is_vain = campaign.limits.stencils && !print_sweeps(&outcome);
    if (!campaign.limits.stencils)
        print_loop_kinds(&outcome);
    printf("%-16s %9s %9s %9s %9s\n", "configuration", "programs", "launches", "compiled",
           "seconds");
    for (const Tally *tally = outcome.tallies; tally < outcome.tallies + outcome.config_count;
         tally++)
        printf("%-16s %9" PRIu64 " %9" PRIu64 " %9" PRIu64 " %9.1f\n", tally->config,
               tally->programs, tally->launches, tally->kernels_compiled, tally->seconds);
    printf("%" PRIu64 " programs from seed %" PRIu64 ", of which %d failed\n", outcome.programs,
           campaign.seed, outcome.failures);
    return outcome.failures > 0 || is_vain;
}
