/* What the planner makes of a loop. Each of these takes the subgraph of the loop's finals. */
#pragma once

#include "codegen/fusion.h"
#include "plan/subgraph.h"

/* By number, the nodes that the loop finds in memory. Those that are pending must be computed
 * first. */
const bool *find_operands(const Subgraph *subgraph, Arena *arena);
/* The same once they have been: computing them may change what find_operands would choose. */
const bool *find_computed(const Subgraph *subgraph, Arena *arena);
/* What would keep the loop from fusing on any device, with those nodes in memory. */
Obstacle find_obstacle(const Subgraph *subgraph, const bool *is_stored, Arena *arena);
/* For a loop whose every point is to make all its trips. Each array that it walks has a final. */
Fusion loop_fusion(const Node *loop, const bool *is_stored, Arena *arena);
/* Sets `body` to one trip, with the next values for roots. Returns the nodes that a trip does not
 * compute, by number, or NULL if no one kernel could make it. */
const bool *trip_body(const Subgraph *subgraph, const bool *is_operand, Arena *arena,
                      Subgraph *body);
