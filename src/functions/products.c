/* NumPy's `outer` and `dot`. */
#include "functions/composite.h"

bk_array bk_outer_at(const char *site, bk_array a, bk_array b) {
    Composite call = composite_of(site, "outer", BK_LIST(bk_array, a, b));
    bk_array column = bk_reshape(a, BK_SHAPE(bk_size(a), 1));
    return composite_finish(call, bk_mul(column, bk_reshape(b, BK_SHAPE(1, bk_size(b)))));
}

/* The matrices of the stack `b` are laid side by side, where matmul would pair them off. */
static bk_array contract_with_stack(Composite call, bk_array a, bk_array b) {
    bk_shape shape = bk_shape_of(a), right = bk_shape_of(b);
    int inner = right.rank - 2;
    if (--shape.rank + right.rank - 1 > BK_MAX_RANK)
        return REFUSE(call, BK_ERROR_SHAPE, "an array has at most %d axes", BK_MAX_RANK);
    int order[BK_MAX_RANK] = {inner};
    int64_t columns = 1;
    for (int place = 1; place < right.rank; place++) {
        order[place] = place <= inner ? place - 1 : place;
        columns *= shape.dims[shape.rank++] = right.dims[order[place]];
    }
    bk_array moved = bk_permute_at(call.site, b, right.rank, order);
    return bk_reshape(bk_matmul(a, bk_reshape(moved, BK_SHAPE(right.dims[inner], columns))), shape);
}

static bk_array contract(Composite call, bk_array a, bk_array b) {
    if (bk_rank(a) == 0 || bk_rank(b) == 0)
        return bk_mul(bk_is_sparse(a) ? bk_to_dense(a) : a, b);
    return bk_rank(a) > 1 && bk_rank(b) > 2 ? contract_with_stack(call, a, b) : bk_matmul(a, b);
}

bk_array bk_contract_at(const char *site, bk_array a, bk_array b) {
    Composite call = composite_of(site, "contract", BK_LIST(bk_array, a, b));
    return composite_finish(call, contract(call, a, b));
}
