/* The lifetimes of handles. These work while the context holds an error, and let poison pass. */
#include "api/call.h"
#include "api/context.h"
#include "plan/subgraph.h"

#include "beck/array.h"

bk_scope bk_enter(bk_context cx) {
    Call call;
    call_begin(&call, NULL, "enter");
    bk_scope scope = {STRAY_POISON};
    if (call_bind(&call, cx.id, "context") &&
        !handles_open_scope(&call.context->handles, &scope, &call.error))
        scope.id = call.context->id;
    call_end(&call);
    return scope;
}

/* The depth of a scope, or 0 if there is nothing to unwind. */
static int find_scope(Call *call, bk_scope scope) {
    if (id_is_poison(scope.id) || !call_bind(call, scope.id, "scope"))
        return 0;
    int depth = handles_scope_depth(&call->context->handles, scope);
    if (depth == 0)
        call_fail(call, BK_ERROR_HANDLE, "the scope has been closed");
    return depth;
}

/* Checks the arrays and returns how many nodes it put in `nodes`, unless that is NULL. */
static int resolve_listed(Call *call, int count, const bk_array *arrays, Node **nodes) {
    int found = 0;
    for (int i = 0; i < count; i++) {
        Node *node = id_is_poison(arrays[i].id) ? NULL : call_resolve(call, arrays[i]);
        if (nodes && node && node->kind != NODE_SPARSE_MATRIX)
            nodes[found++] = node;
    }
    return found;
}

static bool is_list(Call *call, int count, const bk_array *arrays) {
    call_check_list(call, count, arrays, "arrays");
    return count == 0 || (count > 0 && arrays);
}

bk_status bk_pin_at(const char *site, bk_scope scope, const char *device) {
    Call call;
    call_begin(&call, site, "pin");
    call_context(&call, (bk_context){scope.id});
    int depth = find_scope(&call, scope);
    if (depth > 0 && depth != call.context->handles.depth)
        call_fail(&call, BK_ERROR_HANDLE, "only the innermost scope can be pinned");
    if (depth > 0 && call_check_pointer(&call, device, "the device"))
        session_pin(call.context->session, depth, device, &call.error);
    return call_end(&call);
}

static bool may_compute(const Call *call) {
    return !call_failed(call) && call->context->error.status == BK_OK && call->context->has_device;
}

/* The scopes from `depth` on have closed. What outlives them is computed on their device. */
static void end_pins(Call *call, int depth, int count, const bk_array *arrays) {
    Session *session = call->context->session;
    if (!session_is_pinned(session, depth))
        return;
    Node **nodes = (Node **)call_allocate(call, count, sizeof(Node *));
    int found = resolve_listed(call, count, arrays, nodes);
    if (may_compute(call))
        session_submit(session, found, nodes, &call->error);
    session_unpin(session, depth);
}

void bk_keep_at(const char *site, bk_scope scope, int count, const bk_array *arrays) {
    Call call;
    call_begin(&call, site, "keep");
    int depth = find_scope(&call, scope);
    if (is_list(&call, count, arrays)) {
        resolve_listed(&call, count, arrays, NULL);
        Context *context = call.context;
        if (depth > 0) {
            handles_unwind(&context->handles, depth, depth, count, arrays);
            end_pins(&call, depth + 1, count, arrays);
        }
        if (depth > 0 && may_compute(&call))
            call_end_iteration(&call, site, count, arrays);
    }
    call_end(&call);
}

bk_array bk_leave_at(const char *site, bk_scope scope, int count, const bk_array *arrays) {
    Call call;
    call_begin(&call, site, "leave");
    int depth = find_scope(&call, scope);
    if (is_list(&call, count, arrays)) {
        resolve_listed(&call, count, arrays, NULL);
        if (depth > 0) {
            handles_unwind(&call.context->handles, depth, depth - 1, count, arrays);
            end_pins(&call, depth, count, arrays);
            session_released(call.context->session);
        }
    }
    if (call_failed(&call))
        return call_finish(&call, NULL);
    call_end(&call);
    return count > 0 && arrays ? arrays[0] : (bk_array){0};
}

bk_array bk_hold_at(const char *site, bk_array x) {
    if (id_is_poison(x.id))
        return x;
    Call call;
    call_begin(&call, site, "hold");
    Node *node = call_resolve(&call, x);
    bk_array held;
    if (!node || !handles_add(&call.context->handles, node, site, true, &held, &call.error))
        return call_finish(&call, NULL);
    call_end(&call);
    return held;
}

void bk_release_at(const char *site, bk_array x) {
    if (id_is_poison(x.id))
        return;
    Call call;
    call_begin(&call, site, "release");
    const Node *node = call_resolve(&call, x);
    bool was_kept = node && (node->kept_at || node->kind == NODE_DATA);
    if (node)
        handles_release(&call.context->handles, x);
    if (was_kept)
        session_released(call.context->session);
    call_end(&call);
}

/*
 * State is kept at once, so that a read in the middle of an iteration starts it too. Until a loop
 * is found, any update may be state, but none is kept that would store a vast expansion. Nor is
 * anything that bk_while traces: computing it would take apart the record of the trips.
 */
static void note_assignment(Call *call, const bk_array *variable, bool is_update) {
    Node *node = call_resolve(call, *variable);
    Context *context = call->context;
    if (session_is_tracing(context->session))
        return;
    /* Ranks must find the same iterations, and differ in what is pending. */
    assignments_note(&context->assignments, variable, context->graph,
                     context->distributor ? NULL : node);
    context->assignments.site = call->site;
    if (!node || !node_is_pending(node) || node->kind == NODE_SPARSE_MATRIX)
        return;
    bool is_state = context->assignments.period > 0 || (is_update && !node_is_expansion(node));
    if (is_state && !graph_keep(context->graph, node))
        (void)FAIL_NO_MEMORY(&call->error);
}

void bk_assign_at(const char *site, bk_array *variable, bk_array value) {
    Call call;
    call_begin(&call, site, "assign");
    if (variable) {
        bk_array old = *variable;
        *variable = bk_hold_at(site, value);
        bool is_update = bk_is_valid(old);
        if (is_update)
            bk_release_at(site, old);
        if (bk_is_valid(*variable))
            note_assignment(&call, variable, is_update);
    } else {
        call_resolve(&call, value);
        call_check_pointer(&call, variable, "the variable");
    }
    call_end(&call);
}
