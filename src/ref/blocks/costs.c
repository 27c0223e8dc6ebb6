/* What the interpreter takes, to within a factor of two or three on today's processors. */
#include <math.h>

#include "base/numbers.h"
#include "graph/view.h"
#include "ref/blocks/blocks.h"
#include "ref/blocks/reducer.h"

/* In nanoseconds. */
static const double PER_NODE = 60, PER_RUN = 20, PER_ROW = 150;
static const double PER_BYTE = 0.03, PER_BYTE_OF_ADDITION = 0.015; /* in vectors */
static const double PER_LONE_ELEMENT = 1, PER_PRIMITIVE_ADDITION = 6;

/* Vectors this much slower are what a processor without fma has. */
static const double PLAIN_FACTOR = 20;

static double line_length(const bk_shape *shape) {
    bk_shape squeezed = shape_squeezed(shape);
    return squeezed.rank > 0 ? (double)max_i64(squeezed.dims[squeezed.rank - 1], 1) : 1;
}

static double per_viewed_element(const Node *node, double per_copy) {
    const bk_shape *source = &node->inputs[0]->shape;
    double cost = per_copy + fmin(PER_RUN / line_length(view_domain(node)), 2 * PER_LONE_ELEMENT);
    for (int axis = 0; axis < source->rank; axis++) {
        const Coordinate *rule = &node->view->coordinates[axis];
        if (rule->kind == COORDINATE_INDEXED)
            return cost + PER_LONE_ELEMENT * (2 + source->rank);
        bool is_along_lines =
            rule->kind == COORDINATE_LINEAR && rule->from == view_domain(node)->rank - 1;
        if (is_along_lines && (axis < source->rank - 1 || rule->step != 1))
            cost += PER_LONE_ELEMENT;
    }
    return cost;
}

static double per_total(const Node *node, double per_vector_term) {
    double terms = (double)node_term_count(node);
    if (reduces_columns(node))
        return terms * (per_vector_term + PER_RUN / line_length(&node->shape));
    double one_by_one = terms * PER_LONE_ELEMENT;
    if (!reduces_rows(node) || node->attributes.reduce.fold == FOLD_CHAIN)
        return one_by_one;
    return fmin(PER_ROW + terms * per_vector_term, one_by_one);
}

static double per_element(const Node *node) {
    const Node *widest =
        node_is_pointwise(node) && dtype_size(node->inputs[0]->dtype) > dtype_size(node->dtype)
            ? node->inputs[0]
            : node;
    double size = (double)dtype_size(widest->dtype), cost = node_cost(node);
    double in_vectors = size * (PER_BYTE + cost * PER_BYTE_OF_ADDITION);
    if (fastest_loops() == &plain_loops)
        in_vectors *= PLAIN_FACTOR;
    if (node->kind == NODE_VIEW)
        return per_viewed_element(node, size * PER_BYTE);
    if (node->kind == NODE_REDUCE)
        return per_total(node, in_vectors * node->input_count);
    if (node->kind == NODE_PRIMITIVE)
        return cost * PER_PRIMITIVE_ADDITION;
    if (node->kind == NODE_IOTA)
        return PER_LONE_ELEMENT;
    for (int k = 0; node->kind == NODE_ELEMENTWISE && k < node->input_count; k++)
        if (node->inputs[k]->count > 1 && node->inputs[k]->count < node->count)
            in_vectors += PER_RUN / line_length(&node->shape);
    return in_vectors;
}

double blocks_seconds(const Node *node) {
    double nanoseconds = (double)node->count * per_element(node);
    if (node->kind == NODE_SPARSE_ROWS)
        nanoseconds = PER_LONE_ELEMENT * (double)node->inputs[SPARSE_VALUES]->count *
                      (node->shape.rank == 2 ? (double)node->shape.dims[1] : 1);
    else if (node->kind == NODE_UPDATE)
        nanoseconds += (double)node->inputs[1]->count * per_viewed_element(node, 0);
    else if (node->kind == NODE_PRIMITIVE && node->input_count > 1)
        nanoseconds += (double)node->inputs[1]->count * per_element(node);
    return 1e-9 * (PER_NODE + nanoseconds);
}
