/* NODE_VIEW and NODE_UPDATE for the interpreter. The arguments are as for ref_compute. */
#pragma once

#include "ref/strided.h"

bool ref_view(const Node *node, const void *const *inputs, void *result, bk_error *error);
void ref_update(const Node *node, const void *const *inputs, void *result);

enum { OUTSIDE = -1 };

/* The element of the first input that a position maps to, or OUTSIDE. Of `operands`, which go by
 * the numbers of the inputs, only index arrays and starts are read. */
int64_t ref_locate(const Node *node, const Strided *operands, const int64_t *position);
