/*
 * A random scheme of stencils over a few fields, for sweeps to take. Like a loop's body (loop.h),
 * each of its statements is drawn again on every trip from the same seed.
 */
#pragma once

#include "programs/forms.h"

enum { MAX_FIELDS = 3, MAX_GRID_RANK = 3, UNSTACKED = -1 };

typedef struct {
    bk_shape grid; /* the mesh, or one staggered or coarsened from it */
    int axis;      /* that of its components, or UNSTACKED */
} Field;

/* The variables after the fields. The last two are only read. */
enum { STENCIL_COUNTER = MAX_FIELDS, STENCIL_RECORD, STENCIL_STATES };
enum { STENCIL_COEFFICIENTS = STENCIL_STATES, STENCIL_PROFILE, STENCIL_VARIABLES };

typedef struct {
    Run *run;
    bk_shape mesh;
    int field_count;
    Field fields[MAX_FIELDS];
    bk_array arrays[STENCIL_VARIABLES];
    int trip;
    int temporaries;   /* named so far */
    Dice dice, values; /* of the statement in hand */
} Scheme;

/* stencil_terms.c */

/* Lists a new temporary. */
Value scheme_name(Scheme *scheme, bk_array array, Code expression);
Value scheme_variable(const Scheme *scheme, int index);
Value scheme_slice(Scheme *scheme, const Value *x, const bk_range *ranges);
Value scheme_set_slice(Scheme *scheme, const Value *x, const Value *value, const bk_range *ranges);
/* The subscripts that take all of any array. */
void whole_ranges(bk_range ranges[BK_MAX_RANK]);
/* Half as fine on each axis that stays longer than a stack of components. */
bk_shape coarsened(bk_shape grid);

/* Of two arrays of one type. Floats stay moderate. */
Value draw_mixture(Scheme *scheme, const Value *a, const Value *b);
/* A scalar that is another on each trip. */
Value draw_amplitude(Scheme *scheme, bk_dtype dtype);
/* One of the fields, as an array of this type on this grid. */
Value draw_plane(Scheme *scheme, bk_dtype dtype, const bk_shape *grid);
/* The same, mixed with its neighbours and with other terms. */
Value draw_stencil(Scheme *scheme, bk_dtype dtype, const bk_shape *grid);
