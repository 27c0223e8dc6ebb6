/* Estimates of the time that a subgraph takes on a device. They only ever choose between devices,
 * which all give the same bits, so they are rough; and they read no clock, so they repeat. */
#pragma once

#include "plan/subgraph.h"
#include "runtime/devices/device.h"

/* Of a GPU's driver. */
static const double START_SECONDS = 0.3;

typedef struct {
    const Subgraph *subgraph;
    double work;       /* in additions */
    double traffic;    /* bytes that its kernels read and write */
    double read_bytes; /* that the program waits for */
    bool is_all_on_host;
    int threads;
} Demand;

/* In seconds. */
typedef struct {
    double run;  /* paid again whenever the program comes round to this subgraph */
    double move; /* paid once: starting the driver, and bringing the arrays that last */
} Cost;

Demand demand_of(const Subgraph *subgraph, bool for_reading, int threads);
/* A NULL device stands for a typical GPU whose driver has not been loaded. */
Cost cost_on(const Device *device, const Demand *demand);
/* Of bringing its arrays to the host. */
double fetch_seconds(const Subgraph *subgraph);
/* Whether the cpu device is done before any other could have begun. */
bool is_best_on_host(const Device *cpu, const Demand *demand);
