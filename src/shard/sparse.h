/*
 * Sharded sparse matrices. A rank's interior rows use only its own part of the vector. Its border
 * rows make a second matrix over just the elements that they use, which is all that travels. No row
 * is split, so each keeps its order.
 *
 * In a banded matrix the border is all that lies before and after a core of interior rows, which
 * the product can then pass through without looking up where each row is.
 */
#pragma once

#include "api/sparse/sparse.h"

/* The inputs of a sharded NODE_SPARSE_MATRIX, after the diagonal. */
enum {
    INTERIOR = SHARDED_INTERIOR,
    BORDER,
    CORE,     /* i64: a bk_rows, which is empty if there is none */
    PLACES,   /* i32: without a core, each row's place in the border, or -1 */
    OUTGOING, /* i32: the elements of its own that it sends, for each rank in turn */
    ROUTES,   /* i64: a Route for each rank */
    PART_COUNT
};

typedef struct {
    int64_t sent, received; /* elements */
} Route;
