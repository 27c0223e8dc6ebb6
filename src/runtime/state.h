/* The inside of a session, for the files of the runtime. */
#pragma once

#include "plan/outline.h"
#include "runtime/buffer.h"
#include "runtime/session.h"

typedef struct {
    uint64_t launches;
} DeviceUse;

struct Session {
    Graph graph;
    Settings settings;
    bk_stats stats;
    Store store;
    Outline outline;
    Device *named_device; /* NULL under `auto` */
    DeviceUse uses[MAX_DEVICES];
};
