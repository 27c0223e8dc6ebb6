/* Which values go to memory. All others are computed wherever they are used, even if twice. */
#include <math.h>

#include "base/numbers.h"
#include "graph/view.h"
#include "plan/planner.h"

/* A node is computed again for each use up to these costs, and stored above them. */
enum {
    NEIGHBOUR_COST = 2, /* when one kernel uses it in several places, as a stencil does */
    BROADCAST_COST = 8,
    SHARED_COST = 12,        /* when several kernels use it */
    SHARED_COST_OF_ONE = 32, /* the same, if it is made from one array and so saves no reading */
    SCALAR_COST = 64,
    EXPANSION_COST = 256,
    /* Reading this many arrays again takes longer than writing one and reading that. */
    SHARED_READS = 3,
    BROADCAST_REPEATS = 4,
    /* Limits on the code for all of a node's uses. */
    COPIED_COST = 512,
    MAX_USES = 64
};

/* The first reason stands. */
static void store(Planner *planner, const Node *node, StoreReason reason) {
    if (planner->is_stored[node->number] || reason == NOT_STORED ||
        !planner_may_store(planner, node))
        return;
    planner->is_stored[node->number] = true;
    planner->reasons[node->number] = reason;
}

/* Whether a node takes each element from a place in its source that is linear in
 * its coordinates. */
static bool is_strided(const Node *node) {
    if (node->kind == NODE_VIEW)
        return node->attributes.view.edge == EDGE_NONE && node->input_count == 1 &&
               node->inputs[0]->kind != NODE_CONSTANT;
    return node->kind == NODE_RESHAPE && node->inputs[0]->kind != NODE_CONSTANT;
}

static bool regroups_axes(const Node *node) {
    if (node->kind != NODE_RESHAPE)
        return false;
    Domain before = node_domain(node->inputs[0]), after = node_domain(node);
    return !shape_equal(&before.shape, &after.shape);
}

/* A matrix kernel reads each element many times, through strides alone. */
static void store_factor(Planner *planner, const Node *factor) {
    for (bool is_regrouped = false; is_strided(factor); factor = factor->inputs[0]) {
        if (is_regrouped && factor->kind == NODE_VIEW)
            break;
        is_regrouped |= regroups_axes(factor);
    }
    store(planner, factor, STORED_FACTOR);
}

static void store_what_must_be(Planner *planner) {
    for (int i = 0; i < planner->subgraph->entries.count; i++) {
        const SubgraphEntry *entry = &planner->subgraph->entries.items[i];
        const Node *node = entry->node;
        if (entry->is_root)
            store(planner, node, STORED_RESULT);
        if (!node_fuses(node) || node_is_long_reduction(node))
            store(planner, node, STORED_BY_KIND);
        for (int k = 0; node_reads_stored(node) && k < node->input_count; k++)
            store(planner, node->inputs[k], STORED_OPERAND);
        for (int k = 0; node_is_product(node) && k < node->input_count; k++)
            store_factor(planner, node->inputs[k]);
        for (int k = 0; !planner_may_store(planner, node) && k < node->input_count; k++)
            if (node_cost(node->inputs[k]) > 0 || node->kind == NODE_CARRIED)
                store(planner, node->inputs[k], STORED_OPERAND);
        if (node->kind != NODE_UPDATE)
            continue;
        /* New values that may come from the base are set aside, so that it can be overwritten. */
        const Node *base = node->inputs[0];
        store(planner, base, STORED_BASE);
        if (planner->subgraph->entries.items[base->number].uses > 1)
            store(planner, node->inputs[1], STORED_ASIDE);
    }
}

/* The computed input with the most under it, or what that merely spreads out. NULL if none. */
static const Node *place_to_cut(const Planner *planner, const Node *node, const Size *sizes) {
    const Node *cut = NULL;
    int64_t most = -1;
    for (int k = 0; k < node->input_count; k++) {
        int input = node->inputs[k]->number;
        int64_t share = (int64_t)sizes[input].arguments * planner->budget.cost +
                        (int64_t)sizes[input].cost * planner->budget.arguments;
        if (!planner->is_stored[input] && share > most) {
            cut = node->inputs[k];
            most = share;
        }
    }
    while (cut && node_cost(cut) == 0 && cut->inputs[0]->count < cut->count &&
           !planner->is_stored[cut->inputs[0]->number])
        cut = cut->inputs[0];
    return cut;
}

/* Sizes are first added up as if nothing were shared, and measured only if that is too much. */
static void cut_large_expressions(Planner *planner) {
    int count = planner->subgraph->entries.count;
    Size *sizes = ARENA_NEW(planner->arena, Size, count);
    for (int i = 0; i < count; i++) {
        const Node *node = planner_node(planner, i);
        if (!node_is_pending(node) || !planner_may_store(planner, node) || node->kind == NODE_LOOP)
            continue;
        sizes[i] = node_size(node);
        for (int k = 0; k < node->input_count; k++) {
            int input = node->inputs[k]->number;
            sizes[i] = size_sum(sizes[i], planner->is_stored[input] ? (Size){1, 0} : sizes[input]);
        }
        if (!size_fits(sizes[i], planner->budget))
            sizes[i] = expression_of(planner, node)->size;
        while (!size_fits(sizes[i], planner->budget)) {
            const Node *cut = place_to_cut(planner, node, sizes);
            if (!cut)
                break;
            store(planner, cut, STORED_FOR_SIZE);
            sizes[i] = expression_of(planner, node)->size;
        }
    }
}

/* One way in which a stored node's kernel comes to need another node's elements. */
typedef struct {
    int owner;
    uint64_t path; /* stands for the mapping from the owner's points to those elements */
    double evaluations;
    int copies;      /* of the node's code */
    bool is_partial; /* some elements may never be evaluated */
} Use;

typedef struct {
    LIST(Use) uses;
    /* Of computing one element from what is certain to be stored. */
    int cost, full_reads;
} Demand;

/* A dear operand that is broadcast will be stored. */
static int cost_of_operand(const Node *node, const Node *input, int cost) {
    bool is_spread = node->kind == NODE_ELEMENTWISE && !node_is_expansion(input) &&
                     node->count / BROADCAST_REPEATS >= input->count;
    return is_spread && cost > BROADCAST_COST ? 0 : cost;
}

static void estimate_costs(const Planner *planner, Demand *demands) {
    for (int i = 0; i < planner->subgraph->entries.count; i++) {
        const Node *node = planner_node(planner, i);
        int64_t cost = node_is_pending(node) ? node_size(node).cost : 0, reads = 0;
        for (int k = 0; k < node->input_count; k++) {
            const Node *input = node->inputs[k];
            bool is_stored = planner->is_stored[input->number];
            bool is_repeat = k > 0 && input == node->inputs[k - 1];
            /* What is the same for all elements is computed once. */
            if (is_repeat || (input->count == 1 && node->count > 1))
                continue;
            cost += is_stored ? 0 : cost_of_operand(node, input, demands[input->number].cost);
            if (input->count >= node->count || node->kind == NODE_VIEW)
                reads +=
                    is_stored ? input->count >= node->count / 2 : demands[input->number].full_reads;
        }
        demands[i].cost = (int)min_i64(cost, planner->budget.cost);
        demands[i].full_reads = (int)min_i64(reads, SHARED_READS);
    }
}

/* Uses by the same kernel as `owner`, taken together. */
static Use total_for(const Demand *demand, int owner, int *places) {
    Use total = {0};
    *places = 0;
    for (int i = 0; i < demand->uses.count; i++) {
        const Use *use = &demand->uses.items[i];
        if (use->owner != owner)
            continue;
        total.evaluations += use->evaluations;
        total.copies += use->copies;
        total.is_partial |= use->is_partial;
        ++*places;
    }
    return total;
}

static StoreReason gain_from_storing(const Node *node, const Demand *demand, int owner) {
    int places = 0;
    Use total = total_for(demand, owner, &places);
    double repeats = total.evaluations / (double)node->count;
    if (total.copies > 1 && (int64_t)total.copies * demand->cost > COPIED_COST)
        return STORED_FOR_COPIES;
    if (node->count == 1)
        return repeats > 1 && demand->cost > SCALAR_COST ? STORED_FOR_BROADCAST : NOT_STORED;
    if (node_is_expansion(node))
        return repeats >= BROADCAST_REPEATS && demand->cost > EXPANSION_COST ? STORED_FOR_BROADCAST
                                                                             : NOT_STORED;
    if (places > 1 && repeats > 1.5 && demand->cost > NEIGHBOUR_COST)
        return STORED_FOR_NEIGHBOURS;
    if (repeats >= BROADCAST_REPEATS && demand->cost > BROADCAST_COST)
        return STORED_FOR_BROADCAST;
    bool is_shared = places < demand->uses.count && repeats > 0.5;
    bool is_dear = demand->cost > (demand->full_reads == 1 ? SHARED_COST_OF_ONE : SHARED_COST) ||
                   demand->full_reads >= SHARED_READS;
    return is_shared && is_dear ? STORED_FOR_KERNELS : NOT_STORED;
}

static StoreReason reason_to_store(const Node *node, const Demand *demand) {
    if (demand->uses.count > MAX_USES)
        return STORED_FOR_COPIES;
    /* A bad index is an error even in a part of a gather that nothing looks at. */
    bool must_be_whole = node_checks_indices(node);
    /* What only rearranges its source leaves the choice to that. */
    bool is_free = node_cost(node) == 0;
    StoreReason reason = NOT_STORED;
    for (int i = 0; reason == NOT_STORED && i < demand->uses.count; i++) {
        const Use *use = &demand->uses.items[i];
        if (must_be_whole && use->is_partial)
            reason = STORED_FOR_CHECK;
        else if (!is_free)
            reason = gain_from_storing(node, demand, use->owner);
    }
    return reason;
}

static uint64_t extend_path(uint64_t path, const void *data, size_t bytes) {
    return hash_extend((Hash){path, 0}, data, bytes).low;
}

static uint64_t extend_path_by_shape(uint64_t path, const bk_shape *shape) {
    return extend_path(path, shape->dims, (size_t)shape->rank * sizeof *shape->dims);
}

/* All that decides where a view looks must count. Were two mappings taken for one, their source
 * would be computed twice unnoticed, and a chain of such pairs exponentially often. */
static uint64_t extend_path_by_view(uint64_t path, const Node *node) {
    path = extend_path_by_shape(path, &node->shape);
    path = extend_path(path, &node->attributes, sizeof node->attributes);
    for (int axis = 0; axis < node->inputs[0]->shape.rank; axis++) {
        Coordinate rule = node->view->coordinates[axis];
        if (rule.kind == COORDINATE_INDEXED)
            rule.step = node->inputs[rule.from]->number;
        if (view_start_moves(node, axis))
            rule.start = INT64_MIN + node->number;
        path = extend_path(path, &rule, sizeof rule);
    }
    return path;
}

static Use use_of_input(const Node *node, int input_number, Use use) {
    const Node *input = node->inputs[input_number];
    if (node->kind == NODE_VIEW && input_number == 0) {
        use.path = extend_path_by_view(use.path, node);
        use.is_partial |= !view_visits_all(node);
        if (node->attributes.view.edge == EDGE_FILL && input->count < node->count)
            use.evaluations *= (double)input->count / (double)node->count;
        return use;
    }
    if (node->kind == NODE_VIEW)
        use.is_partial |= node->attributes.view.edge == EDGE_FILL;
    int64_t terms = node->kind == NODE_REDUCE ? node_term_count(node) : 1;
    use.evaluations *= (double)terms;
    if (terms != 1 && !node_is_long_reduction(node)) {
        use.copies = (int)min_i64(use.copies * terms, COPIED_COST + 1);
        /* Folds over the same axes share their terms. */
        use.path = extend_path(use.path, &node->attributes.reduce.axes, sizeof(AxisSet));
        use.path = extend_path_by_shape(use.path, &node->shape);
    }
    if (input->count != node->count * terms && node->kind != NODE_UPDATE)
        use.path =
            extend_path_by_shape(extend_path_by_shape(use.path, &node->shape), &input->shape);
    return use;
}

static void add_use(Arena *arena, Demand *demand, Use use) {
    for (int i = 0; i < demand->uses.count; i++) {
        Use *known = &demand->uses.items[i];
        if (known->owner == use.owner && known->path == use.path) {
            known->evaluations = fmax(known->evaluations, use.evaluations);
            known->is_partial |= use.is_partial;
            return;
        }
    }
    if (demand->uses.count <= MAX_USES)
        LIST_PUSH(arena, demand->uses, use);
}

/* Users come first, so each node's uses are all known when its turn comes. */
static void store_what_repays(Planner *planner) {
    int count = planner->subgraph->entries.count;
    Demand *demands = ARENA_NEW(planner->arena, Demand, count);
    estimate_costs(planner, demands);
    for (int i = count - 1; i >= 0; i--) {
        const Node *node = planner_node(planner, i);
        Demand *demand = &demands[i];
        store(planner, node, reason_to_store(node, demand));
        if (planner->is_stored[i]) {
            const Node *points = node->kind == NODE_UPDATE ? node->inputs[1] : node;
            demand->uses.count = 0;
            add_use(planner->arena, demand,
                    (Use){.owner = i, .evaluations = (double)points->count, .copies = 1});
        }
        for (int k = 0; k < node->input_count; k++) {
            int input = node->inputs[k]->number;
            for (int u = 0; !planner->is_stored[input] && u < demand->uses.count; u++)
                add_use(planner->arena, &demands[input],
                        use_of_input(node, k, demand->uses.items[u]));
        }
    }
}

void choose_stored(Planner *planner) {
    store_what_must_be(planner);
    cut_large_expressions(planner);
    store_what_repays(planner);
}
