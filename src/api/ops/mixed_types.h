/* What formulas share of the ops on mixed types. */
#pragma once

#include "base/wide.h"
#include "graph/ops.h"

/* A float that compares with every float of the type as `whole` does. It is to be operand number
 * `place` of the comparison. */
double comparable_float(Op op, int place, Wide whole, bk_dtype type);
