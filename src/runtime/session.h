/* The runtime as the API sees it: one context's graph, and the means to compute it. */
#pragma once

#include "graph/graph.h"
#include "os/settings.h"
#include "runtime/distributor.h"

#include "beck/array.h"
#include "beck/context.h"
#include "transform/tape.h"

typedef struct Session Session;

/* NULL only if memory ran out. No device is touched until session_configure. */
Session *session_new(void);
/* Every node must have been released. */
void session_free(Session *session);
Graph *session_graph(Session *session);
const Settings *session_settings(const Session *session);
/* Fails, changing nothing, if the settings name a device that cannot be used. */
bool session_configure(Session *session, const Settings *settings, bk_error *error);

/* A data node that takes over one reference to `buffer`, which is NULL after an error. */
Node *session_data_of(Session *session, bk_dtype dtype, const bk_shape *shape, Buffer *buffer,
                      bk_error *error);
void session_distribute(Session *session, Distributor *distributor);

/* A data node whose elements the caller writes at `*elements` before using it. */
Node *session_new_data(Session *session, bk_dtype dtype, const bk_shape *shape, void **elements,
                       bk_error *error);
/* A data node with a copy of these elements. */
Node *session_import(Session *session, bk_dtype dtype, const bk_shape *shape, const void *elements,
                     bk_error *error);
/* A node of this session with the memory of another session's data or constant. */
Node *session_share(Session *session, const Node *node, bk_error *error);
/* A data node with the elements of another, in a new shape and without a copy. */
Node *session_alias_data(Session *session, Node *data, const bk_shape *shape, bk_error *error);

/* Each call with one result passes that through this, before it gets a handle. */
Tape *session_tape(Session *session);
/* Call with each result that the tape recalls. */
void session_recalled(Session *session, const Node *node);
/* Call with each other operation's result, once it has its handle: a graph too large is computed.
 */
bool session_recorded(Session *session, Node *node, bk_error *error);

typedef struct {
    const char *site;
    int count;
    Node **kept;
    /* Moves all handles from kept[i] to an equal node, which the session then puts in its place. */
    void (*rebind)(void *state, int i, Node *node);
    void *state;
} Iteration;

/* An iteration of this many nodes has a plan to itself. */
enum { LONG_ITERATION = 256 };

/* Call before ending an iteration, if the one before went unmarked and ended with these nodes.
 * A loop may then begin with it. */
void session_missed_iteration(Session *session, int count, Node **kept);
/* Call after bk_keep has released its handles. */
bool session_end_iteration(Session *session, const Iteration *iteration, bk_error *error);
/* Call after closing a scope. */
void session_released(Session *session);

/* Starts computing the nodes, and every kept one. */
bool session_submit(Session *session, int count, Node *const *nodes, bk_error *error);
/* The same, then waits for these nodes. Their elements stay at `elements[i]` until the next call
 * into the session or the graph. */
bool session_fetch(Session *session, int count, Node *const *nodes, const void **elements,
                   bk_error *error);
/* The same, but copies the elements to destinations of their size. */
bool session_read(Session *session, int count, Node *const *nodes,
                  const bk_destination *destinations, bk_error *error);
/* Computes every kept node and waits for all that the session has started. */
bool session_sync(Session *session, bk_error *error);

/* Behind bk_explain. NULL after an error. */
const char *session_explain(Session *session, int count, Node *const *nodes, bool as_graphviz,
                            bk_error *error);

/* While callbacks are traced, nothing is computed unasked, and asking is an error. */
void session_set_tracing(Session *session, bool is_tracing);
bool session_is_tracing(const Session *session);
/* Gives each of a loop's finals its value. One that is sharded becomes a NODE_RESHAPE of that. */
bool session_run_loop(Session *session, Node *loop, bk_error *error);

/* Sends work to `device`, which may be "auto", until the scope at `depth` closes. */
bool session_pin(Session *session, int depth, const char *device, bk_error *error);
/* Whether a scope at this depth or a greater one is pinned. */
bool session_is_pinned(const Session *session, int depth);
void session_unpin(Session *session, int depth);

/* Behind bk_location and bk_is_on. */
const char *session_location(const Node *node);
bool session_is_on(const Node *node, const char *device);

void session_stats(const Session *session, bk_stats *stats);
uint64_t session_live_bytes(const Session *session);
uint64_t session_launches_on(const Session *session, const char *device);
