/* The inside of a session, for the files of the runtime. */
#pragma once

#include "runtime/cache/plans.h"
#include "runtime/devices/placement.h"
#include "runtime/loops/history.h"
#include "runtime/loops/notes.h"
#include "runtime/memory/signals.h"
#include "runtime/session.h"
#include "transform/recognise.h"

typedef struct {
    uint64_t launches;
    Signals tickets, barrier, fault;
} DeviceUse;

/* A scope's choice of device. */
typedef struct Pin Pin;

struct Pin {
    int depth;
    Device *device; /* NULL for `auto` */
    Pin *outer;
};

/* Iterations gather into one plan until this many nodes are pending. */
enum { ITERATION_WEIGHT = 96 };

/* Hashes of the operations that the program has recorded: a cheap way to know a loop again. */
typedef struct {
    uint64_t current, previous; /* in this iteration so far, and in the one before */
    int64_t mark;               /* the graph's serial number between the two */
    bool was_read;              /* in this iteration, */
    const char *read_site;      /* and where that array was made */
} IterationHash;

struct Session {
    Graph graph;
    Settings settings;
    bk_stats stats;
    Store store;
    Subgraph traced; /* memory for session_trace */
    PlanCache plans;
    Device *named_device;     /* by the settings; NULL under `auto` */
    Pin *pin;                 /* the innermost, which overrides that */
    Distributor *distributor; /* NULL unless arrays may be sharded */
    Placer placer;
    bool is_tracing;
    Recogniser recogniser;
    IterationHash iteration;
    int waiting_weight; /* of the iteration before, while it waits to begin a loop */
    bool was_cut;       /* this iteration, for its weight */
    LoopNotes loop_notes;
    LoopHistories loop_histories;
    DeviceSet reported_lost; /* lost, as a sync has reported */
    char *explanation;       /* the latest, from malloc */
    DeviceUse uses[MAX_DEVICES];
};

/* The subgraph of `wanted` and the kept nodes, or NULL. It lasts until the next trace. */
static inline const Subgraph *session_trace(Session *session, int count, Node *const *wanted,
                                            bk_error *error) {
    return subgraph_trace(&session->traced, &session->graph, count, wanted, error)
               ? &session->traced
               : NULL;
}

/* The same for a loop's finals alone. */
static inline const Subgraph *session_trace_loop(Session *session, const Node *loop,
                                                 bk_error *error) {
    return subgraph_trace_loop(&session->traced, &session->graph, loop, error) ? &session->traced
                                                                               : NULL;
}

static inline LoadedPlan *session_plan(Session *session, const Subgraph *subgraph,
                                       const PlanRequest *request, bk_error *error) {
    return plan_cache_get(&session->plans, subgraph, request, &session->stats, error);
}

/* The device that work must go to, or NULL if the scheduler chooses. */
static inline Device *session_fixed_device(const Session *session) {
    return session->pin ? session->pin->device : session->named_device;
}
