/* Choosing a sweep's depth and tiles by a model of their cost, and printing its kernel. */
#pragma once

#include "codegen/family.h"
#include "codegen/print/printer.h"
#include "codegen/sweep/sweep.h"

/* The first parameter of both families. */
enum { SWEEP_DEPTH };
#define DEPTH_PARAMETER PARAMETER("DEPTH", 1, 2, 3, 4, 6, 8, 12)

typedef struct {
    Family family;
    /* Of one pass, or INFINITY if the variant does not suit the sweep. */
    double (*cycles)(const Sweep *sweep, const Target *target, const int16_t *values);
    void (*print)(Sweep *sweep, Step *step);
} SweepFamily;

extern const SweepFamily cpu_sweep_family, gpu_sweep_family;

typedef struct {
    Sweep *sweep; /* NULL if there is none */
    Variant variant;
    double cycles; /* for each trip */
} SweepChoice;

/* Also settles the schedule's work and variant. `longest_component` is as for mesh_find. */
SweepChoice choose_sweep(const Fusion *fusion, int64_t longest_component, Schedule *schedule,
                         Arena *arena);
/* Gives the step its one launch, but for the entry. */
void print_sweep(const SweepChoice *choice, Step *step);

/* What the same model expects of an ordinary kernel. Operations are in additions. */
double map_cycles(const Target *target, double bytes, double operations);

/* The parts that the families share. */

double memory_cycles(const Target *target, double bytes, double footprint);
double launch_cycles(const Target *target);

typedef struct {
    int64_t owned[MESH_AXES], counts[MESH_AXES];
} SweepTiles;

static inline int64_t tile_count(const SweepTiles *tiles) {
    return tiles->counts[AXIS_MARCH] * tiles->counts[AXIS_DOWN] * tiles->counts[AXIS_ACROSS];
}

static inline double mesh_points(const Mesh *mesh) {
    return (double)mesh->periods[AXIS_MARCH] * (double)mesh->periods[AXIS_DOWN] *
           (double)mesh->periods[AXIS_ACROSS];
}

/* The rows that a march goes through before a tile's first, as a negative number, and after
 * its last. */
Range march_margins(const Sweep *sweep);
/* Starts the launch, with the parameters of sweep_tiles.inc. */
Printer begin_sweep(Sweep *sweep, Step *step, const SweepTiles *tiles, int64_t groups,
                    int group_size);
