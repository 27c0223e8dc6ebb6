/*
 * Finding a loop's iterations from its assignments alone, for programs that call no bk_keep.
 *
 * A loop assigns to the same variables in the same order, after the same calls. Once a run of
 * assignments has been seen twice, each further run is an iteration. A wrong guess costs only
 * speed.
 */
#pragma once

#include "beck/types.h"

/* A loop with more assignments than this goes unmarked. */
enum { MAX_PERIOD = 64 };

typedef struct {
    /* These two tell one statement from another. */
    uintptr_t variable;
    const char *last_call;
    /* A hash of all calls since the assignment before. In a first iteration it covers
     * the set-up. */
    uint64_t calls;
    bk_array value;
    uint32_t handles; /* that were live at the first call after it */
} Assignment;

/* Starts zeroed. */
typedef struct {
    Assignment next;               /* what is known of the one to come */
    Assignment recent[MAX_PERIOD]; /* a ring */
    uint64_t count;
    /* streaks[p - 1] assignments in a row were like the one p before. */
    int streaks[MAX_PERIOD];

    int period; /* assignments in an iteration, or 0 outside a loop */
    int phase;  /* of those, how many this iteration has made */
    int doubts; /* assignments in a row that came after other calls than last time */
    /* The mark waits for the next call, by which time the iteration's temporaries are gone. */
    bool owes_mark;
    const char *site; /* of the latest assignment */
} Assignments;

/* `name` is compared by its address. */
static inline void assignments_note_call(Assignments *assignments, const char *name,
                                         uint32_t handles) {
    if (!assignments->next.last_call)
        assignments->recent[(assignments->count - 1) % MAX_PERIOD].handles = handles;
    assignments->next.last_call = name;
    assignments->next.calls = assignments->next.calls * 31 + (uintptr_t)name;
}

void assignments_note(Assignments *assignments, const bk_array *variable);
/* Lists the values of the latest iteration, oldest first. Some may have been released since. */
int assignments_list(const Assignments *assignments, bk_array values[MAX_PERIOD]);
