/* Making a context take the kernels that only large or long programs get, and counting them. */
#pragma once

#include "beck/beck.h"

enum { SHORTEST_MESH_AXIS = 33 };

/* Sweeps whatever can be swept, and for most seeds with a random variant for meshes of this rank.
 */
void force_sweeps(bk_context cx, uint64_t seed, int rank);

/* Joins small kernels from a plan's first run. */
void join_at_once(bk_context cx);

/* Steps of the context's plans. */
typedef struct {
    int loops, chains;
    int forced; /* those of either kind that took the forced variant */
    int depth;  /* of the deepest loop */
} SweepCounts;

SweepCounts count_sweeps(bk_context cx);
