#include "beck/loops.h"

#include "api/build.h"
#include "api/context.h"

/* Every node here that is not NULL is a reference of its own, since callbacks run in between. */
typedef struct {
    const char *site;
    bk_context cx;
    int count;
    Node *state[BK_MAX_LOOP_STATE];
    Node *parameters[BK_MAX_LOOP_STATE];
    Node *results[BK_MAX_LOOP_STATE];
    Node *verdict;
} Trace;

static void rejoin(Call *call, const Trace *trace) {
    call_begin(call, trace->site, "while");
    call_context(call, trace->cx);
}

static Node *retained(Node *node) {
    return node ? node_retain(node) : NULL;
}

/* A parameter is a node of its own even if two states are one array. */
static bk_status begin(Trace *trace, Call *call, Node *const *state) {
    session_submit(call->context->session, trace->count, state, &call->error);
    for (int i = 0; i < trace->count && !call_failed(call); i++) {
        trace->state[i] = node_retain(state[i]);
        trace->parameters[i] = retained(
            build_node(call, NODE_RESHAPE, state[i]->dtype, &state[i]->shape, 1, &state[i]));
        if (trace->parameters[i])
            trace->parameters[i]->spread = state[i]->spread;
    }
    return call_end(call);
}

static bool hand_out_parameters(const Trace *trace, bk_array *arrays) {
    Call call;
    rejoin(&call, trace);
    return call_finish_many(&call, trace->count, trace->parameters, arrays) == BK_OK;
}

static bool take_verdict(Trace *trace, bk_array array) {
    Call call;
    rejoin(&call, trace);
    Node *verdict = call_array(&call, array);
    if (verdict && verdict->count != 1)
        call_fail(&call, BK_ERROR_SHAPE, "the condition should have one element");
    trace->verdict =
        retained(build_reshape(&call, build_cast(&call, verdict, BK_BOOL), &(bk_shape){0}));
    return call_end(&call) == BK_OK;
}

static bool take_results(Trace *trace, const bk_array *arrays) {
    Call call;
    rejoin(&call, trace);
    for (int i = 0; i < trace->count; i++) {
        const Node *before = trace->state[i];
        const Node *after = trace->results[i] = retained(call_array(&call, arrays[i]));
        if (after && (after->dtype != before->dtype || !shape_equal(&after->shape, &before->shape)))
            call_fail(&call, after->dtype != before->dtype ? BK_ERROR_TYPE : BK_ERROR_SHAPE,
                      "the body turns state %d from %s %s into %s %s", i,
                      bk_dtype_name(before->dtype), shape_text(&before->shape).text,
                      bk_dtype_name(after->dtype), shape_text(&after->shape).text);
    }
    return call_end(&call) == BK_OK;
}

static bool trace_callbacks(Trace *trace, bk_loop_condition condition, bk_loop_body body,
                            void *user) {
    bk_array arrays[BK_MAX_LOOP_STATE];
    if (!hand_out_parameters(trace, arrays) || !take_verdict(trace, condition(arrays, user)) ||
        !hand_out_parameters(trace, arrays))
        return false;
    body(arrays, user);
    return take_results(trace, arrays);
}

static int64_t iterate(Trace *trace, bk_array *state, int64_t most) {
    Call call;
    rejoin(&call, trace);
    int64_t trips = 0;
    if (!call_failed(&call)) {
        Graph *graph = call.context->graph;
        LoopFunctions functions = {0};
        if (graph_function_capture(&functions.condition, graph, trace->count, trace->parameters, 1,
                                   &trace->verdict, &call.error) &&
            graph_function_capture(&functions.body, graph, trace->count, trace->parameters,
                                   trace->count, trace->results, &call.error))
            session_iterate(call.context->session, &functions, trace->state, most, &trips,
                            &call.error);
        graph_function_free(&functions.condition);
        graph_function_free(&functions.body);
    }
    return call_finish_many(&call, trace->count, trace->state, state) == BK_OK ? trips : 0;
}

static void release_nodes(const Trace *trace, Graph *graph) {
    for (int i = 0; i < trace->count; i++) {
        node_release(graph, trace->state[i]);
        node_release(graph, trace->parameters[i]);
        node_release(graph, trace->results[i]);
    }
    node_release(graph, trace->verdict);
}

static void check_arguments(Call *call, bool has_callbacks, int count, int64_t most) {
    if (count < 1 || count > BK_MAX_LOOP_STATE)
        call_fail(call, BK_ERROR_ARGUMENT, "a loop has from 1 to %d arrays of state, not %d",
                  BK_MAX_LOOP_STATE, count);
    if (!has_callbacks)
        call_fail(call, BK_ERROR_ARGUMENT, "the condition or the body is NULL");
    if (most < 0)
        call_fail(call, BK_ERROR_ARGUMENT, "the limit on trips is negative");
}

int64_t bk_while_at(const char *site, bk_loop_condition condition, bk_loop_body body, void *user,
                    int count, bk_array *state, int64_t most) {
    Call call;
    call_begin(&call, site, "while");
    Node **nodes = call_arrays(&call, count, state);
    check_arguments(&call, condition && body, count, most);
    if (call_failed(&call) || !condition || !body) {
        call_finish_many(&call, state ? count : 0, nodes, state);
        return 0;
    }

    Context *context = call.context;
    Trace trace = {.site = site, .cx = {context->id}, .count = count};
    if (begin(&trace, &call, nodes) == BK_OK) {
        bk_scope scope = bk_enter(trace.cx);
        session_set_tracing(context->session, true);
        trace_callbacks(&trace, condition, body, user);
        if (!context_find(trace.cx.id))
            return 0; /* a callback closed the context, and its nodes went with it */
        session_set_tracing(context->session, false);
        bk_discard(scope);
    }
    int64_t trips = iterate(&trace, state, most);
    release_nodes(&trace, context->graph);
    return trips;
}
