/*
 * The sizes at which a binary has been sampled. A launch is measured in several ways: by its
 * largest array, its groups, its trips, and each extent or stride among its arguments. Each measure
 * falls in a class on its own, so the checks of a kernel are bounded by their sum and not by their
 * product.
 */
#pragma once

#include "codegen/step.h"
#include "plan/subgraph.h"
#include "runtime/cache/compile.h"

/* Further measures share the places of earlier ones. */
enum { SIZE_MEASURES = 64 };

/* For each measure, a bit for each power of 8. */
typedef struct {
    uint32_t masks[SIZE_MEASURES];
} SizeClasses;

/* The same, shared by threads. Starts zeroed. */
typedef struct {
    _Atomic(uint32_t) masks[SIZE_MEASURES];
} SampledClasses;

SizeClasses size_classes_of(const Subgraph *subgraph, const Step *step, const Launch *launch);

/* Both go on to the disk cache, where the binary's classes are an entry of their own. */
bool classes_were_sampled(SampledClasses *sampled, CacheEntryId binary, const SizeClasses *classes);
void classes_note_sampled(SampledClasses *sampled, CacheEntryId binary, const SizeClasses *classes);
