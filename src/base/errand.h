/* Giving up on a call that may never return. */
#pragma once

#include <stdbool.h>

typedef struct {
    void (*work)(void *state);
    void (*discard)(void *state); /* called by the abandoned thread if the work ends after all */
    void *state;
} Errand;

/*
 * Runs the work on a thread of its own, and returns whether it ended in time. If not, the thread is
 * abandoned, since stopping it would leave its locks held, and the state is the thread's. With 0
 * seconds, or no thread to be had, the caller does the work itself.
 */
bool errand_run(const Errand *errand, int seconds);
/* Whether any abandoned work is still going on. */
bool errands_remain(void);
