#include "graph/view.h"

#include "base/numbers.h"

int64_t view_length(const Node *view, int axis) {
    const Coordinate *rule = &view->view->coordinates[axis];
    return rule->kind == COORDINATE_LINEAR ? view_domain(view)->dims[rule->from] : 1;
}

Range view_starts(const Node *view, int axis) {
    int64_t extent = view->inputs[0]->shape.dims[axis], length = view_length(view, axis);
    Edge edge = view->attributes.view.edge;
    if (edge != EDGE_NONE && edge != EDGE_ERROR)
        return (Range){-max_i64(extent, length), extent};
    int64_t span = view->view->coordinates[axis].step * max_i64(length - 1, 0);
    return (Range){max_i64(-span, 0), extent - 1 - max_i64(span, 0)};
}

int64_t view_clamp_start(const Node *view, int axis, int64_t start) {
    Range starts = view_starts(view, axis);
    return min_i64(max_i64(start, starts.low), starts.high);
}

bool view_start_is_movable(const Node *view, int axis) {
    const Coordinate *rule = &view->view->coordinates[axis];
    if (rule->kind == COORDINATE_INDEXED || rule->start_input)
        return false;
    Range starts = view_starts(view, axis);
    return starts.low < starts.high && starts.low <= rule->start && rule->start <= starts.high;
}

int view_operand_count(const Node *view) {
    int count = view->input_count;
    for (int axis = 0; axis < view->inputs[0]->shape.rank; axis++)
        count -= view->view->coordinates[axis].start_input != 0;
    return count;
}

bool view_visits_all(const Node *view) {
    const bk_shape *source = &view->inputs[0]->shape;
    for (int axis = 0; axis < source->rank; axis++) {
        const Coordinate *rule = &view->view->coordinates[axis];
        bool is_whole = rule->kind == COORDINATE_LINEAR && rule->start == 0 && rule->step == 1 &&
                        !view_start_moves(view, axis) &&
                        view->shape.dims[rule->from] == source->dims[axis];
        if (!is_whole && (source->dims[axis] > 1 || view->attributes.view.edge != EDGE_NONE))
            return false;
        for (int other = 0; is_whole && other < axis; other++)
            if (view->view->coordinates[other].kind == COORDINATE_LINEAR &&
                view->view->coordinates[other].from == rule->from)
                return false;
    }
    return true;
}
