/* The IR above the bodies: a fused kernel is phases with barriers between them, perhaps in
 * a loop. */
#pragma once

#include "codegen/ir/kernel.h"
#include "codegen/step.h"

/* Who waits for whom, and then sees all that they have written. */
typedef enum { BARRIER_NONE, BARRIER_GROUP, BARRIER_GRID } Barrier;

/* How the groups that a phase has work for map to those of the launch. */
typedef enum {
    GROUPS_SAME,  /* one to one */
    GROUPS_FIRST, /* likewise, and the launch's others are idle */
    GROUPS_SERIAL /* the launch's only group does the work of each */
} GroupMapping;

typedef struct {
    const Kernel *domain; /* with its bodies */
    /* Its arrays, and one launch that has its functions and their arguments but no entry. */
    Step *part;
    int64_t groups;
    GroupMapping mapping;
    int group_bytes; /* of storage that a group's threads share */
    Barrier barrier; /* before it */
} Phase;

typedef struct {
    KernelForm form;
    Phase phases[MAX_PHASES];
    /* Around the phases, or NULL. It has a flag of one element, and makes at least one trip. */
    const Node *loop;
    Barrier trip_barrier; /* before the loop's condition is read */
    int64_t groups;
} PhasedKernel;

static inline Launch *phase_launch(const Phase *phase) {
    return phase->part->schedule.launches.items[0];
}

/* For a domain that a fused schedule has laid out in `part`. */
Phase phase_new(const Kernel *domain, Step *part);
/* Settles the barriers and the groups. False if the phases cannot be joined in the
 * kernel's form. */
bool arrange_phases(PhasedKernel *kernel, const Target *target);
