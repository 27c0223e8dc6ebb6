/* The candidates for one shape, what is known of each, and which to try next. */
#pragma once

#include "runtime/tuning/entry.h"

typedef struct {
    Variant variant;     /* as the journal and the worker name it */
    int64_t nanoseconds; /* 0 until it has been timed on this shape */
    bool is_rejected;
    bool is_missing; /* it was started and never came back, or another process is at it */
    bool is_chosen;  /* for its class, by an earlier search */
    bool is_checked; /* by this search */
} Candidate;

/* The default is the first candidate. */
typedef struct {
    Work work, class;
    Variant default_variant;
    LIST(Candidate) candidates;
    bool ended_compiling; /* the last that the journal says of the class */
} SearchSpace;

/* Lists the candidates, given the three members before them. */
void space_fill(Arena *arena, SearchSpace *space, const Target *target);
/* Replaces what is known with what these entries say. */
void space_learn(SearchSpace *space, const JournalEntries *entries);

static inline bool candidate_is_untried(const Candidate *candidate) {
    return !candidate->nanoseconds && !candidate->is_rejected && !candidate->is_missing;
}

/* These list up to `most` candidates, best first, and return how many. Neither lists
 * the default. */
int space_promising(const SearchSpace *space, int most, Candidate **found);
int space_fastest(const SearchSpace *space, int most, Candidate **found);
