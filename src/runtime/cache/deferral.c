/*
 * Nobody knows how often work will recur, so its kernels are paid for like rented skis. Compiling
 * in the background starts once a small share of its cost has been lost, so work that is done once
 * starts no compiler. A process that ends sooner kills it, but the debt stays, and the run that
 * brings it up to the cost of compiling waits. Runs together then lose no more than a few compiles.
 */
#include "runtime/cache/deferral.h"

#include <math.h>

#include "os/host.h"
#include "runtime/cache/background.h"

static const double STARTING_SHARE = 1.0 / 8;

/* Counting them reads several files. */
static int processors(void) {
    static atomic_int count;
    if (count == 0)
        count = host_processors();
    return count;
}

typedef struct {
    const LoadedPlan *loaded;
    const bool *is_urgent; /* by launch: those that will be waited for; or NULL */
    Arena arena;
    /* Of the other missing kernels. */
    int count, unstarted;
    double wait_seconds;
    double debt; /* of those not started */
} Deferral;

static const KernelRequest *deferred_at(const Deferral *deferral, int launch) {
    const KernelRequest *request = &deferral->loaded->launches.items[launch];
    return request->is_awaited && !(deferral->is_urgent && deferral->is_urgent[launch]) ? request
                                                                                        : NULL;
}

/* False if one is unknown, and so could never be started. */
static bool survey(Deferral *deferral) {
    double longest = 0, total = 0;
    for (int i = 0; i < deferral->loaded->launches.count; i++) {
        const KernelRequest *request = deferred_at(deferral, i);
        if (!request)
            continue;
        KernelOutlook outlook = background_outlook(request->key);
        if (outlook.progress == KERNEL_UNKNOWN)
            return false;
        deferral->count++;
        longest = fmax(longest, outlook.remaining_seconds);
        total += outlook.remaining_seconds;
        if (outlook.progress == KERNEL_WANTED) {
            deferral->unstarted++;
            deferral->debt += outlook.debt;
        }
    }
    deferral->wait_seconds = fmax(longest, total / processors());
    return true;
}

static bool start_compilers(void *state, bk_error *error) {
    (void)error;
    Deferral *deferral = state;
    const LoadedPlan *loaded = deferral->loaded;
    for (int i = 0; i < loaded->launches.count; i++) {
        const KernelRequest *request = deferred_at(deferral, i);
        if (!request || background_outlook(request->key).progress != KERNEL_WANTED)
            continue;
        CompileJob job = kernel_job(&deferral->arena, request->launch, &loaded->plan.target);
        if (!background_start(request->key, loaded->device, &job))
            return false;
    }
    return true;
}

static bool defer(Deferral deferral, double loss) {
    if (!survey(&deferral) || deferral.debt + loss >= deferral.wait_seconds)
        return false;
    if (deferral.unstarted > 0 && deferral.debt + loss >= STARTING_SHARE * deferral.wait_seconds) {
        bool have_started = arena_run(&deferral.arena, start_compilers, &deferral, &(bk_error){0});
        arena_free(&deferral.arena);
        if (!have_started)
            return false;
    }
    for (int i = 0; i < deferral.loaded->launches.count; i++) {
        const KernelRequest *request = deferred_at(&deferral, i);
        if (request)
            background_charge(request->key, loss / deferral.count);
    }
    return true;
}

bool plan_defer(const LoadedPlan *loaded, double loss) {
    return defer((Deferral){.loaded = loaded}, loss);
}

/* Whether it loses more than its kernels would add to a wait. */
static bool is_heavy(const LoadedPlan *loaded, int step) {
    double seconds = 0;
    for (int i = loaded->first_launches[step]; i < loaded->first_launches[step + 1]; i++)
        if (!loaded->launches.items[i].kernel)
            seconds += background_outlook(loaded->launches.items[i].key).remaining_seconds;
    return loaded->step_seconds[step] >= seconds / processors();
}

typedef struct {
    const LoadedPlan *loaded;
    bk_stats *stats;
    bool is_deferred;
    Arena arena;
} Triage;

/* Released kernels stay loaded, so the plan finds them. */
static bool defer_light_steps(void *state, bk_error *error) {
    Triage *triage = state;
    const LoadedPlan *loaded = triage->loaded;
    bool *is_urgent = ARENA_NEW(&triage->arena, bool, loaded->launches.count);
    LIST(KernelRequest) urgent = {0};
    double loss = 0;
    for (int step = 0; step < loaded->plan.steps.count; step++) {
        if (step_is_ready(loaded, step))
            continue;
        if (!is_heavy(loaded, step)) {
            loss += loaded->step_seconds[step];
            continue;
        }
        for (int i = loaded->first_launches[step]; i < loaded->first_launches[step + 1]; i++) {
            is_urgent[i] = !loaded->launches.items[i].kernel;
            if (is_urgent[i])
                LIST_PUSH(&triage->arena, urgent, loaded->launches.items[i]);
        }
    }
    triage->is_deferred = defer((Deferral){loaded, .is_urgent = is_urgent}, loss);
    if (!triage->is_deferred)
        return true;
    bool are_loaded = kernels_acquire(loaded->device, &loaded->plan.target, urgent.count,
                                      urgent.items, triage->stats, error);
    for (int i = 0; i < urgent.count; i++)
        if (urgent.items[i].kernel)
            kernel_release(urgent.items[i].kernel);
    return are_loaded;
}

bool plan_defer_light_steps(const LoadedPlan *loaded, bk_stats *stats, bool *is_deferred,
                            bk_error *error) {
    Triage triage = {loaded, .stats = stats};
    bool is_sound = arena_run(&triage.arena, defer_light_steps, &triage, error);
    arena_free(&triage.arena);
    *is_deferred = triage.is_deferred;
    return is_sound;
}
