/* The interpreter: the plainest statement of what each node means, and the compiler's oracle. */
#pragma once

#include "graph/node.h"

/*
 * Computes one pending node that is none of a loop's own four (loops.h). `inputs` has the row-major
 * elements of each of its inputs, and `result`, which overlaps none of them, has room for its own.
 * Of the inputs themselves only types and shapes are read. The caller has set the default
 * floating-point mode.
 */
bool ref_compute(const Node *node, const void *const *inputs, void *result, bk_error *error);
