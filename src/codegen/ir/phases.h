/* The IR above the bodies: a fused kernel is phases with barriers between them, perhaps in
 * a loop. */
#pragma once

#include "codegen/fusion.h"
#include "codegen/ir/kernel.h"

/* Who waits for whom, and then sees all that they have written. */
typedef enum { BARRIER_NONE, BARRIER_GROUP, BARRIER_GRID } Barrier;

enum { NO_HOME = -1, HOME_ALIGNMENT = 16 };

/* Memory for arrays that begin and end within a launch. Several may have one home in turn. */
typedef struct {
    const Node *tenant; /* the latest */
    size_t bytes;
    size_t offset;  /* in the kernel's pool */
    bool is_output; /* instead: it is the final of a walked array, or an update that lasts */
} Home;

typedef struct {
    Fusion fusion;
    const Kernel *domain; /* with its bodies, or NULL for a copy */
    /* Its arrays, and one launch that has its functions and their arguments but no entry. */
    Step *part;
    const Node *update; /* if that is what it makes */
    const Node *source; /* of a copy, */
    int destination;    /* and the home that gets it */
    int64_t groups;     /* that it has work for. The launch's may each take several in turn. */
    int group_bytes;    /* of storage that a group's threads share */
    Barrier barrier;    /* before it */
} Phase;

typedef struct {
    Arena *arena;
    KernelForm form;
    LIST(Phase) phases;
    int group_size;
    int64_t groups;

    /* Around the phases, or NULL. Any flag has one element, and at least one trip is made. */
    const Node *loop;
    int *next_homes; /* by carried array, whose own home has the number of its place */

    LIST(Home) homes;
    int *home_of;   /* by Node.number, or NULL if there are no homes */
    int node_count; /* for which that has room */
    size_t pool_bytes;
    bool is_pool_in_group;  /* rather than in scratch */
    bool is_pool_asked_for; /* by the launch, since no kernel can declare so much */
} PhasedKernel;

static inline Launch *phase_launch(const Phase *phase) {
    return phase->part->schedule.launches.items[0];
}

/* For a domain that a fused schedule has laid out in `part`. */
Phase phase_new(const Kernel *domain, Step *part);
/* Settles the homes, the barriers and the groups. False if the phases cannot be joined in the
 * kernel's form. */
bool arrange_phases(PhasedKernel *kernel, const Target *target);
