/* Work in a process of its own, so that a driver which crashes or hangs there can be reported. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed memory that children share. It lasts as long as the process. NULL if there is none. */
void *shared_memory(size_t bytes);

/* Kept in shared memory. */
typedef struct {
    int process;
    bool has_finished; /* the work returned */
    char failure[128]; /* how it ended otherwise, or empty */
} Child;

/* The caller must have loaded no driver: they do not survive a fork. */
void child_start(Child *child, void (*work)(void *state), void *state);

/* What the parent can see of a child's progress. */
typedef struct {
    uint64_t steps;
    int patience_seconds; /* for the next step */
} Pulse;

/* Waits for the child, and kills it if its pulse stops. Returns whether it ended well. */
bool child_await(Child *child, Pulse (*take_pulse)(void *state), void *state);
