#include "verify/verify.h"

#include <inttypes.h>

#include "os/clock.h"
#include "verify/backup.h"
#include "verify/report.h"
#include "verify/samples.h"
#include "verify/small.h"

/* What the check knows of one launch. */
typedef struct {
    LoadedKernel *kernel; /* NULL if it has no groups */
    Build *build;         /* the one under test */
    bool has_passed_small;
} Suspect;

typedef struct {
    ReadyStep *ready;
    Arena arena;
    Problem *problem;
    Suspect *suspects; /* by launch */
    SmallTrial small[MAX_SMALL_TRIALS];
    int small_count, small_passed;
    Region *arrays;
    LIST(Backup) backups; /* of the outputs that start with contents */
    bool has_launched;    /* since those were as they started */
    int64_t sampled;      /* elements of the real launch */
    bool is_inconclusive; /* another launch of the same sizes may say more */
    double launch_seconds;
    const char *report; /* of the first failure */
} Check;

typedef enum { OUTCOME_RIGHT, OUTCOME_WRONG, OUTCOME_ERROR } Outcome;

static bool is_trusted(const Subgraph *subgraph, const Step *step, KernelRequest *request,
                       Build *build) {
    if (request->trusted != build && build->verdict == VERDICT_RIGHT) {
        SizeClasses classes = size_classes_of(subgraph, step, request->launch);
        if (classes_were_sampled(&build->sampled, build->entry_id, &classes))
            request->trusted = build;
    }
    return request->trusted == build;
}

/* Users' kernels and fast math are outside the contract, so there is nothing to compare with. */
bool step_needs_verifying(const Settings *settings, const Subgraph *subgraph, const Step *step,
                          KernelRequest *requests) {
    VerifyMode mode = settings->fast_math ? VERIFY_OFF : settings->verify;
    for (int i = 0; i < step->schedule.launches.count; i++) {
        const Launch *launch = step->schedule.launches.items[i];
        if (launch->groups == 0)
            continue;
        KernelRequest *request = requests++;
        Build *build = kernel_build(request->kernel);
        if (build->verdict == VERDICT_WRONG ||
            (mode != VERIFY_OFF && !launch->grid &&
             (mode == VERIFY_ALL || !is_trusted(subgraph, step, request, build))))
            return true;
    }
    return false;
}

static int launch_count(const Check *check) {
    return check->ready->step->schedule.launches.count;
}

static const Launch *launch_at(const Check *check, int index) {
    return check->ready->step->schedule.launches.items[index];
}

/* The last says most about what a step of several does. */
static const char *kernel_name(const Check *check) {
    return launch_at(check, launch_count(check) - 1)->name;
}

static bool has_verdict(const Suspect *suspect, Verdict verdict) {
    return suspect->kernel && suspect->build->verdict == verdict;
}

static bool any_has_verdict(const Check *check, Verdict verdict) {
    for (int i = 0; i < launch_count(check); i++)
        if (has_verdict(&check->suspects[i], verdict))
            return true;
    return false;
}

static void line_up_suspects(Check *check) {
    const KernelRequest *request = check->ready->requests;
    for (int i = 0; i < launch_count(check); i++) {
        LoadedKernel *kernel = launch_at(check, i)->groups > 0 ? (request++)->kernel : NULL;
        check->suspects[i] = (Suspect){kernel, kernel ? kernel_build(kernel) : NULL, false};
    }
}

static bool is_cautious(const Check *check) {
    for (int i = 0; i < launch_count(check); i++)
        if (check->suspects[i].kernel &&
            check->suspects[i].build != &check->suspects[i].kernel->plain)
            return true;
    return false;
}

static Outcome report(Check *check, const Failure *failure, const Region *arrays) {
    ReadyStep *ready = check->ready;
    ready->stats->verify_failures++;
    Scene scene = {ready->device, ready->settings, is_cautious(check), arrays};
    const char *line =
        arena_format(&check->arena, "kernel %s gives wrong bits on %s: %s%s", kernel_name(check),
                     ready->device->info.id, describe_failure(failure, &scene),
                     check->report ? "" : report_failure(failure, &scene));
    log_line(LOG_WARNINGS, "%s", line);
    check->report = check->report ? check->report : line;
    return OUTCOME_WRONG;
}

static Outcome run_small(Check *check, const SmallTrial *small, bk_error *error) {
    int count = small->trial.step->schedule.launches.count;
    Program **programs = ARENA_NEW(&check->arena, Program *, count);
    for (int i = 0; i < count; i++)
        programs[i] = check->suspects[small->launches[i]].build->program;
    Failure failure = {.trial = small->trial};
    bk_error cause;
    if (!trial_run(&small->trial, check->ready->device, programs, check->ready->settings->threads,
                   &failure.mismatch, &cause)) {
        if (cause.status == BK_ERROR_MEMORY) /* the real launch has its memory, and is sampled */
            return OUTCOME_RIGHT;
        /* The executor has another plan for a device that refuses the real launch too. */
        if (cause.status == BK_ERROR_DEVICE &&
            small->trial.step->schedule.launches.items[0]->is_cooperative) {
            check->small_count = 0;
            return OUTCOME_RIGHT;
        }
        *error = cause;
        return OUTCOME_ERROR;
    }
    check->small_passed += !failure.mismatch.expectation;
    if (failure.mismatch.expectation)
        return report(check, &failure, NULL);
    for (int i = 0; i < count; i++)
        for (int k = 0; k < launch_count(check); k++)
            check->suspects[k].has_passed_small |=
                check->suspects[k].kernel == check->suspects[small->launches[i]].kernel;
    return OUTCOME_RIGHT;
}

static const Node *real_node(const Check *check, int number) {
    return check->ready->subgraph->entries.items[number].node;
}

static Region region_of(const Buffer *buffer, const Device *device) {
    return (Region){buffer_on(buffer, device), buffer->bytes, device};
}

/* A copy on the host is the cheaper to read. */
static Region input_region(const Check *check, const Node *node) {
    if (node->kind == NODE_CONSTANT)
        return (Region){(Memory *)&node->bits, node_bytes(node), device_interpreter()};
    Region host = region_of(node->buffer, device_interpreter());
    return host.memory ? host : region_of(node->buffer, check->ready->device);
}

static void find_arrays(Check *check) {
    const ReadyStep *ready = check->ready;
    const Step *step = ready->step;
    Region *next = check->arrays = ARENA_NEW(&check->arena, Region, array_count(step));
    for (int i = 0; i < step->inputs.count; i++)
        *next++ = input_region(check, real_node(check, step->inputs.items[i].node));
    for (int i = 0; i < step->outputs.count; i++)
        *next++ = region_of(ready->outputs[i], ready->device);
    for (int i = 0; i < step->schedule.scratch_bytes.count; i++)
        *next++ = region_of(ready->scratch[i], ready->device);
    *next = (Region){ready->tickets, (size_t)step->schedule.ticket_count * sizeof(uint32_t),
                     ready->device};
}

/* The input whose memory an output has taken over, or -1. */
static int overwritten_input(const Check *check, int output) {
    for (int i = 0; i < check->ready->step->inputs.count; i++) {
        const Node *node = real_node(check, check->ready->step->inputs.items[i].node);
        if (node->kind == NODE_DATA && node->buffer == check->ready->outputs[output])
            return i;
    }
    return -1;
}

static bool starts_with_contents(const Check *check, int output) {
    return step_base(check->ready->step, output) >= 0 || overwritten_input(check, output) >= 0;
}

/* Some faults show only when a launch works in place, so its reproducer must too. */
static const int *find_homes(Check *check) {
    const Step *step = check->ready->step;
    int *homes = ARENA_NEW(&check->arena, int, array_count(step));
    for (int i = 0; i < array_count(step); i++)
        homes[i] = i;
    for (int i = 0; i < step->outputs.count; i++)
        if (overwritten_input(check, i) >= 0)
            homes[array_number(step, ARGUMENT_OUTPUT, i)] = overwritten_input(check, i);
    return homes;
}

/* The array that an output was copied from, unless some output is overwriting that. */
static Block *untouched_base(const Check *check, int output) {
    const ReadyStep *ready = check->ready;
    int input = step_base(ready->step, output);
    const Node *base = input < 0 ? NULL : real_node(check, ready->step->inputs.items[input].node);
    if (!base || base->kind != NODE_DATA)
        return NULL;
    for (int i = 0; i < ready->step->outputs.count; i++)
        if (ready->outputs[i] == base->buffer)
            return NULL;
    return buffer_block_on(base->buffer, ready->device);
}

static bool back_up_outputs(Check *check, bk_error *error) {
    const ReadyStep *ready = check->ready;
    for (int i = 0; i < ready->step->outputs.count; i++) {
        if (!starts_with_contents(check, i))
            continue;
        const Region *region = &check->arrays[array_number(ready->step, ARGUMENT_OUTPUT, i)];
        LIST_PUSH(&check->arena, check->backups, (Backup){0});
        Backup *backup = &check->backups.items[check->backups.count - 1];
        Block *copy = untouched_base(check, i);
        if (copy)
            *backup = backup_in_copy(region, copy);
        else if (!backup_make(backup, region, ready->device, error))
            return false;
    }
    return true;
}

/* Under `all`, so that an element which is never written shows. */
static bool poison_fresh_arrays(const Check *check, bk_error *error) {
    const Step *step = check->ready->step;
    int first = array_number(step, ARGUMENT_OUTPUT, 0);
    for (int i = first; i < array_number(step, ARGUMENT_TICKETS, 0); i++) {
        bool is_fresh = i - first >= step->outputs.count || !starts_with_contents(check, i - first);
        if (is_fresh && !region_fill(&check->arrays[i], (Contents){.fill = POISON}, error))
            return false;
    }
    return true;
}

static bool prepare_arrays(Check *check, bk_error *error) {
    return (check->backups.count > 0 || back_up_outputs(check, error)) &&
           (check->ready->settings->verify != VERIFY_ALL || poison_fresh_arrays(check, error));
}

static bool undo_launch(Check *check, bk_error *error) {
    for (int i = 0; i < check->backups.count; i++)
        if (!backup_restore(&check->backups.items[i], error))
            return false;
    check->has_launched = false;
    const Region *tickets = &check->arrays[array_number(check->ready->step, ARGUMENT_TICKETS, 0)];
    return region_fill(tickets, (Contents){0}, error);
}

static bool launch_and_wait(Check *check, bk_error *error) {
    double start = clock_seconds();
    check->has_launched = true;
    bool has_ended =
        check->ready->launch(check->ready->state) && device_finish(check->ready->device, error);
    check->launch_seconds += clock_seconds() - start;
    return has_ended;
}

static Outcome run_real(Check *check, bk_error *error) {
    Failure failure = {
        .trial = {.problem = problem_copy(check->problem), .step = check->ready->step}};
    Trial *trial = &failure.trial;
    if (!expect_before_launch(trial, check->arrays, error) || !prepare_arrays(check, error) ||
        !launch_and_wait(check, error) || !expect_after_launch(trial, check->arrays, error) ||
        !trial_compare(trial, check->arrays, &failure.mismatch, error))
        return OUTCOME_ERROR;
    if (failure.mismatch.expectation) {
        trial->homes = find_homes(check);
        return undo_launch(check, error) ? report(check, &failure, check->arrays) : OUTCOME_ERROR;
    }
    /* One trip says nothing of how a resident loop passes its state on. */
    check->is_inconclusive =
        problem_is_resident(trial->problem) && trial->problem->solved_trips < 2;
    for (int i = 0; !check->is_inconclusive && i < trial->expectations.count; i++)
        check->sampled += trial->expectations.items[i].at.count;
    return OUTCOME_RIGHT;
}

static Outcome run_trials(Check *check, bk_error *error) {
    if (check->small_count == 0 && any_has_verdict(check, VERDICT_NONE))
        check->small_count = find_small_trials(check->problem, check->ready->step, check->small);
    Outcome outcome = OUTCOME_RIGHT;
    for (int i = 0; outcome == OUTCOME_RIGHT && i < check->small_count; i++)
        outcome = run_small(check, &check->small[i], error);
    return outcome == OUTCOME_RIGHT ? run_real(check, error) : outcome;
}

/* Of several kernels, any may be at fault. Those that have passed before go last. */
static void condemn_suspects(Check *check) {
    Verdict verdict = any_has_verdict(check, VERDICT_NONE) ? VERDICT_NONE : VERDICT_RIGHT;
    for (int i = 0; i < launch_count(check); i++)
        if (has_verdict(&check->suspects[i], verdict))
            kernel_condemn(check->suspects[i].kernel, check->suspects[i].build, launch_at(check, i),
                           check->ready->step->schedule.target);
}

static bool refuse(Check *check, bk_error *error) {
    const char *device = check->ready->device->info.id;
    if (!check->report)
        return FAIL(error, BK_ERROR_VERIFY,
                    "kernel %s is quarantined on %s, where it has given wrong bits; `beck cache "
                    "clear` gives it another chance",
                    kernel_name(check), device);
    return FAIL(error, BK_ERROR_VERIFY, "%s (it is quarantined)", check->report);
}

/* A kernel that nothing could be compared with is checked again at its next launch. */
static void approve_suspects(const Check *check) {
    for (int i = 0; i < launch_count(check); i++) {
        const Suspect *suspect = &check->suspects[i];
        if (!suspect->kernel)
            continue;
        Build *build = suspect->build;
        if (suspect->has_passed_small || check->sampled > 0)
            kernel_approve(build);
        SizeClasses classes =
            size_classes_of(check->ready->subgraph, check->ready->step, launch_at(check, i));
        if (build->verdict == VERDICT_RIGHT && !check->is_inconclusive)
            classes_note_sampled(&build->sampled, build->entry_id, &classes);
    }
}

static bool run_check(void *state, bk_error *error) {
    Check *check = state;
    ReadyStep *ready = check->ready;
    check->suspects = ARENA_NEW(&check->arena, Suspect, launch_count(check));
    check->problem = problem_of_step(&check->arena, ready->subgraph, ready->step);
    find_arrays(check);
    /* Each round moves a kernel on: from its plain build to its cautious one, or to quarantine. */
    for (Outcome outcome = OUTCOME_WRONG; outcome != OUTCOME_RIGHT;) {
        line_up_suspects(check);
        if (any_has_verdict(check, VERDICT_WRONG))
            return refuse(check, error);
        outcome = run_trials(check, error);
        if (outcome == OUTCOME_ERROR)
            return false;
        if (outcome == OUTCOME_WRONG)
            condemn_suspects(check);
    }
    if (check->report)
        log_line(LOG_WARNINGS,
                 "kernel %s is right on %s with less optimisation, and so runs slower",
                 kernel_name(check), ready->device->info.id);
    approve_suspects(check);
    return true;
}

bool verify_and_launch(ReadyStep *ready, bk_error *error) {
    double start = clock_seconds();
    Check check = {.ready = ready};
    bool is_right = arena_run(&check.arena, run_check, &check, error);
    if (is_right)
        log_line(LOG_PLANS, "verified %s on %s: %d small problems, %" PRId64 " samples, %d us",
                 kernel_name(&check), ready->device->info.id, check.small_passed, check.sampled,
                 (int)(1e6 * (clock_seconds() - start - check.launch_seconds)));
    if (!is_right && check.has_launched && check.backups.count > 0)
        undo_launch(&check, &(bk_error){0});
    ready->has_restored_inputs = !check.has_launched;
    for (int i = 0; i < check.backups.count; i++)
        backup_free(&check.backups.items[i]);
    arena_free(&check.arena);
    return is_right;
}
