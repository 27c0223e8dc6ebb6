/* Computes nodes that are not whole: lowers them, puts the local graph in their place, runs it. */
#include <stdlib.h>

#include "runtime/exec/evaluate.h"
#include "shard/lowering.h"

typedef struct {
    Lowering lowering;
    Session *session;
    Graph *graph;
    Node **roots; /* the wanted nodes, then those that were kept */
    int wanted_count, root_count;
    bool for_reading, flush;
} Evaluation;

static void add_store(Lowering *lowering, Node *node, int round) {
    if (round < lowering->rounds)
        LIST_PUSH(&lowering->arena, lowering->tasks,
                  (Task){TASK_STORE, .round = round, .node = node});
}

/* A later round would compute again what an earlier one has computed in passing. */
static bool repays_storing(const Note *note) {
    const Node *node = note->node;
    bool is_costly = node->kind == NODE_REDUCE || node->kind == NODE_SPARSE_ROWS;
    return node->spread == SPREAD_SHARDED && node->kind != NODE_SHARD && note->uses > 0 &&
           (note->is_root || (is_costly && node->references > 1));
}

/* Changes nothing in the graph, so it may run out of memory at any point. */
static bool plan_rounds(void *state, bk_error *error) {
    Evaluation *job = state;
    Lowering *lowering = &job->lowering;
    Arena *arena = &lowering->arena;
    lower_graph(lowering, job->root_count, job->roots, job->wanted_count);
    if (call_failed(&lowering->call)) {
        *error = lowering->call.error;
        return false;
    }

    for (int i = job->wanted_count; i < job->root_count; i++)
        if (job->roots[i]->spread == SPREAD_WHOLE)
            add_store(lowering, job->roots[i], 0);
    for (int i = 0; i < lowering->notes.count; i++)
        if (repays_storing(&lowering->notes.items[i]))
            add_store(lowering, lowering->notes.items[i].local, lowering->notes.items[i].stage);
    lowering->room.nodes = ARENA_NEW(arena, Node *, lowering->tasks.count);
    lowering->room.destinations = ARENA_NEW(arena, bk_destination, lowering->tasks.count);
    lowering->room.messages = ARENA_NEW(arena, bk_message, lowering->tasks.count);
    return true;
}

/* Each node that outlives the evaluation comes to stand for its local form. Users go first, since
 * most nodes die with them. Only the notes of roots are left, each with a reference. */
static void substitute(Evaluation *job) {
    Lowering *lowering = &job->lowering;
    for (int i = 0; i < lowering->tasks.count; i++)
        if (lowering->tasks.items[i].node)
            node_retain(lowering->tasks.items[i].node);
    for (int i = 0; i < lowering->notes.count; i++)
        node_retain(lowering->notes.items[i].node);
    for (int i = lowering->notes.count - 1; i >= 0; i--) {
        Note *note = &lowering->notes.items[i];
        Node *node = note->node;
        if (!note->views && node->references > 1 && node->kind != NODE_SHARD &&
            node->kind != NODE_KERNEL) {
            bool is_sharded = node->spread == SPREAD_SHARDED;
            node_become_wrapper(job->graph, node, is_sharded ? NODE_SHARD : NODE_RESHAPE,
                                note->local);
            node->spread = is_sharded ? SPREAD_SHARDED : SPREAD_WHOLE;
        }
        if (!note->is_root)
            node_release(job->graph, node);
    }
}

/* A kept piece that no round needed stays kept, as work to do while the next messages travel. */
static bool may_defer(const Evaluation *job, const Note *note) {
    return !job->flush && job->lowering.rounds > 0 && !note->is_wanted &&
           note->node->kind == NODE_SHARD;
}

/* Reuses the list of roots. */
static bool compute_roots(Evaluation *job, int whole_count, bk_error *error) {
    const Lowering *lowering = &job->lowering;
    int count = whole_count;
    for (int i = 0; i < lowering->notes.count; i++) {
        const Note *note = &lowering->notes.items[i];
        if (note->is_root && !may_defer(job, note))
            job->roots[count++] = note->local;
    }
    return evaluate(job->session, count, job->roots, job->for_reading, error);
}

static void release_roots(const Evaluation *job, bool are_computed) {
    for (int i = 0; i < job->lowering.notes.count; i++) {
        const Note *note = &job->lowering.notes.items[i];
        if (!note->is_root)
            continue;
        unwrap(job->graph, note->node);
        if (are_computed && note->node->kind == NODE_SHARD && node_is_pending(note->local))
            graph_keep(job->graph, note->local); /* in the place of its root */
        node_release(job->graph, note->node);
    }
}

/* Puts former kept nodes back. The list still has room for them. */
static void keep_again(const Evaluation *job, bool wholes, bool others) {
    for (int i = job->wanted_count; i < job->root_count; i++)
        if (job->roots[i] && (job->roots[i]->spread == SPREAD_WHOLE ? wholes : others))
            graph_keep(job->graph, job->roots[i]);
}

static int move_whole_wanted_first(const Evaluation *job) {
    int count = 0;
    for (int i = 0; i < job->wanted_count; i++)
        if (job->roots[i]->spread == SPREAD_WHOLE)
            job->roots[count++] = job->roots[i];
    return count;
}

static bool evaluate_together(Evaluation *job, bk_error *error) {
    Lowering *lowering = &job->lowering;
    call_begin(&lowering->call, NULL, NULL);
    call_bind(&lowering->call, lowering->sharding->context->id, "context");
    bool is_planned = arena_run(&lowering->arena, plan_rounds, job, error);
    keep_again(job, !is_planned || lowering->rounds == 0, !is_planned);
    int whole_count = move_whole_wanted_first(job);
    if (is_planned)
        substitute(job);
    lowering->call.error.status = BK_OK; /* It is for the call that asked to report. */
    call_end(&lowering->call);

    bool done = is_planned && run_rounds(lowering, error) && compute_roots(job, whole_count, error);
    if (is_planned)
        release_roots(job, done);
    arena_free(&lowering->arena);
    lowering->sharding->distributor.backlog = 0;
    return done;
}

/* A rank may do this when the others do not, so it must leave alone all that is not whole. */
static bool evaluate_alone(const Evaluation *job, bk_error *error) {
    keep_again(job, true, false);
    for (int i = job->wanted_count; i < job->root_count; i++)
        if (job->roots[i] && job->roots[i]->spread == SPREAD_WHOLE)
            job->roots[i] = NULL; /* which computing may free */
    bool done = evaluate(job->session, job->wanted_count, job->roots, job->for_reading, error);
    keep_again(job, false, true);
    return done;
}

static bool take_roots(Evaluation *job, Node *const *wanted) {
    Graph *graph = job->graph;
    job->roots =
        (Node **)calloc((size_t)job->wanted_count + (size_t)graph->kept_count + 1, sizeof(Node *));
    if (!job->roots)
        return false;
    for (; job->root_count < job->wanted_count; job->root_count++)
        job->roots[job->root_count] = wanted[job->root_count];
    for (int i = 0; i < graph->kept_count; i++) {
        if (!graph->kept[i])
            continue;
        graph->kept[i]->kept_at = 0;
        job->roots[job->root_count++] = graph->kept[i];
    }
    graph->kept_count = 0;
    return true;
}

static bool all_are_whole(int count, Node *const *nodes) {
    for (int i = 0; i < count; i++)
        if (nodes[i] && nodes[i]->spread != SPREAD_WHOLE)
            return false;
    return true;
}

bool evaluate_sharded(Distributor *self, int count, Node *const *wanted, bool for_reading,
                      bool flush, bk_error *error) {
    Context *context = ((Sharding *)self)->context;
    for (int i = 0; for_reading && i < count; i++)
        if (wanted[i]->spread == SPREAD_SHARDED)
            return FAIL(error, BK_ERROR_ARGUMENT, "%s", REFUSAL("reading"));
    if (flush && all_are_whole(context->graph->kept_count, context->graph->kept))
        return true;
    Evaluation job = {.lowering.sharding = (Sharding *)self,
                      .session = context->session,
                      .graph = context->graph,
                      .wanted_count = count,
                      .for_reading = for_reading,
                      .flush = flush};
    if (!take_roots(&job, wanted))
        return FAIL_NO_MEMORY(error);
    self->is_working = true;
    bool done = flush || !all_are_whole(count, wanted) ? evaluate_together(&job, error)
                                                       : evaluate_alone(&job, error);
    self->is_working = false;
    free((void *)job.roots);
    return done;
}
