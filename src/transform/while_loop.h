/* The loop node for bk_while, from what its callbacks have recorded. */
#pragma once

#include "transform/builder.h"

typedef struct {
    const char *site;
    int count, outputs;
    Node *const *parameters; /* for the state */
    Node *condition;         /* a bool that is not empty, of rank 0 if it has one element */
    Node *const *results;    /* the next state, then one trip's outputs */
} Callbacks;

/* Where a loop has got to. */
typedef struct {
    Node *flag, *trips;
    Node **state; /* followed by room for the outputs' rows from the latest chunk */
} WhileState;

/* Sets the flag and the trips, for the state that is there. */
void while_begin(Builder *builder, const Callbacks *callbacks, WhileState *now);
/* Whether the condition must not be computed after a last trip. */
bool while_test_may_fail(Builder *builder, const Callbacks *callbacks);
/* Moves `now` on by up to `count` trips, to the finals of the loop that it returns. Unless `tests`,
 * the flag stays as it is. */
Node *while_chunk(Builder *builder, const Callbacks *callbacks, WhileState *now, int64_t count,
                  bool tests);
