#include "transform/match.h"

#include "graph/view.h"
#include "transform/recognise.h"

typedef struct {
    Recogniser *recogniser;
    uint64_t visit;
    Obstacle *obstacle;
} Matcher;

static bool obstruct(const Matcher *matcher, ObstacleKind kind, const Node *culprit) {
    *matcher->obstacle = (Obstacle){kind, culprit};
    return false;
}

static bool is_same_view(const Node *a, const Node *b) {
    for (int axis = 0; axis < a->inputs[0]->shape.rank; axis++) {
        const Coordinate *x = &a->view->coordinates[axis], *y = &b->view->coordinates[axis];
        if (x->kind != y->kind || x->from != y->from || x->step != y->step ||
            (x->start != y->start &&
             !(view_start_is_movable(a, axis) && view_start_is_movable(b, axis))))
            return false;
    }
    return a->view->complaint == b->view->complaint;
}

bool is_same_operation(const Node *a, const Node *b) {
    return a->kind == b->kind && a->input_count == b->input_count &&
           a->attributes.words[0] == b->attributes.words[0] &&
           a->attributes.words[1] == b->attributes.words[1] &&
           (!node_has_view(a) ||
            (shape_equal(&a->inputs[0]->shape, &b->inputs[0]->shape) && is_same_view(a, b)));
}

/* False if the node cannot stand where `earlier` stood. */
static bool find_role(const Matcher *matcher, Match *match) {
    const Recogniser *recogniser = matcher->recogniser;
    const Node *node = match->node, *earlier = match->earlier;
    if (node->dtype != earlier->dtype || !shape_equal(&node->shape, &earlier->shape) ||
        node->kind == NODE_FAILED)
        return false;
    match->role = node->kind == NODE_CONSTANT ? MATCHED_NUMBER : MATCHED_INVARIANT;
    if (node->kind == NODE_CONSTANT || is_same_array(node, earlier))
        return node->kind == earlier->kind;
    for (int place = 0; node->serial <= recogniser->mark && place < recogniser->kept_count;
         place++) {
        match->role = MATCHED_STATE + place;
        if (node == recogniser->kept[place].state)
            return node->count > 0;
    }
    match->role = MATCHED_OPERATION;
    if (node->kind == NODE_DATA && earlier->kind == NODE_DATA)
        return obstruct(matcher, OBSTACLE_NEW_ARRAY, NULL);
    return node_is_pending(node) && node->count > 0 && is_same_operation(node, earlier) &&
           (node_fuses(node) || node->kind == NODE_UPDATE ||
            obstruct(matcher, OBSTACLE_OPERATION, node));
}

/* A first trip may have had two equal leaves where the others share one. */
static bool is_also_counterpart(const Recogniser *recogniser, const Match *match,
                                const Node *earlier) {
    if (recogniser->loop)
        return earlier == match->earlier;
    return is_same_array(match->earlier, earlier) ||
           (match->role == MATCHED_NUMBER && earlier->kind == NODE_CONSTANT &&
            earlier->bits == match->earlier->bits);
}

static bool descend(const Matcher *matcher, Node *node, Node *earlier) {
    Recogniser *recogniser = matcher->recogniser;
    if (node->visit == matcher->visit)
        return is_also_counterpart(recogniser, &recogniser->matches.items[node->number], earlier);
    if (recogniser->matches.count + recogniser->stack.count == MAX_MATCHES)
        return obstruct(matcher, OBSTACLE_SIZE, NULL);
    Match match = {node, earlier, 0, 0};
    if (!find_role(matcher, &match))
        return false;
    node->visit = matcher->visit;
    LIST_PUSH(&recogniser->arena, recogniser->stack, match);
    return true;
}

static bool match_kept(const Matcher *matcher, Node *node, Node *earlier) {
    Recogniser *recogniser = matcher->recogniser;
    if (!descend(matcher, node, earlier))
        return false;
    while (recogniser->stack.count > 0) {
        Match *top = &recogniser->stack.items[recogniser->stack.count - 1];
        if (top->role == MATCHED_OPERATION && top->next_input < top->node->input_count) {
            int input = top->next_input++;
            if (!descend(matcher, top->node->inputs[input], top->earlier->inputs[input]))
                return false;
            continue;
        }
        top->node->number = recogniser->matches.count;
        LIST_PUSH(&recogniser->arena, recogniser->matches, *top);
        recogniser->stack.count--;
    }
    return true;
}

/* Whether some state is read, and all that is read is made anew on each trip. */
static bool closes_a_cycle(const Recogniser *recogniser, Node *const *kept) {
    bool reads_any = false;
    for (int i = 0; i < recogniser->matches.count; i++) {
        int role = recogniser->matches.items[i].role;
        if (role >= MATCHED_STATE && !is_carried(&recogniser->matches, kept[role - MATCHED_STATE]))
            return false;
        reads_any |= role >= MATCHED_STATE;
    }
    return reads_any;
}

/* False if the program still refers to a value from within a trip, which the loop would have to run
 * again to give. The only references allowed are the iteration's own and its kept handles. */
static bool is_unobserved(const Matcher *matcher, Node *const *kept) {
    const Recogniser *recogniser = matcher->recogniser;
    const Match *matches = recogniser->matches.items;
    int others = 0;
    for (int i = 0; i < recogniser->matches.count; i++) {
        const Node *node = matches[i].node;
        if (matches[i].role != MATCHED_OPERATION)
            continue;
        others += node->references;
        for (int k = 0; k < node->input_count; k++)
            others -= node_is_pending(node->inputs[k]) &&
                      is_carried(&recogniser->matches, node->inputs[k]);
    }
    for (int place = 0; place < recogniser->kept_count; place++) {
        const Kept *before = &recogniser->kept[place];
        bool is_invariant = before->state->visit == matcher->visit &&
                            !is_carried(&recogniser->matches, before->state);
        if (before->is_first && node_is_pending(before->state) && !is_invariant)
            others += before->state->references - before->idle_references;
        if (is_first_of_its_node(kept, place) && node_is_pending(kept[place]) &&
            is_carried(&recogniser->matches, kept[place]))
            others -= kept[place]->handles;
    }
    return others <= 0 || obstruct(matcher, OBSTACLE_HELD, NULL);
}

bool match_iteration(Recogniser *recogniser, Node *const *kept, Obstacle *obstacle) {
    Matcher matcher = {recogniser, ++recogniser->graph->visit, obstacle};
    recogniser->matches.count = recogniser->stack.count = 0;
    for (int place = 0; place < recogniser->kept_count; place++)
        if (!match_kept(&matcher, kept[place], recogniser->kept[place].node))
            return false;
    return closes_a_cycle(recogniser, kept) && is_unobserved(&matcher, kept);
}
