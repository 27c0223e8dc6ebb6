/* The entry of every fused kernel, and the launch that goes with it. */
#pragma once

#include "codegen/ir/phases.h"

/* With JOIN_NONE, `step` is the one phase's part. Otherwise it is empty, and gets all the phases'
 * arrays that have no home. False if its launch then has too many arguments. */
bool print_phases(const PhasedKernel *kernel, Step *step);
