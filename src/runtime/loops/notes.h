/* A cache of what a session has learnt of its loops. The latest entries also explain them. */
#pragma once

#include "base/text.h"
#include "graph/loop_strategy.h"

enum { NOTE_SETS = 32, NOTE_WAYS = 4, EXPLAINED_LOOPS = 16 };

typedef struct {
    uint64_t
        key; /* of the loop's subgraph, or the IterationHash of a plain loop that has no node */
    const char *site;
    LoopStrategy strategy;
    int64_t trips; /* the most in one launch, or 0 if its flag decides */
    bool is_split;
    ObstacleKind obstacle;
    char culprit[32];
    const char *culprit_site;
    uint64_t last_use;
} LoopNote;

/* Starts zeroed. */
typedef struct {
    LoopNote notes[NOTE_SETS * NOTE_WAYS];
    uint64_t uses;
} LoopNotes;

LoopNote loop_note(uint64_t key, const char *site, LoopStrategy strategy, Obstacle obstacle);
/* Adds a note, or replaces the one with its key. */
void note_loop(LoopNotes *notes, const LoopNote *note);
/* NULL if there is none. */
LoopNote *find_loop_note(LoopNotes *notes, uint64_t key);

/* A line for each of the latest loops, oldest first. */
void describe_loops(Text *text, const LoopNotes *notes);
