#include "plan/loops.h"

#include <string.h>

#include "base/numbers.h"
#include "codegen/ir/lower.h"
#include "graph/view.h"
#include "plan/planner.h"

enum {
    /* An invariant this many times larger than all that the loop carries is computed on
     * each trip. */
    INVARIANT_GROWTH = 8,
    /* So is one this cheap, if storing it would save no reading. */
    CHEAP_COST = 2,
    CHEAP_WEIGHT = 8
};

static bool spares_reading(const Node *node) {
    size_t bytes = 0;
    for (int k = 0; k < node->input_count; k++)
        bytes += node->inputs[k]->count > 1 ? node_bytes(node->inputs[k]) : 0;
    return node->count <= node->footprint &&
           (node->count <= SMALL_ARRAY || bytes > node_bytes(node));
}

static bool is_left_inline(const Node *invariant, int64_t largest_carried) {
    bool is_cheap = node_cost(invariant) <= CHEAP_COST && invariant->weight <= CHEAP_WEIGHT &&
                    !spares_reading(invariant);
    bool suits =
        node_fuses(invariant) && node_suits_a_trip(invariant) && !node_checks_indices(invariant);
    return suits && (node_cost(invariant) == 0 || is_cheap ||
                     invariant->count / INVARIANT_GROWTH > largest_carried);
}

/* Mostly so that one kernel serves a loop's first chunk and its later ones. Where elements stop one
 * by one there is seldom a second. */
static bool starts_in_memory(const Node *loop, int place, int uses) {
    return loop_stops_by_element(loop) ? loop_walks(loop, place)
                                       : uses > 1 || loop_is_conditional(loop);
}

const bool *find_operands(const Subgraph *subgraph, Arena *arena) {
    const Node *loop = subgraph->loop;
    const SubgraphEntry *entries = subgraph->entries.items;
    bool *is_stored = ARENA_NEW(arena, bool, subgraph->entries.count);
    bool *is_needed = ARENA_NEW(arena, bool, subgraph->entries.count);
    int64_t largest = 0;
    for (int place = 0; place < loop_width(loop); place++) {
        const Node *carried = loop_carried(loop, place);
        largest = max_i64(largest, carried->count);
        is_stored[loop_initial(loop, place)->number] |=
            starts_in_memory(loop, place, entries[carried->number].uses);
    }
    is_stored[loop->inputs[LOOP_COUNT]->number] = is_needed[loop->number] = true;
    for (int n = loop->number; n >= 0; n--) {
        const Node *node = entries[n].node;
        if (is_needed[n] && node != loop && !node->open_loops)
            is_stored[n] |= !node_is_pending(node) || !is_left_inline(node, largest);
        for (int k = 0; is_needed[n] && !is_stored[n] && k < node->input_count; k++)
            is_needed[node->inputs[k]->number] = true;
    }
    return is_stored;
}

const bool *find_computed(const Subgraph *subgraph, Arena *arena) {
    bool *is_stored = ARENA_NEW(arena, bool, subgraph->entries.count);
    for (int n = 0; n < subgraph->entries.count; n++)
        is_stored[n] = !node_is_pending(subgraph->entries.items[n].node);
    return is_stored;
}

Fusion loop_fusion(const Node *loop, const bool *is_stored, Arena *arena) {
    bk_shape points = shape_squeezed(&loop_points(loop)->shape);
    Fusion fusion = {.domain.shape = points, .is_stored = is_stored, .loop = loop};
    for (int place = 0; place < loop_width(loop); place++)
        if (loop->finals[place])
            LIST_PUSH(arena, fusion.members,
                      (Member){loop->finals[place], ROLE_BODY, .is_output = true});
    return fusion;
}

/* A point that stops early cannot tell how an array ends that its flag does not cover. */
static bool shapes_fit(const Node *loop) {
    const Node *points = loop_points(loop);
    for (int place = 0; place < loop_width(loop); place++)
        if (!loop_points_fit(loop, points, place) ||
            (loop_stops_by_element(loop) && loop->finals[place] && !loop_flag_covers(loop, place)))
            return false;
    return true;
}

static bool is_too_large(const Kernel *kernel) {
    const Body *trip = &kernel->interior;
    int arguments = 2 * kernel->loop->carried_count, cost = 0;
    for (int i = 0; i < trip->values.count; i++) {
        const Value *value = trip->values.items[i];
        arguments +=
            value->opcode == IR_ARRAY || value->opcode == IR_CONSTANT || value->opcode == IR_START;
        cost += value->opcode == IR_OP || value->opcode == IR_RANDOM ? value_cost(value) : 0;
    }
    return arguments > MAX_ARGUMENTS || cost > MAX_COST;
}

typedef enum { UNREACHED, REACHED_WHOLE, REACHED_IN_PART } Reach;

static Reach reach_of_input(const Node *node, int input, Reach reach) {
    if (node->kind == NODE_UPDATE)
        return REACHED_WHOLE; /* a point stores its new value, whatever is read back */
    bool skips = node->kind == NODE_VIEW &&
                 (input == 0 ? !view_visits_all(node) : node->attributes.view.edge == EDGE_FILL);
    return skips ? REACHED_IN_PART : reach;
}

/* The first in the loop's body, which holds all that it reaches by way of nodes that change by
 * trip. A bad index is an error even in a part of a gather that nothing looks at. */
static Obstacle find_unsuited_operation(const Subgraph *subgraph, Arena *arena) {
    const Node *loop = subgraph->loop;
    Obstacle found = {0};
    Reach *reaches = ARENA_NEW(arena, Reach, loop->number + 1);
    reaches[loop->number] = REACHED_WHOLE;
    for (int n = loop->number; n >= 0; n--) {
        const Node *node = subgraph->entries.items[n].node;
        if (reaches[n] == UNREACHED)
            continue;
        for (int k = 0; k < node->input_count; k++) {
            Reach *input = &reaches[node->inputs[k]->number];
            if (node->inputs[k]->open_loops && *input != REACHED_IN_PART)
                *input = reach_of_input(node, k, reaches[n]);
        }
        if (node != loop && !node_is_parameter(node) && !node_suits_a_trip(node))
            found = (Obstacle){OBSTACLE_OPERATION, node};
        else if (node_checks_indices(node) && reaches[n] == REACHED_IN_PART)
            found = (Obstacle){OBSTACLE_UNCHECKED, node};
    }
    return found;
}

Obstacle find_obstacle(const Subgraph *subgraph, const bool *is_stored, Arena *arena) {
    const Node *loop = subgraph->loop;
    Obstacle unsuited = find_unsuited_operation(subgraph, arena);
    if (unsuited.kind != OBSTACLE_NONE)
        return unsuited;
    if (!shapes_fit(loop))
        return (Obstacle){OBSTACLE_SHAPES, NULL};
    Fusion fusion = loop_fusion(loop, is_stored, arena);
    const Kernel *kernel = lower_fusion(&fusion, arena);
    if (kernel->loop->obstacle.kind == OBSTACLE_NONE && is_too_large(kernel))
        return (Obstacle){OBSTACLE_SIZE, NULL};
    return kernel->loop->obstacle;
}

const bool *trip_body(const Subgraph *subgraph, const bool *is_operand, Arena *arena,
                      Subgraph *body) {
    const Node *loop = subgraph->loop;
    *body = *subgraph;
    body->entries.count = loop->number;
    body->entries.items =
        arena_copy(arena, subgraph->entries.items, (size_t)loop->number * sizeof(SubgraphEntry));
    bool *is_given = memset(ARENA_NEW(arena, bool, loop->number), true, (size_t)loop->number);
    for (int place = 0; place < loop_width(loop); place++) {
        const Node *next = loop_next(loop, place);
        if (next->kind == NODE_TRIP)
            return NULL;
        body->entries.items[next->number].is_root = true;
        is_given[next->number] = is_operand[next->number];
    }
    for (int n = loop->number - 1; n >= 0; n--) {
        const Node *node = body->entries.items[n].node;
        is_given[n] |= node_is_parameter(node);
        if (!is_given[n] && node_is_own_step(node))
            return NULL;
        for (int k = 0; !is_given[n] && k < node->input_count; k++)
            is_given[node->inputs[k]->number] = is_operand[node->inputs[k]->number];
    }
    return is_given;
}
