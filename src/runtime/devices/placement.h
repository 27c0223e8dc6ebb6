/* Choosing the device for a subgraph under `auto`. */
#pragma once

#include "os/settings.h"
#include "plan/subgraph.h"
#include "runtime/devices/device.h"

typedef struct Session Session;

/* Devices that failed at one subgraph, and are spared it for a while. */
typedef struct {
    uint64_t key;
    DeviceSet devices;
    uint64_t skips_left, patience;
} Refusal;

enum { REFUSAL_COUNT = 32 };

/* What a session remembers of its choices. Starts zeroed. */
typedef struct {
    Device *last;
    Device *host; /* the same, if it is cpu and none outranks it under `host_file` */
    const DeviceFile *host_file;
    /* The seconds that each device would have saved lately, had it been open and held the data. */
    double credits[MAX_DEVICES];
    Refusal refusals[REFUSAL_COUNT];
    DeviceSet shunned;         /* they could not be opened */
    DeviceSet announced;       /* the user has heard that work is not going there */
    double driverless_seconds; /* interpreted so as not to start a driver */
    bool interpreter_lacked_memory;
} Placer;

/* Fails, with the reason, if the device cannot keep the numerical contract for the subgraph. */
bool device_suits(const Device *device, const Subgraph *subgraph, const Settings *settings,
                  bk_error *error);
/* The best device for the subgraph, but none of `excluded`. NULL if there is none. */
Device *place_subgraph(Session *session, const Subgraph *subgraph, bool for_reading,
                       DeviceSet excluded, bk_error *error);
/* Counts a fallback, tells the user, and remembers that the subgraph with this key failed there. */
void placement_failed(Session *session, const Device *device, Hash key, const bk_error *cause);
