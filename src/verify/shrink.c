#include "verify/shrink.h"

#include "codegen/source.h"
#include "verify/invent.h"

enum { MAX_COMPILES = 16, MAX_GUESSES = 200, SYNTHETIC_ATTEMPTS = 2 * DATA_KINDS };

typedef struct {
    Failure *failure;
    const Bench *bench;
    int compiles;
} Shrinking;

static Problem *current(const Shrinking *shrinking) {
    return shrinking->failure->trial.problem;
}

static const Step *generate(const Shrinking *shrinking, const Problem *problem) {
    const Step *step = shrinking->failure->trial.step;
    Target *target = ARENA_NEW(problem->arena, Target, 1);
    *target = schedule_target_for_any_size(&step->schedule);
    return problem_generate(problem, target);
}

/* Takes the candidate if it fails. One that cannot be run does not. */
static bool adopt(Shrinking *shrinking, Problem *problem, const Step *step) {
    bk_error error;
    if (!problem_solve(problem, &error))
        return false;
    Failure candidate = {.trial = trial_of_solved(problem, step)};
    if (step == shrinking->failure->trial.step)
        candidate.trial.homes = shrinking->failure->trial.homes;
    const Bench *bench = shrinking->bench;
    int count = step->schedule.launches.count;
    KernelRequest *requests = ARENA_NEW(problem->arena, KernelRequest, count);
    Program **programs = ARENA_NEW(problem->arena, Program *, count);
    for (int i = 0; i < count; i++)
        requests[i].launch = step->schedule.launches.items[i];
    bk_stats unseen = {0};
    bool has_run =
        kernels_acquire(bench->device, step->schedule.target, count, requests, &unseen, &error);
    for (int i = 0; has_run && i < count; i++) {
        LoadedKernel *kernel = requests[i].kernel;
        programs[i] = (bench->is_cautious ? kernel_build(kernel) : &kernel->plain)->program;
        has_run = programs[i] != NULL;
    }
    has_run = has_run && trial_run(&candidate.trial, bench->device, programs, bench->threads,
                                   &candidate.mismatch, &error);
    for (int i = 0; i < count; i++)
        if (requests[i].kernel)
            kernel_release(requests[i].kernel);
    if (has_run && candidate.mismatch.expectation)
        *shrinking->failure = candidate;
    return has_run && candidate.mismatch.expectation;
}

static bool adopt_part(Shrinking *shrinking, const Node *root, const Node *cut) {
    Problem *part = problem_part(current(shrinking), root, cut);
    shrinking->compiles++;
    return adopt(shrinking, part, generate(shrinking, part));
}

/* The middle one of the operations that have not been tried, other than a lone result. */
static const Node *next_suspect(const Problem *problem, const bool *was_tried) {
    LIST(const Node *) suspects = {0};
    for (int i = 0; i < problem->nodes.count; i++) {
        const Node *node = problem->nodes.items[i];
        bool is_all = problem->form.phase_count == 1 && problem->members->count == 1 &&
                      node == problem_output(problem, 0);
        if (node_is_pending(node) && !was_tried[node->number] && !is_all)
            LIST_PUSH(problem->arena, suspects, node);
    }
    return suspects.count > 0 ? suspects.items[(suspects.count - 1) / 2] : NULL;
}

/* If the fault is not under an operation, the rest may fail with that operation's value given. */
static void drop_operations(Shrinking *shrinking) {
    bool *was_tried = ARENA_NEW(current(shrinking)->arena, bool, current(shrinking)->number_count);
    while (shrinking->compiles < MAX_COMPILES) {
        const Node *suspect = next_suspect(current(shrinking), was_tried);
        if (!suspect)
            return;
        was_tried[suspect->number] = true;
        const Node *result = shrinking->failure->mismatch.expectation->node;
        if (!adopt_part(shrinking, suspect, NULL) && suspect->number < result->number)
            adopt_part(shrinking, result, suspect);
    }
}

static bool has_same_kernels(const Schedule *a, const Schedule *b) {
    bool is_same = a->launches.count == b->launches.count;
    for (int i = 0; is_same && i < a->launches.count; i++)
        is_same = hash_equal(source_key(a->launches.items[i], a->target),
                             source_key(b->launches.items[i], b->target));
    return is_same;
}

static void drop_elements(Shrinking *shrinking) {
    Rng rng = {0};
    Problem *problem = problem_copy(current(shrinking));
    for (int guess = 0; guess < MAX_GUESSES; guess++) {
        if (!problem_resize(problem, current(shrinking), SIZE_CLASSES, &rng) ||
            problem_work(problem) > 0.75 * problem_work(current(shrinking)))
            continue;
        const Step *step = generate(shrinking, problem);
        if (!step || !has_same_kernels(&step->schedule, &shrinking->failure->trial.step->schedule))
            continue;
        problem_invent(problem, (DataKind)(guess % DATA_KINDS), &rng);
        if (adopt(shrinking, problem, step))
            problem = problem_copy(problem);
    }
}

static void drop_trips(Shrinking *shrinking) {
    for (int passing = 0; passing + 1 < problem_trips(current(shrinking));) {
        int trips = (passing + problem_trips(current(shrinking))) / 2;
        Problem *problem = problem_copy(current(shrinking));
        problem_set_trips(problem, trips);
        if (!adopt(shrinking, problem, shrinking->failure->trial.step))
            passing = trips;
    }
}

bool make_failure_synthetic(Failure *failure, bool has_real_arrays, const Bench *bench) {
    Shrinking shrinking = {failure, bench, 0};
    Rng rng = {0};
    /* One attempt at a large problem takes long enough. */
    int attempts =
        has_real_arrays && problem_work(current(&shrinking)) > WHOLE_WORK ? 1 : SYNTHETIC_ATTEMPTS;
    for (int attempt = 0; attempt < attempts; attempt++) {
        Problem *problem = problem_copy(current(&shrinking));
        DataKind kind = (DataKind)(attempt % DATA_KINDS);
        if (has_real_arrays || attempt >= DATA_KINDS)
            problem_invent(problem, kind, &rng);
        problem_invent_constants(problem, kind, &rng);
        if (adopt(&shrinking, problem, failure->trial.step))
            return true;
    }
    return false;
}

void shrink_failure(Failure *failure, const Bench *bench) {
    Shrinking shrinking = {failure, bench, 0};
    if (!failure->trial.problem->loop)
        drop_operations(&shrinking);
    drop_elements(&shrinking);
    drop_trips(&shrinking);
}
