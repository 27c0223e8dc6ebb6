/* The inside of a session, for the files of the runtime. */
#pragma once

#include "runtime/cache/plans.h"
#include "runtime/devices/placement.h"
#include "runtime/memory/signals.h"
#include "runtime/rolling.h"
#include "runtime/session.h"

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

enum { KNOWN_LOOPS = 16 };

/* What earlier runs of a bk_while on a GPU have shown. */
typedef struct {
    Hash key;
    int64_t plain_trips; /* before the GPU takes over */
    bool can_reside;
} KnownLoop;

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
    KnownLoop known_loops[KNOWN_LOOPS];
    DeviceSet reported_lost; /* lost, as a sync has reported */
    Roll *roll;              /* made at the first mark of an iteration */
    char *explanation;       /* the latest, from malloc */
    DeviceUse uses[MAX_DEVICES];
};

/* The device that work must go to, or NULL if the scheduler chooses. */
static inline Device *session_fixed_device(const Session *session) {
    return session->pin ? session->pin->device : session->named_device;
}
