/* NODE_VIEW and NODE_UPDATE for the interpreter. The arguments are as for ref_compute. */
#pragma once

#include "ref/strided.h"

bool ref_view(const Node *node, const void *const *inputs, void *result, bk_error *error);
void ref_update(const Node *node, const void *const *inputs, void *result);

enum { OUTSIDE = -1 };

/* Where a coordinate that is off an axis lands on it, or OUTSIDE. */
int64_t bring_inside(Edge edge, int64_t coordinate, int64_t extent);

/* The same for any coordinate. */
static inline int64_t apply_edge(Edge edge, int64_t coordinate, int64_t extent) {
    return coordinate >= 0 && coordinate < extent ? coordinate
                                                  : bring_inside(edge, coordinate, extent);
}

/* The start on an axis that takes it from an input. */
int64_t read_start(const Node *node, int axis, const Strided *operands);

/* For an index that has been cast to i64. A u64 beyond that becomes a smaller number that is also
 * past the end and wraps alike. */
static inline int64_t index_as_coordinate(bk_dtype dtype, int64_t index, int64_t extent) {
    return dtype == BK_U64 && index < 0 ? extent + (int64_t)((uint64_t)index % (uint64_t)extent)
                                        : index;
}

/* The element of the first input that a position maps to, or OUTSIDE. Of `operands`, which go by
 * the numbers of the inputs, only index arrays and starts are read. */
int64_t ref_locate(const Node *node, const Strided *operands, const int64_t *position);
