/* A piece of graph that can be recorded again over other inputs. */
#pragma once

#include "base/arena.h"
#include "graph/graph.h"

/* Starts zeroed. It holds no references: its maker keeps the results alive, and uncomputed. */
typedef struct {
    Arena arena;
    int parameter_count;
    /* The parameters, then what depends on them, inputs first. */
    LIST(Node *) nodes;
    IntList inputs;  /* for each node past the parameters in turn, their places, or SHARED_INPUT */
    IntList results; /* likewise */
    Node *const *result_nodes;
    Node **copies;
} GraphFunction;

/* The parameters are pending nodes, made before everything that depends on them. */
bool graph_function_capture(GraphFunction *function, Graph *graph, int parameter_count,
                            Node *const *parameters, int result_count, Node *const *results,
                            bk_error *error);
/* Gives a reference to each result. False, with none, if memory ran out. */
bool graph_function_apply(const GraphFunction *function, Graph *graph, Node *const *arguments,
                          Node **results);
void graph_function_free(GraphFunction *function);
