/* What a session remembers of its latest loops: for its own choices, and to explain them. */
#pragma once

#include "base/text.h"
#include "graph/lowerings.h"

enum { LOOP_NOTES = 16 };

typedef struct {
    uint64_t key; /* of the loop's subgraph, or the trail of a plain loop that has no node */
    const char *site;
    LoopLowering lowering;
    int64_t trips; /* the most in one launch, or 0 if its flag decides */
    bool is_split;
    ObstacleKind obstacle;
    char culprit[32];
    const char *culprit_site;
    bool has_lasted; /* it has made enough trips to repay kernels that only a long loop needs */
} LoopNote;

/* Starts zeroed. */
typedef struct {
    LoopNote notes[LOOP_NOTES]; /* a ring */
    int next;
    uint64_t fusible[LOOP_NOTES]; /* plain loops that the planner has accepted */
} LoopNotes;

LoopNote loop_note(uint64_t key, const char *site, LoopLowering lowering, Obstacle obstacle);
/* Adds a note, or replaces the one with its key. */
void note_loop(LoopNotes *notes, const LoopNote *note);
/* NULL if there is none. */
LoopNote *find_loop_note(LoopNotes *notes, uint64_t key);
bool loop_has_lasted(LoopNotes *notes, uint64_t key);

/* A line for each loop, oldest first. */
void describe_loops(Text *text, const LoopNotes *notes);
