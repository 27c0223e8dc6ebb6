/*
 * Rolling a C loop into a kernel's. When an iteration has the same graph as the one before, and
 * nothing else refers to that one, the older is dropped: the newer is wired to the older's inputs,
 * and its numbers join a table. Its results then stand for more trips than their graph shows, so
 * the roll must be run, or else unrolled, before anything is traced.
 */
#pragma once

#include "base/hash.h"
#include "codegen/repeat.h"
#include "graph/graph.h"

enum {
    MAX_ROLLED_NODES = 512,
    MAX_ROLLED_RESULTS = 16,
    MAX_ROLLED_NUMBERS = 128,
    REMEMBERED_VERDICTS = 16
};

/* The nodes made since the last mark that some results need, inputs first, and their leaves. */
typedef struct {
    Node *nodes[MAX_ROLLED_NODES];
    bool is_leaf[MAX_ROLLED_NODES];
    int count;
    int inner_uses;                  /* of its own nodes by each other */
    int results[MAX_ROLLED_RESULTS]; /* places in `nodes` */
    int result_count;
    TripScalar numbers[MAX_ROLLED_NUMBERS]; /* by place in `nodes` */
    int number_count;
    Hash form; /* of all but those numbers, and which nodes the leaves are */
} Iteration;

typedef struct {
    Iteration iterations[2];
    Iteration *last; /* one of those; its results are retained */
    int trips;       /* that it stands for; 0 if there is none */
    int64_t mark;    /* the graph's serial number when it ended */
    Carry carries[MAX_ROLLED_RESULTS];
    int carry_count;
    uint64_t table[MAX_TRIPS * MAX_ROLLED_NUMBERS];

    /* What the planner said of recent forms. */
    struct {
        Hash form;
        bool is_rollable;
    } verdicts[REMEMBERED_VERDICTS];
} Roll;

typedef enum {
    ROLL_GROWS,
    ROLL_IS_FULL, /* it took the iteration, and should now be run */
    ROLL_REFUSES  /* the iteration is no further trip of it */
} RollState;

/* Offers the roll an iteration that has just ended with these nodes kept. */
RollState roll_extend(Roll *roll, Graph *graph, int count, Node *const *kept);
/* Begins anew, from the iteration that was refused if that is a possible first trip. The roll
 * stands for one trip at most. */
void roll_restart(Roll *roll, Graph *graph, int count, Node *const *kept);
/* Gives the results the graph of all their trips. They fail if memory runs out. */
void roll_unroll(Roll *roll, Graph *graph);
/* Forgets a roll whose results are computed, unrolled or of no more interest. */
void roll_drop(Roll *roll, Graph *graph);

/* Whether anything but the roll itself refers to its results. */
bool roll_is_wanted(const Roll *roll);
void roll_remember(Roll *roll, bool is_rollable);

static inline uint64_t *roll_row(Roll *roll, int trip) {
    return &roll->table[trip * roll->last->number_count];
}
