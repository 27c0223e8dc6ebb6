/*
 * A loop in which each point makes all its trips by itself. That is so if a point reads, of what
 * the loop carries, only its own element, or its own line of an array that the loop walks. Lowering
 * proves it as it goes, since equal indices are one value, and notes an obstacle where it cannot.
 */
#pragma once

#include "codegen/ir/element.h"

PointLoop *new_point_loop(const Node *loop, Arena *arena);

/* The bodies before the first trip, of each trip, and after the last. */
void lower_loop_entry(Lowering *lowering);
void lower_trip(Lowering *lowering);
void lower_loop_exit(Lowering *lowering);

/* For the trip, a carried array, or an update of one. It may be NULL, as lowering_need is. */
Value *lower_loop_element(Lowering *lowering, const Node *node, const Position *position);
/* Whether there is no point in lowering any more. */
bool is_obstructed(const Lowering *lowering);
