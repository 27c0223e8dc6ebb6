/*
 * The mesh of a sweep: a periodic box of positions, on which the elements of all its arrays are
 * laid out. A slice, a pad or a roll then moves no element, but only changes an alignment.
 */
#pragma once

#include "codegen/fusion.h"
#include "codegen/ir/kernel.h"

/* A mesh of two axes lacks the middle one, and a mesh of one has only the last. */
enum { AXIS_MARCH, AXIS_DOWN, AXIS_ACROSS, MESH_AXES };

enum {
    /* An axis up to this long, such as that of a stack of fields, is spelt out element by element.
     */
    MAX_COMPONENTS = 32,
    MAX_SHIFT = 16,
    MAX_MESH_STEP = 4
};

/* Element e lies at start + step * e on a mesh axis. With NO_AXIS, element `start` alone is meant.
 */
typedef struct {
    int64_t axis, start, step;
} Alignment;

/* Hashed as bytes. Positions are not reduced by the periods. */
typedef struct {
    Alignment alignments[BK_MAX_RANK]; /* by the array's axis */
    Range needed[MESH_AXES];           /* elsewhere, any value will do */
} Placement;

typedef struct {
    const Node **nodes; /* by number: all that the members need, and NULL for the rest */
    int node_count;
    /* It depends on nothing that the sweep makes, so ordinary lowering can give any element. */
    bool *is_plain;
    bool *is_record; /* it is a version of an array that the loop only writes slices of */
    int rank;
    int64_t longest_component;
    int64_t extents[MESH_AXES]; /* of the largest array that is not plain */
    int64_t periods[MESH_AXES];
} Mesh;

static inline int64_t range_length(Range range) {
    return range.high - range.low + 1;
}

static inline Alignment fixed_at(int64_t element) {
    return (Alignment){NO_AXIS, element, 0};
}

/* False if there is no array to lay out, or a node that no sweep can have. `longest_component` is
 * 0, or as an earlier mesh found it. */
bool mesh_find(Mesh *mesh, const Fusion *fusion, int64_t longest_component, Arena *arena);

bool mesh_final_is_record(const Mesh *mesh, const Node *final);
/* Whether an array spans the mesh, give or take a margin. */
bool mesh_is_field(const Mesh *mesh, const Node *node);
/* The positions from the first element of an aligned axis to the last. */
Range alignment_span(Alignment alignment, int64_t extent);
/* A field lies in the middle of the mesh. Its other axes are fixed at 0. */
Placement field_home(const Mesh *mesh, const Node *field);
/* By number, where each array lies if none is shifted on the way to it. */
const Placement *mesh_homes(const Mesh *mesh, Arena *arena);
