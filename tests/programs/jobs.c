#include "programs/jobs.h"

#include "base/numbers.h"
#include "os/clock.h"
#include "programs/shrink.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANG_SECONDS = 180 };

/* Both of these live in memory that all the processes share. */
typedef struct {
    _Atomic uint64_t taken;
    _Atomic int failures;
} Progress;

typedef struct {
    const Campaign *campaign;
    Progress *progress;
    double deadline, shrink_deadline;
    Trial trial;    /* the child's */
    bool is_trying; /* whether the child is within that trial */
    Trial failure;  /* the smallest so far */
    Outcome outcome;
} Job;

static _Noreturn void give_up(const char *what) {
    perror(what);
    exit(2);
}

static void *shared_memory(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        give_up("mmap");
    return memory;
}

static pid_t start_child(void (*work)(Job *job), Job *job) {
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        give_up("fork");
    if (child == 0) {
        work(job);
        exit(0);
    }
    return child;
}

static int wait_for(pid_t child) {
    int status;
    if (waitpid(child, &status, 0) != child)
        give_up("waitpid");
    return status;
}

/* Leaves the reason in the job's trial. */
static bool fails_in_child(void (*work)(Job *job), Job *job) {
    char *fault = job->trial.fault;
    fault[0] = '\0';
    job->is_trying = false;
    int status = wait_for(start_child(work, job));
    if (fault[0] || status == 0)
        return fault[0];
    if (!WIFSIGNALED(status))
        snprintf(fault, BK_MESSAGE_SIZE, "the process ended with status %d", WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGALRM)
        snprintf(fault, BK_MESSAGE_SIZE, "it was still running after %d s", HANG_SECONDS);
    else
        snprintf(fault, BK_MESSAGE_SIZE, "the process crashed: %s", strsignal(WTERMSIG(status)));
    return true;
}

static int usable_configs(unsigned lists, const char *filter,
                          const TestConfig *configs[MAX_CONFIGS]) {
    int selected = configs_select(lists | CONFIGS_AUTO, filter, configs), count = 0;
    for (int i = 0; i < selected; i++)
        if (!configs[i]->absence)
            configs[count++] = configs[i];
    return count;
}

static bool passes(Job *job, int count, const TestConfig *const *configs, Tally *tallies) {
    alarm(HANG_SECONDS);
    job->is_trying = true;
    job->is_trying = !trial_passes(&job->trial, count, configs, tallies);
    return !job->is_trying;
}

static bool take_seed(Job *job, uint64_t *seed) {
    if (clock_seconds() > job->deadline || job->progress->failures >= job->campaign->failures)
        return false;
    uint64_t index = job->progress->taken++;
    *seed = job->campaign->seed + index;
    return index < job->campaign->count;
}

static void run_until_failure(Job *job) {
    const TestConfig *configs[MAX_CONFIGS];
    Outcome *outcome = &job->outcome;
    /* The oracle runs no loop, so the interpreter's own loops are on trial too. */
    unsigned lists = job->campaign->limits.loops ? CONFIGS_ALL : CONFIGS_COMPILED;
    int count = outcome->config_count = usable_configs(lists, job->campaign->devices, configs);
    for (int i = 0; i < count; i++)
        memcpy(outcome->tallies[i].config, configs[i]->name, CONFIG_NAME_SIZE);
    for (uint64_t seed; count > 0 && take_seed(job, &seed);) {
        job->trial.program = program_draw(seed, job->campaign->limits);
        outcome->programs++;
        if (!passes(job, count, configs, outcome->tallies))
            return;
        uint64_t kinds = job->trial.program.loop_kinds;
        outcome->with_loops += kinds != 0;
        for (int kind = 0; kind < LOOP_KINDS; kind++)
            outcome->of_kind[kind] += kinds >> kind & 1U;
        if (job->campaign->lists_programs)
            printf("Seed %" PRIu64 ":\n%s\n", seed, job->trial.listing.text);
    }
}

static void run_candidate(Job *job) {
    const TestConfig *configs[MAX_CONFIGS];
    Tally tallies[MAX_CONFIGS] = {0};
    passes(job, usable_configs(CONFIGS_ALL, job->failure.config, configs), configs, tallies);
}

static bool still_fails(Program *candidate, void *user) {
    Job *job = user;
    job->trial.program = *candidate;
    if (clock_seconds() > job->shrink_deadline || !fails_in_child(run_candidate, job) ||
        strcmp(job->trial.config, job->failure.config) != 0)
        return false;
    job->failure = job->trial;
    *candidate = job->trial.program;
    return true;
}

static void shrink_and_report(Job *job) {
    const Trial *failure = &job->failure;
    job->failure = job->trial;
    Program program = failure->program;
    printf("FAILED: seed %" PRIu64 " on %s: %s\n", program.seed, failure->config, failure->fault);
    const char *form = "In full";
    if (job->campaign->shrink_seconds > 0) {
        job->shrink_deadline = clock_seconds() + job->campaign->shrink_seconds;
        bool repeats = still_fails(&program, job);
        if (repeats)
            program_shrink(&program, still_fails, job);
        form = repeats ? "Shrunk" : "Passing in a fresh process";
    }
    printf("\n%s, seed %" PRIu64 " on %s, in the %s pass: %s\n%s\n", form, program.seed,
           failure->config, failure->pass == 0 ? "first" : "second", failure->fault,
           failure->listing.text);
}

static void run_job(Job *job) {
    while (fails_in_child(run_until_failure, job)) {
        job->progress->failures++;
        if (!job->is_trying) {
            printf("FAILED outside any program: %s\n", job->trial.fault);
            return;
        }
        shrink_and_report(job);
    }
}

static void add_outcome(Outcome *sum, const Outcome *part) {
    sum->programs += part->programs;
    sum->with_loops += part->with_loops;
    for (int kind = 0; kind < LOOP_KINDS; kind++)
        sum->of_kind[kind] += part->of_kind[kind];
    sum->config_count = (int)max_i64(sum->config_count, part->config_count);
    for (int i = 0; i < part->config_count; i++) {
        Tally *tally = &sum->tallies[i];
        memcpy(tally->config, part->tallies[i].config, CONFIG_NAME_SIZE);
        tally->programs += part->tallies[i].programs;
        tally->launches += part->tallies[i].launches;
        tally->kernels_compiled += part->tallies[i].kernels_compiled;
        tally->swept_loops += part->tallies[i].swept_loops;
        tally->swept_chains += part->tallies[i].swept_chains;
        tally->forced_sweeps += part->tallies[i].forced_sweeps;
        tally->seconds += part->tallies[i].seconds;
    }
}

void campaign_run(const Campaign *campaign, Outcome *outcome) {
    /* A report leaves in one write, so that those of several jobs do not mingle. */
    static char buffer[2 * LISTING_SIZE];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);

    Progress *progress = shared_memory(sizeof *progress);
    size_t bytes = (size_t)campaign->jobs * sizeof(Job);
    Job *jobs = shared_memory(bytes);
    pid_t children[MAX_JOBS] = {0};
    for (int i = 0; i < campaign->jobs; i++) {
        jobs[i].campaign = campaign;
        jobs[i].progress = progress;
        jobs[i].deadline = clock_seconds() + campaign->seconds;
        children[i] = start_child(run_job, &jobs[i]);
    }
    *outcome = (Outcome){0};
    for (int i = 0; i < campaign->jobs; i++) {
        outcome->failures += wait_for(children[i]) != 0;
        add_outcome(outcome, &jobs[i].outcome);
    }
    outcome->failures += progress->failures;
    munmap(jobs, bytes);
    munmap(progress, sizeof *progress);
}
