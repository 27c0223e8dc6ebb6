/* How a kernel's phases are put together. */
#pragma once

#include "graph/node.h"

enum { MAX_PHASES = 6 };

typedef enum {
    JOIN_NONE, /* there is one phase */
    /* A group takes its rows through all the phases, and finds them in cache after the first. */
    JOIN_ROWS,
    /* Each phase ends before the next starts. It is for work so small that a launch for each would
     * outlast it, and for a target with `joins_steps`. A loop around such phases is resident. */
    JOIN_GRID
} Joining;

typedef struct {
    Joining joining;
    int phase_count;
    AxisSet row_axes; /* for JOIN_ROWS */
} KernelForm;
