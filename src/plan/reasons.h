/* Why the planner cut a graph where it did. Only explanations read these. */
#pragma once

typedef enum {
    NOT_STORED,
    STORED_RESULT,
    STORED_BY_KIND, /* data, a long reduction, an update or a primitive */
    STORED_OPERAND, /* of a primitive or a sparse product */
    STORED_FACTOR,
    STORED_BASE,
    STORED_ASIDE,
    STORED_FOR_SIZE,
    STORED_FOR_COPIES,
    STORED_FOR_NEIGHBOURS,
    STORED_FOR_BROADCAST,
    STORED_FOR_KERNELS,
    STORED_FOR_CHECK
} StoreReason;

/* Why a node could not join a group. */
typedef enum {
    NOT_APART,
    BREAK_OWN_STEP,
    BREAK_PRODUCT,
    BREAK_SHAPE,
    BREAK_TOTALS,
    BREAK_NEIGHBOURS,
    BREAK_UNRELATED,
    BREAK_FULL
} BreakReason;

/* How a group came to start: why its first member could not join the earliest that it
 * might have. */
typedef struct {
    BreakReason reason;
    int group;
} FusionBreak;
