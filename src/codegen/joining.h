/*
 * Several fused steps as the stages of one launch. What they pass among themselves remains among
 * the outputs of the joined step, whose schedule has its arena and target. Both functions return
 * false if the steps do not suit.
 */
#pragma once

#include "codegen/step.h"

enum { MAX_JOINED_STEPS = 6, JOINED_GROUP_SIZE = 512 };

enum { NO_STATE = -1 };

/* A result that each trip of a loop makes anew, and the node as which the next trip reads it. */
typedef struct {
    int state, result;
    size_t bytes;
} Relay;

/* It ends after a trip that leaves the first relay's result false, or after `trips`. */
typedef struct {
    const Relay *relays;
    int relay_count;
    int trips; /* an i32 constant node */
} StageLoop;

/* For steps made with `joins_steps`, so small that their launches would outlast their work. Groups
 * wait for each other between stages. With a loop, which may be NULL, the kernel is resident: it
 * runs the stages again and again. */
bool join_across_grid(int count, const Step *steps, const StageLoop *loop, Step *joined);
/* For steps made with the same `row_axes`. A group takes its rows through all the stages, and finds
 * them in cache after the first. */
bool join_by_rows(int count, const Step *steps, Step *joined);
