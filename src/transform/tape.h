/*
 * Recording a plain loop's further trips without making nodes. The tape is a copy of one trip, over
 * the loop's finals, and lists the results of that trip's calls in order. While the program does
 * the same again, each call gets its node from the tape, with this trip's numbers written in.
 *
 * A node changes only while the tape alone can reach it. So what the program has been given is an
 * ordinary graph, and the tape can be dropped at any point.
 */
#pragma once

#include "transform/match.h"

enum { MEMO_WORDS = 11 };

/* All that a call's result depends on, so that the same call need not be worked out again. */
typedef struct {
    uint64_t words[MEMO_WORDS]; /* the first is never 0, and implies the count */
    int count;
    unsigned arrays; /* bit i: word i is the address of an operand's node */
} Memo;

/* A call with a pending result. */
typedef struct {
    Node *node; /* or NULL, if the trip has no use for it */
    int slot;
    Memo memo; /* of the call that it last stood for, or zeros */
} TapeCall;

/* There is one for each match of the trip. */
typedef struct {
    Node *node;
    bool is_own; /* it is a copy, to which the tape has a reference */
    int first_call;
    const int *inputs;       /* their slots */
    const Node *counterpart; /* in the call being followed, */
    uint64_t visit;          /* which has this number */
} TapeSlot;

typedef struct {
    const Node *node;
    int slot;
} TapePair;

/* Starts zeroed. */
typedef struct {
    enum { TAPE_IDLE, TAPE_LISTENING, TAPE_PLAYING } state;
    TapeCall *next, *end;
    bool has_taken_numbers; /* in this trip: some call was not recalled */
    LIST(TapeCall) calls;
    LIST(TapeSlot) slots;
    TapePair *stack;
    uint64_t visit;
    Graph *graph;
    Arena arena;

    /* While it listens: the results so far, which may since have been freed. */
    struct {
        const Node *node;
        int64_t serial;
    } heard[MAX_MATCHES];
    int heard_count;
} Tape;

/* Drops any trip, and notes the calls from now on. */
void tape_listen(Tape *tape);
/* Copies the trip that it has heard, which has just been matched, over the states that follow from
 * it. Without the memory for that, it becomes idle. */
void tape_cut(Tape *tape, Graph *graph, const MatchList *matches, Node *const *states);
/* Lets go of its nodes, and becomes idle. */
void tape_drop(Tape *tape);
void tape_free(Tape *tape);

/* Takes a call's result, and its memo or NULL. Returns that node, or an equal one of the tape's. */
Node *tape_follow(Tape *tape, Node *result, const Memo *memo);
/* The references that its nodes have, from within or without. */
int64_t tape_references(const Tape *tape);

/* The result of the next call, if that has this memo and site; or NULL. */
static inline Node *tape_recall(Tape *tape, const Memo *memo, const char *site) {
    TapeCall *call = tape->next;
    if (call == tape->end || call->memo.words[0] != memo->words[0])
        return NULL;
    uint64_t difference = (uintptr_t)call->node->site ^ (uintptr_t)site;
#pragma GCC unroll 4
    for (int i = 1; i < memo->count; i++)
        difference |= call->memo.words[i] ^ memo->words[i];
    return difference ? NULL : tape->next++->node;
}
