/* Letting a step's outputs take the memory of inputs that nothing will need after it. */
#pragma once

#include "runtime/cache/plans.h"

/* Sets each of the plan's `outputs` to a buffer that it may overwrite, with a reference of its own,
 * or leaves it NULL. It depends on which handles are alive, so it is settled anew on every run. */
void claim_dying_inputs(LoadedPlan *loaded, const Step *step, const Subgraph *subgraph);
/* For a step that has failed after a launch: the device's copy of each claimed input is void. */
void spoil_claimed_inputs(const LoadedPlan *loaded, const Step *step);

/* Drops the other copies of a large input that is on `device` and that only this subgraph needs. */
void shed_spare_copies(const Subgraph *subgraph, const Node *input, const Device *device);
