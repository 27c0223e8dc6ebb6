/* Random numbers for the interpreter. */
#pragma once

#include "graph/node.h"

/* Computes a NODE_RANDOM. `inputs` and `result` are as for ref_compute. */
void ref_random(const Node *node, const void *const *inputs, void *result);
