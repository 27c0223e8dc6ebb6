/* Hands the planner's groups to the generator or to a primitive. Each of these fills in a step
 * whose schedule has its arena and target. */
#pragma once

#include "codegen/fusion.h"

/* One fused kernel, with a phase for each fusion. `scratch` need not outlive the call. False if the
 * fusions cannot be joined in that form, or a loop has an obstacle. */
bool generate_kernel(const KernelForm *form, const Fusion *fusions, Arena *scratch, Step *step);
/* For a scan, sort, compaction or scatter. */
void generate_primitive(const Node *node, Step *step);
