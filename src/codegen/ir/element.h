/* The IR for one element of a node, made from the elements of its inputs that it depends on. */
#pragma once

#include "codegen/fusion.h"
#include "codegen/ir/index.h"

typedef struct {
    const Node *node;
    Position position;
} Element;

/* Starts zeroed but for the first three members. */
typedef struct {
    Body *body;
    const Fusion *fusion;
    bool may_narrow; /* the variables, so that the body is right only in an interior */

    Map lowered;          /* from an element to the id of its value */
    LIST(Element) wanted; /* a stack, since nothing may recurse over a graph */
} Lowering;

Value *lower_element(Lowering *lowering, const Node *node, const Position *position);

/* Of a member that is an output. */
int output_number(const Fusion *fusion, int node);
/* Where a view or an update without index arrays or edges takes a position, in its first input. */
Position position_through(Body *body, const Node *node, const Position *position);
