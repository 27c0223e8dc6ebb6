/*
 * Dividing integers truncates, which is right for a subscript and wrong for sqrt(1/4). So a value
 * remembers such a quotient among its sources, and is refused when it reaches a float.
 */
#pragma once

#include "formula/value.h"
#include "graph/ops.h"

static inline bool origin_is_known(const Value *value) {
    return value->origin.is_size || value->origin.is_total || value->origin.is_truncated;
}

/* Fails if the value comes from a truncated quotient. */
void origin_refuse_quotient(Evaluation *run, const Value *value);
/* Fails if it comes from a share, which serves only where an integer is required. */
void origin_refuse_share(Evaluation *run, const Value *value);

/* The elements of `result` are computed from those of `source`. */
void origin_pass(Evaluation *run, const Value *source, Value *result);
/* `result` is a size or a total if `source` is one. */
void origin_pass_measure(const Value *source, Value *result);
/* Both of those for an op, which may also start a quotient or end one. */
void origin_pass_op(Evaluation *run, Op op, const Value *operands, Value *result);
