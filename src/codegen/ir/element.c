#include "codegen/ir/element.h"

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/ir/edges.h"
#include "codegen/ir/folds.h"

static Hash key_of(const Node *node, const Position *position) {
    const int key[] = {node->number, position->flat->id};
    return hash_bytes(key, sizeof key);
}

/* The element's value. If there is none yet, NULL: it is put on the stack, and the caller is tried
 * again once it has been lowered. */
static Value *need(Lowering *lowering, const Node *node, const Position *position) {
    int id = map_get(&lowering->lowered, key_of(node, position));
    if (id != MAP_ABSENT)
        return lowering->body->values.items[id];
    LIST_PUSH(lowering->body->arena, lowering->wanted, (Element){node, *position});
    return NULL;
}

static Value *need_broadcast(Lowering *lowering, const bk_shape *shape, const Position *position,
                             const Node *input) {
    Position inner = position_broadcast(lowering->body, shape, position, &input->shape);
    return need(lowering, input, &inner);
}

static Value *array_of(Body *body, const Node *node) {
    return ir_leaf(body, IR_ARRAY, node->dtype, node->number);
}

/* The word in this trip's row of the table, or NULL if the number is the same on every trip. */
static Value *trip_word(const Lowering *lowering, const Node *node, int axis) {
    Body *body = lowering->body;
    const Repeat *repeat = lowering->fusion->repeat;
    for (int i = 0; repeat && i < repeat->scalar_count; i++) {
        if (repeat->scalars[i].node != node->number || repeat->scalars[i].axis != axis)
            continue;
        Value *trip = index_within(body, ir_leaf(body, IR_TRIP, body->index_type, 0), MAX_TRIPS);
        return ir_binary(body, IR_LOAD, BK_U64, 0, ir_leaf(body, IR_ARRAY, BK_U64, repeat->table),
                         index_linear(body, i, repeat->scalar_count, trip));
    }
    return NULL;
}

static Value *constant_of(const Lowering *lowering, const Node *node) {
    Body *body = lowering->body;
    Value *word = trip_word(lowering, node, WHOLE_CONSTANT);
    if (!word)
        return ir_leaf(body, IR_CONSTANT, node->dtype, node->number);
    if (!dtype_is_float(node->dtype))
        return ir_cast(body, word, node->dtype);
    Value *bits = ir_cast(body, word, dtype_bits_type(node->dtype));
    return ir_unary(body, IR_BITCAST, node->dtype, 0, bits);
}

int output_number(const Fusion *fusion, int node) {
    int number = 0;
    for (const Member *member = fusion->members.items; member->node->number != node; member++)
        number += member->is_output;
    return number;
}

static Value *load_of(const Lowering *lowering, const Node *node, Value *index) {
    Body *body = lowering->body;
    const Repeat *repeat = lowering->fusion->repeat;
    for (int i = 0; repeat && i < repeat->carry_count; i++)
        if (repeat->carries[i].state == node->number)
            return ir_unary(body, IR_CARRIED, node->dtype,
                            output_number(lowering->fusion, repeat->carries[i].result), index);
    return ir_binary(body, IR_LOAD, node->dtype, 0, array_of(body, node), index);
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

static Value *lower_pointwise(Lowering *lowering, const Node *node, const Position *position) {
    Value *operands[MAX_ARITY] = {0};
    if (!need_operands(lowering, node, position, operands) || !operands[0])
        return NULL;
    if (node->kind == NODE_CAST)
        return ir_cast(lowering->body, operands[0], node->dtype);
    if (node->kind == NODE_BITCAST)
        return ir_unary(lowering->body, IR_BITCAST, node->dtype, 0, operands[0]);
    return ir_op(lowering->body, node->attributes.elementwise.op, node->attributes.elementwise.type,
                 node->input_count, operands);
}

static Value *linear_coordinate(Body *body, const Coordinate *rule, const Position *position) {
    if (rule->kind == COORDINATE_FIXED)
        return index_constant(body, rule->start);
    return index_linear(body, rule->start, rule->step, position->coordinates[rule->from]);
}

Position position_through(Body *body, const Node *node, const Position *position) {
    const bk_shape *shape = &node->inputs[0]->shape;
    Position result = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        result.coordinates[axis] =
            linear_coordinate(body, &node->view->coordinates[axis], position);
    position_flatten(body, shape, &result);
    return result;
}

/* False if an index array's element is not lowered yet. */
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
    Value *index = linear_coordinate(lowering->body, rule, position);
    Value *start = trip_word(lowering, view, axis);
    if (start)
        index = index_add(lowering->body, index, index_within(lowering->body, start, extent));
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
    Value *element = need(lowering, source, &inner);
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
        return need(lowering, node->inputs[0], &inner);
    }
    case NODE_VIEW:
        return lower_view(lowering, node, position);
    case NODE_REDUCE:
        return lower_short_reduction(lowering, node, position);
    CASE_POINTWISE:
        return lower_pointwise(lowering, node, position);
    CASE_LEAF:
    case NODE_UPDATE:
    CASE_PRIMITIVE:
    CASE_OPAQUE:
        break; /* try_to_lower loads these */
    }
    __builtin_unreachable();
}

static Value *try_to_lower(Lowering *lowering, const Node *node, const Position *position) {
    Body *body = lowering->body;
    const Fusion *fusion = lowering->fusion;
    if (node->kind == NODE_CONSTANT)
        return constant_of(lowering, node);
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
    return load_of(lowering, node, position->flat);
}

Value *lower_element(Lowering *lowering, const Node *node, const Position *position) {
    Value *value = need(lowering, node, position);
    while (lowering->wanted.count > 0) {
        int top = lowering->wanted.count - 1;
        Element element = lowering->wanted.items[top];
        Hash key = key_of(element.node, &element.position);
        if (map_get(&lowering->lowered, key) == MAP_ABSENT) {
            value = try_to_lower(lowering, element.node, &element.position);
            if (!value)
                continue;
            map_put(lowering->body->arena, &lowering->lowered, key, value->id);
        }
        lowering->wanted.count = top;
    }
    return value;
}
