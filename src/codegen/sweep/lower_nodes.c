/*
 * The IR for an array at a placement. A field is computed once, at its home, and any other
 * placement of it is a shift of that. Smaller arrays are computed wherever they are demanded.
 */
#include <string.h>

#include "base/numbers.h"
#include "codegen/ir/folds.h"
#include "codegen/sweep/demands.h"

enum { MAX_VALUES = 1 << 14, MAX_DEMANDS = 1 << 16 };

static Hash key_of(const Demand *demand) {
    const int words[] = {demand->node->number, demand->trip, demand->is_bare};
    return hash_extend(hash_bytes(&demand->placement, sizeof demand->placement), words,
                       sizeof words);
}

/* Equal pads of a field have one line. */
static const Node *representative(const SweepLowering *lowering, const Node *node) {
    if (node->kind != NODE_VIEW || node->attributes.view.edge != EDGE_FILL ||
        node->input_count != 2 || node->moving_starts)
        return node;
    const Node *pad = lowering->pads[node->inputs[0]->number];
    bool is_equal =
        pad && pad->inputs[1] == node->inputs[1] && shape_equal(&pad->shape, &node->shape);
    for (int axis = 0; is_equal && axis < pad->shape.rank; axis++) {
        const Coordinate *a = &pad->view->coordinates[axis], *b = &node->view->coordinates[axis];
        is_equal =
            a->kind == b->kind && a->from == b->from && a->start == b->start && a->step == b->step;
    }
    return is_equal ? pad : node;
}

static Value *need(SweepLowering *lowering, Demand demand) {
    demand.node = representative(lowering, demand.node);
    if (!demand.node->open_loops)
        demand.trip = 0;
    int id = map_get(&lowering->lowered, key_of(&demand));
    if (id != MAP_ABSENT)
        return lowering->locator.body->values.items[id];
    LIST_PUSH(lowering->locator.body->arena, lowering->wanted, demand);
    return NULL;
}

Value *demand_input(SweepLowering *lowering, const Demand *user, int input,
                    const Placement *placement) {
    const Node *node = user->node->inputs[input];
    return need(lowering,
                (Demand){node, user->trip, lowering->pads[node->number] == user->node, *placement});
}

Value *demand_broadcast(SweepLowering *lowering, const Demand *user, int input,
                        const bk_shape *shape, const Placement *placement) {
    const bk_shape *own = &user->node->inputs[input]->shape;
    Placement inner = {0};
    memcpy(inner.needed, placement->needed, sizeof inner.needed);
    for (int axis = 0; axis < own->rank; axis++)
        inner.alignments[axis] = own->dims[axis] == 1
                                     ? fixed_at(0)
                                     : placement->alignments[shape->rank - own->rank + axis];
    return demand_input(lowering, user, input, &inner);
}

Value *lower_plainly(SweepLowering *lowering, const Demand *demand) {
    const Node *node = demand->node;
    if (!lowering->mesh->is_plain[node->number]) {
        lowering->is_obstructed = true;
        return ir_zero(lowering->locator.body, node->dtype);
    }
    Position position = locate(&lowering->locator, &node->shape, &demand->placement);
    return lower_element(&lowering->plain[demand->trip], node, &position);
}

static Value *lower_pointwise(SweepLowering *lowering, const Demand *demand) {
    const Node *node = demand->node;
    Value *operands[MAX_ARITY] = {0};
    bool is_ready = true;
    for (int k = node->input_count - 1; k >= 0; k--) {
        operands[k] = demand_broadcast(lowering, demand, k, &node->shape, &demand->placement);
        is_ready &= operands[k] != NULL;
    }
    return is_ready ? pointwise_value(lowering->locator.body, node, operands) : NULL;
}

static Value *lower_reduction(SweepLowering *lowering, const Demand *demand) {
    const Node *node = demand->node;
    if (node_term_count(node) > MAX_SPELT_TERMS)
        return lower_plainly(lowering, demand);
    bk_shape shape = node_reduced_shape(node);
    int count = (int)node_term_count(node);
    Value *terms[MAX_SPELT_TERMS][2] = {0};
    bool is_ready = true;
    for (int term = count - 1; term >= 0; term--) {
        Placement placement = demand->placement;
        int64_t rest = term;
        for (int axis = shape.rank - 1, kept = node->shape.rank; axis >= 0; axis--) {
            bool is_reduced = axis_in(node->attributes.reduce.axes, axis);
            placement.alignments[axis] = is_reduced ? fixed_at(rest % shape.dims[axis])
                                                    : demand->placement.alignments[--kept];
            rest /= is_reduced ? shape.dims[axis] : 1;
        }
        for (int k = 0; k < node->input_count; k++) {
            terms[term][k] = demand_broadcast(lowering, demand, k, &shape, &placement);
            is_ready &= terms[term][k] != NULL;
        }
    }
    return is_ready ? fold_spell_out(lowering->locator.body, node, count, terms) : NULL;
}

static Value *lower_carried(SweepLowering *lowering, const Demand *demand) {
    const Node *loop = lowering->fusion->loop;
    int place = loop_place(loop, demand->node), before = demand->trip - 1;
    if (before < 0)
        return need(lowering, (Demand){loop_initial(loop, place), .placement = demand->placement});
    Value *old = need(lowering, (Demand){demand->node, before, .placement = demand->placement});
    Value *new =
        need(lowering, (Demand){loop_next(loop, place), before, .placement = demand->placement});
    return old && new ? choose(lowering->locator.body, lowering->is_due[before], new, old) : NULL;
}

static bool is_in_memory(const SweepLowering *lowering, const Node *node) {
    return lowering->mesh->is_plain[node->number] && lowering->fusion->is_stored[node->number];
}

static Value *compute(SweepLowering *lowering, const Demand *demand) {
    const Node *node = demand->node;
    if (is_in_memory(lowering, node) || lowering->mesh->is_record[node->number] ||
        (node->count == 1 && lowering->mesh->is_plain[node->number]))
        return lower_plainly(lowering, demand);
    switch (node->kind) {
    CASE_POINTWISE:
        return lower_pointwise(lowering, demand);
    case NODE_VIEW:
        return lower_mesh_view(lowering, demand);
    case NODE_UPDATE:
        return lower_mesh_update(lowering, demand);
    case NODE_REDUCE:
        return lower_reduction(lowering, demand);
    case NODE_CARRIED:
        return lower_carried(lowering, demand);
    CASE_LEAF:
    case NODE_IOTA:
    case NODE_RANDOM:
    case NODE_RESHAPE:
    case NODE_SPARSE_ROWS:
    case NODE_PRIMITIVE:
    case NODE_TRIP:
    case NODE_LOOP:
    case NODE_FINAL:
    CASE_OPAQUE:
        break;
    }
    return lower_plainly(lowering, demand);
}

/* Other views cost nothing, or nothing in the interior, to make afresh at each placement. */
static bool has_home(const SweepLowering *lowering, const Demand *demand) {
    const Node *node = demand->node;
    bool is_passed_through =
        node->kind == NODE_VIEW
            ? node->attributes.view.edge != EDGE_FILL && !is_in_memory(lowering, node)
            : node->kind == NODE_CARRIED && demand->trip == 0;
    return !is_passed_through && mesh_is_field(lowering->mesh, node);
}

/* How a placement of a field follows from its home. */
typedef struct {
    Placement home; /* with the same components */
    int64_t offsets[MESH_AXES];
    /* On these axes one row is wanted at each needed position, and `offsets` is for the first. */
    AxisSet spread;
    bool is_in_place;
} Move;

static bool find_move(const Mesh *mesh, const Demand *demand, Move *move) {
    *move = (Move){field_home(mesh, demand->node), .is_in_place = true};
    for (int axis = 0; axis < demand->node->shape.rank; axis++) {
        Alignment wanted = demand->placement.alignments[axis], *home = &move->home.alignments[axis];
        if (home->axis == NO_AXIS && wanted.axis == NO_AXIS) {
            *home = wanted;
            continue;
        }
        if (home->axis == NO_AXIS || (wanted.axis != NO_AXIS && wanted.axis != home->axis) ||
            wanted.step > 1)
            return false;
        Range needed = demand->placement.needed[home->axis];
        if (wanted.axis == NO_AXIS && range_length(needed) > MAX_SHIFT)
            return false;
        if (wanted.axis == NO_AXIS && range_length(needed) > 1)
            move->spread |= 1U << home->axis;
        move->offsets[home->axis] = wanted.axis == NO_AXIS ? home->start + wanted.start - needed.low
                                                           : home->start - wanted.start;
        move->is_in_place &= wanted.axis != NO_AXIS && move->offsets[home->axis] == 0;
    }
    return (move->spread & (move->spread - 1)) == 0;
}

/* A field in memory that is read in just one way is loaded there, and needs no halo. The first
 * attempt finds out which are. */
static bool is_read_once(SweepLowering *lowering, const Demand *demand, const Move *move) {
    if (!is_in_memory(lowering, demand->node))
        return false;
    Arena *arena = lowering->locator.body->arena;
    const int64_t *offsets = move->offsets;
    Hash key = key_of(&(Demand){demand->node, .placement = move->home});
    if (map_get(&lowering->read_fields, key) == MAP_ABSENT) {
        map_put(arena, &lowering->read_fields, key, lowering->readings.count);
        LIST_PUSH(arena, lowering->readings,
                  (Readings){{offsets[0], offsets[1], offsets[2]}, false});
    }
    Readings *readings = &lowering->readings.items[map_get(&lowering->read_fields, key)];
    readings->has_others |= memcmp(readings->offsets, offsets, sizeof readings->offsets) != 0;
    return !lowering->knows_readings || !readings->has_others;
}

static Value *moved(Locator *locator, Value *at_home, Move move, const Placement *placement) {
    Value *result = shifted(locator, at_home, move.offsets);
    int axis = move.spread ? __builtin_ctz(move.spread) : 0;
    Range needed = placement->needed[axis];
    for (int64_t at = needed.low + 1; move.spread && result && at <= needed.high; at++) {
        move.offsets[axis]--;
        Value *other = shifted(locator, at_home, move.offsets);
        result = other ? choose(locator->body, is_within(locator, axis, (Range){at, at}, &needed),
                                other, result)
                       : NULL;
    }
    return result;
}

/* A field and its pad are equal wherever both exist, so one line can serve for both. */
static Value *lower_at_home(SweepLowering *lowering, const Demand *demand) {
    const Node *pad = lowering->pads[demand->node->number];
    if (!pad || demand->is_bare)
        return compute(lowering, demand);
    Placement placement = field_home(lowering->mesh, pad);
    for (int axis = 0; axis < pad->shape.rank; axis++)
        if (placement.alignments[axis].axis == NO_AXIS)
            placement.alignments[axis] = demand->placement.alignments[axis];
    return need(lowering, (Demand){pad, demand->trip, .placement = placement});
}

static Value *try_to_lower(SweepLowering *lowering, const Demand *demand) {
    const Node *node = demand->node;
    Move move;
    if (!mesh_is_field(lowering->mesh, node))
        return compute(lowering, demand);
    bool is_near = find_move(lowering->mesh, demand, &move);
    if (!has_home(lowering, demand) && !(is_near && lowering->pads[node->number]))
        return compute(lowering, demand);
    if (!is_near)
        return lowering->mesh->is_plain[node->number] ? compute(lowering, demand)
                                                      : lower_plainly(lowering, demand);
    if (is_read_once(lowering, demand, &move) && !lowering->pads[node->number])
        return compute(lowering, demand);
    if (memcmp(&move.home, &demand->placement, sizeof move.home) == 0)
        return lower_at_home(lowering, demand);
    if (move.is_in_place && node->kind == NODE_VIEW && !lowering->pads[node->number])
        return compute(lowering, demand); /* which may gain from being needed in part */
    Value *at_home = need(lowering, (Demand){node, demand->trip, demand->is_bare, move.home});
    Value *value = at_home ? moved(&lowering->locator, at_home, move, &demand->placement) : NULL;
    return value || !at_home ? value : lower_plainly(lowering, demand);
}

Value *lower_demand(SweepLowering *lowering, Demand demand) {
    Body *body = lowering->locator.body;
    need(lowering, demand);
    while (lowering->wanted.count > 0 && !lowering->is_obstructed) {
        int top = lowering->wanted.count - 1;
        Demand wanted = lowering->wanted.items[top];
        Hash key = key_of(&wanted);
        if (map_get(&lowering->lowered, key) == MAP_ABSENT) {
            Value *value = try_to_lower(lowering, &wanted);
            if (!value)
                continue;
            map_put(body->arena, &lowering->lowered, key, value->id);
        }
        lowering->wanted.count = top;
        lowering->is_obstructed |=
            body->values.count > MAX_VALUES || lowering->lowered.count > MAX_DEMANDS;
    }
    return lowering->is_obstructed ? ir_zero(body, demand.node->dtype) : need(lowering, demand);
}
