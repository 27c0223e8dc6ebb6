/* The ops of the table, on a formula's values. */
#pragma once

#include "formula/value.h"
#include "graph/ops.h"

Value operation_apply(Evaluation *run, Op op, const Value *arguments);

/* OPERATE(run, select, condition, a, b) */
#define OPERATE(run, op, ...) operation_apply(run, OP_##op, (const Value[]){__VA_ARGS__})
