/* Small steps as one launch, since each launch of its own would take longer than the work. */
#pragma once

#include "kernel/step.h"

enum { MAX_JOINED_STEPS = 6, JOINED_GROUP_SIZE = 512 };

/*
 * Makes one step of several whose target has `joins_steps`, or returns false if they do not suit.
 * What they pass among themselves remains among its outputs. The recipe has its arena and target.
 */
bool join_steps(int count, const Step *steps, Step *joined);
