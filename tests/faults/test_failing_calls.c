/*
 * Fails each allocation and each driver call of a small CG in turn. The outcome must be the right
 * answer or a clean error, after which nothing is left over and a second try works.
 *
 * A trial has a process of its own, so that it covers starting the device and loading the kernels,
 * and so that a crash, a hang or a leak is traced to it. Where that is slow, the ordinary run takes
 * a sample. Every call with the kernels loaded is then tried in as few processes as possible.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/queue.h"
#include "base/numbers.h"
#include "faults/faults.h"
#include "faulty_heap.h"
#include "runtime/memory/pool.h"
#include "subjects.h"
#include "support/support.h"

enum { HANG_SECONDS = 600, SAMPLED_TRIALS = 3, NO_OPENCL = 77 };

typedef enum { ONE_ALLOCATION, ALL_ALLOCATIONS, ONE_CALL, ONE_BUFFER, ALL_CALLS } Fault;

typedef struct {
    const char *name, *device;
    Subject *subject;
    Fault fault;
    bool uses_opencl;
    bool is_cold; /* each process starts with an empty kernel cache */
} Sweep;

/* Shared with the trials' processes. */
typedef struct {
    long trial, chances; /* how many calls of the kind a sound run makes */
    long struck, errors; /* trials that reached their fault, and that gave an error */
    bool has_tried_all;
    long driver_objects; /* what a sound run leaves */
    char complaint[2 * BK_MESSAGE_SIZE];
} Record;

static Record *record;
static uint64_t expected_hash;
static FaultyOpencl *layer;

static const char opencl_first[] = "#device_definition\n@First@POCL\n@Second@HOST\n"
                                   "#device_capabilities\n@First FP64\n@Second FP64\n"
                                   "#device_settings\n@First Priority=9\n";

static void require(bool holds, const char *what, const char *message) {
    if (holds)
        return;
    snprintf(record->complaint, sizeof record->complaint, "%s; %s; the failed driver call: %s",
             what, message, layer && layer->first_failed ? layer->first_failed : "none");
    _exit(1);
}

static atomic_long *counter_of(Fault fault) {
    return fault <= ALL_ALLOCATIONS ? &faulty_heap.allocations
           : fault == ONE_BUFFER    ? &layer->allocations
                                    : &layer->calls;
}

static atomic_long *trigger_of(Fault fault) {
    switch (fault) {
    case ONE_ALLOCATION:
        return &faulty_heap.failing;
    case ALL_ALLOCATIONS:
        return &faulty_heap.dry_from;
    case ONE_CALL:
        return &layer->failing_call;
    case ONE_BUFFER:
        return &layer->failing_allocation;
    default:
        return &layer->losing_call;
    }
}

static bk_context open_silently(const char *device) {
    bk_context cx = bk_open(device);
    bk_on_error(cx, NULL, NULL);
    return cx;
}

/* Returns the status, having checked that there is either the right answer or a clean error. */
static bk_status solve(const Sweep *sweep, bk_context cx, bk_error *error) {
    uint64_t hash = sweep->subject(cx);
    *error = (bk_error){0};
    if (bk_check(cx) == BK_ERROR_HANDLE) /* there was no memory even for a context */
        return hash == 0 ? BK_ERROR_MEMORY : BK_OK;
    bk_status status = bk_take_error(cx, error);
    require(hash == (status == BK_OK ? expected_hash : 0), "the answer is wrong", error->message);
    require(status == BK_OK || status == BK_ERROR_MEMORY || status == BK_ERROR_DEVICE ||
                status == BK_ERROR_COMPILE,
            "the error is of the wrong kind", error->message);
    bk_stats stats = {0};
    bk_get_stats(cx, &stats);
    require(stats.live_bytes == 0, "arrays remain", error->message);
    return status;
}

/* Only a driver's word on its devices, and the loss of one, outlast the fault. */
static bool may_stay_broken(const Sweep *sweep) {
    if (strcmp(sweep->device, "auto") == 0)
        return false;
    if (sweep->fault == ALL_CALLS || (sweep->fault == ONE_CALL && devices_lost()))
        return true;
    const char *call = layer ? layer->first_failed : NULL;
    return call && (strstr(call, "GetPlatform") || strstr(call, "GetDevice"));
}

/* Fails the n-th call from now, or none for 0. Returns how many there were. */
static long run_trial(const Sweep *sweep, long n) {
    record->trial = n;
    *counter_of(sweep->fault) = 0;
    *trigger_of(sweep->fault) = n;
    bk_context cx = open_silently(sweep->device);
    bool has_opened = bk_check(cx) == BK_OK;
    bk_error error;
    bk_status status = solve(sweep, cx, &error);
    long chances = *counter_of(sweep->fault);
    if (sweep->fault != ALL_CALLS)
        *trigger_of(sweep->fault) = 0;
    require(status == BK_OK || (n > 0 && n <= chances), "it fails without a fault", error.message);
    record->struck += n > 0 && n <= chances;
    record->errors += status != BK_OK;

    if (!has_opened) {
        bk_close(cx);
        cx = open_silently(sweep->device);
    }
    status = solve(sweep, cx, &error);
    require(status == BK_OK || may_stay_broken(sweep), "the second try fails", error.message);
    bk_close(cx);
    return chances;
}

/* LeakSanitizer sees to the host's memory as the process exits. The queue keeps some events. */
static void check_driver_objects(bool is_sound) {
    bk_error error;
    Device *device = device_of_backend(&opencl_backend, 0);
    if (device->driver) /* a request that cannot be met makes the pool give up its idle blocks */
        require(!pool_take(device, (size_t)1 << 50, &error), "a petabyte was allocated", "");
    /* A kernel that is built again is verified again, for which the queue pins more memory. */
    const Queue *queue = (const Queue *)device->driver;
    long objects = layer->live_objects - (queue && queue->chunk_memory.handle);
    if (is_sound)
        record->driver_objects = objects;
    char counts[64];
    snprintf(counts, sizeof counts, "%ld, not %ld", objects, record->driver_objects);
    require(objects <= record->driver_objects, "driver objects have leaked", counts);
    require(layer->live_events <= QUEUE_SLOTS + QUEUE_CHUNKS + QUEUE_MILESTONES,
            "events have leaked", "");
}

static void prepare_process(const Sweep *sweep, const TestPath *cache) {
    alarm(HANG_SECONDS);
    bk_configure("log", "off", NULL);
    if (sweep->is_cold)
        bk_configure("cache_dir", cache->text, NULL);
    if (!sweep->uses_opencl)
        return;
    setenv("FAULT_DISCRETE", "1", 1);
    layer = faulty_opencl_install();
    if (!layer)
        _exit(NO_OPENCL);
    if (strcmp(sweep->device, "auto") == 0)
        require(bk_configure_devices(opencl_first, NULL, NULL) == BK_OK, "a bad device file", "");
}

enum { SOUND_RUN = 0, EVERY_CALL = -1 };

/* Goes on after the last trial, for as long as the device lasts. */
static void run_further_trials(const Sweep *sweep) {
    long n = record->trial;
    run_trial(sweep, 0);
    for (; !record->has_tried_all && !devices_lost(); n++)
        record->has_tried_all = run_trial(sweep, n + 1) <= n;
}

static _Noreturn void run_process(const Sweep *sweep, long which, const TestPath *cache) {
    prepare_process(sweep, cache);
    if (which == SOUND_RUN)
        record->chances = run_trial(sweep, 0);
    else if (which != EVERY_CALL)
        run_trial(sweep, which);
    else
        run_further_trials(sweep);
    if (layer)
        check_driver_objects(which == SOUND_RUN);
    exit(0);
}

static void in_a_process(const Sweep *sweep, long which) {
    TestPath cache = temporary_folder();
    record->complaint[0] = '\0';
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        for (int number = 1; number < SIGRTMIN; number++)
            signal(number, SIG_DFL); /* cmocka's handlers would go on with the tests */
        run_process(sweep, which, &cache);
    }
    int status = -1;
    assert_true(child > 0 && waitpid(child, &status, 0) == child);
    remove_folder(&cache);
    if (WIFEXITED(status) && WEXITSTATUS(status) == NO_OPENCL)
        skip_because("there is no OpenCL device, or the loader takes no layers");
    if (status != 0)
        fail_with("trial %ld ended with wait status %d: %s", record->trial, status,
                  record->complaint);
}

static void run_sweep(void **state) {
    const Sweep *sweep = *state;
    if (sweep->is_cold && (sweep->uses_opencl || sweep->subject == medley) && !wants_large_tests())
        skip_because("it takes long; set BECK_TEST_LARGE=1");
    bk_context reference = open_ref();
    expected_hash = sweep->subject(reference);
    assert_int_equal(bk_close(reference), BK_OK);
    *record = (Record){0};
    if (!sweep->is_cold)
        in_a_process(sweep, SOUND_RUN); /* fills the cache */
    in_a_process(sweep, SOUND_RUN);
    long chances = record->chances;
    assert_true(chances > 0);
    bool is_sampled = (sweep->uses_opencl || sweep->is_cold) && !wants_large_tests();
    long stride = is_sampled ? divide_up(chances, SAMPLED_TRIALS) : 1;
    for (long n = chances; n > 0; n -= stride)
        in_a_process(sweep, n);
    record->trial = 0;
    while (sweep->fault != ALL_CALLS && !sweep->is_cold && !record->has_tried_all)
        in_a_process(sweep, EVERY_CALL);
    print_message("%ld calls in a sound run; %ld faults struck, and %ld gave an error\n", chances,
                  record->struck, record->errors);
    assert_true(record->struck > 0);
}

int main(void) {
    static Sweep sweeps[] = {
        {"each allocation [ref]", "ref", small_cg, ONE_ALLOCATION, false, false},
        {"each allocation [cpu]", "cpu", small_cg, ONE_ALLOCATION, false, false},
        {"each allocation, compiling [cpu]", "cpu", small_cg, ONE_ALLOCATION, false, true},
        {"all further allocations [cpu]", "cpu", small_cg, ALL_ALLOCATIONS, false, false},
        {"each allocation of a medley [ref]", "ref", medley, ONE_ALLOCATION, false, false},
        {"each allocation of a medley [cpu]", "cpu", medley, ONE_ALLOCATION, false, false},
        {"each allocation of a medley, compiling [cpu]", "cpu", medley, ONE_ALLOCATION, false,
         true},
        {"each allocation [opencl]", "opencl:0", small_cg, ONE_ALLOCATION, true, false},
        {"each buffer [opencl]", "opencl:0", small_cg, ONE_BUFFER, true, false},
        {"each call [opencl]", "opencl:0", small_cg, ONE_CALL, true, false},
        {"each call, compiling [opencl]", "opencl:0", small_cg, ONE_CALL, true, true},
        {"each call [auto]", "auto", small_cg, ONE_CALL, true, false},
        {"a lost device [opencl]", "opencl:0", small_cg, ALL_CALLS, true, false},
        {"a lost device [auto]", "auto", small_cg, ALL_CALLS, true, false},
    };
    record = mmap(NULL, sizeof *record, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (record == MAP_FAILED)
        return 1;
    struct CMUnitTest tests[COUNT_OF(sweeps)];
    for (int i = 0; i < COUNT_OF(sweeps); i++)
        tests[i] = (struct CMUnitTest){sweeps[i].name, run_sweep, .initial_state = &sweeps[i]};
    if (getenv("BECK_TEST_FILTER"))
        cmocka_set_test_filter(getenv("BECK_TEST_FILTER"));
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
