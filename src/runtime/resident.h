/* Trips of bk_while that stay on the device: one launch makes them, and tests the condition. */
#pragma once

#include "runtime/state.h"

typedef struct {
    int32_t trips;
    bool goes_on;
} Progress;

/*
 * Makes the trip that is due and then others, at most `most` in all, replacing each reference in
 * `state`. False, with nothing changed, if the loop does not suit or anything fails: an error is
 * left for an ordinary trip to meet again and report.
 */
bool run_resident_trips(Session *session, const LoopFunctions *functions, Node **state, int most,
                        Progress *progress);
