/* Threads of the library's own, ways to wait, and what a fork does to them. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* The thread has a stack of at least 2 MiB, and leaves the program's signals to other threads. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument);
/* Runs the same function on up to that many new threads and waits for them. If none can be started,
 * the caller runs it. */
void threads_run(int count, void *(*run)(void *), void *argument);
void thread_yield(void);
void thread_nap(double seconds);
/* From now on, this thread's waits for other processes give up once the flag is set. */
void thread_heed(const atomic_bool *is_cancelled);
bool thread_may_be_cancelled(void);
bool thread_is_cancelled(void);
/* Runs ahead of every atexit handler, if this is the main thread and it is the one to exit. There
 * is room for one handler. */
void run_when_main_exits(void (*handler)(void));

/* For each turn of a loop that waits for another core. */
static inline void thread_relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb");
#endif
}

/* Sleeps if `word` still holds `value`, until a wake or for no reason. */
void thread_sleep_on(atomic_uint *word, unsigned value);
void thread_wake(atomic_uint *word);

/* Above 0, and different in the child of a fork from any value that it inherited. */
unsigned fork_generation(void);
