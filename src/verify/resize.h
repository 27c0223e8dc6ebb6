/* The same problem with other extents. Whether it yields the same kernel is for the caller
 * to see. */
#pragma once

#include "verify/problem.h"
#include "verify/rng.h"

/* Extents are drawn from classes, which lie just past the sizes at which kernels change. */
enum { SIZE_CLASSES = 10 };

/* The entries in each row of a resized sparse matrix. */
enum { SMALL_SPARSE_WIDTH = 7 };

/* Gives `copy` extents from the `classes` largest classes, or leaves some as the original has them.
 * False if the result is no sound problem. Another call overwrites it all. */
bool problem_resize(Problem *copy, const Problem *original, int classes, Rng *rng);
