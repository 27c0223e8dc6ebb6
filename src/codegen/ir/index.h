/*
 * Index arithmetic. Indices are sums of multiples, each with a known range, so that a chain of
 * views collapses into one address and most divisions and bounds tests are never made.
 */
#pragma once

#include "codegen/ir/ir.h"

/* An element of an array. */
typedef struct {
    Value *coordinates[BK_MAX_RANK];
    Value *flat; /* row-major */
} Position;

Value *index_variable(Body *body, int axis, int64_t extent);
Value *index_constant(Body *body, int64_t number);
/* start + step * index */
Value *index_linear(Body *body, int64_t start, int64_t step, Value *index);
Value *index_add(Body *body, Value *a, Value *b);
/* An integer of any type as an index, given that it lies from 0 to extent - 1. */
Value *index_within(Body *body, Value *integer, int64_t extent);
/* The same, given any range. */
Value *index_between(Body *body, Value *integer, Range range);

/* It follows the variables' ranges, which may have been narrowed. */
Range index_range(const Value *index);
/* A bound on the index, and on all that is added up on the way to it. */
double index_magnitude(const Value *index);

/* How much the index grows with the variable on `axis`, as far as it is a sum of that variable. */
int64_t index_factor(const Value *index, int axis);
/* Whether successive points along `axis` have successive indices. The body is finished. */
bool index_is_contiguous(const Value *index, int axis);
/* Whether the index is `shift` past a multiple of `width` whenever that variable is a multiple. */
bool index_is_aligned(const Value *index, int axis, int width, int shift);

/* Sets `flat` from the coordinates. */
void position_flatten(Body *body, const bk_shape *shape, Position *position);
Position position_from_flat(Body *body, const bk_shape *shape, Value *flat);
/* The element of `operand` that broadcasting brings to this position in `shape`. */
Position position_broadcast(Body *body, const bk_shape *shape, const Position *position,
                            const bk_shape *operand);
