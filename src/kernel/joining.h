/*
 * Several fused steps as the stages of one launch. What they pass among themselves remains among
 * the outputs of the joined step, whose recipe has its arena and target. Both functions return
 * false if the steps do not suit.
 */
#pragma once

#include "kernel/step.h"

enum { MAX_JOINED_STEPS = 6, JOINED_GROUP_SIZE = 512 };

/* For steps made with `joins_steps`, so small that their launches would outlast their work. Groups
 * wait for each other between stages. */
bool join_across_grid(int count, const Step *steps, Step *joined);
/* For steps made with the same `row_axes`. A group takes its rows through all the stages, and finds
 * them in cache after the first. */
bool join_by_rows(int count, const Step *steps, Step *joined);
