#include "runtime/devices/costs.h"

#include "runtime/memory/buffer.h"

typedef struct {
    double latency;          /* of launching and hearing back, in seconds */
    double additions, bytes; /* a second, for each core or compute unit */
} Speed;

static const Speed HOST_CORE = {0, 30e9, 15e9};
static const Speed OPENCL_CORE = {30e-6, 20e9, 12e9};
static const Speed GPU_UNIT = {10e-6, 100e9, 20e9};
static const double TYPICAL_GPU_UNITS = 64;
static const double CORES_THAT_FILL_MEMORY = 8;

static const double BUS_LATENCY = 5e-6, BUS_BYTES = 16e9;
/* Work that would hold one core this long is seldom alone, and a driver is started for it
 * at once. */
static const double LARGE_SECONDS = 0.02;
/* A gather or a slice reads little of a large array. */
static const double MOST_BYTES_PER_ADDITION = 24;

/* fmin and fmax are calls. */
static double lesser(double a, double b) {
    return a < b ? a : b;
}

static double greater(double a, double b) {
    return a > b ? a : b;
}

Demand demand_of(const Subgraph *subgraph, bool for_reading, int threads) {
    Demand demand = {subgraph, subgraph->work, .is_all_on_host = true, .threads = threads};
    for (int i = 0; i < subgraph->entries.count; i++) {
        const SubgraphEntry *entry = &subgraph->entries.items[i];
        const Node *node = entry->node;
        if (node->kind == NODE_DATA) {
            demand.traffic +=
                lesser((double)node->buffer->bytes, MOST_BYTES_PER_ADDITION * subgraph->work);
            demand.is_all_on_host &= node->buffer->host != NULL;
        } else if (entry->is_root) {
            double bytes = (double)node_bytes(node);
            demand.traffic += bytes;
            demand.read_bytes += for_reading && entry->is_wanted ? bytes : 0;
        }
    }
    return demand;
}

static double seconds_at(const Speed *speed, double units, double memory_units,
                         const Demand *demand) {
    return speed->latency + greater(demand->work / (speed->additions * units),
                                    demand->traffic / (speed->bytes * memory_units));
}

static double seconds_on_cores(const Speed *core, double cores, const Demand *demand) {
    return seconds_at(core, cores, lesser(cores, CORES_THAT_FILL_MEMORY), demand);
}

static double compute_seconds(const Device *device, const Demand *demand) {
    if (!device)
        return seconds_at(&GPU_UNIT, TYPICAL_GPU_UNITS, TYPICAL_GPU_UNITS, demand);
    double units = device->info.target.compute_units, sharers = 1 + device->occupants;
    if (device->info.is_gpu)
        return sharers * seconds_at(&GPU_UNIT, units, units, demand);
    if (device_is_host(device))
        return seconds_on_cores(&HOST_CORE, lesser(demand->threads, units / sharers), demand);
    /* Its cores are the host's. */
    sharers += device_of_backend(&cpu_backend, 0)->occupants;
    return sharers * seconds_on_cores(&OPENCL_CORE, units, demand);
}

static double transfer_seconds(const Buffer *buffer, const Device *device) {
    if (device && buffer_on(buffer, device))
        return 0;
    int crossings = !buffer->host + !(device && device_is_host(device));
    return crossings * (BUS_LATENCY + (double)buffer->bytes / BUS_BYTES);
}

double fetch_seconds(const Subgraph *subgraph) {
    double seconds = 0;
    for (int i = 0; i < subgraph->entries.count; i++) {
        const Node *node = subgraph->entries.items[i].node;
        if (node->kind == NODE_DATA && !node->buffer->host)
            seconds += transfer_seconds(node->buffer, device_interpreter());
    }
    return seconds;
}

Cost cost_on(const Device *device, const Demand *demand) {
    Cost cost = {compute_seconds(device, demand), 0};
    const Subgraph *subgraph = demand->subgraph;
    for (int i = 0; i < subgraph->entries.count; i++) {
        const Node *node = subgraph->entries.items[i].node;
        if (node->kind == NODE_DATA)
            *(node->buffer->is_fresh ? &cost.run : &cost.move) +=
                transfer_seconds(node->buffer, device);
    }
    if (device && device_is_host(device))
        return cost;
    cost.run += demand->read_bytes / BUS_BYTES;
    if (!(device && device->driver) && seconds_on_cores(&HOST_CORE, 1, demand) < LARGE_SECONDS)
        cost.move += START_SECONDS;
    return cost;
}

bool is_best_on_host(const Device *cpu, const Demand *demand) {
    return demand->is_all_on_host && compute_seconds(cpu, demand) < GPU_UNIT.latency;
}
