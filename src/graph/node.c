#include "graph/node.h"

#include "base/dtype.h"

const KindInfo kind_infos[] = {
#define NODE(kind, name, cost, traits) {name, cost},
#include "graph/node_table.h"
#undef NODE
};

size_t node_bytes(const Node *node) {
    return (size_t)node->count * dtype_size(node->dtype);
}

bk_shape node_reduced_shape(const Node *node) {
    bk_shape shape = node->inputs[0]->shape;
    if (node->input_count == 2)
        shape_broadcast(&shape, &node->inputs[1]->shape, &shape);
    return shape;
}

int64_t node_term_count(const Node *node) {
    bk_shape shape = node_reduced_shape(node);
    int64_t terms = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        if (axis_in(node->attributes.reduce.axes, axis))
            terms *= shape.dims[axis];
    return terms;
}
