/* The inside of a session, for the files of the runtime. */
#pragma once

#include "runtime/plans.h"
#include "runtime/session.h"
#include "runtime/signals.h"

typedef struct {
    uint64_t launches;
    Signals tickets, fault;
} DeviceUse;

struct Session {
    Graph graph;
    Settings settings;
    bk_stats stats;
    Store store;
    Outline outline;
    PlanCache plans;
    Device *named_device; /* NULL under `auto` */
    DeviceUse uses[MAX_DEVICES];
};
