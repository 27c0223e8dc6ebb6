/* What becomes of a view's coordinate that may lie outside its source. */
#pragma once

#include "codegen/ir/ir.h"

typedef struct {
    Value *coordinate; /* from 0 to extent - 1; NULL if it is known to take the fill */
    Value *is_inside;  /* under EDGE_FILL and EDGE_ERROR; NULL if it is known to be */
} Confined;

/* For an index, whose range is known. */
Confined confine_index(Body *body, Edge edge, Value *index, int64_t extent);
/* For an integer of any type that comes from data. */
Confined confine_integer(Body *body, Edge edge, Value *integer, int64_t extent);
/* A signed integer as an index, clamped to a range that its type holds. */
Value *clamp_to_index(Body *body, Value *integer, Range range);

/* If the index follows one variable, and most of that variable's values put it on one side of each
 * end of the source, narrows the variable to those. */
void narrow_to_one_course(Edge edge, Value *index, int64_t extent);
