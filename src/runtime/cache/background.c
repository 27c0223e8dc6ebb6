#include "runtime/cache/background.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/fp_mode.h"
#include "base/numbers.h"
#include "os/clock.h"
#include "os/environment.h"
#include "os/host.h"
#include "os/threads.h"
#include "runtime/cache/disk_cache.h"

enum { SETS = 128, WAYS = 8, MAX_WORKERS = 16 };

/* This is within a factor of three for gcc and NVRTC. */
static const double SECONDS_PER_SOURCE_BYTE = 8e-6;
/* A debt below this share of the compile is less than loading the kernel would cost. */
static const double LEAST_SAVED_SHARE = 1.0 / 64;
static const double PRESSING_SHARE = 1.0 / 3;
/* A driver's compiler that has no server cannot be killed, and may hang. */
static const double CANCEL_SECONDS = 10, NAP_SECONDS = 2e-4;

/* What a thread needs for one compile, and what came of it. */
typedef struct {
    Device *device;
    CompileJob job;
    char **environment;
    Binary binary; /* without data after a failure */
    bk_error error;
    char text[]; /* of the job */
} Task;

typedef struct {
    Hash key, debt_key;
    KernelProgress progress;
    double compile_seconds, started_at;
    double debt, inherited_debt, saved_debt;
    Task *task; /* from when it is queued */
} Record;

typedef struct {
    Record *record; /* NULL once the thread has nothing left to do but end */
    pthread_t thread;
    bool is_joinable;
    atomic_bool is_cancelled;
} Worker;

static Record records[SETS * WAYS];
static Worker workers[MAX_WORKERS];
static int processors; /* known once one has been started */
static bool is_closed;
static atomic_bool has_started;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void drop_lock(void) {
    pthread_mutex_unlock(&lock);
}

static void free_task(Task *task) {
    if (!task)
        return;
    free(task->binary.data);
    free((void *)task->environment);
    free(task);
}

static void reset(Record *record, KernelProgress progress) {
    free_task(record->task);
    record->task = NULL;
    record->progress = progress;
}

static bool is_under_way(const Record *record) {
    return record->progress == KERNEL_QUEUED || record->progress == KERNEL_COMPILING;
}

/* The threads and their compilers are the parent's. */
static void begin_child(void) {
    for (int i = 0; has_started && i < COUNT_OF(records); i++)
        if (is_under_way(&records[i]))
            reset(&records[i], KERNEL_WANTED);
    memset(workers, 0, sizeof workers);
    is_closed = false;
    drop_lock();
}

__attribute__((constructor)) static void survive_fork(void) {
    pthread_atfork(take_lock, drop_lock, begin_child);
}

/* The records. All that takes or gives one is under the lock. */

static Record *set_of(Hash key) {
    return &records[key.high % SETS * WAYS];
}

static Record *find(Hash key) {
    for (Record *record = set_of(key); record < set_of(key) + WAYS; record++)
        if (record->progress != KERNEL_UNKNOWN && hash_equal(record->key, key))
            return record;
    return NULL;
}

static Record *find_room(Hash key) {
    Record *least = NULL;
    for (Record *record = set_of(key); record < set_of(key) + WAYS; record++) {
        if (record->progress == KERNEL_UNKNOWN)
            return record;
        if (!is_under_way(record) && (!least || record->debt < least->debt))
            least = record;
    }
    return least;
}

static double read_debt(Hash debt_key) {
    double debt = 0;
    Binary entry;
    if (disk_cache_get(debt_key, &entry)) {
        if (entry.bytes == sizeof debt)
            memcpy(&debt, entry.data, sizeof debt);
        free(entry.data);
    }
    return debt;
}

void background_note(Hash key, const Compilation *compilation) {
    Hash debt_key = hash_extend_string(compilation->entry_id.key, "debt");
    double debt = read_debt(debt_key);
    double compile_seconds = SECONDS_PER_SOURCE_BYTE * (double)strlen(compilation->job.source);
    take_lock();
    Record *record = find(key) ? NULL : find_room(key);
    if (record) {
        free_task(record->task);
        *record =
            (Record){key, debt_key, KERNEL_WANTED, compile_seconds, 0, debt, debt, debt, NULL};
    }
    drop_lock();
}

/* A compile that has outlasted the guess is taken to be four fifths done. */
static double remaining_seconds(const Record *record) {
    if (record->progress != KERNEL_COMPILING)
        return record->progress == KERNEL_FINISHED ? 0 : record->compile_seconds;
    double elapsed = clock_seconds() - record->started_at;
    return fmax(record->compile_seconds - elapsed, elapsed / 4);
}

KernelOutlook background_outlook(Hash key) {
    take_lock();
    const Record *record = find(key);
    KernelOutlook outlook = {0};
    if (record)
        outlook = (KernelOutlook){record->progress, remaining_seconds(record), record->debt};
    drop_lock();
    return outlook;
}

void background_withdraw(Hash key) {
    take_lock();
    Record *record = find(key);
    if (record && (record->progress == KERNEL_WANTED || record->progress == KERNEL_QUEUED))
        reset(record, KERNEL_UNKNOWN);
    drop_lock();
}

void background_await(Hash key) {
    while (background_outlook(key).progress == KERNEL_COMPILING)
        thread_nap(NAP_SECONDS);
}

bool background_collect(Hash key, Binary *binary, bk_error *error) {
    bool has_failed = false;
    take_lock();
    Record *record = find(key);
    if (record && record->progress == KERNEL_FINISHED) {
        *binary = record->task->binary;
        record->task->binary.data = NULL;
        has_failed = !binary->data;
        if (has_failed)
            *error = record->task->error;
        reset(record, KERNEL_UNKNOWN);
    }
    drop_lock();
    return !has_failed;
}

/* The threads */

static void assign(Worker *worker, Record *record) {
    worker->record = record;
    worker->is_cancelled = false;
    if (record) {
        record->progress = KERNEL_COMPILING;
        record->started_at = clock_seconds();
    }
}

static Record *most_indebted_in_queue(void) {
    Record *most = NULL;
    for (Record *record = records; record < records + COUNT_OF(records); record++)
        if (record->progress == KERNEL_QUEUED && (!most || record->debt > most->debt))
            most = record;
    return most;
}

/* Its task is written only under the lock, so the child of a fork finds that whole. */
static void *work(void *argument) {
    Worker *worker = argument;
    FpMode mode = fp_mode_enter();
    thread_heed(&worker->is_cancelled);
    take_lock();
    for (Record *record; (record = worker->record); assign(worker, most_indebted_in_queue())) {
        Task *task = record->task;
        drop_lock();
        Binary binary;
        bk_error error = {0};
        environment_use(task->environment);
        bool is_made = compile_into_cache(task->device, &task->job, &binary, &error);
        environment_use(NULL);
        take_lock();
        task->binary = is_made ? binary : (Binary){0};
        task->error = error;
        record->progress = KERNEL_FINISHED;
        if (!is_made && worker->is_cancelled)
            reset(record, KERNEL_WANTED);
    }
    drop_lock();
    fp_mode_leave(mode);
    return NULL;
}

static void join_if_idle(Worker *worker) {
    if (!worker->record && worker->is_joinable) {
        pthread_join(worker->thread, NULL);
        worker->is_joinable = false;
    }
}

/* False if no thread will come to it. */
static bool hand_to_worker(Record *record, int most_workers) {
    bool has_busy = false;
    for (Worker *worker = workers; worker < workers + most_workers; worker++) {
        if (worker->record) {
            has_busy = true;
            continue;
        }
        join_if_idle(worker);
        worker->is_joinable = thread_start(&worker->thread, work, worker);
        if (!worker->is_joinable)
            break;
        assign(worker, record);
        return true;
    }
    return has_busy;
}

static Task *new_task(Device *device, const CompileJob *job) {
    size_t source_bytes = strlen(job->source) + 1, entry_bytes = strlen(job->entry) + 1;
    Task *task = malloc(sizeof *task + source_bytes + entry_bytes);
    if (!task)
        return NULL;
    *task = (Task){.device = device, .job = *job, .environment = environment_copy()};
    task->job.source = memcpy(task->text, job->source, source_bytes);
    task->job.entry = memcpy(task->text + source_bytes, job->entry, entry_bytes);
    if (task->environment)
        return task;
    free(task);
    return NULL;
}

bool background_start(Hash key, Device *device, const CompileJob *job) {
    /* One processor is left to the program. */
    int count = (int)min_i64(host_processors(), MAX_WORKERS),
        most_workers = count > 1 ? count - 1 : 1;
    if (!atomic_exchange(&has_started, true))
        (void)atexit(background_close);
    Task *task = new_task(device, job);
    take_lock();
    processors = count;
    Record *record = find(key);
    if (record && record->progress == KERNEL_WANTED && task && !is_closed) {
        record->task = task;
        task = NULL;
        record->progress = KERNEL_QUEUED;
        if (!hand_to_worker(record, most_workers))
            reset(record, KERNEL_WANTED);
    }
    bool is_started = record && record->progress != KERNEL_WANTED;
    drop_lock();
    free_task(task);
    return is_started;
}

/* A process may end in any way, so its part of the debt is saved each time that it doubles. */
static bool is_due_for_saving(const Record *record) {
    return record->debt - record->saved_debt >= fmax(record->saved_debt - record->inherited_debt,
                                                     LEAST_SAVED_SHARE * record->compile_seconds);
}

/* A kernel that is much missed while it queues may have the program's processor too. */
void background_charge(Hash key, double seconds) {
    Record saved = {0};
    take_lock();
    Record *record = find(key);
    if (record) {
        record->debt += seconds;
        if (record->progress == KERNEL_QUEUED &&
            record->debt >= PRESSING_SHARE * record->compile_seconds)
            hand_to_worker(record, processors);
        if (is_due_for_saving(record)) {
            record->saved_debt = record->debt;
            saved = *record;
        }
    }
    drop_lock();
    if (saved.debt > 0)
        disk_cache_put(saved.debt_key, &(Binary){&saved.debt, sizeof saved.debt});
}

static bool join_cancelled(void) {
    bool are_gone = true;
    for (Worker *worker = workers; worker < workers + MAX_WORKERS; worker++) {
        join_if_idle(worker);
        are_gone &= !worker->is_cancelled;
    }
    return are_gone;
}

static void cancel(bool for_good) {
    if (!has_started)
        return;
    take_lock();
    is_closed |= for_good;
    for (Record *record; (record = most_indebted_in_queue());)
        reset(record, KERNEL_WANTED);
    for (Worker *worker = workers; worker < workers + MAX_WORKERS; worker++)
        worker->is_cancelled = worker->record != NULL;
    for (double end = clock_seconds() + CANCEL_SECONDS;
         !join_cancelled() && clock_seconds() < end;) {
        drop_lock();
        thread_nap(NAP_SECONDS);
        take_lock();
    }
    drop_lock();
}

void background_cancel(void) {
    cancel(false);
}

void background_close(void) {
    cancel(true);
}
