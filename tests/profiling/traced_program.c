/* traced_program DEVICE MANNER, for test_traces.py. It prints how many launches it made. */
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "beck/beck.h"

enum { THREADS = 4, RUNS = 400, COUNT = 4096, STATUS_SKIP = 77 };

static const char *device;
static atomic_uint_fast64_t launches;

static bk_context work(void) {
    static const float zeros[COUNT];
    bk_context cx = bk_open(device);
    bk_array x = bk_from(cx, BK_F32, BK_SHAPE(COUNT), zeros);
    for (int run = 0; run < RUNS; run++)
        bk_eval(bk_neg(x));
    launches += bk_launches_on(cx, device);
    return cx;
}

static void *work_and_close(void *unused) {
    if (bk_close(work()) != BK_OK)
        _exit(1);
    return unused;
}

static void work_in_threads(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, work_and_close, NULL) != 0)
            _exit(1);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void work_around_a_fork(void) {
    work();
    pid_t child = fork();
    work();
    if (child == 0)
        exit(0);
    waitpid(child, NULL, 0);
}

static bool is_present(void) {
    bk_device_info info;
    for (int i = 0; bk_device_at(i, &info); i++)
        if (strcmp(info.id, device) == 0)
            return info.enabled;
    return false;
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    device = argv[1];
    const char *manner = argv[2];
    if (strchr(device, ':') && !is_present())
        return STATUS_SKIP;
    if (strcmp(manner, "late") == 0) {
        bk_close(bk_open(device));
        bk_configure("trace", "late.json", NULL);
    }
    if (strcmp(manner, "threads") == 0)
        work_in_threads();
    else if (strcmp(manner, "fork") == 0)
        work_around_a_fork();
    else if (bk_check(work()) != BK_OK)
        return 1;
    printf("%" PRIuFAST64 "\n", (uint_fast64_t)launches);
    fflush(stdout);
    if (strcmp(manner, "killed") == 0)
        _exit(0);
    return 0;
}
