/* What the schedules of GPU-shaped kernels share. A thread takes a pack of points at a time. */
#pragma once

#include "codegen/print/print_schedule.h"

enum {
    WARP = 32,
    /* With fewer points than this for each compute unit, packs would leave it short of threads. */
    PACKED_POINTS_PER_UNIT = 512,
    SHORT_ROWS_GROUP = 128,
    LEAST_STAGED_TERMS = 1024
};

/* What cannot go through the interior's packs. */
typedef enum { LOOSE_NOTHING, LOOSE_POINTS, LOOSE_PACKS } Loose;

/* The most points that a thread can fetch or draw at once, or 1 if nothing would come of it. */
int pack_width(const Kernel *kernel, int axis);
bool has_points_for_packs(const Kernel *kernel, const Target *target);
/* The threads that a phase gives each row. Long rows get more, so that fewer are in cache
 * at once. */
int phase_team(const Kernel *kernel);
/* Prints run_pack, and run_loose if anything is loose. */
void print_bodies(Printer *printer, int axis, int width, Loose loose);

void schedule_gpu_map(Kernel *kernel, Step *step);
void schedule_gpu_reduction(Kernel *kernel, Step *step);
