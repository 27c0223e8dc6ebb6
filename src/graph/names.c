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
    static const char *const kinds[NODE_SPARSE_MATRIX + 1] = {
        [NODE_CONSTANT] = "scalar", [NODE_IOTA] = "iota",
        [NODE_CAST] = "cast",       [NODE_BITCAST] = "bitcast",
        [NODE_RESHAPE] = "reshape", [NODE_UPDATE] = "set_slice",
        [NODE_SCAN] = "scan",       [NODE_SPARSE_ROWS] = "sparse_matmul",
        [NODE_COMPACT] = "compact", [NODE_SCATTER] = "scatter",
        [NODE_RESULT] = "result"};
    switch (node->kind) {
    case NODE_ELEMENTWISE:
        return op_infos[node->attributes.elementwise.op].name;
    case NODE_RANDOM:
        return draws[node->attributes.random.distribution];
    case NODE_VIEW:
        return view_name(node);
    case NODE_REDUCE:
        return folds[node->attributes.reduce.fold];
    case NODE_SORT:
        return node->attributes.sort.gives_indices ? "argsort" : "sort";
    case NODE_KERNEL:
        return node->call->kernel->name;
    default:
        return kinds[node->kind] ? kinds[node->kind] : "array";
    }
}
