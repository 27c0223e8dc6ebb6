#include "runtime/cache/compile.h"

#include <stdlib.h>
#include <string.h>

#include "base/fp_mode.h"
#include "base/numbers.h"
#include "os/clock.h"
#include "os/host.h"
#include "os/threads.h"
#include "runtime/cache/disk_cache.h"
#include "runtime/profiling/spans.h"

typedef struct {
    Device *device;
    int count, missing;
    Compilation *compilations;
    atomic_int next;
    atomic_bool has_failed;
    bk_error *error;
} Queue;

/* It follows the binary in an entry of the cache. */
typedef struct {
    uint8_t verdict, is_cautious;
} Label;

/* The word stands for the format of an entry. */
static Hash disk_key(const Device *device, const CompileJob *job) {
    return hash_extend_string(hash_extend_string(device->identity, "entry 3"), job->source);
}

/* The label stays in the binary's memory, past its `bytes`. */
static Label *get_entry(Hash key, Binary *binary) {
    if (!disk_cache_get(key, binary))
        return NULL;
    if (binary->bytes <= sizeof(Label)) {
        free(binary->data);
        return NULL;
    }
    binary->bytes -= sizeof(Label);
    return (Label *)((char *)binary->data + binary->bytes);
}

static void put_entry(Hash key, Binary *binary, Label label) {
    char *data = realloc(binary->data, binary->bytes + sizeof label);
    if (!data)
        return;
    binary->data = data;
    memcpy(data + binary->bytes, &label, sizeof label);
    disk_cache_put(key, &(Binary){data, binary->bytes + sizeof label});
}

void record_verdict(CacheEntryId entry_id, Verdict verdict) {
    Binary binary;
    const Label *label = get_entry(entry_id.key, &binary);
    if (!label)
        return;
    if (hash_equal(entry_id.contents, hash_bytes(binary.data, binary.bytes)))
        put_entry(entry_id.key, &binary, (Label){(uint8_t)verdict, label->is_cautious});
    free(binary.data);
}

static bool load(const Device *device, Compilation *compilation, const Binary *binary,
                 bk_error *error) {
    compilation->entry_id.contents = hash_bytes(binary->data, binary->bytes);
    compilation->program = device->backend->load(device->driver, &compilation->job, binary, error);
    return compilation->program != NULL;
}

static bool load_from_disk(const Device *device, Compilation *compilation) {
    Binary binary;
    const Label *label = get_entry(compilation->entry_id.key, &binary);
    if (!label)
        return false;
    bk_error ignored; /* it is compiled again */
    bool is_suited = label->is_cautious || !compilation->job.is_cautious;
    compilation->job.is_cautious |= label->is_cautious;
    if (is_suited && load(device, compilation, &binary, &ignored))
        compilation->verdict = label->verdict;
    free(binary.data);
    return compilation->program != NULL;
}

static bool load_existing(const Device *device, Compilation *compilation) {
    compilation->entry_id.key = disk_key(device, &compilation->job);
    if (!compilation->made.data)
        return load_from_disk(device, compilation);
    bk_error ignored; /* it is compiled again */
    compilation->was_compiled = load(device, compilation, &compilation->made, &ignored);
    free(compilation->made.data);
    compilation->made.data = NULL;
    return compilation->was_compiled;
}

static void complete_job(const Device *device, CompileJob *job) {
    static const BinaryCache cache = {disk_cache_get, disk_cache_put};
    job->watchdog_seconds = device_settings(device)->watchdog_seconds;
    job->cache = &cache;
}

static bool run_compiler(Device *device, const CompileJob *job, Binary *binary, bk_error *error) {
    double start = clock_seconds();
    Span span = span_begin(device, SPAN_ON_HOST);
    bool is_made = device->backend->compile(device->driver, job, binary, error);
    span_compiled(&span, job->entry);
    if (is_made)
        log_line(LOG_PLANS, "compiled %s for %s in %d ms%s", job->entry, device->info.id,
                 (int)(1000 * (clock_seconds() - start)),
                 thread_may_be_cancelled() ? ", in the background" : "");
    return is_made;
}

static bool compile(Device *device, Compilation *compilation, bk_error *error) {
    Binary binary;
    if (!run_compiler(device, &compilation->job, &binary, error))
        return false;
    compilation->was_compiled = true;
    if (load(device, compilation, &binary, error))
        put_entry(compilation->entry_id.key, &binary,
                  (Label){VERDICT_NONE, compilation->job.is_cautious});
    free(binary.data);
    return compilation->program != NULL;
}

bool compile_into_cache(Device *device, const CompileJob *job, Binary *binary, bk_error *error) {
    CompileJob whole = *job;
    complete_job(device, &whole);
    if (!run_compiler(device, &whole, binary, error))
        return false;
    put_entry(disk_key(device, job), binary, (Label){VERDICT_NONE, job->is_cautious});
    return true;
}

static void *serve(void *argument) {
    Queue *queue = argument;
    FpMode mode = fp_mode_enter();
    for (int i; !queue->has_failed && (i = queue->next++) < queue->count;) {
        bk_error error;
        Compilation *compilation = &queue->compilations[i];
        if (compilation->program || compilation->is_only_sought)
            continue;
        if (!compile(queue->device, compilation, &error) &&
            !atomic_exchange(&queue->has_failed, true))
            *queue->error = error;
    }
    fp_mode_leave(mode);
    return NULL;
}

static void *load_all_existing(void *argument) {
    Queue *queue = argument;
    FpMode mode = fp_mode_enter();
    for (int i = 0; i < queue->count; i++) {
        Compilation *compilation = &queue->compilations[i];
        queue->missing +=
            !load_existing(queue->device, compilation) && !compilation->is_only_sought;
    }
    fp_mode_leave(mode);
    return NULL;
}

bool compile_all(Device *device, int count, Compilation *compilations, bk_error *error) {
    for (int i = 0; i < count; i++)
        complete_job(device, &compilations[i].job);
    /* A driver that loads a kernel may need more stack than the caller has. */
    Queue queue = {.device = device, .count = count, .compilations = compilations, .error = error};
    if (count > 0 && !device_is_host(device))
        threads_run(1, load_all_existing, &queue);
    else
        load_all_existing(&queue);
    if (queue.missing > 0)
        threads_run((int)min_i64(queue.missing, host_processors()), serve, &queue);
    return !queue.has_failed;
}
