#include "runtime/verify/verify.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/dtype.h"
#include "base/numbers.h"
#include "runtime/verify/reproducer.h"
#include "runtime/verify/samples.h"
#include "runtime/verify/small.h"

enum {
    /* An input up to this size is always set aside before an unproven launch overwrites it. */
    ALWAYS_SAVED_BYTES = 16 << 20,
    /* A broken compiler fails every kernel, and a few reproducers say all there is to say. */
    MAX_REPRODUCERS = 4,
    /* The trips of a resident loop that are interpreted, as their work allows. */
    FEWEST_RESIDENT_TRIPS = 2,
    MOST_RESIDENT_TRIPS = 8,
    RESIDENT_WORK = 8 << 20
};

/* What the check knows of one launch. */
typedef struct {
    LoadedKernel *kernel; /* NULL if it has no groups */
    Build *build;         /* the one under test */
    bool has_passed_small;
} Suspect;

/* How to undo a launch that overwrites an array. */
typedef struct {
    const Region *region;
    Memory *earlier; /* its contents before, or NULL if they were not worth their room */
    Block *block;    /* if that memory is the check's own */
} Undo;

typedef struct {
    ReadyStep *ready;
    Arena arena;
    Problem *problem;
    Suspect *suspects; /* by launch */
    SmallTrial small[MAX_SMALL_TRIALS];
    int small_count, small_passed;
    Region *arrays;
    LIST(Undo) undos;
    int64_t sampled; /* elements of the real launch */
    double launch_seconds;
    const char *report; /* of the first failure */
} Check;

typedef enum { OUTCOME_RIGHT, OUTCOME_WRONG, OUTCOME_ERROR } Outcome;

/* Users' kernels and fast math are outside the contract, so there is nothing to compare with. */
bool step_needs_verifying(const Settings *settings, const Step *step,
                          const KernelRequest *requests) {
    bool is_due = false;
    for (int i = 0; i < step->recipe.launches.count; i++) {
        const Launch *launch = step->recipe.launches.items[i];
        if (launch->groups == 0)
            continue;
        Verdict verdict = kernel_build((requests++)->kernel)->verdict;
        bool is_wanted = settings->verify == VERIFY_ALL ||
                         (settings->verify == VERIFY_FIRST && verdict == VERDICT_NONE);
        is_due |= verdict == VERDICT_WRONG || (is_wanted && !launch->grid && !settings->fast_math);
    }
    return is_due;
}

static int launch_count(const Check *check) {
    return check->ready->step->recipe.launches.count;
}

static const Launch *launch_at(const Check *check, int index) {
    return check->ready->step->recipe.launches.items[index];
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

static const char *describe(const Failure *failure) {
    const Mismatch *mismatch = &failure->mismatch;
    const Problem *problem = failure->trial.problem;
    return arena_format(problem->arena, "%s %" PRId64 " of %s is 0x%" PRIx64 ", not 0x%" PRIx64,
                        mismatch->expectation->is_of_blocks ? "block" : "element", mismatch->index,
                        problem_describe(problem, mismatch->expectation->node), mismatch->found,
                        mismatch->expected);
}

/* Whether the problem has its inputs now. */
static bool fetch_inputs(Check *check, Trial *trial) {
    size_t bytes = 0;
    for (int i = 0; i < trial->step->inputs.count; i++)
        bytes += check->arrays[i].bytes;
    bk_error ignored;
    return !check->ready->has_lost_inputs && bytes <= MAX_REPRODUCER_BYTES &&
           read_inputs(trial, check->arrays, &ignored);
}

static const char *reproduce(Check *check, Failure failure) {
    static atomic_int written;
    Problem *problem = failure.trial.problem;
    bool is_solved = problem->elements[problem->outputs.items[0]] != NULL;
    if (written >= MAX_REPRODUCERS || (!is_solved && !fetch_inputs(check, &failure.trial)))
        return "";
    written++;
    Device *device = check->ready->device;
    const char *cause = "";
    if (is_solved && !is_cautious(check)) {
        shrink_failure(&failure, device, check->ready->session->settings.threads);
        cause = arena_format(&check->arena, "; shrunk, %s", describe(&failure));
    }
    bk_error error;
    const char *path =
        write_reproducer(&failure, describe(&failure), device, is_cautious(check), &error);
    return arena_format(&check->arena, "%s; %s %s", cause,
                        path ? "the reproducer is" : "no reproducer:", path ? path : error.message);
}

static Outcome report(Check *check, const Failure *failure, const char *occasion) {
    ReadyStep *ready = check->ready;
    ready->session->stats.verify_failures++;
    const char *line =
        arena_format(&check->arena, "kernel %s gives wrong bits on %s: %s, %s%s",
                     kernel_name(check), ready->device->info.id, occasion, describe(failure),
                     check->report ? "" : reproduce(check, *failure));
    log_line(LOG_WARNINGS, "%s", line);
    check->report = check->report ? check->report : line;
    return OUTCOME_WRONG;
}

static Outcome run_small(Check *check, const SmallTrial *small, bk_error *error) {
    int count = small->trial.step->recipe.launches.count;
    Program **programs = ARENA_NEW(&check->arena, Program *, count);
    for (int i = 0; i < count; i++)
        programs[i] = check->suspects[small->launches[i]].build->program;
    Failure failure = {.trial = small->trial};
    bk_error cause;
    if (!trial_run(&small->trial, check->ready->device, programs,
                   check->ready->session->settings.threads, &failure.mismatch, &cause)) {
        if (cause.status == BK_ERROR_MEMORY) /* the real launch has its memory, and is sampled */
            return OUTCOME_RIGHT;
        *error = cause;
        return OUTCOME_ERROR;
    }
    check->small_passed += !failure.mismatch.expectation;
    if (failure.mismatch.expectation)
        return report(check, &failure, "on synthetic data");
    for (int i = 0; i < count; i++)
        for (int k = 0; k < launch_count(check); k++)
            check->suspects[k].has_passed_small |=
                check->suspects[k].kernel == check->suspects[small->launches[i]].kernel;
    return OUTCOME_RIGHT;
}

static const Node *real_node(const Check *check, int number) {
    return check->ready->session->outline.entries.items[number].node;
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
    for (int i = 0; i < step->recipe.scratch_bytes.count; i++)
        *next++ = region_of(ready->scratch[i], ready->device);
    *next = (Region){ready->tickets, (size_t)step->recipe.ticket_count * sizeof(uint32_t),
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

static bool copy_region(const Region *like, Memory *to, Memory *from, bk_error *error) {
    const Device *device = like->device;
    if (!device_is_host(device))
        return device->backend->copy(device->driver, to, from, like->bytes, error);
    memcpy(to, from, like->bytes);
    return true;
}

static bool has_passed_before(const Check *check) {
    for (int i = 0; i < launch_count(check); i++)
        if (has_verdict(&check->suspects[i], VERDICT_NONE) && !check->suspects[i].has_passed_small)
            return false;
    return true;
}

static bool prepare_undo(Check *check, int output, bk_error *error) {
    const Step *step = check->ready->step;
    Device *device = check->ready->device;
    const Region *region = &check->arrays[array_number(step, ARGUMENT_OUTPUT, output)];
    LIST_PUSH(&check->arena, check->undos, (Undo){.region = region});
    Undo *undo = &check->undos.items[check->undos.count - 1];
    const Node *base =
        step_base(step, output) < 0 ? NULL : real_node(check, step->inputs.items[0].node);
    if (base && base->kind == NODE_DATA && base->buffer != check->ready->outputs[output]) {
        undo->earlier = buffer_on(base->buffer, device);
        return true;
    }
    if (region->bytes > ALWAYS_SAVED_BYTES && has_passed_before(check))
        return true;
    bk_error no_room; /* the launch is checked all the same */
    undo->block = pool_take(device_is_host(device) ? NULL : device, region->bytes, &no_room);
    undo->earlier = undo->block ? undo->block->memory : NULL;
    return !undo->block || copy_region(region, undo->earlier, region->memory, error);
}

static void drop_undos(Check *check) {
    for (; check->undos.count > 0; check->undos.count--)
        if (check->undos.items[check->undos.count - 1].block)
            pool_return(check->undos.items[check->undos.count - 1].block);
}

/* Saves what the launch will overwrite and, under `all`, poisons what it should. */
static bool prepare_arrays(Check *check, bk_error *error) {
    const Step *step = check->ready->step;
    int first = array_number(step, ARGUMENT_OUTPUT, 0);
    for (int i = first; i < array_number(step, ARGUMENT_TICKETS, 0); i++) {
        bool is_fresh = i - first >= step->outputs.count || !starts_with_contents(check, i - first);
        if (!is_fresh && !prepare_undo(check, i - first, error))
            return false;
        if (is_fresh && check->ready->session->settings.verify == VERIFY_ALL &&
            !region_fill(&check->arrays[i], (Contents){.fill = POISON}, error))
            return false;
    }
    return true;
}

static bool undo_launch(Check *check, bk_error *error) {
    bool is_undone = true;
    for (int i = 0; is_undone && i < check->undos.count; i++) {
        const Undo *undo = &check->undos.items[i];
        is_undone =
            undo->earlier && copy_region(undo->region, undo->region->memory, undo->earlier, error);
    }
    check->ready->has_lost_inputs = !is_undone;
    const Region *tickets = &check->arrays[array_number(check->ready->step, ARGUMENT_TICKETS, 0)];
    return region_fill(tickets, (Contents){0}, error);
}

static bool launch_and_wait(Check *check, bk_error *error) {
    double start = clock_seconds();
    if (!check->ready->launch(check->ready->state))
        return false;
    check->ready->has_lost_inputs = true; /* until the result proves right, or is undone */
    bool has_ended = device_finish(check->ready->device, error);
    check->launch_seconds += clock_seconds() - start;
    return has_ended;
}

static Outcome run_real(Check *check, bk_error *error) {
    Failure failure = {
        .trial = {.problem = problem_copy(check->problem), .step = check->ready->step}};
    Trial *trial = &failure.trial;
    drop_undos(check);
    if (!expect_before_launch(trial, check->arrays, error) || !prepare_arrays(check, error) ||
        !launch_and_wait(check, error) || !expect_after_launch(trial, check->arrays, error) ||
        !trial_compare(trial, check->arrays, &failure.mismatch, error))
        return OUTCOME_ERROR;
    if (failure.mismatch.expectation) {
        trial->homes = find_homes(check);
        return undo_launch(check, error) ? report(check, &failure, "on the program's data")
                                         : OUTCOME_ERROR;
    }
    check->ready->has_lost_inputs = false;
    /* One trip says nothing of how a resident loop passes its state on. */
    if (is_resident(trial->problem->repeat) && trial->problem->solved_trips < FEWEST_RESIDENT_TRIPS)
        return OUTCOME_RIGHT;
    for (int i = 0; i < trial->expectations.count; i++)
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
                           check->ready->step->recipe.target);
}

static bool refuse(Check *check, bk_error *error) {
    const char *device = check->ready->device->info.id;
    if (!check->report)
        return FAIL(error, BK_ERROR_VERIFY,
                    "kernel %s is quarantined on %s, where it has given wrong bits; `beck cache "
                    "clear` gives it another chance",
                    kernel_name(check), device);
    return FAIL(error, BK_ERROR_VERIFY, "%s (%s)", check->report,
                check->ready->has_lost_inputs ? "it has overwritten its input"
                                              : "it is quarantined");
}

/* A resident loop is interpreted whole, so it is cut short. Its caller launches it again. */
static void shorten_resident_loop(const Outline *outline) {
    if (!is_resident(outline->loop.repeat))
        return;
    int64_t trips = (int64_t)outline->loop.trips->bits;
    int64_t affordable = (int64_t)((double)trips * RESIDENT_WORK / (outline->work + 1));
    int64_t checked = max_i64(min_i64(affordable, MOST_RESIDENT_TRIPS), FEWEST_RESIDENT_TRIPS);
    outline->loop.trips->bits = (uint64_t)min_i64(trips, checked);
}

static bool run_check(void *state, bk_error *error) {
    Check *check = state;
    ReadyStep *ready = check->ready;
    check->suspects = ARENA_NEW(&check->arena, Suspect, launch_count(check));
    shorten_resident_loop(&ready->session->outline);
    check->problem = problem_of_step(&check->arena, &ready->session->outline, ready->step);
    find_arrays(check);
    /* Each round moves a kernel on: from its plain build to its cautious one, or to quarantine. */
    for (Outcome outcome = OUTCOME_WRONG; outcome != OUTCOME_RIGHT;) {
        line_up_suspects(check);
        if (ready->has_lost_inputs || any_has_verdict(check, VERDICT_WRONG))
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
    /* A kernel that nothing could be compared with is checked again at its next launch. */
    for (int i = 0; i < launch_count(check); i++)
        if (check->suspects[i].kernel &&
            (check->suspects[i].has_passed_small || check->sampled > 0))
            kernel_approve(check->suspects[i].build);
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
    drop_undos(&check);
    arena_free(&check.arena);
    return is_right;
}
