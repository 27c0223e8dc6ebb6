#include "os/threads.h"

#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/numbers.h"

enum { LEAST_STACK_BYTES = 2 << 20, MAX_HELPERS = 16 };

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    size_t stack_bytes = 0;
    pthread_attr_getstacksize(&attributes, &stack_bytes);
    if (stack_bytes < LEAST_STACK_BYTES)
        pthread_attr_setstacksize(&attributes, LEAST_STACK_BYTES);

    /* Blocking a fault would not stop it, only bypass the program's crash handler. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t blocked, saved;
    sigfillset(&blocked);
    for (int i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &saved);
    bool started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

void threads_run(int count, void *(*run)(void *), void *argument) {
    pthread_t threads[MAX_HELPERS];
    int started = 0;
    while (started < min_i64(count, MAX_HELPERS) && thread_start(&threads[started], run, argument))
        started++;
    if (started == 0)
        run(argument);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
}

void thread_yield(void) {
    sched_yield();
}

void thread_nap(double seconds) {
    time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

static _Thread_local const atomic_bool *cancellation;

void thread_heed(const atomic_bool *is_cancelled) {
    cancellation = is_cancelled;
}

bool thread_may_be_cancelled(void) {
    return cancellation != NULL;
}

bool thread_is_cancelled(void) {
    return cancellation && *cancellation;
}

/* glibc's hook for the destructors of C++'s thread-local objects, which `exit` runs first. */
extern int add_thread_destructor(void (*destructor)(void *), void *object,
                                 void *library) __asm__("__cxa_thread_atexit_impl")
    __attribute__((weak));

static void (*main_exit_handler)(void);

static void call_main_exit_handler(void *unused) {
    (void)unused;
    main_exit_handler();
}

void run_when_main_exits(void (*handler)(void)) {
    main_exit_handler = handler;
    if (add_thread_destructor && syscall(SYS_gettid) == getpid())
        add_thread_destructor(call_main_exit_handler, NULL, (void *)&main_exit_handler);
}

void thread_sleep_on(atomic_uint *word, unsigned value) {
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL, NULL, 0);
}

void thread_wake(atomic_uint *word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

static unsigned generation = 1; /* written only while the process has one thread */

static void count_fork(void) {
    generation++;
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, count_fork);
}

unsigned fork_generation(void) {
    static pthread_once_t watching = PTHREAD_ONCE_INIT;
    pthread_once(&watching, watch_forks);
    return generation;
}
