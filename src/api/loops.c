#include "api/loops.h"

#include "api/context.h"
#include "api/ops/build.h"
#include "base/numbers.h"
#include "transform/while_loop.h"

#include "beck/loops.h"

/* Rows for outputs are made a chunk at a time, since a loop may end long before its limit. */
enum { FIRST_ROWS = 256, FIRST_RECORD_BYTES = 16 << 20 };

/* Every node here that is not NULL is a reference of its own, since callbacks run in between. */
struct Trace {
    const char *site;
    bk_context cx;
    Trace *outer; /* whose callback has called this loop, or NULL */
    int depth, count, outputs;
    Node *parameters[BK_MAX_LOOP_STATE], *results[BK_MAX_LOOP_STATE], *condition;

    Node *state[BK_MAX_LOOP_STATE]; /* and then the rows of the outputs so far */
    Node *flag, *trips;
    int64_t issued, made, rows;
    /* The error has been reported, and its handler may have taken it or closed the context. */
    bool has_failed;
};

static void rejoin(Call *call, const Trace *trace) {
    call_begin(call, trace->site, "while");
    call_context(call, trace->cx);
}

static Node *retained(Node *node) {
    return node ? node_retain(node) : NULL;
}

static void replace(const Call *call, Node **slot, Node *node) {
    Node *old = *slot;
    *slot = retained(node);
    node_release(call->context->graph, old);
}

/* An array that is filled with one number is left for the loop's kernel, which may not need it in
 * memory. */
static void submit_state(Call *call, int count, Node *const *state) {
    Node *wanted[BK_MAX_LOOP_STATE];
    int wanted_count = 0;
    for (int i = 0; i < count; i++) {
        bool is_filled = state[i]->kind == NODE_VIEW && state[i]->input_count == 1 &&
                         state[i]->inputs[0]->kind == NODE_CONSTANT;
        if (!is_filled || call->context->distributor)
            wanted[wanted_count++] = state[i];
    }
    session_submit(call->context->session, wanted_count, wanted, &call->error);
}

/* A parameter is a node of its own even if two states are one array. */
static bk_status begin(Trace *trace, Call *call, Node *const *state) {
    if (!trace->outer)
        submit_state(call, trace->count, state);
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

static void refuse_if_sharded(Call *call, const char *what) {
    if (!call_failed(call) && call->context->distributor)
        call_fail(call, BK_ERROR_ARGUMENT, "a sharded context has no loop %s", what);
}

static bool take_condition(Trace *trace, bk_array array) {
    Call call;
    rejoin(&call, trace);
    Node *condition = build_cast(&call, call_array(&call, array), BK_BOOL);
    if (condition && condition->count == 1)
        condition = build_reshape(&call, condition, &(bk_shape){0});
    else
        refuse_if_sharded(&call, "whose condition has several elements");
    trace->condition = retained(condition);
    return call_end(&call) == BK_OK;
}

static void check_result(Call *call, const Trace *trace, int i) {
    const Node *before = trace->state[i], *after = trace->results[i];
    if (i >= trace->count)
        call_check_rank(call, after->shape.rank + 1);
    else if (after->dtype != before->dtype || !shape_equal(&after->shape, &before->shape))
        call_fail(call, after->dtype != before->dtype ? BK_ERROR_TYPE : BK_ERROR_SHAPE,
                  "the body turns state %d from %s %s into %s %s", i, bk_dtype_name(before->dtype),
                  shape_text(&before->shape).text, bk_dtype_name(after->dtype),
                  shape_text(&after->shape).text);
}

static bool take_results(Trace *trace, const bk_array *arrays) {
    Call call;
    rejoin(&call, trace);
    for (int i = 0; i < trace->count + trace->outputs; i++) {
        if (i >= trace->count && !arrays[i].id)
            call_fail(&call, BK_ERROR_ARGUMENT,
                      "the body has not set output %d, which is state[%d]", i - trace->count, i);
        trace->results[i] = retained(call_array(&call, arrays[i]));
        if (trace->results[i])
            check_result(&call, trace, i);
    }
    bool stops_any = false;
    for (int i = 0; !call_failed(&call) && i < trace->count; i++)
        stops_any |= flag_covers(trace->condition, &trace->state[i]->shape);
    if (!call_failed(&call) && !stops_any)
        call_fail(&call, BK_ERROR_SHAPE,
                  "the condition should have one element, or broadcast to some of the state, but "
                  "its shape is %s",
                  shape_text(&trace->condition->shape).text);
    return call_end(&call) == BK_OK;
}

static bool trace_callbacks(Trace *trace, bk_loop_condition condition, bk_loop_body body,
                            void *user) {
    bk_array arrays[BK_MAX_LOOP_STATE] = {0};
    if (!hand_out_parameters(trace, arrays) || !take_condition(trace, condition(arrays, user)) ||
        !hand_out_parameters(trace, arrays))
        return false;
    body(arrays, user);
    return take_results(trace, arrays);
}

typedef struct {
    Trace *trace;
    Call *call;
    Builder builder;
    Node *seed;
    int64_t most;
} Job;

static bool run_job(Job *job, bool (*work)(void *state, bk_error *error)) {
    job->builder.graph = job->call->context->graph;
    bool done = arena_run(&job->builder.arena, work, job, &job->call->error);
    builder_clear(&job->builder);
    return done;
}

static bool check_key(void *state, bk_error *error) {
    Job *job = state;
    GraphFunction key = graph_function(&job->builder.arena, job->builder.graph, job->trace->count,
                                       job->trace->parameters, 1, &job->seed);
    return key.results.items[0] != SHARED_INPUT ||
           FAIL(error, BK_ERROR_ARGUMENT,
                "every trip of the bk_while would draw the same numbers; use bk_fold_in(key, "
                "counter) with a counter from the state, or draw them before the loop");
}

void call_check_key_changes(Call *call, Node *seed) {
    if (!call_failed(call) && call->context->trace)
        run_job(&(Job){.trace = call->context->trace, .call = call, .seed = seed}, check_key);
}

static int64_t next_rows(const Trace *trace) {
    if (trace->outputs == 0 || trace->outer)
        return INT64_MAX;
    if (trace->rows > 0)
        return min_i64(2 * trace->rows, MAX_TRIPS);
    size_t bytes = 1;
    for (int i = trace->count; i < trace->count + trace->outputs; i++)
        bytes += node_bytes(trace->results[i]);
    int64_t rows = FIRST_ROWS;
    while (rows > 1 && bytes > FIRST_RECORD_BYTES / (size_t)rows)
        rows /= 2;
    return rows;
}

static bool check_rows(Call *call, const Trace *trace, int64_t rows) {
    for (int i = trace->count; i < trace->count + trace->outputs; i++) {
        bk_shape shape = shape_stacked(&trace->results[i]->shape, rows);
        if (rows > INT32_MAX)
            call_fail(call, BK_ERROR_MEMORY,
                      "an inner loop's outputs would have too many rows; lower its limit on trips");
        call_check_shape(call, &shape);
    }
    return !call_failed(call);
}

/* What a sharded final has become is more use than the final. */
static Node *value_of(const Call *call, Node *final) {
    return call->context->distributor && final->kind == NODE_RESHAPE ? final->inputs[0] : final;
}

static void take_state(const Job *job, const WhileState *now) {
    Trace *trace = job->trace;
    Call *call = job->call;
    replace(call, &trace->flag, value_of(call, now->flag));
    replace(call, &trace->trips, now->trips);
    for (int i = 0; i < trace->count; i++)
        if (now->state[i] != trace->state[i])
            replace(call, &trace->state[i], value_of(call, now->state[i]));
    for (int i = trace->count; i < trace->count + trace->outputs; i++)
        replace(call, &trace->state[i],
                trace->state[i]
                    ? build_concatenate(call, 0, 2, (Node *[]){trace->state[i], now->state[i]})
                    : now->state[i]);
}

static bool make_chunk(void *state, bk_error *error) {
    Job *job = state;
    Trace *trace = job->trace;
    Context *context = job->call->context;
    Builder *builder = &job->builder;
    Callbacks callbacks = {trace->site,       trace->count,     trace->outputs,
                           trace->parameters, trace->condition, trace->results};
    WhileState now = {trace->flag, trace->trips,
                      arena_copy(&builder->arena, trace->state, sizeof trace->state)};
    if (!now.flag)
        while_begin(builder, &callbacks, &now);

    trace->rows = next_rows(trace);
    int64_t count = min_i64(job->most - trace->issued, trace->rows);
    bool spares_test =
        trace->issued + count == job->most && while_test_may_fail(builder, &callbacks);
    bool is_untested = spares_test && count == 1;
    count -= spares_test && !is_untested;
    if (!check_rows(job->call, trace, count))
        return false;
    Node *loop = while_chunk(builder, &callbacks, &now, count, !is_untested);
    trace->made = trace->issued += count;
    if (!trace->outer &&
        !(session_run_loop(context->session, loop, error) &&
          session_read(context->session, 1, &now.trips,
                       &(bk_destination){.data = &trace->made, .bytes = sizeof trace->made},
                       error)))
        return false;
    take_state(job, &now);
    return !call_failed(job->call);
}

static Node *rows_made(Call *call, const Trace *trace, int i) {
    if (trace->state[i])
        return build_slice_axis(call, trace->state[i], 0, BK_RANGE(0, trace->made));
    bk_shape shape = shape_stacked(&trace->results[i]->shape, trace->made);
    return build_full(call, trace->results[i]->dtype, &shape, TERM(0));
}

static int64_t iterate(Trace *trace, bk_array *state, int64_t most) {
    Call call;
    while (!trace->has_failed && trace->condition->count > 0 && trace->made == trace->issued &&
           trace->issued < most) {
        rejoin(&call, trace);
        if (!call_failed(&call))
            run_job(&(Job){.trace = trace, .call = &call, .most = most}, make_chunk);
        trace->has_failed = call_end(&call) != BK_OK;
    }
    if (trace->has_failed) {
        for (int i = 0; i < trace->count + trace->outputs; i++)
            state[i].id = trace->cx.id; /* poison */
        return 0;
    }
    rejoin(&call, trace);
    Node *results[BK_MAX_LOOP_STATE];
    if (trace->outer)
        trace->made = most;
    for (int i = 0; !call_failed(&call) && i < trace->count + trace->outputs; i++)
        results[i] = i < trace->count ? trace->state[i] : rows_made(&call, trace, i);
    if (call_finish_many(&call, trace->count + trace->outputs, results, state) != BK_OK)
        return 0;
    return trace->outer ? -1 : trace->made;
}

static void release_nodes(const Trace *trace, Graph *graph) {
    for (int i = 0; i < trace->count + trace->outputs; i++) {
        node_release(graph, trace->state[i]);
        node_release(graph, trace->parameters[i]);
        node_release(graph, trace->results[i]);
    }
    node_release(graph, trace->condition);
    node_release(graph, trace->flag);
    node_release(graph, trace->trips);
}

static void check_arguments(Call *call, bool has_callbacks, int count, int outputs, int64_t most) {
    if (count < 1 || count > BK_MAX_LOOP_STATE)
        call_fail(call, BK_ERROR_ARGUMENT, "a loop has from 1 to %d arrays of state, not %d",
                  BK_MAX_LOOP_STATE, count);
    else if (outputs < 0 || outputs > BK_MAX_LOOP_STATE - count)
        call_fail(call, BK_ERROR_ARGUMENT, "this loop has room for 0 to %d outputs, not %d",
                  BK_MAX_LOOP_STATE - count, outputs);
    if (!has_callbacks)
        call_fail(call, BK_ERROR_ARGUMENT, "the condition or the body is NULL");
    if (most < 0)
        call_fail(call, BK_ERROR_ARGUMENT, "the limit on trips is negative");
    const Trace *outer = call_failed(call) ? NULL : call->context->trace;
    /* The last level is for a plain loop in the innermost. */
    if (outer && outer->depth + 1 == LOOP_LEVELS)
        call_fail(call, BK_ERROR_ARGUMENT, "loops nest at most %d deep", LOOP_LEVELS - 1);
    if (outer)
        refuse_if_sharded(call, "within another");
    if (outputs > 0)
        refuse_if_sharded(call, "that records outputs");
}

static void set_trace(Context *context, Trace *trace) {
    context->trace = trace;
    session_set_tracing(context->session, trace != NULL);
}

int64_t bk_while_recording_at(const char *site, bk_loop_condition condition, bk_loop_body body,
                              void *user, int count, int outputs, bk_array *state, int64_t most) {
    Call call;
    call_begin(&call, site, "while");
    Node **nodes = call_arrays(&call, count, state);
    check_arguments(&call, condition && body, count, outputs, most);
    if (call_failed(&call) || !condition || !body) {
        bool has_outputs = count > 0 && outputs > 0 && outputs <= BK_MAX_LOOP_STATE - count;
        call_finish_many(&call, !state ? 0 : has_outputs ? count + outputs : count, nodes, state);
        return 0;
    }

    Context *context = call.context;
    Trace trace = {.site = site,
                   .cx = {context->id},
                   .outer = context->trace,
                   .depth = context->trace ? context->trace->depth + 1 : 1,
                   .count = count,
                   .outputs = outputs};
    context->running_loops++;
    trace.has_failed = begin(&trace, &call, nodes) != BK_OK;
    if (!trace.has_failed) {
        set_trace(context, &trace);
        bk_scope scope = bk_enter(trace.cx);
        trace.has_failed = !trace_callbacks(&trace, condition, body, user);
        if (context_find(trace.cx.id)) {
            set_trace(context, trace.outer);
            bk_discard(scope);
        }
    }
    int64_t trips = iterate(&trace, state, most);
    /* If a callback or a handler has closed the context, the nodes have gone with it. */
    if (context_find(trace.cx.id)) {
        release_nodes(&trace, context->graph);
        context->running_loops--;
    }
    return trips;
}

int64_t bk_while_at(const char *site, bk_loop_condition condition, bk_loop_body body, void *user,
                    int count, bk_array *state, int64_t most) {
    return bk_while_recording_at(site, condition, body, user, count, 0, state, most);
}
