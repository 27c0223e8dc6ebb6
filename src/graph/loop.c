#include "graph/loop.h"

int loop_place(const Node *loop, const Node *carried) {
    int place = 0;
    while (loop_carried(loop, place) != carried)
        place++;
    return place;
}

bool loop_walks(const Node *loop, int place) {
    const Node *version = loop_next(loop, place);
    while (version->kind == NODE_UPDATE)
        version = version->inputs[0];
    return version == loop_carried(loop, place) && version != loop_next(loop, place);
}

const Node *loop_product(const Node *loop, int place) {
    return loop_walks(loop, place) ? loop_next(loop, place)->inputs[1] : loop_carried(loop, place);
}

const Node *loop_points(const Node *loop) {
    const Node *points = loop_product(loop, 0);
    for (int place = 1; place < loop_width(loop); place++)
        if (loop_product(loop, place)->count > points->count)
            points = loop_product(loop, place);
    return points;
}

/* Points may share a value, each computing it for itself, but not a place in memory. */
bool loop_points_fit(const Node *loop, const Node *points, int place) {
    const Node *version = loop_next(loop, place);
    if (!loop_walks(loop, place))
        return version->count == 1 || shape_matches(&version->shape, &points->shape) ||
               shape_broadcasts_to(&version->shape, &points->shape);
    for (; version->kind == NODE_UPDATE; version = version->inputs[0])
        if (!shape_matches(&version->inputs[1]->shape, &points->shape))
            return false;
    return true;
}

bool flag_covers(const Node *flag, const bk_shape *shape) {
    return shape_broadcasts_to(&flag->shape, shape);
}

/* Of walked arrays, only an output's rows are known to stand still where the flag is false. */
bool loop_flag_covers(const Node *loop, int place) {
    const Node *flag = loop_carried(loop, LOOP_FLAG), *product = loop_product(loop, place);
    if (!loop_walks(loop, place))
        return flag_covers(flag, &product->shape);
    const Node *update = loop_next(loop, place);
    return update->input_count > 2 && update->inputs[2] == loop->inputs[LOOP_TRIP] &&
           flag_covers(flag, &product->shape);
}

bool node_suits_a_trip(const Node *node) {
    return node->kind == NODE_UPDATE ||
           (node_fuses(node) && !node_reads_stored(node) && !node_is_long_reduction(node));
}
