/* The ways in which a loop can run, and why it may miss the fastest. */
#pragma once

#include "graph/node.h"

/* What keeps a loop from being one kernel in which each point makes all its trips by itself. */
typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_OPERATION,  /* one that no point can do alone */
    OBSTACLE_NEIGHBOURS, /* a point reads what another carries */
    OBSTACLE_UNCHECKED,  /* a gather whose bad index no point might meet */
    OBSTACLE_SHAPES,     /* the carried arrays do not fit one set of points */
    OBSTACLE_SIZE,
    /* These keep a plain loop from becoming a node at all. */
    OBSTACLE_READ,
    OBSTACLE_NEW_ARRAY,
    OBSTACLE_HELD
} ObstacleKind;

/* Whether it lies in what the program did between two trips, which it may not do again. */
static inline bool obstacle_may_pass(ObstacleKind kind) {
    return kind == OBSTACLE_READ || kind == OBSTACLE_NEW_ARRAY || kind == OBSTACLE_HELD;
}

typedef struct {
    ObstacleKind kind;
    const Node *culprit; /* or NULL */
} Obstacle;

typedef enum {
    STRATEGY_REPLAYED, /* the body is planned as ordinary work, once for each trip */
    STRATEGY_FUSED,    /* one kernel, in which each point makes all its trips */
    STRATEGY_RESIDENT, /* one kernel, in which all points finish a trip before the next */
    STRATEGY_SWEPT,    /* one kernel makes several trips in each pass over memory */
    STRATEGY_INTERPRETED
} LoopStrategy;
