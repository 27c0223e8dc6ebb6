/* A session's rolled loop: when it grows, and how it is run. */
#pragma once

#include "runtime/state.h"

typedef enum {
    ITERATION_PLAIN,
    ITERATION_MAY_ROLL, /* it could be the first trip of a loop */
    ITERATION_ROLLED,
    ITERATION_FILLED_ROLL
} IterationFate;

/* Call at the end of each iteration. */
IterationFate roll_iteration(Session *session, int count, Node *const *kept);
/*
 * Makes the graph whole again, by running the roll or, failing that, unrolling it. An error is left
 * for the ordinary evaluation to meet again and report.
 */
void settle_roll(Session *session);
/* Lets go of a roll whose results nothing can name any more. */
void drop_unwanted_roll(Session *session);
