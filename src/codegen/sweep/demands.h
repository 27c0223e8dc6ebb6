/* The state of lowering a sweep, which lower_nodes.c and lower_views.c share. */
#pragma once

#include "codegen/ir/element.h"
#include "codegen/sweep/positions.h"

/* An array's elements on one trip, laid out in one way. */
typedef struct {
    const Node *node;
    int trip;
    bool is_bare; /* for the pad that otherwise stands in for it */
    Placement placement;
} Demand;

/* The ways in which a field in memory is demanded. */
typedef struct {
    int64_t offsets[MESH_AXES]; /* from its home, the first time */
    bool has_others;
} Readings;

typedef struct {
    const Fusion *fusion;
    const Mesh *mesh;
    Locator locator;
    Lowering *plain;   /* by trip */
    Value **is_due;    /* likewise */
    const Node **pads; /* by number: the pad that has all of a field in place, or NULL */
    Map lowered;
    LIST(Demand) wanted;
    Map read_fields; /* these two outlast an attempt */
    LIST(Readings) readings;
    bool knows_readings;
    bool is_obstructed;
} SweepLowering;

Value *lower_demand(SweepLowering *lowering, Demand demand);

/* As lowering_need: NULL if the value is yet to be lowered, and the caller is to be tried again. */
Value *demand_input(SweepLowering *lowering, const Demand *user, int input,
                    const Placement *placement);
Value *demand_broadcast(SweepLowering *lowering, const Demand *user, int input,
                        const bk_shape *shape, const Placement *placement);
/* For what cannot be made from its inputs on the mesh. Unless it is plain, that ends the sweep. */
Value *lower_plainly(SweepLowering *lowering, const Demand *demand);

Value *lower_mesh_view(SweepLowering *lowering, const Demand *demand);
Value *lower_mesh_update(SweepLowering *lowering, const Demand *demand);
