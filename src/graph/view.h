/* Where a view or an update may start on each axis of its source. */
#pragma once

#include "graph/node.h"

/* What its coordinates run over. */
static inline const bk_shape *view_domain(const Node *view) {
    return view->kind == NODE_UPDATE ? &view->inputs[1]->shape : &view->shape;
}

/* How many places it visits along an axis that is not indexed. */
int64_t view_length(const Node *view, int axis);
/* The starts that keep it inside its source or, if it has a rule for edges, near. */
Range view_starts(const Node *view, int axis);
int64_t view_clamp_start(const Node *view, int axis, int64_t start);
/* Whether it has a start there, written in it, which could give way to any other in that range. */
bool view_start_is_movable(const Node *view, int axis);

/* Whether a kernel learns that start only as it runs. */
static inline bool view_start_moves(const Node *view, int axis) {
    return view->view->coordinates[axis].start_input || axis_in(view->moving_starts, axis);
}

/* How many of its inputs are not starts, which come last. */
int view_operand_count(const Node *view);
/* Whether a NODE_VIEW is sure to take every element of its source. */
bool view_visits_all(const Node *view);
