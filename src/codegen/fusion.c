#include "codegen/fusion.h"

#include "base/dtype.h"

bool node_is_product(const Node *node) {
    return node_is_long_reduction(node) && node->attributes.reduce.fold == FOLD_CHAIN;
}

Domain node_domain(const Node *node) {
    bool reduces = node_is_long_reduction(node);
    bk_shape shape = reduces                     ? node_reduced_shape(node)
                     : node->kind == NODE_UPDATE ? node->inputs[1]->shape
                                                 : node->shape;
    Domain domain = {0};
    for (int axis = 0; axis < shape.rank; axis++) {
        if (shape.dims[axis] == 1)
            continue;
        if (reduces && axis_in(node->attributes.reduce.axes, axis))
            domain.reduced |= 1U << domain.shape.rank;
        domain.shape.dims[domain.shape.rank++] = shape.dims[axis];
    }
    return domain;
}

int reduction_lanes(const Node *node) {
    Fold fold = node->attributes.reduce.fold;
    if (!dtype_is_float(node->dtype) || fold == FOLD_MIN || fold == FOLD_MAX)
        return ANY_LANES;
    if (fold == FOLD_CHAIN)
        return 1;
    return node->dtype == BK_F32 ? FOLD_LANES_F32 : FOLD_LANES_F64;
}
