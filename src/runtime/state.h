/* The inside of a session, for the files of the runtime. */
#pragma once

#include "runtime/cache/plans.h"
#include "runtime/devices/placement.h"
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
} Trail;

struct Session {
    Graph graph;
    Settings settings;
    bk_stats stats;
    Store store;
    Subgraph subgraph;
    PlanCache plans;
    Device *named_device;     /* by the settings; NULL under `auto` */
    Pin *pin;                 /* the innermost, which overrides that */
    Distributor *distributor; /* NULL unless arrays may be sharded */
    Placer placer;
    bool is_tracing;
    Recogniser recogniser;
    Trail trail;
    LoopNotes loop_notes;
    DeviceSet reported_lost; /* lost, as a sync has reported */
    char *explanation;       /* the latest, from malloc */
    DeviceUse uses[MAX_DEVICES];
};

/* The device that work must go to, or NULL if the scheduler chooses. */
static inline Device *session_fixed_device(const Session *session) {
    return session->pin ? session->pin->device : session->named_device;
}
