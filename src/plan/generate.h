/* Hands the planner's groups to the generator or to a primitive. Each of these fills in a step
 * whose schedule has its arena and target. */
#pragma once

#include "codegen/fusion.h"

/* One fused kernel, with a phase for each fusion, and `resident_loop` around them unless it is
 * NULL. `scratch` need not outlive the call. False if the fusions cannot be joined in that form, or
 * one has a loop with an obstacle. */
bool generate_kernel(const KernelForm *form, const Fusion *fusions, const Node *resident_loop,
                     Arena *scratch, Step *step);
/* One sweep, of the members or of their loop. `longest_component` is 0, or that of an earlier
 * step's form. False if there can be none, or it would take `most_cycles` for each trip untuned, or
 * a loop would make one trip a pass. */
bool generate_sweep(const Fusion *fusion, int longest_component, double most_cycles, Arena *scratch,
                    Step *step);
/* For a node that nothing fuses with. */
void generate_own_step(const Node *node, Step *step);
