/* How long a session's loops have run, and so which kernels they repay. */
#pragma once

#include "base/target.h"
#include "plan/subgraph.h"

/* A counted loop of this many trips is taken to go on. */
enum { LONG_LOOP = 256, HISTORY_COUNT = 128 };

typedef struct {
    uint64_t key;
    int64_t trips; /* replayed, from its first run that was not over at once */
    bool is_long;  /* as its count or its arrays have shown */
    bool fuses;    /* if need be in parts, which beats waiting after each trip */
} LoopHistory;

/* A plain loop of which the planner can make a kernel. */
typedef struct {
    uint64_t key;
    bool is_resident;
} AcceptedLoop;

/* Starts zeroed. An entry is lost when another needs its place. */
typedef struct {
    LoopHistory histories[HISTORY_COUNT];
    AcceptedLoop accepted[HISTORY_COUNT];
} LoopHistories;

/* The same for all chunks of the subgraph's loop. */
LoopHistory *loop_history(LoopHistories *histories, const Subgraph *subgraph);
/* Whether it is worth the wait for a kernel that holds its whole body. */
bool loop_repays_residence(LoopHistories *histories, const Subgraph *subgraph,
                           const Target *target);
