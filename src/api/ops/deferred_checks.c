#include "api/ops/deferred_checks.h"

#include "api/ops/build.h"

/* A gather is the one node that can fail on its data. */
Node *build_checked(Call *call, Node *x, Node *faults, const char *complaint) {
    if (call_failed(call))
        return NULL;
    Node *zero = build_full(call, x->dtype, &BK_SHAPE(1), TERM(0));
    Node *zeros = build_take(call, zero, faults, 0, BK_BOUNDS_ERROR, TERM(0));
    if (zeros && zeros->kind == NODE_VIEW)
        zeros->view->complaint = complaint;
    return APPLY(call, add, x, zeros);
}

bk_array checked_array(const char *site, bk_array x, bk_array faults, const char *complaint) {
    Call call;
    call_begin(&call, site, "vet");
    Node *node = call_array(&call, x), *indices = call_array(&call, faults);
    return call_finish(&call, build_checked(&call, node, indices, complaint));
}
