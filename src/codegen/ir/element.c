#include "codegen/ir/element.h"

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/ir/edges.h"
#include "codegen/ir/folds.h"
#include "codegen/ir/point_loop.h"
#include "graph/view.h"

static Hash key_of(const Node *node, const Position *position) {
    const int key[] = {node->number, position->flat->id};
    return hash_bytes(key, sizeof key);
}

Value *lowering_need(Lowering *lowering, const Node *node, const Position *position) {
    int id = map_get(&lowering->lowered, key_of(node, position));
    if (id != MAP_ABSENT)
        return lowering->body->values.items[id];
    LIST_PUSH(lowering->body->arena, lowering->wanted,
              (Element){node, *position, lowering->nearest_view});
    return NULL;
}

void lowering_assume(Lowering *lowering, const Node *node, const Value *value) {
    Position only = {.flat = index_constant(lowering->body, 0)};
    map_put(lowering->body->arena, &lowering->lowered, key_of(node, &only), value->id);
}

Position point_in(const Lowering *lowering, const bk_shape *shape, AxisSet skipped) {
    Body *body = lowering->body;
    Position position = {0};
    int variable = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        while (axis_in(skipped, variable))
            variable++;
        position.coordinates[axis] =
            shape->dims[axis] == 1 ? index_constant(body, 0) : lowering->variables[variable++];
    }
    position_flatten(body, shape, &position);
    return position;
}

static Value *need_broadcast(Lowering *lowering, const bk_shape *shape, const Position *position,
                             const Node *input) {
    Position inner = position_broadcast(lowering->body, shape, position, &input->shape);
    return lowering_need(lowering, input, &inner);
}

static Value *array_of(Body *body, const Node *node) {
    return ir_leaf(body, IR_ARRAY, node->dtype, node->number);
}

static Value *lower_sparse_row(Body *body, const Node *node, Value *index) {
    Value *operands[SPARSE_INPUT_COUNT + 2];
    int count = 0;
    for (; count < node->input_count; count++)
        operands[count] = array_of(body, node->inputs[count]);
    if (node->shape.rank == 2)
        operands[count++] = index_constant(body, node->shape.dims[1]);
    operands[count++] = index;
    int64_t row_length = (2 * node->inputs[SPARSE_VALUES]->count / node->shape.dims[0] + 1) / 2;
    return ir_intern(body, &(Value){.opcode = IR_SPARSE_ROW,
                                    .dtype = node->dtype,
                                    .number = row_length,
                                    .attributes = node->attributes,
                                    .operand_count = count,
                                    .operands = operands});
}

/* False if any is not lowered yet. */
static bool need_operands(Lowering *lowering, const Node *node, const Position *position,
                          Value **operands) {
    bool is_ready = true;
    /* Backwards, so that the stack yields them in order. */
    for (int i = node->input_count - 1; i >= 0; i--) {
        operands[i] = need_broadcast(lowering, &node->shape, position, node->inputs[i]);
        is_ready &= operands[i] != NULL;
    }
    return is_ready;
}

/* The key's words do not vary with the point, so printers compute them outside their loops. */
static Value *lower_draw(Lowering *lowering, const Node *node, const Position *position) {
    Value *operands[4];
    if (!need_operands(lowering, node, position, operands))
        return NULL;
    operands[3] = index_linear(lowering->body, node->attributes.random.skip, 1, position->flat);
    return ir_intern(lowering->body, &(Value){.opcode = IR_RANDOM,
                                              .dtype = node->dtype,
                                              .attributes = node->attributes,
                                              .operand_count = COUNT_OF(operands),
                                              .operands = operands});
}

Value *pointwise_value(Body *body, const Node *node, Value **operands) {
    if (node->kind == NODE_CAST)
        return ir_cast(body, operands[0], node->dtype);
    if (node->kind == NODE_BITCAST)
        return ir_unary(body, IR_BITCAST, node->dtype, 0, operands[0]);
    return ir_op(body, node->attributes.elementwise.op, node->attributes.elementwise.type,
                 node->input_count, operands);
}

static Value *lower_pointwise(Lowering *lowering, const Node *node, const Position *position) {
    Value *operands[MAX_ARITY] = {0};
    if (!need_operands(lowering, node, position, operands) || !operands[0])
        return NULL;
    return pointwise_value(lowering->body, node, operands);
}

static Value *start_of(Lowering *lowering, const Node *node, int axis) {
    Body *body = lowering->body;
    const Coordinate *rule = &node->view->coordinates[axis];
    if (!view_start_moves(node, axis))
        return index_constant(body, rule->start);
    Range starts = view_starts(node, axis);
    if (!rule->start_input)
        return index_between(
            body,
            ir_leaf(body, IR_START, body->index_type, (int64_t)node->number * BK_MAX_RANK + axis),
            starts);
    Value *start = lowering_need(lowering, node->inputs[rule->start_input],
                                 &(Position){.flat = index_constant(body, 0)});
    return start ? clamp_to_index(body, start, starts) : NULL;
}

Value *coordinate_through(Lowering *lowering, const Node *node, int axis,
                          const Position *position) {
    const Coordinate *rule = &node->view->coordinates[axis];
    if (rule->kind == COORDINATE_LINEAR && !view_start_moves(node, axis))
        return index_linear(lowering->body, rule->start, rule->step,
                            position->coordinates[rule->from]);
    Value *start = start_of(lowering, node, axis);
    if (!start || rule->kind == COORDINATE_FIXED)
        return start;
    return index_add(
        lowering->body, start,
        index_linear(lowering->body, 0, rule->step, position->coordinates[rule->from]));
}

/* False if a start, or an index array's element, is not lowered yet. */
static bool confine_coordinate(Lowering *lowering, const Node *view, const Position *position,
                               int axis, Confined *confined) {
    const Coordinate *rule = &view->view->coordinates[axis];
    Edge edge = view->attributes.view.edge;
    int64_t extent = view->inputs[0]->shape.dims[axis];
    if (rule->kind == COORDINATE_INDEXED) {
        Value *integer = need_broadcast(lowering, &view->shape, position, view->inputs[rule->from]);
        if (integer)
            *confined = confine_integer(lowering->body, edge, integer, extent);
        return integer != NULL;
    }
    Value *index = coordinate_through(lowering, view, axis, position);
    if (!index)
        return false;
    if (lowering->may_narrow)
        narrow_to_one_course(edge, index, extent);
    *confined = confine_index(lowering->body, edge, index, extent);
    return true;
}

static Value *lower_view(Lowering *lowering, const Node *node, const Position *position) {
    Body *body = lowering->body;
    const Node *source = node->inputs[0];
    Position inner = {0};
    Value *is_inside = NULL;
    for (int axis = 0; axis < source->shape.rank; axis++) {
        Confined confined;
        if (!confine_coordinate(lowering, node, position, axis, &confined))
            return NULL;
        if (!confined.coordinate)
            return need_broadcast(lowering, &node->shape, position, node->inputs[1]);
        inner.coordinates[axis] = confined.coordinate;
        if (confined.is_inside)
            is_inside = is_inside ? ir_op2(body, OP_logical_and, is_inside, confined.is_inside)
                                  : confined.is_inside;
    }
    position_flatten(body, &source->shape, &inner);
    Value *element = lowering_need(lowering, source, &inner);
    if (!element || !is_inside)
        return element;
    if (node->attributes.view.edge == EDGE_ERROR) {
        ir_unary(body, IR_CHECK, BK_BOOL, node->number, is_inside);
        return element;
    }
    Value *fill = need_broadcast(lowering, &node->shape, position, node->inputs[1]);
    return fill ? ir_select(body, is_inside, element, fill) : NULL;
}

static Position position_of_term(Body *body, const Node *reduction, const bk_shape *shape,
                                 const Position *row, int64_t term) {
    Position position = {0};
    int row_axis = reduction->shape.rank;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        if (axis_in(reduction->attributes.reduce.axes, axis)) {
            position.coordinates[axis] = index_constant(body, term % shape->dims[axis]);
            term /= shape->dims[axis];
        } else {
            position.coordinates[axis] = row->coordinates[--row_axis];
        }
    }
    position_flatten(body, shape, &position);
    return position;
}

static Value *lower_short_reduction(Lowering *lowering, const Node *node, const Position *row) {
    bk_shape shape = node_reduced_shape(node);
    int count = (int)node_term_count(node);
    Value *terms[SHORT_REDUCTION][2] = {0};
    bool is_ready = true;
    for (int term = count - 1; term >= 0; term--) {
        Position position = position_of_term(lowering->body, node, &shape, row, term);
        for (int i = 0; i < node->input_count; i++) {
            terms[term][i] = need_broadcast(lowering, &shape, &position, node->inputs[i]);
            is_ready &= terms[term][i] != NULL;
        }
    }
    return is_ready ? fold_spell_out(lowering->body, node, count, terms) : NULL;
}

static Value *compute(Lowering *lowering, const Node *node, const Position *position) {
    Body *body = lowering->body;
    switch (node->kind) {
    case NODE_IOTA:
        return ir_cast(body, position->flat, node->dtype);
    case NODE_RANDOM:
        return lower_draw(lowering, node, position);
    case NODE_SPARSE_ROWS:
        return lower_sparse_row(body, node, position->flat);
    case NODE_RESHAPE: {
        Position inner = position_from_flat(body, &node->inputs[0]->shape, position->flat);
        return lowering_need(lowering, node->inputs[0], &inner);
    }
    case NODE_VIEW:
        return lower_view(lowering, node, position);
    case NODE_REDUCE:
        return lower_short_reduction(lowering, node, position);
    CASE_POINTWISE:
        return lower_pointwise(lowering, node, position);
    case NODE_TRIP:
    case NODE_CARRIED:
    case NODE_UPDATE:
        return lower_loop_element(lowering, node, position);
    CASE_LEAF:
    case NODE_LOOP:
    case NODE_FINAL:
    case NODE_PRIMITIVE:
    CASE_OPAQUE:
        break; /* try_to_lower loads these */
    }
    __builtin_unreachable();
}

static Value *try_to_lower(Lowering *lowering, const Node *node, const Position *position) {
    Body *body = lowering->body;
    const Fusion *fusion = lowering->fusion;
    /* The phases of a resident loop are given its trip. */
    if (node->kind == NODE_CONSTANT || (node->kind == NODE_TRIP && fusion->is_stored[node->number]))
        return ir_leaf(body, IR_CONSTANT, node->dtype, node->number);
    if (lowering->loop && is_obstructed(lowering))
        return ir_zero(body, node->dtype);
    if (!fusion->is_stored[node->number])
        return compute(lowering, node, position);

    int reductions = 0;
    for (int i = 0; i < fusion->members.count; i++) {
        const Member *member = &fusion->members.items[i];
        if (member->node == node && member->role != ROLE_REDUCTION)
            return compute(lowering, node, position);
        if (member->node == node)
            return fold_conclude(body, node, ir_leaf(body, IR_TOTAL, node->dtype, reductions));
        reductions += member->role == ROLE_REDUCTION;
    }
    return ir_binary(body, IR_LOAD, node->dtype, 0, array_of(body, node), position->flat);
}

Value *lower_element(Lowering *lowering, const Node *node, const Position *position) {
    lowering->nearest_view = NULL;
    Value *value = lowering_need(lowering, node, position);
    while (lowering->wanted.count > 0) {
        int top = lowering->wanted.count - 1;
        Element element = lowering->wanted.items[top];
        Hash key = key_of(element.node, &element.position);
        if (map_get(&lowering->lowered, key) == MAP_ABSENT) {
            bool moves = node_is_pending(element.node) && !node_is_parameter(element.node) &&
                         !node_is_pointwise(element.node);
            lowering->nearest_view =
                moves || !element.nearest_view ? element.node : element.nearest_view;
            value = try_to_lower(lowering, element.node, &element.position);
            if (!value)
                continue;
            map_put(lowering->body->arena, &lowering->lowered, key, value->id);
        }
        lowering->wanted.count = top;
    }
    return value;
}

/* Of two stores to one place the later must stand, so none is taken for an equal one. */
void store_update(Lowering *lowering, const Node *update, int output) {
    Body *body = lowering->body;
    const Node *values = update->inputs[1];
    Position point = point_in(lowering, &values->shape, 0), place = {0};
    Value *element = lower_element(lowering, values, &point);
    for (int k = view_operand_count(update); k < update->input_count; k++)
        lower_element(lowering, update->inputs[k], &(Position){.flat = index_constant(body, 0)});
    for (int axis = 0; axis < update->shape.rank; axis++)
        place.coordinates[axis] = coordinate_through(lowering, update, axis, &point);
    position_flatten(body, &update->shape, &place);
    ir_intern(body, &(Value){.opcode = IR_STORE,
                             .dtype = update->dtype,
                             .number = output,
                             .attributes.words = {(uint64_t)update->number, 0},
                             .operand_count = 2,
                             .operands = (Value *[]){element, place.flat}});
}
