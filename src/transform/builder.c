#include "transform/builder.h"

#include <string.h>

static void release_nodes(Builder *builder) {
    for (int i = 0; i < builder->owned.count; i++)
        node_release(builder->graph, builder->owned.items[i]);
    node_release(builder->graph, builder->unlisted);
    *builder = (Builder){.graph = builder->graph, .arena = builder->arena};
}

void builder_clear(Builder *builder) {
    release_nodes(builder);
    arena_free(&builder->arena);
}

void builder_reset(Builder *builder) {
    release_nodes(builder);
    arena_reset(&builder->arena);
}

Node **builder_make_room(Builder *builder, int count) {
    for (int i = 0; i < count; i++)
        LIST_PUSH(&builder->arena, builder->owned, NULL);
    return builder->owned.items + builder->owned.count - count;
}

Node *builder_own(Builder *builder, Node *node) {
    if (!node)
        arena_give_up(&builder->arena);
    builder->unlisted = node;
    LIST_PUSH(&builder->arena, builder->owned, node);
    builder->unlisted = NULL;
    return node;
}

Node *builder_node(Builder *builder, NodeKind kind, bk_dtype dtype, const bk_shape *shape,
                   int input_count, Node *const *inputs) {
    return builder_own(builder, node_new(builder->graph, kind, dtype, shape, input_count, inputs));
}

Node *builder_constant(Builder *builder, bk_dtype dtype, uint64_t bits) {
    Node *constant = builder_node(builder, NODE_CONSTANT, dtype, &(bk_shape){0}, 0, NULL);
    constant->bits = bits;
    return constant;
}

Node *builder_zeros(Builder *builder, bk_dtype dtype, const bk_shape *shape) {
    Node *zero = builder_constant(builder, dtype, 0);
    return shape->rank == 0 ? zero : builder_node(builder, NODE_VIEW, dtype, shape, 1, &zero);
}

Node *builder_op(Builder *builder, Op op, Node *const *operands) {
    int arity = op_infos[op].arity;
    const Node *last = operands[arity - 1];
    bk_shape shape = last->shape;
    for (int i = 0; i < arity; i++)
        shape_broadcast(&shape, &operands[i]->shape, &shape);
    Node *node = builder_node(builder, NODE_ELEMENTWISE, last->dtype, &shape, arity, operands);
    node->attributes.elementwise.op = op;
    node->attributes.elementwise.type = last->dtype;
    return node;
}

Node *builder_max(Builder *builder, Node *x) {
    if (x->shape.rank == 0)
        return x;
    Node *node = builder_node(builder, NODE_REDUCE, x->dtype, &(bk_shape){0}, 1, &x);
    node->attributes.reduce.fold = FOLD_MAX;
    node->attributes.reduce.axes = (1U << x->shape.rank) - 1;
    return node;
}

static Node *pointed_at_row(Node *view) {
    Coordinate *rules = view->view->coordinates;
    rules[0].start_input = (int16_t)(view->input_count - 1);
    for (int axis = 1; axis < view->inputs[0]->shape.rank; axis++)
        rules[axis] = (Coordinate){COORDINATE_LINEAR, .from = (int16_t)(axis - 1), .step = 1};
    return view;
}

Node *builder_row(Builder *builder, Node *stack, Node *row) {
    bk_shape shape = shape_without(&stack->shape, 1);
    return pointed_at_row(
        builder_node(builder, NODE_VIEW, stack->dtype, &shape, 2, (Node *[]){stack, row}));
}

Node *builder_set_row(Builder *builder, Node *stack, Node *row, Node *values) {
    return pointed_at_row(builder_node(builder, NODE_UPDATE, stack->dtype, &stack->shape, 3,
                                       (Node *[]){stack, values, row}));
}

Node **builder_apply(Builder *builder, const GraphFunction *function, Node *const *arguments,
                     const Copier *copier) {
    int count = function->results.count;
    Node **results = ARENA_NEW(&builder->arena, Node *, count);
    int first = builder->owned.count; /* the copier may make nodes too, and so move the list */
    builder_make_room(builder, count);
    if (!graph_function_apply(function, builder->graph, arguments, copier, results))
        arena_give_up(&builder->arena);
    for (int i = 0; i < count; i++)
        builder->owned.items[first + i] = results[i];
    return results;
}

LoopParts builder_begin_loop(Builder *builder, int level, Node *first) {
    return (LoopParts){.trip = builder_own(builder, node_new_trip(builder->graph, level, first))};
}

Node *builder_carry(Builder *builder, LoopParts *parts, Node *initial) {
    Node *carried = builder_node(builder, NODE_CARRIED, initial->dtype, &initial->shape, 2,
                                 (Node *[]){parts->trip, initial});
    carried->spread = initial->spread;
    LIST_PUSH(&builder->arena, parts->carried, carried);
    LIST_PUSH(&builder->arena, parts->next, carried);
    return carried;
}

Node *builder_end_loop(Builder *builder, const LoopParts *parts, Node *count, bool is_conditional,
                       const char *site) {
    int width = parts->carried.count;
    Node **inputs = ARENA_NEW(&builder->arena, Node *, LOOP_CARRIED + 2 * width);
    inputs[LOOP_TRIP] = parts->trip;
    inputs[LOOP_COUNT] = count;
    for (int place = 0; place < width; place++) {
        inputs[LOOP_CARRIED + place] = parts->carried.items[place];
        inputs[LOOP_CARRIED + width + place] = parts->next.items[place];
    }
    Node *loop = builder_own(builder, node_new_loop(builder->graph, width, is_conditional, inputs));
    loop->site = site;
    return loop;
}

Node *builder_final(Builder *builder, Node *loop, int place) {
    return builder_own(builder, node_final(builder->graph, loop, place));
}

Node *builder_recount(Builder *builder, const Node *loop, int64_t count) {
    Node **inputs =
        arena_copy(&builder->arena, loop->inputs, (size_t)loop->input_count * sizeof(Node *));
    inputs[LOOP_COUNT] = builder_constant(builder, BK_I64, (uint64_t)count);
    return builder_own(builder, node_clone(builder->graph, loop, inputs));
}

Node *builder_restart(Builder *builder, const Node *loop, Node *const *initial, uint32_t first,
                      int64_t count) {
    GraphFunction body = loop_body(&builder->arena, builder->graph, loop);
    LoopParts parts = builder_begin_loop(builder, loop->attributes.loop.level,
                                         builder_constant(builder, BK_I32, first));
    Node **arguments = ARENA_NEW(&builder->arena, Node *, body.parameter_count);
    arguments[0] = parts.trip;
    for (int place = 0; place < loop_width(loop); place++)
        arguments[1 + place] = builder_carry(builder, &parts, initial[place]);
    parts.next.items = builder_apply(builder, &body, arguments, NULL);
    return builder_end_loop(builder, &parts, builder_constant(builder, BK_I64, (uint64_t)count),
                            loop_is_conditional(loop), loop->site);
}
