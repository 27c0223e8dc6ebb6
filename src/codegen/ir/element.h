/* The IR for one element of a node, made from the elements of its inputs that it depends on. */
#pragma once

#include "codegen/fusion.h"
#include "codegen/ir/index.h"
#include "codegen/ir/kernel.h"

typedef struct {
    const Node *node;
    Position position;
    const Node
        *nearest_view; /* the nearest node above it that does not keep each element in its place */
} Element;

/* Starts zeroed but for the first five members. */
typedef struct {
    Body *body;
    const Fusion *fusion;
    Value *variables[BK_MAX_RANK];
    PointLoop *loop; /* or NULL */
    bool may_narrow; /* the variables, so that the body is right only in an interior */

    Map lowered;              /* from an element to the id of its value */
    LIST(Element) wanted;     /* a stack, since nothing may recurse over a graph */
    const Node *nearest_view; /* of what the element in hand needs */
} Lowering;

Value *lower_element(Lowering *lowering, const Node *node, const Position *position);
/* For use while an element is being lowered: the value of another. If there is none yet, NULL. It
 * is then put on the stack, and the caller is tried again once it has been lowered. */
Value *lowering_need(Lowering *lowering, const Node *node, const Position *position);

/* Gives a node of one element its value, before anything needs it. */
void lowering_assume(Lowering *lowering, const Node *node, const Value *value);

/* Of a pointwise node, from those of its inputs. */
Value *pointwise_value(Body *body, const Node *node, Value **operands);

/* The point in an array whose longer axes are the domain's, less those in `skipped`. */
Position point_in(const Lowering *lowering, const bk_shape *shape, AxisSet skipped);
/* Where a view or an update takes a position, on an axis of its first input that is not indexed,
 * before any rule for edges. Like lowering_need, it is NULL until a start has been lowered. */
Value *coordinate_through(Lowering *lowering, const Node *node, int axis, const Position *position);
/* Stores the point's new value of an update in an output. */
void store_update(Lowering *lowering, const Node *update, int output);
