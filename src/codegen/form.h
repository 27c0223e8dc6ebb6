/* How a kernel's phases are put together. */
#pragma once

#include "graph/node.h"

enum {
    MAX_PHASES = 48,
    SMALL_ARRAY = 1 << 14 /* one group goes through so many elements in the time of a launch */
};

typedef enum {
    JOIN_NONE, /* there is one phase */
    /* A group takes its rows through all the phases. After the first it finds them in its own
     * memory, or else in cache. */
    JOIN_ROWS,
    /* Each phase ends before any that needs it. It is for work so small that a launch for each
     * would outlast it, and for a target with `joins_steps`. A loop around such phases is resident.
     */
    JOIN_GRID
} Joining;

typedef struct {
    Joining joining;
    int phase_count;
    AxisSet row_axes;      /* for JOIN_ROWS */
    int longest_component; /* of a sweep's mesh, and otherwise 0 */
} KernelForm;
