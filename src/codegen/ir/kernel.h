/* A fusion in IR: all that a schedule needs in order to lay its points out on a device. */
#pragma once

#include "codegen/ir/ir.h"
#include "graph/loop.h"

typedef struct {
    int64_t extent;
    Range interior;
    bool is_reduced;
} Axis;

enum { NO_AXIS = -1, ALL_AXES = (1 << BK_MAX_RANK) - 1 };

typedef enum {
    STORAGE_POINT,   /* in a register of each point */
    STORAGE_UNIFORM, /* likewise, but all points have the same, so a thread's share one */
    STORAGE_MEMORY   /* in an output, where each point has a line along the axes that the
                      * loop walks */
} Storage;

typedef struct {
    bk_dtype dtype;
    Storage storage;
} CarriedValue;

typedef struct {
    const CarriedValue *carried;
    int carried_count;
    bool is_conditional; /* it ends once the first of those is false at all of a thread's points */
    const Value *count;  /* of trips */
    int64_t likely_trips;
    Obstacle obstacle; /* if there is one, the kernel is void */
} PointLoop;

typedef struct {
    Arena *arena;
    Axis axes[BK_MAX_RANK];
    int axis_count; /* at least 1 */
    int64_t row_count, term_count;
    bk_dtype index_type;

    /* The interior is a box in which pads, rolls and joins are known to take one course, and so
     * need no tests. Without edges it is the whole domain. */
    bool has_edges;
    Body interior;
    Body edge;     /* right at any point */
    Body epilogue; /* for each row of a reduction */

    /* If each point runs a loop, the interior and the edge are one trip, and these come
     * around it. */
    Body entry, exit;
    PointLoop *loop; /* or NULL */

    LIST(const Node *) reductions;
    int lanes;
    int64_t row_length; /* the points in a row if each group takes whole ones, or else 0 */
    bool has_later_phase;
    IntList unrowed_arrays;   /* nodes that are read anywhere but at the point's own row */
    IntList unaligned_arrays; /* nodes that are read anywhere but at the point's own element */
} Kernel;

/* The innermost axis that is reduced, or the innermost that is not. */
int kernel_last_axis(const Kernel *kernel, bool is_reduced);
int kernel_count_axes(const Kernel *kernel, bool is_reduced);

static inline bool axis_has_edges(const Axis *axis) {
    return axis->interior.low > 0 || axis->interior.high < axis->extent - 1;
}

static inline bool points_stop_singly(const Kernel *kernel) {
    return kernel->loop && kernel->loop->is_conditional &&
           kernel->loop->carried[LOOP_FLAG].storage == STORAGE_POINT;
}

/* Prunes the bodies and makes one axis of any two that every index treats as one. */
void kernel_simplify(Kernel *kernel);
/* Whether every index has room in 32 bits. */
bool kernel_is_small(const Kernel *kernel);
