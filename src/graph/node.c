#include "graph/node.h"

#include "base/dtype.h"
#include "graph/view.h"

const KindInfo kind_infos[] = {
#define NODE(kind, name, cost, traits) {name, cost},
#include "graph/node_table.h"
#undef NODE
};

const PrimitiveInfo primitive_infos[] = {
#define PRIMITIVE(name, cost, updates) {#name, cost, updates},
#include "graph/primitive_table.h"
#undef PRIMITIVE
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

bool node_is_long_reduction(const Node *node) {
    return node->kind == NODE_REDUCE && node_term_count(node) > SHORT_REDUCTION;
}

int node_cost(const Node *node) {
    if (node->kind == NODE_ELEMENTWISE)
        return op_infos[node->attributes.elementwise.op].cost;
    if (node->kind == NODE_RANDOM)
        return random_cost(node->attributes.random.distribution);
    if (node->kind == NODE_PRIMITIVE)
        return primitive_infos[node->attributes.primitive].cost;
    /* A view is free, unless it combines arrays. */
    int last = node->kind == NODE_VIEW ? view_operand_count(node) - 1 : 0;
    bool combines = last > 0 && node->inputs[last]->count > 1;
    return kind_infos[node->kind].cost + combines;
}

bool node_is_constant_expression(const Node *node) {
    bool constant = node->shape.rank == 0 && node_is_pointwise(node);
    for (int i = 0; constant && i < node->input_count; i++)
        constant = node->inputs[i]->kind == NODE_CONSTANT;
    return constant;
}
