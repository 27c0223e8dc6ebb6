#include "graph/names.h"

#include "graph/kernel_call.h"

static const char *view_name(const Node *node) {
    static const char *const by_edge[] = {
        [EDGE_NONE] = "view",   [EDGE_ERROR] = "gather", [EDGE_FILL] = "pad",
        [EDGE_CLAMP] = "clamp", [EDGE_WRAP] = "wrap",    [EDGE_REFLECT] = "reflect"};
    for (int axis = 0; axis < node->inputs[0]->shape.rank; axis++)
        if (node->view->coordinates[axis].kind == COORDINATE_INDEXED)
            return "gather";
    return by_edge[node->attributes.view.edge];
}

const char *node_name(const Node *node) {
    static const char *const folds[] = {
        [FOLD_SUM] = "sum", [FOLD_PRODUCT] = "product", [FOLD_MIN] = "min",
        [FOLD_MAX] = "max", [FOLD_DOT] = "dot",         [FOLD_CHAIN] = "matmul"};
    static const char *const draws[] = {
        [BK_BITS] = "random_bits", [BK_UNIFORM] = "uniform", [BK_NORMAL] = "normal"};
    if (node->kind == NODE_ELEMENTWISE)
        return op_infos[node->attributes.elementwise.op].name;
    if (node->kind == NODE_RANDOM)
        return draws[node->attributes.random.distribution];
    if (node->kind == NODE_VIEW)
        return view_name(node);
    if (node->kind == NODE_REDUCE)
        return folds[node->attributes.reduce.fold];
    if (node->kind == NODE_PRIMITIVE)
        return node->attributes.primitive == PRIMITIVE_sort && node->attributes.sort.gives_indices
                   ? "argsort"
                   : primitive_infos[node->attributes.primitive].name;
    return node->kind == NODE_KERNEL ? node->call->kernel->name : kind_infos[node->kind].name;
}
