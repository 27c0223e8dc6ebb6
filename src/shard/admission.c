/* Which operations sharded arrays allow, and which results are sharded in turn. */
#include "base/dtype.h"
#include "shard/sharding.h"

static bool is_sharded(const Node *node) {
    return node->spread == SPREAD_SHARDED;
}

static bool has_rows(const bk_shape *shape) {
    return shape->rank > 0 && shape->dims[0] > 1 && shape_count(shape) > 0;
}

/* Only a vector is gathered unasked, as the one that a dense matrix multiplies must be. */
static bool may_be_whole(const Node *node) {
    return !is_sharded(node) || row_elements(&node->shape) == 1 || node->shape.dims[0] == 1;
}

/* Each of these returns what is not supported, or NULL. */

static const char *check_operands(const Node *node, int first, const bk_shape *shape) {
    for (int i = first; i < node->input_count; i++)
        if (!shares_rows(node->inputs[i], shape) && !may_be_whole(node->inputs[i]))
            return "repeating a matrix along a new first axis";
    return NULL;
}

static const char *check_view(const Node *node) {
    const Coordinate *row = &node->view->coordinates[0];
    if (is_sharded(node->inputs[0]) && row->kind == COORDINATE_INDEXED)
        return "choosing rows by an array of indices";
    if (row->kind == COORDINATE_LINEAR && row->from != 0 && !may_be_whole(node->inputs[0]))
        return "moving the first axis";
    return check_operands(node, 1, &node->shape);
}

static const char *check_update(const Node *node) {
    const Coordinate *row = &node->view->coordinates[0];
    if (row->kind == COORDINATE_LINEAR)
        return row->from == 0 ? NULL : "a new first axis";
    return may_be_whole(node->inputs[1]) ? NULL : "moving the first axis";
}

bool is_order_free(const Node *reduction) {
    Fold fold = reduction->attributes.reduce.fold;
    return fold == FOLD_MIN || fold == FOLD_MAX || !dtype_is_float(reduction->dtype);
}

static const char *check_reduction(const Node *node) {
    bk_shape whole = node_reduced_shape(node);
    AxisSet axes = node->attributes.reduce.axes;
    if (axis_in(axes, 0) && !is_order_free(node) && (axes & (axes + 1)) != 0)
        return "folding the first axis and a later one, but not those between,";
    return check_operands(node, 0, &whole);
}

static const char *check(const Node *node) {
    switch (node->kind) {
    CASE_POINTWISE:
        return check_operands(node, 0, &node->shape);
    case NODE_RESHAPE:
        return has_rows(&node->shape) || may_be_whole(node->inputs[0]) ? NULL
                                                                       : "a result of one row";
    case NODE_VIEW:
        return check_view(node);
    case NODE_UPDATE:
        return check_update(node);
    case NODE_REDUCE:
        return check_reduction(node);
    case NODE_SPARSE_ROWS:
        return NULL;
    CASE_LEAF:
    case NODE_IOTA:
    case NODE_RANDOM:
    case NODE_PRIMITIVE:
    CASE_LOOP:
    CASE_OPAQUE:
        break;
    }
    return "this operation";
}

static bool stays_sharded(const Node *node) {
    if (node->kind == NODE_SPARSE_ROWS)
        return node->inputs[0]->kind == NODE_SPARSE_MATRIX;
    if (node->kind == NODE_REDUCE && axis_in(node->attributes.reduce.axes, 0))
        return false;
    bool is_one_row = node->kind == NODE_VIEW && node->input_count == 1 &&
                      node->view->coordinates[0].kind == COORDINATE_FIXED &&
                      node->count <= row_elements(&node->inputs[0]->shape);
    return has_rows(&node->shape) && !is_one_row;
}

bool admit_nodes(Distributor *self, int count, Node *const *nodes, bk_error *error) {
    Sharding *sharding = (Sharding *)self;
    for (int i = 0; i < count; i++) {
        Node *node = nodes[i];
        self->backlog += node->spread != SPREAD_WHOLE;
        sharding->agreement.position += node->spread != SPREAD_WHOLE;
        if (node->spread != SPREAD_UNDECIDED)
            continue;
        bool meets_shards = has_sharded_input(node);
        const char *refused = meets_shards ? check(node) : NULL;
        if (refused)
            return FAIL(error, BK_ERROR_ARGUMENT, REFUSAL("%s"), refused);
        node->spread = meets_shards && stays_sharded(node) ? SPREAD_SHARDED : SPREAD_DERIVED;
    }
    return true;
}
