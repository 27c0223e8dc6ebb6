/* How a kernel's phases are put together. Nodes go by their numbers. */
#pragma once

#include <stddef.h>

#include "graph/node.h"

enum { MAX_PHASES = 6, NO_STATE = -1 };

typedef enum {
    JOIN_NONE, /* there is one phase */
    /* A group takes its rows through all the phases, and finds them in cache after the first. */
    JOIN_ROWS,
    /* Each phase ends before the next starts. It is for work so small that a launch for each would
     * outlast it, and for a target with `joins_steps`. */
    JOIN_GRID
} Joining;

/* An array that each trip makes anew, and the node as which the next trip reads it, or NO_STATE. */
typedef struct {
    int state, result;
    size_t bytes;
} CarriedArray;

/* It makes at least one trip, and ends after one whose condition's result is false. */
typedef struct {
    const CarriedArray *carried;
    int carried_count;
    int condition; /* its place in `carried`: a bool of one element */
    int trips;     /* an i32 constant node: the most that a launch makes */
} PhaseLoop;

typedef struct {
    Joining joining;
    int phase_count;
    AxisSet row_axes;      /* for JOIN_ROWS */
    const PhaseLoop *loop; /* or NULL. With JOIN_GRID it makes the kernel resident. */
} KernelForm;
