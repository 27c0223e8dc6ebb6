#include "runtime/cache/kernels.h"

#include <stdlib.h>

#include "base/map.h"
#include "codegen/source.h"
#include "os/threads.h"
#include "runtime/cache/background.h"
#include "runtime/cache/compile_locks.h"

enum {
    BUCKET_COUNT = 1024,
    /* Each takes a few of the process's limited memory mappings, or some of a GPU's memory. */
    MAX_IDLE_KERNELS = 2048
};

static LoadedKernel *buckets[BUCKET_COUNT];
static int idle_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void drop_lock(void) {
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void survive_fork(void) {
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

/* Under the lock. */
static LoadedKernel *use_if_loaded(const Device *device, Hash key) {
    LoadedKernel *kernel = buckets[key.low % BUCKET_COUNT];
    while (kernel && (kernel->device != device || !hash_equal(kernel->key, key)))
        kernel = kernel->next;
    if (kernel && kernel->users++ == 0)
        idle_count--;
    return kernel;
}

static LoadedKernel *acquire(const Device *device, Hash key) {
    take_lock();
    LoadedKernel *kernel = use_if_loaded(device, key);
    drop_lock();
    return kernel;
}

void kernel_release(LoadedKernel *kernel) {
    take_lock();
    idle_count += --kernel->users == 0;
    drop_lock();
}

static LoadedKernel *unlink_idle(void) {
    LoadedKernel *idle = NULL;
    take_lock();
    for (int b = 0; b < BUCKET_COUNT && idle_count > MAX_IDLE_KERNELS; b++) {
        for (LoadedKernel **link = &buckets[b]; *link;) {
            LoadedKernel *kernel = *link;
            if (kernel->users > 0) {
                link = &kernel->next;
                continue;
            }
            *link = kernel->next;
            kernel->next = idle;
            idle = kernel;
            idle_count--;
        }
    }
    drop_lock();
    return idle;
}

static void unload(const Device *device, Program *program) {
    if (program)
        device->backend->unload(device->driver, program);
}

static void unload_surplus(void) {
    for (LoadedKernel *kernel = unlink_idle(), *next; kernel; kernel = next) {
        const Device *device = kernel->device;
        bk_error ignored; /* whoever next uses a failed device hears of it */
        if (device_is_host(device) || device->backend->finish(device->driver, &ignored)) {
            unload(device, kernel->plain.program);
            unload(device, kernel->cautious.program);
        }
        next = kernel->next;
        free(kernel);
    }
}

static void install(LoadedKernel *kernel, const Compilation *compilation) {
    Build *build = compilation->job.is_cautious ? &kernel->cautious : &kernel->plain;
    build->program = compilation->program;
    build->entry_id = compilation->entry_id;
    build->verdict = compilation->program ? compilation->verdict : VERDICT_WRONG;
    if (compilation->job.is_cautious)
        kernel->plain.verdict = VERDICT_WRONG;
}

/* Takes the program over. Another thread may have loaded the same kernel meanwhile. */
static LoadedKernel *publish(Device *device, Hash key, const Compilation *compilation) {
    LoadedKernel *fresh = malloc(sizeof *fresh);
    take_lock();
    LoadedKernel *kernel = use_if_loaded(device, key);
    if (!kernel && fresh) {
        *fresh = (LoadedKernel){
            .device = device, .key = key, .users = 1, .next = buckets[key.low % BUCKET_COUNT]};
        install(fresh, compilation);
        kernel = buckets[key.low % BUCKET_COUNT] = fresh;
    }
    drop_lock();
    if (!fresh || kernel != fresh) {
        unload(device, compilation->program);
        free(fresh);
    }
    return kernel;
}

typedef struct {
    Device *device;
    const Target *target;
    int count;
    KernelRequest *requests;
    bk_stats *stats;
    bool waits;
    Arena arena;
} Batch;

CompileJob kernel_job(Arena *arena, const Launch *launch, const Target *target) {
    return (CompileJob){.source = source_text(arena, launch, target),
                        .entry = source_entry(arena, launch),
                        .fast_math = target->fast_math,
                        .is_users = launch->grid != NULL};
}

static void log_source(const Device *device, const CompileJob *job) {
    log_line(LOG_SOURCE, "source for %s:\n%s", device->info.id, job->source);
}

static void count_loaded(const Batch *batch, const Compilation *compilation) {
    batch->stats->kernels_loaded++;
    batch->stats->kernels_compiled += compilation->was_compiled;
    if (!compilation->job.is_cautious)
        return;
    batch->stats->verify_failures++;
    log_line(LOG_WARNINGS, "%s has given wrong bits on %s in an earlier run, and %s",
             compilation->job.entry, batch->device->info.id,
             compilation->verdict == VERDICT_WRONG ? "is quarantined"
                                                   : "runs with less optimisation");
}

static bool is_in_memory(const Batch *batch, KernelRequest *request) {
    if (!request->kernel)
        request->kernel = acquire(batch->device, request->key);
    return request->kernel != NULL;
}

/* Whether it has to be left to the background for now. */
static bool is_left_out(const Batch *batch, Hash key) {
    if (batch->waits)
        background_withdraw(key);
    KernelProgress progress = background_outlook(key).progress;
    return progress != KERNEL_UNKNOWN && progress != KERNEL_FINISHED;
}

/* Each request has its compilation. */
static bool compile_and_publish(const Batch *batch, int count, KernelRequest *const *requests,
                                Compilation *compilations, bk_error *error) {
    int sound = 0;
    for (; sound < count &&
           background_collect(requests[sound]->key, &compilations[sound].made, error);
         sound++)
        compilations[sound].is_only_sought = !batch->waits && !compilations[sound].made.data;
    bool loaded = compile_all(batch->device, sound, compilations, error) && sound == count;
    for (int i = 0; i < sound; i++) {
        if (compilations[i].program) {
            count_loaded(batch, &compilations[i]);
            requests[i]->kernel = publish(batch->device, requests[i]->key, &compilations[i]);
            loaded = loaded && (requests[i]->kernel || FAIL_NO_MEMORY(error));
        } else if (compilations[i].is_only_sought) {
            background_note(requests[i]->key, &compilations[i]);
        }
    }
    unload_surplus();
    return loaded;
}

static bool load_missing(void *state, bk_error *error) {
    Batch *batch = state;
    LIST(KernelRequest *) owners = {0};
    LIST(Compilation) jobs = {0};
    Map wanted = {0};
    for (int i = 0; i < batch->count; i++) {
        KernelRequest *request = &batch->requests[i];
        bool was_sought = request->is_awaited;
        request->is_awaited =
            !is_in_memory(batch, request) && map_get(&wanted, request->key) == MAP_ABSENT;
        if (!request->is_awaited)
            continue;
        map_put(&batch->arena, &wanted, request->key, i);
        if (is_left_out(batch, request->key))
            continue;
        CompileJob job = kernel_job(&batch->arena, request->launch, batch->target);
        if (!was_sought)
            log_source(batch->device, &job);
        LIST_PUSH(&batch->arena, owners, request);
        LIST_PUSH(&batch->arena, jobs, (Compilation){.job = job});
    }
    if (jobs.count == 0)
        return true;
    bool loaded = compile_and_publish(batch, jobs.count, owners.items, jobs.items, error);
    for (int i = 0; loaded && i < batch->count; i++)
        batch->requests[i].is_awaited &= !is_in_memory(batch, &batch->requests[i]);
    return loaded;
}

static bool run_batch(Batch batch, bk_error *error) {
    bool loaded = arena_run(&batch.arena, load_missing, &batch, error);
    arena_free(&batch.arena);
    return loaded;
}

static void name_kernels(const Batch *batch) {
    for (KernelRequest *request = batch->requests; request < batch->requests + batch->count;
         request++) {
        if (hash_equal(request->key, (Hash){0})) {
            request->key = source_key(request->launch, batch->target);
            request->key.low += (uint64_t)batch->device->number;
        }
    }
}

bool kernels_seek(Device *device, const Target *target, int count, KernelRequest *requests,
                  bk_stats *stats, bk_error *error) {
    Batch batch = {device, target, count, requests, stats, .waits = false};
    name_kernels(&batch);
    return run_batch(batch, error);
}

/* True if one was missing. */
static bool await_background(const Batch *batch) {
    bool has_missing = false;
    for (int i = 0; i < batch->count; i++) {
        if (!batch->requests[i].kernel) {
            has_missing = true;
            background_await(batch->requests[i].key);
        }
    }
    return has_missing;
}

bool kernels_acquire(Device *device, const Target *target, int count, KernelRequest *requests,
                     bk_stats *stats, bk_error *error) {
    if (count == 0)
        return true;
    Batch batch = {device, target, count, requests, stats, .waits = true};
    name_kernels(&batch);
    compile_lock(requests[count - 1].key);
    bool loaded;
    do
        loaded = run_batch(batch, error);
    while (loaded && await_background(&batch));
    compile_unlock(requests[count - 1].key);
    return loaded;
}

void kernel_approve(Build *build) {
    Verdict none = VERDICT_NONE;
    if (atomic_compare_exchange_strong(&build->verdict, &none, VERDICT_RIGHT))
        record_verdict(build->entry_id, VERDICT_RIGHT);
}

typedef struct {
    Device *device;
    const Launch *launch;
    const Target *target;
    Compilation compilation;
    Arena arena;
} Retry;

static bool compile_cautiously(void *state, bk_error *error) {
    Retry *retry = state;
    retry->compilation.job = kernel_job(&retry->arena, retry->launch, retry->target);
    retry->compilation.job.is_cautious = true;
    log_source(retry->device, &retry->compilation.job);
    return compile_all(retry->device, 1, &retry->compilation, error);
}

void kernel_condemn(LoadedKernel *kernel, Build *build, const Launch *launch,
                    const Target *target) {
    if (build == &kernel->cautious) {
        build->verdict = VERDICT_WRONG;
        record_verdict(build->entry_id, VERDICT_WRONG);
        return;
    }
    record_verdict(build->entry_id, VERDICT_NONE); /* in case no other takes its place */
    Retry retry = {kernel->device, launch, target, {.job.is_cautious = true}, {0}};
    bk_error error;
    if (!arena_run(&retry.arena, compile_cautiously, &retry, &error))
        log_line(LOG_WARNINGS, "kernel %s has no cautious build: %s", launch->name, error.message);
    take_lock();
    bool is_first = build->verdict != VERDICT_WRONG; /* another thread may have found it too */
    if (is_first)
        install(kernel, &retry.compilation);
    drop_lock();
    if (!is_first)
        unload(kernel->device, retry.compilation.program);
    arena_free(&retry.arena);
}
