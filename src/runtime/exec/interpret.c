#include "runtime/exec/interpret.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "ref/blocks/blocks.h"
#include "ref/loops.h"
#include "ref/ref.h"
#include "runtime/profiling/spans.h"

/* A temporary that the program can still name is kept if it is no larger. */
enum { SPARE_BYTES = 1 << 20 };

/* Memory that kernels would not need is dear, and not only in time. */
static const double SECONDS_PER_STORED_BYTE = 0.1e-9, SECONDS_PER_EXTRA_BYTE = 1e-9;

const void *host_elements(Node *node, bk_error *error) {
    if (node->kind == NODE_CONSTANT)
        return &node->bits;
    if (node->kind == NODE_DATA)
        return buffer_bring(node->buffer, device_interpreter(), error);
    *error = node_failure(node);
    return NULL;
}

bool fail_gather(Session *session, Node *gather, bk_error *error) {
    const char *site = gather->site;
    if (gather->view->complaint)
        error_set(error, BK_ERROR_INDEX, "%s%s%s", site ? site : "", site ? ": " : "",
                  gather->view->complaint);
    else
        error_set(error, BK_ERROR_INDEX, "an index%s%s is out of range for an array of shape %s",
                  site ? " used at " : "", site ? site : "",
                  shape_text(&gather->inputs[0]->shape).text);
    if (!gather->open_loops)
        node_become_failed(&session->graph, gather, error);
    return false;
}

static void count_launch(Session *session) {
    session->uses[device_interpreter()->number].launches++;
    session->stats.launches++;
}

static bool is_scalar_operation(const Node *node) {
    return node->shape.rank == 0 && node_is_pointwise(node);
}

bool interpret_scalar(Session *session, Node *node, bk_error *error) {
    const void *inputs[MAX_ARITY];
    for (int i = 0; i < node->input_count; i++) {
        inputs[i] = host_elements(node->inputs[i], error);
        if (!inputs[i])
            return false;
    }
    uint64_t bits = 0;
    if (!ref_compute(node, inputs, &bits, error))
        return false;
    node_become_constant(&session->graph, node, bits);
    return true;
}

typedef struct {
    Session *session;
    const Subgraph *subgraph;
    const Plan *plan; /* or NULL */
    const Step *step; /* one of its steps, or NULL for all */
    Arena arena;
    Node **nodes;
    const void **elements;
    bool *is_result, *is_stored;
    Buffer **buffers; /* that no node has taken over */
    double seconds;
} Job;

static void make_room(Job *job) {
    int count = job->subgraph->entries.count;
    job->nodes = ARENA_NEW(&job->arena, Node *, count);
    job->elements = ARENA_NEW(&job->arena, const void *, count);
}

static Node *node_at(const Job *job, int number) {
    return job->subgraph->entries.items[number].node;
}

/* A kernel leaves its scalars in memory, and later plans depend on that. */
static bool makes_constants(const Job *job) {
    return !job->plan;
}

static void become_constant(const Job *job, Node *node) {
    uint64_t bits = 0;
    memcpy(&bits, job->elements[node->number], node_bytes(node));
    node_become_constant(&job->session->graph, node, bits);
}

static bool commit_final(const Job *job, Node *final, bk_error *error) {
    if (final->shape.rank == 0 && makes_constants(job)) {
        become_constant(job, final);
        return true;
    }
    Buffer *buffer = buffer_from(&job->session->store, job->elements[final->number],
                                 node_bytes(final), device_interpreter(), error);
    if (buffer)
        node_become_data(&job->session->graph, final, buffer);
    return buffer != NULL;
}

static bool interpret_loop(void *state, bk_error *error) {
    Job *job = state;
    const Subgraph *subgraph = job->subgraph;
    int count = subgraph->entries.count, first_final = subgraph->loop->number + 1;
    make_room(job);
    for (int n = 0; n < count; n++) {
        Node *node = job->nodes[n] = node_at(job, n);
        if (!node_is_pending(node) && !(job->elements[n] = host_elements(node, error)))
            return false;
    }
    if (!ref_interpret(&(Interpretation){&job->arena, job->nodes, job->elements, count,
                                         .is_by_blocks = !subgraph->is_scalar},
                       error))
        return false;
    if (!subgraph->is_scalar)
        count_launch(job->session);
    for (int n = first_final; n < count; n++)
        if (!commit_final(job, job->nodes[n], error))
            return false;
    return true;
}

static void want_outputs(Job *job, const Step *step) {
    for (int i = 0; i < step->outputs.count; i++)
        job->is_result[step->outputs.items[i].node] = true;
}

static void list_subgraph(Job *job) {
    for (int s = 0; job->plan && s < job->plan->steps.count; s++)
        want_outputs(job, &job->plan->steps.items[s]);
    for (int n = 0; n < job->subgraph->entries.count; n++) {
        const SubgraphEntry *entry = &job->subgraph->entries.items[n];
        Node *node = entry->node;
        job->nodes[n] = node_is_pending(node) ? node : NULL;
        job->is_result[n] |=
            entry->is_root || (!job->plan && entry->outlives &&
                               (node_bytes(node) <= SPARE_BYTES || node_checks_indices(node)));
    }
}

/* Earlier steps may have freed nodes, so these are found from its outputs. */
static void list_step(Job *job) {
    bool *is_given = ARENA_NEW(&job->arena, bool, job->subgraph->entries.count);
    for (int i = 0; i < job->step->inputs.count; i++)
        is_given[job->step->inputs.items[i].node] = true;
    want_outputs(job, job->step);
    for (int n = job->subgraph->entries.count - 1; n >= 0; n--) {
        if (job->is_result[n])
            job->nodes[n] = node_at(job, n);
        for (int k = 0; job->nodes[n] && k < job->nodes[n]->input_count; k++) {
            Node *input = job->nodes[n]->inputs[k];
            if (node_is_pending(input) && !is_given[input->number])
                job->nodes[input->number] = input;
        }
    }
}

static Blocks divide(Job *job) {
    int count = job->subgraph->entries.count;
    make_room(job);
    job->is_result = ARENA_NEW(&job->arena, bool, count);
    (job->step ? list_step : list_subgraph)(job);
    job->is_stored = arena_copy(&job->arena, job->is_result, (size_t)count * sizeof(bool));
    Blocks blocks = blocks_new(&job->arena, count, job->nodes, job->elements);
    blocks_divide(&blocks, job->is_stored);
    return blocks;
}

static bool find_memory(Job *job, const Node *node, bk_error *error) {
    for (int k = 0; k < node->input_count; k++) {
        Node *input = node->inputs[k];
        if (!node_is_pending(input) &&
            !(job->elements[input->number] = host_elements(input, error)))
            return false;
    }
    int n = node->number;
    if (!job->is_stored[n])
        return true;
    if (is_scalar_operation(node) && makes_constants(job)) {
        job->elements[n] = ARENA_NEW(&job->arena, uint64_t, 1);
        return true;
    }
    job->buffers[n] =
        buffer_new(&job->session->store, node_bytes(node), device_interpreter(), error);
    if (job->buffers[n])
        job->elements[n] = job->buffers[n]->host->memory;
    return job->buffers[n] != NULL;
}

/* This can free only nodes before it. */
static void commit(Job *job, int n) {
    Node *node = job->nodes[n];
    node->was_inlined = true;
    if (!is_scalar_operation(node))
        count_launch(job->session);
    /* A later step's kernel may compute it again, from inputs that it must therefore keep. */
    if (job->step && !job->is_result[n])
        return;
    if (job->buffers[n])
        node_become_data(&job->session->graph, node, job->buffers[n]);
    else if (job->is_stored[n])
        become_constant(job, node);
    job->buffers[n] = NULL;
}

static bool run_pass(Job *job, Blocks *blocks, const Pass *pass, bk_error *error) {
    const IntList *members = &pass->members;
    for (int i = 0; i < members->count; i++)
        if (!find_memory(job, job->nodes[members->items[i]], error))
            return false;
    const Node *last = job->nodes[members->items[members->count - 1]];
    Span span =
        is_scalar_operation(last) ? (Span){0} : span_begin(device_interpreter(), SPAN_ON_HOST);
    bool is_computed = blocks_run(blocks, pass, error);
    if (span.device)
        span_interpreted(&span, last);
    if (!is_computed)
        return blocks->culprit &&
               fail_gather(job->session, job->nodes[blocks->culprit->number], error);
    for (int i = 0; i < members->count; i++)
        commit(job, members->items[i]);
    return true;
}

static bool interpret_passes(void *state, bk_error *error) {
    Job *job = state;
    job->buffers = ARENA_NEW(&job->arena, Buffer *, job->subgraph->entries.count);
    Blocks blocks = divide(job);
    for (int i = 0; i < blocks.passes.count; i++)
        if (!run_pass(job, &blocks, &blocks.passes.items[i], error))
            return false;
    return true;
}

/* Computing a node can free only those before it. */
static bool interpret_scalars(Session *session, const Subgraph *subgraph, bk_error *error) {
    for (int i = 0; i < subgraph->entries.count; i++) {
        Node *node = subgraph->entries.items[i].node;
        if (node_is_pending(node) && !interpret_scalar(session, node, error))
            return false;
    }
    return true;
}

static bool run_job(Job job, bk_error *error) {
    int count = job.subgraph->entries.count;
    bool done =
        arena_run(&job.arena, job.subgraph->loop ? interpret_loop : interpret_passes, &job, error);
    for (int n = 0; job.buffers && n < count; n++)
        buffer_release(job.buffers[n]);
    arena_free(&job.arena);
    return done;
}

bool interpret_subgraph(Session *session, const Subgraph *subgraph, const Plan *plan,
                        bk_error *error) {
    if (subgraph->is_scalar && !subgraph->loop && !plan)
        return interpret_scalars(session, subgraph, error);
    return run_job((Job){session, subgraph, .plan = plan}, error);
}

bool interpret_step(Session *session, const Subgraph *subgraph, const Plan *plan, const Step *step,
                    bk_error *error) {
    return run_job((Job){session, subgraph, plan, .step = step}, error);
}

/* A loop is costed for all the trips that it may make. What it stores lasts until its end. */
static bool cost_loop(void *state, bk_error *error) {
    (void)error;
    Job *job = state;
    bool *is_read_whole = ARENA_NEW(&job->arena, bool, job->subgraph->entries.count);
    double trips[LOOP_LEVELS] = {0};
    for (int n = job->subgraph->entries.count - 1; n >= 0; n--) {
        const Node *node = node_at(job, n);
        if (node_is_opaque(node))
            return false;
        for (int k = 0; k < node->input_count; k++)
            is_read_whole[node->inputs[k]->number] |= !node_is_pointwise(node);
        if (node->kind == NODE_LOOP) {
            bool is_known = node->inputs[LOOP_COUNT]->kind == NODE_CONSTANT;
            trips[node->attributes.loop.level] =
                (double)(is_known ? min_i64(loop_count(node), MAX_TRIPS) : MAX_TRIPS);
        } else if (node_is_pending(node)) {
            bool is_stored = is_read_whole[n] || !node->open_loops || !node_goes_by_blocks(node);
            double times = 1, bytes = is_stored ? (double)node_bytes(node) : 0;
            for (int level = 0; level < LOOP_LEVELS; level++)
                times *= node->open_loops >> level & 1 ? trips[level] : 1;
            job->seconds += times * (blocks_seconds(node) + bytes * SECONDS_PER_STORED_BYTE) +
                            bytes * SECONDS_PER_EXTRA_BYTE;
        }
    }
    return true;
}

static bool cost_passes(void *state, bk_error *error) {
    (void)error;
    Job *job = state;
    divide(job);
    for (int n = 0; n < job->subgraph->entries.count; n++) {
        const Node *node = job->nodes[n];
        if (!node)
            continue;
        bool is_extra = node_is_expansion(node) && !job->is_result[n];
        double per_byte = is_extra ? SECONDS_PER_EXTRA_BYTE : SECONDS_PER_STORED_BYTE;
        job->seconds +=
            blocks_seconds(node) + (job->is_stored[n] ? per_byte * (double)node_bytes(node) : 0);
    }
    return true;
}

double interpreter_seconds(const Subgraph *subgraph, const Plan *plan, const Step *step) {
    Job job = {.subgraph = subgraph, .plan = plan, .step = step};
    bool is_known =
        arena_run(&job.arena, subgraph->loop ? cost_loop : cost_passes, &job, &(bk_error){0});
    arena_free(&job.arena);
    return is_known ? job.seconds : HUGE_VAL;
}
