/* How a CPU takes the rows of a reduction: in tiles, with vectors along the rows or across them. */
#pragma once

#include "codegen/ir/kernel.h"
#include "codegen/schedule.h"

typedef struct {
    const char *name;
    const char *text; /* the template that defines fold_tile */
    int axis;         /* of the strips */
    int lanes;
    int lane_room;       /* the elements in a Lanes */
    int64_t tile_rows;   /* for this many groups */
    int64_t most_rows;   /* that a tile has room for */
    bool may_hold_lanes; /* in registers, if a strip is one loop */
    bool may_hold_loads; /* held_loads.h */
} Tiling;

Tiling choose_tiling(const Kernel *kernel, const Schedule *schedule, int64_t groups);
