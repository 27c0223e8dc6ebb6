/* What can be asked of an array without computing it, even while the context holds an error. */
#include "api/call.h"
#include "api/context.h"

#include "beck/array.h"
#include "beck/linalg.h"

static const Node poison_node = {.kind = NODE_FAILED, .dtype = BK_BOOL, .count = 1};

static const Node *find(bk_array x) {
    const Context *context = context_find(x.id);
    return context ? handles_find(&context->handles, x.id) : NULL;
}

static const Node *ask(bk_array x, const char *question) {
    const Node *node = find(x);
    if (node)
        return node;
    if (!id_is_poison(x.id)) {
        Call call;
        call_begin(&call, NULL, question);
        call_resolve(&call, x);
        call_end(&call);
    }
    return &poison_node;
}

bool bk_is_valid(bk_array x) {
    return find(x) != NULL;
}

bk_context bk_context_of(bk_array x) {
    ask(x, "context_of");
    return (bk_context){context_find(x.id) ? id_context(x.id) : STRAY_POISON};
}

bk_dtype bk_dtype_of(bk_array x) {
    return ask(x, "dtype_of")->dtype;
}

bk_shape bk_shape_of(bk_array x) {
    const bk_shape *known = &ask(x, "shape_of")->shape;
    bk_shape shape = {.rank = known->rank};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = known->dims[axis];
    return shape;
}

int bk_rank(bk_array x) {
    return ask(x, "rank")->shape.rank;
}

int64_t bk_size(bk_array x) {
    return ask(x, "size")->count;
}

int64_t bk_extent(bk_array x, int axis) {
    const Node *node = ask(x, "extent");
    if (node == &poison_node)
        return 0;
    Call call;
    call_begin(&call, NULL, "extent");
    call_bind(&call, x.id, "array");
    int64_t extent = call_check_axis(&call, &axis, node->shape.rank) ? node->shape.dims[axis] : 0;
    call_end(&call);
    return extent;
}

bool bk_is_sparse(bk_array x) {
    return ask(x, "is_sparse")->kind == NODE_SPARSE_MATRIX;
}

int64_t bk_sparse_entries(bk_array matrix) {
    const Node *node = ask(matrix, "sparse_entries");
    if (node->kind == NODE_SPARSE_MATRIX)
        return node->attributes.sparse_matrix.entries;
    if (node != &poison_node) {
        Call call;
        call_begin(&call, NULL, "sparse_entries");
        call_array(&call, matrix);
        call_fail(&call, BK_ERROR_TYPE, "the array is not a sparse matrix");
        call_end(&call);
    }
    return 0;
}
