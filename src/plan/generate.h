/* Hands the planner's groups to the generator or to a primitive. Each of these fills in a step
 * whose schedule has its arena and target. */
#pragma once

#include "codegen/fusion.h"

/* `scratch` need not outlive the call. */
void generate_fusion(const Fusion *fusion, Arena *scratch, Step *step);
/* For a scan, sort, compaction or scatter. */
void generate_primitive(const Node *node, Step *step);
