/* A loop around a whole subgraph, which is then one trip of it. Nodes go by their numbers. */
#pragma once

#include <stdbool.h>

enum { MAX_TRIPS = 256, WHOLE_CONSTANT = -1, NO_CONDITION = -1 };

/* After each trip, a root's value takes the place of a data node's. */
typedef struct {
    int state, result;
} Carry;

/* A number that changes from trip to trip: a constant node, or a view's start on an axis,
 * which is then 0 in the view itself. */
typedef struct {
    int node;
    int axis; /* or WHOLE_CONSTANT */
} TripScalar;

typedef struct {
    const Carry *carries;
    const TripScalar *scalars;
    int carry_count, scalar_count;
    int trips; /* an i32 constant node */
    int table; /* a u64 data node with a row of `scalar_count` for each trip, if there are any */
    /* A bool root that ends the loop after a trip that leaves it false, or NO_CONDITION. Without
     * one the loop is rolled into a single fused kernel; with one it is resident (joining.h). */
    int condition;
} Repeat;

static inline bool is_resident(const Repeat *repeat) {
    return repeat && repeat->condition != NO_CONDITION;
}
