/* The interpreter on demand for a loop: a few of its points, through all their trips. */
#pragma once

#include "ref/sampler.h"

typedef struct {
    Indices at;
    const void *values;
} Sample;

/*
 * For a loop in which each point needs only what it carries itself, and whose count is a constant.
 * Returns, by carried array, all that these elements of loop_points leave in it; or NULL.
 */
const Sample *ref_sample_loop(Sampler *sampler, const Node *loop, Indices points, bk_error *error);
