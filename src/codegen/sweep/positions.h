/* IR that says where on the mesh a point is, and that reaches its neighbours. */
#pragma once

#include "codegen/ir/index.h"
#include "codegen/sweep/sweep.h"

typedef struct {
    Body *body;
    Axis *axes; /* whose interiors shrink, so that no test near an edge is open in them */
    Value *variables[MESH_AXES];
    int64_t widest[MESH_AXES]; /* span asked about. If it passes the period, the body is void */
} Locator;

/* A condition is NULL if it is sure to hold. */
Value *both(Body *body, Value *a, Value *b);
Value *choose(Body *body, Value *condition, Value *if_true, Value *if_false);

/* Whether the point is in `range`, given that it is in `known`, which may be NULL. */
Value *is_within(Locator *locator, int axis, Range range, const Range *known);
/* Whether it is at one of the steps of an alignment, given that it is within its span. */
Value *is_in_step(Locator *locator, Alignment alignment, int64_t extent);
/* The element at the point, or else one that is safe to read. */
Position locate(Locator *locator, const bk_shape *shape, const Placement *placement);

/* The value at the point that lies so far from this one. NULL if that is too far. */
Value *shifted(Locator *locator, Value *value, const int64_t offsets[MESH_AXES]);
