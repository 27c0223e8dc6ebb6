/*
 * Which stored nodes share a kernel. Each in turn joins the group with which it shares the most
 * bytes, among those over its own points that run late enough, or else starts one.
 */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "plan/planner.h"

enum {
    NO_GROUP = -1,
    MAX_ROOTS = 16,
    MAX_REDUCTIONS = 8,
    /* Looking further back would make planning quadratic, and keep arrays alive for long. */
    GROUPS_IN_SIGHT = 32
};

typedef struct {
    uint8_t *touched; /* a bit for each node that the group reads or computes */
    Size size;
    int roots, reductions;
    bool is_closed;
} Tally;

typedef struct {
    int group;
    Role role;
    bool is_read; /* by any stored node */
} Note;

typedef struct {
    Planner *planner;
    LIST(Tally) tallies;
    Note *notes;
} Grouping;

/* A node's place in a group, and what it would bring. */
typedef struct {
    int group;
    Role role;
    Size size;
    double shared_bytes;
} Offer;

static bool has_touched(const Tally *tally, int node) {
    return (tally->touched[node / 8] >> (node % 8)) & 1;
}

static void touch(Tally *tally, int node) {
    tally->touched[node / 8] |= (uint8_t)(1 << (node % 8));
}

static bool is_root(const Grouping *grouping, const Node *node) {
    return grouping->planner->subgraph->entries.items[node->number].is_root;
}

static bool suits_as_reduction(const Fusion *fusion, const Node *node, const Domain *domain) {
    int lanes = reduction_lanes(node);
    return shape_equal(&domain->shape, &fusion->domain.shape) &&
           (!fusion->domain.reduced || fusion->domain.reduced == domain->reduced) &&
           (lanes == ANY_LANES || fusion->lanes == ANY_LANES || lanes == fusion->lanes);
}

/* Whether the node's shape suits the group, and in which role. */
static bool find_role(const Fusion *fusion, const Node *node, const Domain *domain, Role *role) {
    if (domain->reduced) {
        *role = ROLE_REDUCTION;
        return suits_as_reduction(fusion, node, domain);
    }
    bk_shape rows = shape_without(&fusion->domain.shape, fusion->domain.reduced);
    *role = shape_equal(&domain->shape, &fusion->domain.shape) ? ROLE_BODY : ROLE_EPILOGUE;
    return *role == ROLE_BODY || shape_equal(&domain->shape, &rows);
}

/* A member can use another only at its own point, or in an epilogue at its own row. */
static BreakReason bar_to_reading(const Grouping *grouping, const Node *node,
                                  const Expression *expression, const Offer *offer) {
    bool reads_any = false;
    for (int i = 0; i < expression->reads.count; i++) {
        const Read *read = &expression->reads.items[i];
        const Note *note = &grouping->notes[read->node];
        if (note->group != offer->group)
            continue;
        if (!read->is_aligned || (note->role == ROLE_BODY) == (offer->role == ROLE_EPILOGUE))
            return note->role == ROLE_BODY || offer->role == ROLE_EPILOGUE ? BREAK_NEIGHBOURS
                                                                           : BREAK_TOTALS;
        reads_any = true;
    }
    /* An epilogue is a slow place for anything else, but it saves a scalar its launch. */
    return reads_any || offer->role != ROLE_EPILOGUE || node->count == 1 ? NOT_APART
                                                                         : BREAK_UNRELATED;
}

static void weigh(const Grouping *grouping, const Node *node, const Expression *expression,
                  Offer *offer) {
    const Tally *tally = &grouping->tallies.items[offer->group];
    offer->size = size_sum(size_sum(tally->size, node_size(node)), (Size){.arguments = 1});
    for (int i = 0; i < expression->reads.count; i++) {
        int read = expression->reads.items[i].node;
        if (has_touched(tally, read))
            offer->shared_bytes += (double)node_bytes(planner_node(grouping->planner, read));
        else
            offer->size.arguments++;
    }
    for (int i = 0; i < expression->inlined.count; i++) {
        const Node *inlined = planner_node(grouping->planner, expression->inlined.items[i]);
        if (has_touched(tally, inlined->number))
            offer->shared_bytes += (double)inlined->count * node_cost(inlined) / 8;
        else
            offer->size = size_sum(offer->size, node_size(inlined));
    }
}

/* Fills in the offer, or says why there is none. */
static BreakReason make_offer(const Grouping *grouping, const Node *node, const Domain *domain,
                              const Expression *expression, Offer *offer) {
    const Tally *tally = &grouping->tallies.items[offer->group];
    const Fusion *fusion = &grouping->planner->groups.items[offer->group];
    if (tally->is_closed || !node_fuses(node))
        return BREAK_OWN_STEP;
    if (node_is_product(node))
        return BREAK_PRODUCT;
    if (!find_role(fusion, node, domain, &offer->role))
        return BREAK_SHAPE;
    if (node_is_product(fusion->members.items[0].node) && offer->role != ROLE_EPILOGUE)
        return BREAK_PRODUCT;
    BreakReason bar = bar_to_reading(grouping, node, expression, offer);
    if (bar != NOT_APART)
        return bar;
    weigh(grouping, node, expression, offer);
    bool is_full = (is_root(grouping, node) && tally->roots == MAX_ROOTS) ||
                   (offer->role == ROLE_REDUCTION && tally->reductions == MAX_REDUCTIONS);
    return is_full || !size_fits(offer->size, grouping->planner->budget) ? BREAK_FULL : NOT_APART;
}

static int latest_producer(const Grouping *grouping, const Expression *expression) {
    int latest = NO_GROUP;
    for (int i = 0; i < expression->reads.count; i++)
        latest = (int)max_i64(latest, grouping->notes[expression->reads.items[i].node].group);
    return latest;
}

/* A new group takes those of the one that passes out of sight. */
static uint8_t *fresh_bits(const Grouping *grouping) {
    int bytes = grouping->planner->subgraph->entries.count / 8 + 1;
    int oldest = grouping->tallies.count - GROUPS_IN_SIGHT;
    return oldest < 0 ? ARENA_NEW(grouping->planner->arena, uint8_t, bytes)
                      : memset(grouping->tallies.items[oldest].touched, 0, (size_t)bytes);
}

static Offer start_group(Grouping *grouping, const Node *node, const Domain *domain,
                         const Expression *expression) {
    Planner *planner = grouping->planner;
    Offer offer = {.group = planner->groups.count,
                   .role = domain->reduced ? ROLE_REDUCTION : ROLE_BODY};
    uint8_t *touched = fresh_bits(grouping);
    LIST_PUSH(planner->arena, planner->groups,
              (Fusion){.domain = *domain, .is_stored = planner->is_stored});
    LIST_PUSH(planner->arena, grouping->tallies,
              (Tally){.touched = touched, .is_closed = !node_fuses(node)});
    weigh(grouping, node, expression, &offer);
    return offer;
}

static void join(Grouping *grouping, const Node *node, const Domain *domain,
                 const Expression *expression, const Offer *offer) {
    Fusion *fusion = &grouping->planner->groups.items[offer->group];
    Tally *tally = &grouping->tallies.items[offer->group];
    LIST_PUSH(grouping->planner->arena, fusion->members,
              (Member){.node = node, .role = offer->role});
    grouping->notes[node->number].group = offer->group;
    grouping->notes[node->number].role = offer->role;
    if (offer->role == ROLE_REDUCTION) {
        fusion->domain.reduced = domain->reduced;
        fusion->lanes = fusion->lanes == ANY_LANES ? reduction_lanes(node) : fusion->lanes;
        tally->reductions++;
    }
    tally->roots += is_root(grouping, node);
    tally->size = offer->size;
    touch(tally, node->number);
    for (int i = 0; i < expression->inlined.count; i++)
        touch(tally, expression->inlined.items[i]);
    for (int i = 0; i < expression->reads.count; i++) {
        int read = expression->reads.items[i].node, *last = &grouping->planner->last_readers[read];
        *last = (int)max_i64(*last, offer->group);
        touch(tally, read);
    }
}

static void place(Grouping *grouping, const Node *node) {
    const Expression *expression = expression_of(grouping->planner, node);
    Domain domain = node_domain(node);
    int count = grouping->tallies.count;
    int first =
        (int)max_i64(max_i64(latest_producer(grouping, expression), count - GROUPS_IN_SIGHT), 0);
    Offer best = {.group = NO_GROUP};
    FusionBreak fusion_break = {NOT_APART, first};
    for (int group = first; group < count; group++) {
        Offer offer = {.group = group};
        BreakReason reason = make_offer(grouping, node, &domain, expression, &offer);
        if (group == first)
            fusion_break.reason = reason;
        if (reason == NOT_APART &&
            (best.group == NO_GROUP || offer.shared_bytes > best.shared_bytes))
            best = offer;
    }
    if (best.group == NO_GROUP) {
        best = start_group(grouping, node, &domain, expression);
        LIST_PUSH(grouping->planner->arena, grouping->planner->breaks, fusion_break);
    }
    join(grouping, node, &domain, expression, &best);
}

static bool is_computed_here(const Planner *planner, int number) {
    const Node *node = planner_node(planner, number);
    return planner->is_stored[number] && node_is_pending(node) && !node_is_parameter(node) &&
           !(planner->is_given && planner->is_given[number]);
}

static void find_readers(Grouping *grouping) {
    Planner *planner = grouping->planner;
    for (int i = 0; i < planner->subgraph->entries.count; i++) {
        const Node *node = planner_node(planner, i);
        grouping->notes[i].group = NO_GROUP;
        for (int k = 0; k < node->input_count; k++)
            grouping->notes[node->inputs[k]->number].is_read = true;
    }
}

typedef struct {
    int64_t time;
    int node;
} OrderKey;

static int compare_keys(const void *a, const void *b) {
    const OrderKey *x = a, *y = b;
    return x->time != y->time ? (x->time > y->time) - (x->time < y->time) : x->node - y->node;
}

/* An update is in place only if all that reads its base comes first, as it did in the program. So
 * where one follows another, nodes take their order in the order in which they were recorded. */
static const OrderKey *order_nodes(const Planner *planner) {
    int count = planner->subgraph->entries.count;
    OrderKey *order = ARENA_NEW(planner->arena, OrderKey, count);
    bool has_chain = false;
    for (int i = 0; i < count; i++) {
        const Node *node = planner_node(planner, i);
        order[i] = (OrderKey){node->serial, i};
        for (int k = 0; k < node->input_count; k++)
            order[i].time = max_i64(order[i].time, order[node->inputs[k]->number].time);
        has_chain |= node->kind == NODE_UPDATE && node->inputs[0]->kind == NODE_UPDATE;
    }
    if (has_chain)
        qsort(order, (size_t)count, sizeof *order, compare_keys);
    return order;
}

/* An elementwise result that nothing reads could go in many groups. Such results wait until all
 * else is placed, and then those with the least choice go first. */
static void place_all(Grouping *grouping) {
    Planner *planner = grouping->planner;
    LIST(const Node *) waiting = {0};
    const OrderKey *order = order_nodes(planner);
    for (int k = 0; k < planner->subgraph->entries.count; k++) {
        int i = order[k].node;
        const Node *node = planner_node(planner, i);
        if (!is_computed_here(planner, i))
            continue;
        if (grouping->notes[i].is_read || !node_fuses(node) || node_is_long_reduction(node) ||
            waiting.count == GROUPS_IN_SIGHT)
            place(grouping, node);
        else
            LIST_PUSH(planner->arena, waiting, node);
    }

    int latest[GROUPS_IN_SIGHT];
    for (int i = 0; i < waiting.count; i++)
        latest[i] = latest_producer(grouping, expression_of(planner, waiting.items[i]));
    for (int producer = planner->groups.count - 1; producer >= NO_GROUP; producer--)
        for (int i = 0; i < waiting.count; i++)
            if (latest[i] == producer)
                place(grouping, waiting.items[i]);
}

void form_groups(Planner *planner) {
    Grouping grouping = {.planner = planner,
                         .notes =
                             ARENA_NEW(planner->arena, Note, planner->subgraph->entries.count)};
    planner->last_readers = ARENA_NEW(planner->arena, int, planner->subgraph->entries.count);
    find_readers(&grouping);
    place_all(&grouping);
    for (int group = 0; group < planner->groups.count; group++) {
        Fusion *fusion = &planner->groups.items[group];
        for (int i = 0; i < fusion->members.count; i++) {
            Member *member = &fusion->members.items[i];
            member->is_output = planner_outlasts(planner, member->node, group + 1);
        }
    }
}
