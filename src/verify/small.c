#include "verify/small.h"

#include "base/numbers.h"
#include "codegen/source.h"
#include "codegen/sweep/schedule.h"
#include "verify/invent.h"

enum {
    /* For each trial. Most guesses are thrown away for less than it takes to generate a kernel. */
    MAX_GUESSES = 400,
    MAX_GENERATIONS = 24,
    GENERATED_NODES = 400,
    GUESSES_PER_CLASS = 4,
    MAX_REDRAWS = 8,
    /* Matrix kernels, long sorts, sweeps and resident loops need more to be reached, and take
       longer to compile anyway. */
    TEMPLATE_WORK = 5 * WHOLE_WORK
};

/* Past any unrolling, and with remainders. */
static const int trip_counts[MAX_SMALL_TRIALS] = {11, 37, 2};
/* A loop around phases is not unrolled, and has used all its arrays both ways by the third trip. */
static const int resident_trip_counts[MAX_SMALL_TRIALS] = {4, 7, 2};

typedef struct {
    const Problem *real;
    const Step *step;
    Hash *keys; /* of the real launches */
    Rng rng;
} Search;

/* NULL if the step has a kernel that the real one lacks. */
static int *match_launches(const Search *search, const Step *step) {
    const Schedule *real = &search->step->schedule, *schedule = &step->schedule;
    int *matches = ARENA_NEW(search->real->arena, int, schedule->launches.count);
    for (int i = 0; i < schedule->launches.count; i++) {
        Hash key = source_key(schedule->launches.items[i], schedule->target);
        while (matches[i] < real->launches.count &&
               (real->launches.items[matches[i]]->groups == 0 ||
                !hash_equal(search->keys[matches[i]], key)))
            matches[i]++;
        if (matches[i] == real->launches.count)
            return NULL;
    }
    return matches;
}

/* A device with fewer units takes at small sizes the schedule that the real one takes at large. */
static bool yields_same_kernels(Search *search, Problem *problem, int attempt, SmallTrial *trial) {
    Target *target = ARENA_NEW(problem->arena, Target, 1);
    *target = schedule_target_for_any_size(&search->step->schedule);
    if (attempt % 2 == 1)
        target->compute_units = rng_one_in(&search->rng, 3) ? 4 : 1;
    trial->trial = (Trial){.problem = problem, .step = problem_generate(problem, target)};
    trial->launches = trial->trial.step ? match_launches(search, trial->trial.step) : NULL;
    return trial->launches != NULL;
}

/* A sweep makes all the trips that it can, then all but one, then one. */
static int trips_of_trial(const Search *search, int number) {
    int depth = search->step->schedule.variant.values[SWEEP_DEPTH];
    if (problem_is_sweep(search->real))
        return number < 2 ? depth - number : 1;
    return (problem_is_resident(search->real) ? resident_trip_counts : trip_counts)[number];
}

/* The first trial tries the largest extents first, so that every loop makes many trips. */
static bool guess_extents(Search *search, int number, SmallTrial *trial) {
    Problem *problem = problem_copy(search->real);
    if (problem->loop)
        problem_set_trips(problem, trips_of_trial(search, number));
    double most_work = number == 0 ? WHOLE_WORK : WHOLE_WORK / 2;
    if (search->step->schedule.work.kind == WORK_PRODUCT ||
        search->step->schedule.launches.count > 1 || problem_is_resident(problem) ||
        problem_is_sweep(problem))
        most_work = number == 0 ? TEMPLATE_WORK : most_work * 2;
    int64_t generations = min_i64(MAX_GENERATIONS, 4 + GENERATED_NODES / problem->nodes.count);
    for (int guess = 0, attempt = 0; guess < MAX_GUESSES && attempt < generations; guess++) {
        int64_t classes = number > 0 ? SIZE_CLASSES : 1 + guess / GUESSES_PER_CLASS + attempt;
        if (problem_resize(problem, search->real, (int)min_i64(classes, SIZE_CLASSES),
                           &search->rng) &&
            problem_work(problem) <= most_work &&
            yields_same_kernels(search, problem, attempt++, trial))
            return true;
    }
    return false;
}

/* Data that puts an index out of range gives way to the tamest kind. */
static bool solve(Search *search, DataKind kind, Trial *trial) {
    bk_error error;
    problem_invent(trial->problem, kind, &search->rng);
    bool is_solved = problem_solve(trial->problem, &error);
    if (!is_solved && kind != DATA_POSITIVE) {
        problem_invent(trial->problem, DATA_POSITIVE, &search->rng);
        is_solved = problem_solve(trial->problem, &error);
    }
    /* One trip says nothing of how a resident loop passes its state on. */
    for (int draw = 1; is_solved && problem_is_resident(trial->problem) &&
                       trial->problem->solved_trips < 2 && draw <= MAX_REDRAWS;
         draw++) {
        problem_invent(trial->problem, (DataKind)(((int)kind + draw) % DATA_KINDS), &search->rng);
        is_solved = problem_solve(trial->problem, &error);
    }
    if (is_solved)
        *trial = trial_of_solved(trial->problem, trial->step);
    return is_solved;
}

int find_small_trials(const Problem *real, const Step *step, SmallTrial trials[MAX_SMALL_TRIALS]) {
    const Schedule *schedule = &step->schedule;
    Search search = {real, step, ARENA_NEW(real->arena, Hash, schedule->launches.count), {0}};
    for (int i = 0; i < schedule->launches.count; i++)
        search.keys[i] = source_key(schedule->launches.items[i], schedule->target);

    int count = 0;
    for (int number = 0; number < MAX_SMALL_TRIALS; number++) {
        SmallTrial *trial = &trials[count];
        if (!guess_extents(&search, number, trial)) {
            /* The last extents serve again with other data, if they are cheap. */
            if (count == 0 || problem_work(trials[count - 1].trial.problem) > WHOLE_WORK)
                continue;
            *trial = trials[count - 1];
            trial->trial.problem = problem_copy(trial->trial.problem);
        }
        count += solve(&search, (DataKind)(count % DATA_KINDS), &trial->trial);
    }
    return count;
}
