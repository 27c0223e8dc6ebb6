/* Carries out the rounds of a lowered graph. */
#include "ref/ref.h"
#include "runtime/exec/interpret.h"
#include "shard/lowering.h"

typedef struct {
    Lowering *lowering;
    Session *session;
    int number;
    bk_error *error;
} Round;

/* Moves `task`, which starts as NULL, to the round's next of a kind. */
static bool next_task(const Round *round, TaskKind kind, Task **task) {
    Task *tasks = round->lowering->tasks.items;
    for (int i = *task ? (int)(*task - tasks) + 1 : 0; i < round->lowering->tasks.count; i++) {
        *task = &tasks[i];
        if (tasks[i].kind == kind && tasks[i].round == round->number)
            return true;
    }
    return false;
}

static void finish_task(Lowering *lowering, Task *task) {
    node_release(lowering->sharding->context->graph, task->node);
    task->node = NULL;
}

/* They join whatever is computed next. */
static bool keep_stores(const Round *round) {
    bool is_kept = true;
    for (Task *task = NULL; next_task(round, TASK_STORE, &task);) {
        if (node_is_pending(task->node))
            is_kept &= graph_keep(session_graph(round->session), task->node);
        finish_task(round->lowering, task);
    }
    return is_kept || FAIL_NO_MEMORY(round->error);
}

static bool read_outgoing(const Round *round) {
    Lowering *lowering = round->lowering;
    int count = 0;
    for (Task *task = NULL; next_task(round, TASK_READ, &task);) {
        lowering->room.nodes[count] = task->node;
        lowering->room.destinations[count++] = task->destination;
    }
    bool done = session_read(round->session, count, lowering->room.nodes,
                             lowering->room.destinations, round->error);
    for (Task *task = NULL; next_task(round, TASK_READ, &task);)
        finish_task(lowering, task);
    return done;
}

void unwrap(Graph *graph, Node *node) {
    if (node->kind != NODE_RESHAPE)
        return;
    Node *source = node->inputs[0];
    if (source->kind == NODE_CONSTANT && node->shape.rank == 0) {
        node_become_constant(graph, node, source->bits);
    } else if (source->kind == NODE_DATA) {
        source->buffer->references++;
        node_become_data(graph, node, source->buffer);
    }
}

/* A total is not worth a launch, and as a constant it reaches kernels without a copy. */
static bool settle(const Round *round, Node *node) {
    if (node->kind != NODE_REDUCE || node->shape.rank > 0)
        return session_submit(round->session, 1, &node, round->error);
    const void *terms = host_elements(node->inputs[0], round->error);
    uint64_t bits = 0;
    if (!terms || !ref_compute(node, &terms, &bits, round->error))
        return false;
    node_become_constant(session_graph(round->session), node, bits);
    return true;
}

/* Whatever goes wrong here, the other ranks get all that they are waiting for. */
static bool communicate(const Round *round, int message_count) {
    Agreement *agreement = &round->lowering->sharding->agreement;
    bk_message *messages = round->lowering->room.messages;
    bool done = messages_start(agreement, message_count, messages, round->error);
    done = done && (message_count == 0 ||
                    (keep_stores(round) && session_submit(round->session, 0, NULL, round->error)));
    done &= messages_finish(agreement, message_count, messages, round->error);
    for (Task *task = NULL; next_task(round, TASK_GATHER, &task);)
        done &= gathering_run(agreement, &task->gathering, round->error);
    return done;
}

static bool run_round(const Round *round) {
    Lowering *lowering = round->lowering;
    int message_count = 0;
    for (Task *task = NULL; next_task(round, TASK_MESSAGE, &task);)
        lowering->room.messages[message_count++] = task->message;
    if ((message_count == 0 && !keep_stores(round)) || !read_outgoing(round) ||
        !agreement_reach(&lowering->sharding->agreement, round->error) ||
        !communicate(round, message_count))
        return false;
    for (Task *task = NULL; next_task(round, TASK_AWAIT, &task);)
        finish_task(lowering, task);
    for (Task *task = NULL; next_task(round, TASK_UNWRAP, &task);) {
        unwrap(session_graph(round->session), task->node);
        finish_task(lowering, task);
    }
    for (Task *task = NULL; next_task(round, TASK_SETTLE, &task);) {
        if (!settle(round, task->node))
            return false;
        finish_task(lowering, task);
    }
    return true;
}

bool run_rounds(Lowering *lowering, bk_error *error) {
    Context *context = lowering->sharding->context;
    Round round = {lowering, context->session, 0, error};
    while (round.number < lowering->rounds && run_round(&round))
        round.number++;
    /* What never arrived spoils the arrays that were to be made from it. */
    for (int i = 0; i < lowering->tasks.count; i++) {
        Task *task = &lowering->tasks.items[i];
        if (task->kind == TASK_AWAIT && task->node)
            node_become_failed(context->graph, task->node, error);
        finish_task(lowering, task);
    }
    return round.number == lowering->rounds;
}
