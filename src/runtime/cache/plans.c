#include "runtime/cache/plans.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/numbers.h"

/* Past this the cache starts afresh, which costs a program whose graphs recur very little. */
enum { CACHE_BYTES = 32 << 20 };

/* Devices that have refused a cooperative launch, as one does of which MPS grants only a part. */
static _Atomic(DeviceSet) uncooperative;

typedef struct {
    PlanCache *cache;
    LoadedPlan *loaded;
    Hash key;
    const Subgraph *subgraph;
    const PlanRequest *request;
    Target target; /* the request's, less what the device has turned out to refuse */
    bk_stats *stats;
} Entry;

static void discard(LoadedPlan *loaded) {
    for (int i = 0; i < loaded->launches.count; i++)
        if (loaded->launches.items[i].kernel)
            kernel_release(loaded->launches.items[i].kernel);
    plan_free(&loaded->plan);
    free(loaded);
}

void plan_cache_clear(PlanCache *cache) {
    for (int i = 0; i < cache->plans.count; i++)
        discard(cache->plans.items[i]);
    arena_free(&cache->arena);
    arena_free(&cache->starts.arena);
    arena_free(&cache->tunings.arena);
    *cache = (PlanCache){0};
}

static void log_step(const Step *step, int number) {
    char variant[VARIANT_TEXT_SIZE];
    if ((step->schedule.is_tuned || step->form.longest_component) && log_enabled(LOG_PLANS))
        log_line(LOG_PLANS, "  step %d is %s: %s", number + 1,
                 step->schedule.is_tuned ? "tuned" : "swept",
                 variant_text(&step->schedule.variant, variant));
    for (int i = 0; i < step->schedule.launches.count; i++) {
        const Launch *launch = step->schedule.launches.items[i];
        log_line(LOG_PLANS, "  step %d: %s, %d in, %d out, %" PRId64 " groups of %d", number + 1,
                 launch->name, step->inputs.count, step->outputs.count, launch->groups,
                 launch->group_size);
    }
}

static bool prepare(void *state, bk_error *error) {
    const Entry *entry = state;
    LoadedPlan *loaded = entry->loaded;
    Arena *arena = &loaded->plan.arena;
    int64_t arrays = 0, arguments = 0;
    loaded->first_launches = ARENA_NEW(arena, int, loaded->plan.steps.count + 1);
    loaded->step_seconds = ARENA_NEW(arena, double, loaded->plan.steps.count);
    for (int s = 0; s < loaded->plan.steps.count; s++) {
        const Step *step = &loaded->plan.steps.items[s];
        const Schedule *schedule = &step->schedule;
        log_step(step, s);
        arrays = max_i64(arrays,
                         step->inputs.count + step->outputs.count + schedule->scratch_bytes.count);
        for (int i = 0; i < schedule->launches.count; i++) {
            const Launch *launch = schedule->launches.items[i];
            if (launch->groups > INT32_MAX)
                return FAIL(error, BK_ERROR_MEMORY, "the operation is too large for one launch");
            arguments = max_i64(arguments, launch->arguments.count);
            if (launch->groups > 0)
                LIST_PUSH(arena, loaded->launches, (KernelRequest){.launch = launch});
        }
        loaded->first_launches[s + 1] = loaded->launches.count;
    }
    loaded->inputs = ARENA_NEW(arena, Memory *, arrays);
    loaded->outputs = ARENA_NEW(arena, Buffer *, arrays);
    loaded->temporaries = ARENA_NEW(arena, Buffer *, arrays);
    loaded->arguments = ARENA_NEW(arena, Word, arguments);
    loaded->sizes = ARENA_NEW(arena, uint8_t, arguments);
    loaded->dying = ARENA_NEW(arena, Node *, entry->subgraph->entries.count);
    return true;
}

static bool remember(void *state, bk_error *error) {
    (void)error;
    const Entry *entry = state;
    PlanCache *cache = entry->cache;
    /* Room in the list comes first, so that the map never points past it. */
    LIST_PUSH(&cache->arena, cache->plans, entry->loaded);
    cache->plans.count--;
    map_put(&cache->arena, &cache->known, entry->key, cache->plans.count);
    cache->plans.count++;
    cache->bytes += entry->loaded->plan.arena.bytes;
    return true;
}

static bool make(Entry *entry, bk_error *error) {
    LoadedPlan *loaded = entry->loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return FAIL_NO_MEMORY(error);
    Device *device = loaded->device = entry->request->device;
    loaded->request = *entry->request;
    loaded->request.waits = loaded->request.keeps_starts_exact = false;
    loaded->might_keep_starts_exact = has_moving_starts(entry->subgraph);
    loaded->plan.tuning = tuning_for(&entry->cache->tunings, device, &entry->request->target);
    entry->stats->plans_made++;
    log_line(LOG_PLANS, "plan for %d nodes on %s", entry->subgraph->entries.count, device->info.id);
    if (plan_make(&loaded->plan, entry->subgraph, &entry->target, error) &&
        arena_run(&loaded->plan.arena, prepare, entry, error))
        return true;
    discard(loaded);
    return false;
}

/* A kernel that needs many registers may allow smaller groups than its device does, which only
 * compiling it shows. True if the target has had to be narrowed. */
static bool narrow_groups(const LoadedPlan *loaded, Target *target) {
    const Device *device = loaded->device;
    int most = target->max_group_size;
    for (int i = 0; device->backend->largest_group && i < loaded->launches.count; i++) {
        const KernelRequest *request = &loaded->launches.items[i];
        Program *program = kernel_build(request->kernel)->program;
        int allowed = program ? device->backend->largest_group(device->driver, program) : most;
        if (allowed < request->launch->group_size)
            most = (int)min_i64(most, allowed);
    }
    if (most == target->max_group_size)
        return false;
    log_line(LOG_PLANS, "  a kernel allows only groups of %d", most);
    target->max_group_size = most;
    target->group_size = (int32_t)min_i64(target->group_size, power_of_two_above(most + 1) / 2);
    return true;
}

static bool has_kernels(const LoadedPlan *loaded, int first, int end) {
    for (int i = first; i < end; i++)
        if (!loaded->launches.items[i].kernel)
            return false;
    return true;
}

bool step_is_ready(const LoadedPlan *loaded, int step) {
    return has_kernels(loaded, loaded->first_launches[step], loaded->first_launches[step + 1]);
}

/* It may put another plan in the place. */
static bool find_kernels(Entry *entry, LoadedPlan **place, bk_error *error) {
    for (;;) {
        LoadedPlan *loaded = *place;
        if (!(entry->request->waits ? kernels_acquire : kernels_seek)(
                loaded->device, &loaded->plan.target, loaded->launches.count,
                loaded->launches.items, entry->stats, error))
            return false;
        if (!has_kernels(loaded, 0, loaded->launches.count))
            return true;
        loaded->is_ready = !narrow_groups(loaded, &entry->target);
        if (loaded->is_ready)
            return true;
        if (!make(entry, error))
            return false;
        entry->cache->interpreted = NULL;
        discard(loaded);
        *place = entry->loaded;
    }
}

static LoadedPlan *add(Entry *entry, bk_error *error) {
    if (!make(entry, error))
        return NULL;
    LoadedPlan *loaded = entry->loaded;
    if (find_kernels(entry, &loaded, error) &&
        (loaded->is_ready || !entry->request->keeps_starts_exact) &&
        arena_run(&entry->cache->arena, remember, entry, error))
        return loaded;
    discard(loaded);
    return NULL;
}

LoadedPlan *plan_cache_get(PlanCache *cache, const Subgraph *subgraph, const PlanRequest *request,
                           bk_stats *stats, bk_error *error) {
    Entry entry = {cache, .subgraph = subgraph, .request = request, .target = request->target,
                   .stats = stats};
    if (uncooperative & device_bit(request->device))
        entry.target.cooperative_groups = 0;
    Hash form = hash_extend(subgraph->key, &entry.target, sizeof entry.target);
    form.low += (uint64_t)request->device->number;
    entry.key = key_with_exact_starts(subgraph, form);
    int place = map_get(&cache->known, entry.key);
    if (place == MAP_ABSENT && cache->bytes + cache->starts.arena.bytes > CACHE_BYTES)
        plan_cache_clear(cache);
    if (place == MAP_ABSENT && subgraph->starts.count > 0 && !request->keeps_starts_exact) {
        if (!let_starts_move(&cache->starts, subgraph, form, &entry.key, error))
            return NULL;
        place = map_get(&cache->known, entry.key);
    }
    if (place == MAP_ABSENT)
        return add(&entry, error);
    LoadedPlan **loaded = &cache->plans.items[place];
    return (*loaded)->is_ready || find_kernels(&entry, loaded, error) ? *loaded : NULL;
}

/* A cooperative launch is its plan's only one, and changes nothing if it is refused. */
bool plan_gives_way(const LoadedPlan *loaded, const bk_error *error) {
    Device *device = loaded->device;
    if (error->status != BK_ERROR_DEVICE || !loaded->was_refused || loaded->launches.count != 1 ||
        !loaded->launches.items[0].launch->is_cooperative || !device_finish(device, &(bk_error){0}))
        return false;
    if (!(atomic_fetch_or(&uncooperative, device_bit(device)) & device_bit(device)))
        log_line(LOG_WARNINGS, "small loops on %s take more launches, and so run slower: %s",
                 device->info.id, error->message);
    return true;
}
