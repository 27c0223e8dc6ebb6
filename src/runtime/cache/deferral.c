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

/* Of the missing kernels together. */
typedef struct {
    int count, unstarted;
    double wait_seconds;
    double debt; /* of those not started */
} Backlog;

/* Counting them reads several files. */
static int processors(void) {
    static atomic_int count;
    if (count == 0)
        count = host_processors();
    return count;
}

/* False if one is unknown, and so could never be started. */
static bool survey(const LoadedPlan *loaded, Backlog *backlog) {
    double longest = 0, total = 0;
    for (int i = 0; i < loaded->launches.count; i++) {
        if (!loaded->launches.items[i].is_awaited)
            continue;
        KernelOutlook outlook = background_outlook(loaded->launches.items[i].key);
        if (outlook.progress == KERNEL_UNKNOWN)
            return false;
        backlog->count++;
        longest = fmax(longest, outlook.remaining_seconds);
        total += outlook.remaining_seconds;
        if (outlook.progress == KERNEL_WANTED) {
            backlog->unstarted++;
            backlog->debt += outlook.debt;
        }
    }
    backlog->wait_seconds = fmax(longest, total / processors());
    return true;
}

typedef struct {
    const LoadedPlan *loaded;
    Arena arena;
} Start;

static bool start_compilers(void *state, bk_error *error) {
    (void)error;
    Start *start = state;
    const LoadedPlan *loaded = start->loaded;
    for (int i = 0; i < loaded->launches.count; i++) {
        const KernelRequest *request = &loaded->launches.items[i];
        if (!request->is_awaited || background_outlook(request->key).progress != KERNEL_WANTED)
            continue;
        CompileJob job = kernel_job(&start->arena, request->launch, &loaded->plan.target);
        if (!background_start(request->key, loaded->device, &job))
            return false;
    }
    return true;
}

bool plan_defer(const LoadedPlan *loaded, double loss) {
    Backlog backlog = {0};
    if (!survey(loaded, &backlog) || backlog.debt + loss >= backlog.wait_seconds)
        return false;
    if (backlog.unstarted > 0 && backlog.debt + loss >= STARTING_SHARE * backlog.wait_seconds) {
        Start start = {.loaded = loaded};
        bool have_started = arena_run(&start.arena, start_compilers, &start, &(bk_error){0});
        arena_free(&start.arena);
        if (!have_started)
            return false;
    }
    for (int i = 0; i < loaded->launches.count; i++)
        if (loaded->launches.items[i].is_awaited)
            background_charge(loaded->launches.items[i].key, loss / backlog.count);
    return true;
}
