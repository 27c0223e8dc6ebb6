/* The entry of every fused kernel, and the launch that goes with it. */
#pragma once

#include "codegen/ir/phases.h"

/* With JOIN_NONE, `step` is the one phase's part. Otherwise it is empty, and gets the arrays of all
 * the phases: what they pass among themselves remains among its outputs. */
void print_phases(const PhasedKernel *kernel, Step *step);
