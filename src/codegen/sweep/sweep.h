/*
 * A sweep makes a chain of stencils, or several trips of a loop of them, in one pass over memory.
 * The mesh is cut into tiles. A group marches through its tile along the first axis and takes each
 * row through a pipeline of stages, which pass their values on in lines that hold the last few
 * rows. It computes a halo again rather than wait for its neighbours, so every element gets just
 * the operations that it would get otherwise.
 */
#pragma once

#include "codegen/sweep/mesh.h"

/* A value that outlasts its stage. */
typedef struct {
    const Value *value;
    int stage;
    int last_reader;
    int history; /* the rows before the newest that are still to be read */
} Line;

/* A stage's way to a value of an earlier one. */
typedef struct {
    const Value *value;
    int line;
    int offsets[MESH_AXES];
} Tap;

typedef enum { STAGE_FETCH, STAGE_COMPUTE, STAGE_STORE } StageKind;

typedef struct {
    StageKind kind;
    LIST(const Value *) values; /* of the sweep's body, in order */
    LIST(Tap) taps;
    IntList lines;          /* that it writes */
    int lag;                /* the rows by which it trails the march */
    Range reach[MESH_AXES]; /* how far beyond each end of a tile it is needed */
    int cost, edge_cost;    /* of a point in the interior and outside it, in additions of words */
} Stage;

typedef struct {
    Mesh mesh;
    /* Its axes have the mesh's periods. `edge` is the whole sweep at one position, with an IR_SHIFT
     * wherever it needs a neighbour's value. */
    Kernel kernel;
    int depth;                 /* the most trips, or 1 if there is no loop */
    const Value *count;        /* of trips, or NULL. The first depth - count change nothing */
    int64_t origin[MESH_AXES]; /* the position of the first output's first element */
    LIST(Stage) stages;
    LIST(Line) lines;
    Range reach[MESH_AXES]; /* of all stages */
    double bytes_read, bytes_written;
    Value **copies; /* room for stage_body */
} Sweep;

/* NULL if some element depends on more than its neighbours, or there would be too much code. */
Sweep *lower_sweep(const Fusion *fusion, const Mesh *mesh, int depth, Arena *arena);

/* A GPU fetches in stages of their own, so that it can do so early. A CPU stores in such stages, so
 * that no other has a loop with a branch or a remainder. */
void cut_into_stages(Sweep *sweep, KernelShape shape);

/* How many rows before the newest of its line a stage's tap reads. */
static inline int tap_age(const Sweep *sweep, const Stage *stage, const Tap *tap) {
    return stage->lag - tap->offsets[AXIS_MARCH] -
           sweep->stages.items[sweep->lines.items[tap->line].stage].lag;
}

static inline bool tap_looks_aside(const Tap *tap) {
    return tap->offsets[AXIS_DOWN] != 0 || tap->offsets[AXIS_ACROSS] != 0;
}

/* What a stage's body may take for granted. */
typedef struct {
    bool is_interior;
    /* Outside the interior, a position on this axis may pass the period by up to `overrun`. */
    int axis, overrun;
    Range counts; /* of trips */
} Premises;

/* IR_TAP and IR_PUT number the stage's taps, and then the lines that it writes. */
Body *stage_body(Sweep *sweep, const Stage *stage, Premises premises);
/* The least counts from which its first trip and its last are due, or {1, 1} if it asks of none. */
Range stage_thresholds(const Sweep *sweep, const Stage *stage);
