/* Where the arrays lie that a kernel's phases pass to each other. */
#pragma once

#include "codegen/ir/phases.h"

/* For a grid, perhaps in a loop. An update is made in place, and a carried array alternates between
 * two homes, where that loses no value. Elsewhere this adds phases that copy. */
void house_in_turn(PhasedKernel *kernel);
/* For passes over rows: a group's own part of each array that one keeps for another. */
void house_rows(PhasedKernel *kernel);

/* How many of its inputs are the node. */
int phase_reads(const Phase *phase, int node);
/* Whether one writes a home that the other reads or writes, or both take tickets. */
bool phases_conflict(const PhasedKernel *kernel, const Phase *a, const Phase *b);
