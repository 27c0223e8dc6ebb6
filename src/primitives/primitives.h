/*
 * The schedules of the primitives. The node is not empty. Step input i is its input i, stored
 * row-major and never a constant, and output 0 is the node. If the primitive updates, that starts
 * as input 0, which the launches must then not name.
 */
#pragma once

#include "codegen/schedule.h"

#define PRIMITIVE(name, ...) void name##_schedule(Schedule *schedule, const Node *node);
#include "graph/primitive_table.h"
#undef PRIMITIVE

static inline void schedule_primitive(Schedule *schedule, const Node *node) {
    static void (*const schedules[])(Schedule *, const Node *) = {
#define PRIMITIVE(name, ...) name##_schedule,
#include "graph/primitive_table.h"
#undef PRIMITIVE
    };
    schedules[node->attributes.primitive](schedule, node);
}
