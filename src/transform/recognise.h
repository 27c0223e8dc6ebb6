/*
 * Finding the loop in a program's iterations. At the end of each, the arrays that it keeps are
 * compared with the previous one's, node by node. If they are made in the same way, each from the
 * one before, they equal the finals of a loop node, and the caller may use those in their place.
 * Each further iteration gives a loop node with one more trip. No node is changed while the program
 * can reach it.
 */
#pragma once

#include "base/dtype.h"
#include "transform/builder.h"
#include "transform/tape.h"

enum { MAX_KEPT_IN_LOOP = 256 };

/* A constant, or a view's start on one axis. */
typedef struct {
    int match, axis;
    bk_dtype dtype;
    int column; /* in the table of its type, if it changes */
    int leader; /* the first number with that column */
} TripNumber;

typedef struct {
    Node *node;          /* as the program recorded it */
    Node *state;         /* as the program goes on with it: the same, or a final */
    int idle_references; /* that `state` has when nothing uses it but this */
    int place;           /* among the loop's carried arrays, or negative */
    bool is_first;       /* no earlier place has the same state */
    Node *taped;         /* what a trip from the tape keeps */
} Kept;

/* Makes data on the host, whose elements the caller writes. NULL if memory ran out. */
typedef Node *NewData(void *maker, bk_dtype dtype, const bk_shape *shape, void **elements);

/* The owner sets the first three members and zeroes the rest. */
struct Recogniser {
    Graph *graph;
    NewData *new_data;
    void *maker;

    Kept kept[MAX_KEPT_IN_LOOP]; /* by the previous iteration, with references */
    int kept_count;
    int64_t mark; /* the serial number of its last node */

    /* The loop so far. Its finals keep it alive. */
    Node *loop;
    int trips, room;
    bool has_new_body; /* since the iteration before */
    bool is_slow;      /* the owner sets this if a trip takes long however little work it has */
    double trip_work;
    struct {
        char *elements;
        int columns;
    } tables[DTYPE_COUNT];

    Builder builder; /* for one offer */
    Arena arena;
    MatchList matches, last_matches, stack;
    LIST(TripNumber) numbers;
    LIST(uint64_t) rows; /* every number of every trip */

    Tape tape;
    int taping_trip;             /* after which the tape may listen again */
    int64_t tape_references;     /* that it and the states have between trips, other than handles */
    int order[MAX_KEPT_IN_LOOP]; /* in which the kept nodes' handles can move to the states */
};

/*
 * Takes an iteration that has come from the tape, if it is one more trip of the very same loop
 * node. The handles of each kept node must then move to its state, in `order`. If not, offer it.
 */
bool recogniser_repeat(Recogniser *recogniser, int count, Node *const *kept);
/*
 * Offers an iteration that has ended with these nodes kept. If it is a further trip, returns true
 * and puts a reference in each of `finals`: to what can take the kept node's place. Otherwise sets
 * `obstacle`, whose kind is OBSTACLE_NONE if the iteration is simply another.
 */
bool recogniser_offer(Recogniser *recogniser, int count, Node *const *kept, const char *site,
                      Node **finals, Obstacle *obstacle);
/* Call after each offer, once the program has `states` in the place of `kept`: the finals, or the
 * same nodes. It takes over a reference to each of both. */
void recogniser_advance(Recogniser *recogniser, int count, Node **kept, Node **states);
/* Whether the loop should be run rather than grow. */
bool recogniser_is_full(const Recogniser *recogniser);
/* Lets go of all nodes. Call before any is computed. */
void recogniser_forget(Recogniser *recogniser);
/* The same, if the program can no longer use the previous iteration. */
void recogniser_forget_if_idle(Recogniser *recogniser);
void recogniser_free(Recogniser *recogniser);
