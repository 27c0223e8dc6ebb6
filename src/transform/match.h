/* The recogniser's comparison of two iterations. */
#pragma once

#include "base/arena.h"
#include "graph/graph.h"
#include "graph/loop_strategy.h"

/* No kernel could hold more. */
enum { MAX_MATCHES = 2048 };

typedef enum {
    MATCHED_OPERATION,
    MATCHED_NUMBER,    /* a constant, which may be another on each trip */
    MATCHED_INVARIANT, /* the same array on each trip */
    MATCHED_STATE      /* plus its place among the kept arrays */
} MatchRole;

/* A node of the latest iteration, and its counterpart in the one before. */
typedef struct {
    Node *node, *earlier;
    int role;
    int next_input;
} Match;

typedef LIST(Match) MatchList;

typedef struct Recogniser Recogniser;

/*
 * Lists the nodes of the iteration that keeps `kept` in `matches`, inputs first, and gives each its
 * place there as its number. False if the previous iteration has another form. Works in the arena.
 */
bool match_iteration(Recogniser *recogniser, Node *const *kept, Obstacle *obstacle);
/* But for their inputs, and for starts that can move. */
bool is_same_operation(const Node *a, const Node *b);

/* Reshaping data makes a new node on the same buffer. */
static inline bool is_same_array(const Node *a, const Node *b) {
    return a == b || (a->kind == NODE_DATA && b->kind == NODE_DATA && a->buffer == b->buffer);
}

/* Whether a matched node is another on each trip. */
static inline bool is_carried(const MatchList *matches, const Node *node) {
    int role = matches->items[node->number].role;
    return role == MATCHED_OPERATION || role >= MATCHED_STATE;
}

static inline bool is_first_of_its_node(Node *const *nodes, int place) {
    for (int i = 0; i < place; i++)
        if (nodes[i] == nodes[place])
            return false;
    return true;
}
