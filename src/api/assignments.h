/*
 * Finding a loop's iterations from its assignments alone, for programs that call no bk_keep.
 *
 * A loop assigns to the same variables in the same order, after the same calls. Once a run of
 * assignments has been seen twice, each further run is an iteration. A wrong guess costs only
 * speed.
 *
 * A short loop that takes another array on each trip, such as a sum over the populations of a
 * lattice, only spells out one expression. It is passed over, so that the loop around it is found.
 */
#pragma once

#include "api/handles.h"

/* A loop with more assignments than this goes unmarked. */
enum { MAX_PERIOD = 256, REMEMBERED = 2 * MAX_PERIOD };

typedef struct {
    /* These two tell one statement from another. */
    uintptr_t variable;
    const char *last_call;
    /* A hash of all calls since the assignment before. In a first iteration it covers
     * the set-up. */
    uint64_t calls;
    bk_array value;
    uint32_t handles; /* that were live at the first call after it */
    /* The value's node, without a reference: its serial number tells whether it is still that. */
    Node *node;
    int64_t node_serial, graph_serial;
} Assignment;

/* Starts zeroed. */
typedef struct {
    Assignment next;               /* what is known of the one to come */
    Assignment recent[REMEMBERED]; /* a ring */
    uint64_t count;
    /* streaks[p - 1] assignments in a row were like the one p before. */
    int streaks[MAX_PERIOD];

    int period; /* assignments in an iteration, or 0 outside a loop */
    int phase;  /* of those, how many this iteration has made */
    int doubts; /* assignments in a row that came after other calls than last time */
    /* The mark waits for the next call, by which time the iteration's temporaries are gone. */
    bool owes_mark;
    bool has_marked;  /* since the loop was found */
    const char *site; /* of the latest assignment */
} Assignments;

/* `name` is compared by its address. */
static inline void assignments_note_call(Assignments *assignments, const char *name,
                                         uint32_t handles) {
    if (!assignments->next.last_call)
        assignments->recent[(assignments->count - 1) % REMEMBERED].handles = handles;
    assignments->next.last_call = name;
    assignments->next.calls = assignments->next.calls * 31 + (uintptr_t)name;
}

/* `node` is the variable's new value. With NULL, only the order of the assignments counts. */
void assignments_note(Assignments *assignments, const bk_array *variable, Graph *graph, Node *node);
/* Lists the values of the latest iteration, oldest first. Some may have been released since. */
int assignments_list(const Assignments *assignments, bk_array values[MAX_PERIOD]);
/* Lists what the live ones among those were an iteration earlier, if that was long, went unmarked
 * and is all pending. Otherwise returns 0. */
int assignments_list_missed(const Assignments *assignments, const Handles *handles,
                            Node *nodes[MAX_PERIOD]);
