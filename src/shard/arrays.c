/* Passing between sharded arrays and ordinary ones. */
#include <inttypes.h>

#include "shard/sharding.h"

static Node *build_from_shards(Call *call, Node *own, int64_t rows) {
    if (call_failed(call))
        return NULL;
    if (own->shape.rank == 0 || own->spread == SPREAD_SHARDED)
        return call_fail(call, BK_ERROR_SHAPE, "the array is a scalar, or is sharded already");
    if (rows < 0 || (own->kind == NODE_SPARSE_MATRIX && rows > INT32_MAX))
        return call_fail(call, BK_ERROR_SHAPE, "there cannot be %" PRId64 " rows", rows);
    bk_rows mine = bk_own_rows((bk_context){call->context->id}, rows);
    if (own->shape.dims[0] != row_count(mine))
        return call_fail(call, BK_ERROR_SHAPE,
                         "this rank owns %" PRId64 " of the %" PRId64 " rows; see bk_own_rows",
                         row_count(mine), rows);
    if (!call->context->distributor || rows == 0)
        return own;
    if (own->kind == NODE_SPARSE_MATRIX)
        return build_sharded_matrix(call, own, rows);
    bk_shape shape = with_rows(own->shape, rows);
    if (!call_check_shape(call, &shape) ||
        !session_submit(call->context->session, 1, &own, &call->error))
        return NULL;
    return shape_count(&shape) ? build_shard_of(call, own, &shape)
                               : build_reshape(call, own, &shape);
}

bk_array bk_from_shards_at(const char *site, bk_array own, int64_t rows) {
    Call call;
    call_begin(&call, site, "from_shards");
    return call_finish(&call, build_from_shards(&call, call_array_or_sparse(&call, own), rows));
}

static Node *build_own_shard(Call *call, Node *x) {
    if (call_failed(call))
        return NULL;
    if (x->shape.rank == 0)
        return call_fail(call, BK_ERROR_SHAPE, "a scalar has no rows");
    if (!session_submit(call->context->session, 1, &x, &call->error))
        return NULL;
    if (x->kind == NODE_SHARD)
        return rows_of_piece(call, x->inputs[0], &x->shape);
    return slice_rows(call, x, bk_own_rows((bk_context){call->context->id}, x->shape.dims[0]));
}

bk_array bk_own_shard_at(const char *site, bk_array x) {
    Call call;
    call_begin(&call, site, "own_shard");
    return call_finish(&call, build_own_shard(&call, call_array(&call, x)));
}

bk_array bk_shard_at(const char *site, bk_array x) {
    Call call;
    call_begin(&call, site, "shard");
    return call_finish(&call, build_sharded(&call, call_array(&call, x)));
}

bk_array bk_unshard_at(const char *site, bk_array x) {
    Call call;
    call_begin(&call, site, "unshard");
    Node *node = call_array(&call, x);
    if (node && node->spread == SPREAD_SHARDED) {
        node = build_node(&call, NODE_RESHAPE, node->dtype, &node->shape, 1, &node);
        if (node)
            node->spread = SPREAD_DERIVED;
    }
    return call_finish(&call, node);
}

bool bk_is_sharded(bk_array x) {
    const Context *context = context_find(x.id);
    const Node *node = context ? handles_find(&context->handles, x.id) : NULL;
    return node && node->spread == SPREAD_SHARDED;
}
