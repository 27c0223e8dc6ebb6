/* What stands behind a bk_context, and the table that finds it from any of its handles. */
#pragma once

#include <stdatomic.h>

#include "api/assignments.h"
#include "api/handles.h"
#include "api/kernels/catalogue.h"
#include "runtime/session.h"

typedef struct Trace Trace;

typedef struct Context {
    uint64_t id;
    Session *session;
    Graph *graph;
    Tape *tape;
    Distributor *distributor; /* NULL unless arrays may be sharded */
    Handles handles;
    Assignments assignments;
    Trace *trace;                 /* the innermost bk_while whose callbacks are running, or NULL */
    int running_loops;            /* calls of bk_while that have not returned */
    struct Environment *formulas; /* NULL until the first */
    Catalogue kernels;

    /* References that the calls in progress own. */
    Node **temporaries;
    int temporary_count, temporary_capacity;

    bool has_device;
    /* An error from bk_open waits for the program to choose a handler. */
    bool owes_report;
    bk_error_handler handler;
    void *handler_data;
    bk_error error;
} Context;

/* Contexts are numbered in turn, skipping those whose place in the table is taken. */
enum { CONTEXT_PLACES = 1 << 16 };

typedef struct {
    _Atomic(uint64_t) id; /* compared first, so that a stale handle never touches a context */
    _Atomic(Context *) context;
} ContextPlace;

extern ContextPlace context_places[CONTEXT_PLACES];

static inline ContextPlace *context_place(uint64_t id) {
    return &context_places[(id >> (64 - CONTEXT_BITS)) % CONTEXT_PLACES];
}

/* The open context of a context, scope or array id, or NULL. */
static inline Context *context_find(uint64_t id) {
    ContextPlace *place = context_place(id);
    if (!id_context(id) || atomic_load_explicit(&place->id, memory_order_acquire) != id_context(id))
        return NULL;
    return atomic_load_explicit(&place->context, memory_order_relaxed);
}

/* The default handler, which also gets the errors that belong to no context. */
void default_error_handler(const bk_error *error, void *unused);
