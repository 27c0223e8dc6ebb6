/* A piece of graph that can be recorded again over other inputs. */
#pragma once

#include "base/arena.h"
#include "graph/graph.h"

/* The place of a node that depends on no parameter, and so serves every application. */
enum { SHARED_INPUT = -1 };

/* It holds no references: its maker keeps the results alive, and uncomputed. */
typedef struct {
    int parameter_count;
    /* The parameters, then what depends on them, inputs first. */
    LIST(Node *) nodes;
    IntList inputs;  /* for each node past the parameters in turn, their places, or SHARED_INPUT */
    IntList results; /* likewise */
    Node *const *result_nodes;
    Node **copies;
} GraphFunction;

/* The parameters are pending nodes, the first of them made before all that depends on any. */
GraphFunction graph_function(Arena *arena, Graph *graph, int parameter_count,
                             Node *const *parameters, int result_count, Node *const *results);
/* From a loop's trip and carried arrays to their next values. */
GraphFunction loop_body(Arena *arena, Graph *graph, const Node *loop);
/* By place, whether a node is or depends on one of the marked parameters. */
bool *graph_function_dependents(const GraphFunction *function, Arena *arena, const bool *marked);

/* Stands in for node_clone, for the function's node at `place`. */
typedef struct {
    Node *(*copy)(void *state, const Node *node, int place, Node **inputs);
    void *state;
} Copier;

/* Gives a reference to each result. False, with none, if a copy failed. `copier` may be NULL. */
bool graph_function_apply(const GraphFunction *function, Graph *graph, Node *const *arguments,
                          const Copier *copier, Node **results);
