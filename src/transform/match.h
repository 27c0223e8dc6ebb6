/* The recogniser's comparison of two iterations. */
#pragma once

#include "transform/recognise.h"

/*
 * Lists the nodes of the iteration that keeps `kept` in `matches`, inputs first, and gives each its
 * place there as its number. False if the previous iteration has another form. Works in the arena.
 */
bool match_iteration(Recogniser *recogniser, Node *const *kept, Obstacle *obstacle);

/* Whether a matched node is another on each trip. */
static inline bool is_carried(const Recogniser *recogniser, const Node *node) {
    int role = recogniser->matches.items[node->number].role;
    return role == MATCHED_OPERATION || role >= MATCHED_STATE;
}

static inline bool is_first_of_its_node(Node *const *nodes, int place) {
    for (int i = 0; i < place; i++)
        if (nodes[i] == nodes[place])
            return false;
    return true;
}
