/* The step for a user's kernel. */
#pragma once

#include "codegen/step.h"

/* Fills in a step whose schedule has its arena and target. Every result of `node` is traced. */
void user_kernel_step(const Node *node, Step *step);
