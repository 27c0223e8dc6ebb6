/* The step for a user's kernel. */
#pragma once

#include "kernel/step.h"

/* Fills in a step whose recipe has its arena and target. Every result of `node` is outlined. */
void user_kernel_step(const Node *node, Step *step);
