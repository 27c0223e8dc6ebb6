#include "runtime/exec/calls.h"

#include <stdlib.h>

#include "runtime/exec/user_kernels.h"
#include "runtime/loops/run.h"

/* With a reference to each. Returns how many. */
static int set_kept_aside(Graph *graph, Node **aside) {
    int count = 0;
    for (int i = 0; i < graph->kept_count; i++) {
        if (graph->kept[i]) {
            graph->kept[i]->kept_at = 0;
            aside[count++] = node_retain(graph->kept[i]);
        }
    }
    graph->kept_count = 0;
    return count;
}

static bool keep_again(Graph *graph, int count, Node *const *aside) {
    bool is_whole = true;
    for (int i = 0; i < count; i++) {
        is_whole &= !node_is_pending(aside[i]) || graph_keep(graph, aside[i]);
        node_release(graph, aside[i]);
    }
    return is_whole;
}

/* Inputs come first, so running one call frees none that is later in the list. */
bool run_calls(Session *session, const Subgraph *subgraph, bk_error *error) {
    Graph *graph = &session->graph;
    size_t room = (size_t)subgraph->entries.count + (size_t)graph->kept_count;
    Node **calls = (Node **)calloc(room, sizeof(Node *));
    if (!calls)
        return FAIL_NO_MEMORY(error);
    int count = 0;
    for (int i = 0; i < subgraph->entries.count; i++)
        if (node_is_call(subgraph->entries.items[i].node))
            calls[count++] = subgraph->entries.items[i].node;

    int aside = set_kept_aside(graph, calls + count);
    bool done = true;
    for (int i = 0; done && i < count; i++)
        done = (calls[i]->kind == NODE_LOOP ? run_loop : run_user_kernel)(session, calls[i], error);
    if (!keep_again(graph, aside, calls + count) && done)
        done = FAIL_NO_MEMORY(error);
    free((void *)calls);
    return done;
}

bool compute_loop(Session *session, const Node *loop, bk_error *error) {
    const Subgraph *subgraph = session_trace_loop(session, loop, error);
    return subgraph && run_calls(session, subgraph, error);
}
