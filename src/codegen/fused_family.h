/* The launch parameters of fused reductions and sparse products that are worth tuning. */
#pragma once

#include "codegen/family.h"
#include "codegen/ir/kernel.h"

/* For CPUs: the groups for each compute unit, and the size of an entry in a tile's stack. */
extern const Family chunks_family;
enum { CHUNKS_GROUPS_PER_UNIT, CHUNKS_TILE_BYTES };

/* For GPUs: the size of a staged group or 0 for teams, the terms that a team's loop unrolls, and
 * the entries of a sparse row that are fetched together. */
extern const Family teams_family;
enum { TEAMS_STAGED_GROUP, TEAMS_UNROLL, TEAMS_SPARSE_BATCH };

/*
 * Gives the schedule a tuned variant, if the kernel is much like one that the tuner has timed, or
 * else the usual one, which a schedule may improve on.
 */
void kernel_choose_variant(const Kernel *kernel, Schedule *schedule);
int sparse_batch(const Schedule *schedule);
