/* Sixteen threads over cpu and two PoCL devices. CI also runs this under ThreadSanitizer. */
#include "os/threads.h"
#include "scheduler/pocl.h"

#include <stdlib.h>

enum { THREADS = 16, ROUNDS = 30, COUNT = 1 << 15 };

static const char *devices[4];

typedef struct {
    pthread_t thread;
    bk_context cx;
    bk_array shared;
    int number;
    int rounds_right;
    bool hops;
} Worker;

static void *work(void *argument) {
    Worker *worker = argument;
    bk_context cx = worker->cx;
    bk_scope scope = bk_enter(cx);
    bk_array x = worker->shared;
    for (int round = 1; round <= ROUNDS; round++) {
        bk_scope step = bk_enter(cx);
        if (worker->hops)
            bk_pin(step, devices[(worker->number + round / 2) % COUNT_OF(devices)]);
        x = advance(x);
        worker->rounds_right += bk_value(bk_sum(x)) == (double)COUNT * (round + 1);
        bk_leave(step, x);
        bk_keep(scope, x);

        bk_context brief = bk_open(devices[round % COUNT_OF(devices)]);
        bk_share(brief, x);
        bk_close(brief);
    }
    return NULL;
}

/* All start from one array, which the last to let go of may overwrite. */
static void run_workers(Worker workers[THREADS], bool hops) {
    devices[0] = "cpu";
    devices[1] = pocl_device(0)->info.id;
    devices[2] = pocl_device(1)->info.id;
    devices[3] = "auto";
    bk_context source = open_ref();
    bk_array ones = host_floats(source, COUNT, 1);
    for (int i = 0; i < THREADS; i++) {
        bk_context cx = open_quietly("auto");
        workers[i] = (Worker){.cx = cx, .shared = bk_share(cx, ones), .number = i, .hops = hops};
    }
    bk_close(source);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
    for (int i = 0; i < THREADS; i++) {
        assert_no_error(workers[i].cx);
        assert_int_equal(workers[i].rounds_right, ROUNDS);
    }
}

static void close_expecting_launches(Worker workers[THREADS], int first_device) {
    for (int d = first_device; d < 3; d++) {
        uint64_t launches = 0;
        for (int i = 0; i < THREADS; i++)
            launches += bk_launches_on(workers[i].cx, devices[d]);
        assert_true(launches > 0);
    }
    uint64_t loaded = 0;
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(stats_of(workers[i].cx).fallbacks, 0);
        loaded += stats_of(workers[i].cx).kernels_loaded;
        bk_close(workers[i].cx);
    }
    assert_in_range(loaded, 1, 3 * 3); /* each kernel once for each device */
}

static void threads_hop_between_devices(void) {
    Worker workers[THREADS];
    pocl_device(0);
    use_device_file("@c@HOST @p@POCL");
    run_workers(workers, true);
    close_expecting_launches(workers, 0);
}

static void auto_spreads_threads_over_devices(void) {
    Worker workers[THREADS];
    use_device_file("@c@HOST @p@POCL @p Priority=1");
    bk_close(open_quietly(pretend_gpu(0)->info.id));
    bk_close(open_quietly(pretend_gpu(1)->info.id));
    run_workers(workers, false);
    close_expecting_launches(workers, 1);
}

static atomic_int threads_at_work;

static void *work_for_ever(void *device) {
    bk_array x = advance(host_floats(open_quietly(device), COUNT, 0));
    threads_at_work++;
    while (bk_is_valid(x))
        x = advance(x);
    abort();
}

static void the_process_may_exit_while_threads_compute(void) {
    const char *ids[] = {pocl_device(0)->info.id, pocl_device(1)->info.id, "cpu"};
    for (int i = 0; i < THREADS / 2; i++) {
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, work_for_ever, (void *)ids[i % 3]), 0);
        pthread_detach(thread);
    }
    while (threads_at_work < THREADS / 2)
        thread_nap(1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ISOLATED(threads_hop_between_devices),
        ISOLATED(auto_spreads_threads_over_devices),
        ISOLATED(the_process_may_exit_while_threads_compute),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
