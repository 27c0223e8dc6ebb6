/* A sharded sparse matrix times a vector. */
#include "base/dtype.h"
#include "base/numbers.h"
#include "runtime/exec/interpret.h"
#include "shard/lowering.h"
#include "shard/sparse.h"

/* The elements that the border uses. */
static Node *trade_elements(Lowering *lowering, const Node *matrix, Node *vector) {
    Call *call = &lowering->call;
    Node *leaving = build_take(call, vector, matrix->inputs[OUTGOING], 0, BK_BOUNDS_CLAMP, TERM(0));
    char *out = add_read(lowering, leaving), *in;
    Node *arriving =
        add_arrival(lowering, vector->dtype, &BK_SHAPE(matrix->inputs[BORDER]->shape.dims[1]), &in);
    const Route *routes = arriving ? host_elements(matrix->inputs[ROUTES], &call->error) : NULL;
    int64_t size = (int64_t)dtype_size(vector->dtype);
    for (int peer = 0; routes && peer < lowering->sharding->ranks; peer++) {
        add_message(lowering, BK_MESSAGE_SEND, peer, out, routes[peer].sent * size);
        add_message(lowering, BK_MESSAGE_RECEIVE, peer, in, routes[peer].received * size);
        out += routes[peer].sent * size;
        in += routes[peer].received * size;
    }
    return arriving;
}

/* The piece of `node`, from the products of its matrix's two parts. */
static Node *merge_border(Call *call, const Node *node, Node *interior, Node *border) {
    Node *const *parts = node->inputs[0]->inputs;
    const bk_rows *core = call_failed(call) ? NULL : host_elements(parts[CORE], &call->error);
    if (!core)
        return NULL;
    if (!row_count(*core))
        return piece_of_rows(
            call, build_take(call, border, parts[PLACES], 0, BK_BOUNDS_FILL, TERM(interior)),
            &node->shape);
    Node *runs[] = {slice_rows(call, border, (bk_rows){0, core->first}),
                    slice_rows(call, interior, *core),
                    slice_rows(call, border, (bk_rows){core->first, border->count})};
    for (int i = 0; i < COUNT_OF(runs); i++)
        runs[i] = piece_of_rows(call, runs[i], &node->shape);
    return build_concatenate(call, 0, COUNT_OF(runs), runs);
}

/* While the elements travel, the rank computes the rest of the vector or, if it has that, the
 * interior's product. */
Node *lower_sparse_product(Lowering *lowering, Node *node) {
    Call *call = &lowering->call;
    Node *matrix = node->inputs[0], *piece = lower_piece(lowering, node->inputs[1]);
    if (!piece)
        return NULL;
    bool is_pending = node_is_pending(piece), is_flat = piece->shape.rank == 1;
    Node *vector = is_pending && !is_flat ? build_node(call, NODE_RESHAPE, piece->dtype,
                                                       &BK_SHAPE(piece->count), 1, &piece)
                                          : build_flatten(call, piece);
    Node *product = build_sparse_product(call, matrix->inputs[INTERIOR], vector);
    if (!product)
        return NULL;
    bool has_border = matrix->inputs[BORDER]->shape.dims[0] > 0;
    if (is_pending || has_border)
        add_task(lowering, (Task){TASK_STORE, .node = is_pending ? piece : product});
    if (is_pending && !is_flat)
        add_task(lowering, (Task){TASK_UNWRAP, .node = vector});
    Node *used = trade_elements(lowering, matrix, vector);
    Node *border = has_border ? build_sparse_product(call, matrix->inputs[BORDER], used) : NULL;
    if (border)
        add_task(lowering, (Task){TASK_SETTLE, .node = border});
    end_exchange(lowering);
    return border ? merge_border(call, node, product, border)
                  : piece_of_rows(call, product, &node->shape);
}
