/* Arithmetic among scalars alone, whose results are scalars again. */
#pragma once

#include "formula/value.h"
#include "graph/ops.h"

/* Writes one element of bool, f64 or an integer type of 64 bits. */
void scalar_store(bk_operand scalar, bk_dtype dtype, void *element);

/* Floats work as f64. Integers are exact, and overflow is an error. */
Value scalars_apply(Evaluation *run, Op op, const Value *operands);
