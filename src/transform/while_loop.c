#include "transform/while_loop.h"

#include "base/numbers.h"

static GraphFunction function_of(Builder *builder, const Callbacks *callbacks, bool is_body) {
    return graph_function(&builder->arena, builder->graph, callbacks->count, callbacks->parameters,
                          is_body ? callbacks->count + callbacks->outputs : 1,
                          is_body ? callbacks->results : &callbacks->condition);
}

void while_begin(Builder *builder, const Callbacks *callbacks, WhileState *now) {
    GraphFunction condition = function_of(builder, callbacks, false);
    now->flag = builder_apply(builder, &condition, now->state, NULL)[0];
    now->trips = builder_constant(builder, BK_I64, 0);
}

bool while_test_may_fail(Builder *builder, const Callbacks *callbacks) {
    GraphFunction condition = function_of(builder, callbacks, false);
    for (int i = condition.parameter_count; i < condition.nodes.count; i++)
        if (node_may_fail(condition.nodes.items[i]))
            return true;
    return false;
}

static int level_above(const GraphFunction *function) {
    int level = 0;
    for (int i = function->parameter_count; i < function->nodes.count; i++)
        if (function->nodes.items[i]->kind == NODE_LOOP)
            level = (int)max_i64(level, function->nodes.items[i]->attributes.loop.level + 1);
    return level;
}

typedef struct {
    Builder *builder;
    Node *flag;
    const Node *gather;
    Node **inputs;
} Guard;

static bool guard_indices(void *state, bk_error *error) {
    (void)error;
    const Guard *guard = state;
    Builder *builder = guard->builder;
    const bk_shape *source = &guard->inputs[0]->shape;
    for (int axis = 0; axis < source->rank; axis++) {
        const Coordinate *rule = &guard->gather->view->coordinates[axis];
        if (rule->kind != COORDINATE_INDEXED)
            continue;
        Node **slot = &guard->inputs[rule->from];
        Node *index = (*slot)->dtype == BK_I64
                          ? *slot
                          : builder_node(builder, NODE_CAST, BK_I64, &(*slot)->shape, 1, slot);
        Node *last = builder_constant(builder, BK_I64, (uint64_t)source->dims[axis] - 1);
        Node *below = builder_op(builder, OP_minimum, (Node *[]){index, last});
        Node *inside = builder_op(builder, OP_maximum,
                                  (Node *[]){below, builder_constant(builder, BK_I64, 0)});
        *slot = builder_op(builder, OP_select, (Node *[]){guard->flag, index, inside});
    }
    return true;
}

/* An element that has stopped may well have an index that is out of range, which is no error. */
static Node *copy_guarded(void *state, const Node *node, int place, Node **inputs) {
    (void)place;
    Guard *guard = state;
    guard->gather = node;
    guard->inputs = inputs;
    bool needs_guard = node_checks_indices(node) && guard->flag->count > 1 &&
                       flag_covers(guard->flag, &node->shape);
    if (needs_guard && !arena_run(&guard->builder->arena, guard_indices, guard, &(bk_error){0}))
        return NULL;
    return node_clone(guard->builder->graph, node, inputs);
}

/* `old` where an element has stopped. */
static Node *unless_stopped(Builder *builder, Node *flag, Node *new, Node *old) {
    bool is_covered = flag->count > 1 && flag_covers(flag, &old->shape);
    return is_covered ? builder_op(builder, OP_select, (Node *[]){flag, new, old}) : new;
}

/* Sets the next value of a carried array, and notes that `*destination` is to get its final. */
typedef struct {
    Builder *builder;
    LoopParts parts;
    LIST(Node **) destinations;
} Chunk;

static int carry(Chunk *chunk, Node *initial, Node **destination) {
    builder_carry(chunk->builder, &chunk->parts, initial);
    LIST_PUSH(&chunk->builder->arena, chunk->destinations, destination);
    return chunk->destinations.count - 1;
}

static void record_output(Chunk *chunk, Node *output, int64_t rows, Node **destination) {
    Builder *builder = chunk->builder;
    LoopParts *parts = &chunk->parts;
    bk_shape shape = shape_stacked(&output->shape, rows);
    *destination = builder_zeros(builder, output->dtype, &shape);
    if (output->count == 0)
        return;
    int place = carry(chunk, *destination, destination);
    Node *stack = parts->carried.items[place];
    Node *row = unless_stopped(builder, parts->carried.items[LOOP_FLAG], output,
                               builder_row(builder, stack, parts->trip));
    parts->next.items[place] = builder_set_row(builder, stack, parts->trip, row);
}

Node *while_chunk(Builder *builder, const Callbacks *callbacks, WhileState *now, int64_t count,
                  bool tests) {
    GraphFunction body = function_of(builder, callbacks, true),
                  condition = function_of(builder, callbacks, false);
    int level = (int)max_i64(level_above(&body), level_above(&condition));
    Chunk chunk = {
        builder, builder_begin_loop(builder, level, builder_constant(builder, BK_I32, 0)), {0}};
    LoopParts *parts = &chunk.parts;
    carry(&chunk, now->flag, &now->flag);
    Node *flag = parts->carried.items[LOOP_FLAG];
    Node **arguments =
        arena_copy(&builder->arena, now->state, (size_t)callbacks->count * sizeof(Node *));
    int *places = ARENA_NEW(&builder->arena, int, callbacks->count);
    for (int i = 0; i < callbacks->count; i++) {
        if (callbacks->results[i] == callbacks->parameters[i] || now->state[i]->count == 0)
            continue;
        places[i] = carry(&chunk, now->state[i], &now->state[i]);
        arguments[i] = parts->carried.items[places[i]];
    }

    Copier guarded = {copy_guarded, &(Guard){.builder = builder, .flag = flag}};
    Node **results = builder_apply(builder, &body, arguments, &guarded);
    for (int i = 0; i < callbacks->count; i++)
        if (places[i] != LOOP_FLAG)
            results[i] = parts->next.items[places[i]] =
                unless_stopped(builder, flag, results[i], arguments[i]);
    for (int i = callbacks->count; i < callbacks->count + callbacks->outputs; i++)
        record_output(&chunk, results[i], count, &now->state[i]);
    if (tests) {
        Node *holds = builder_apply(builder, &condition, results, &guarded)[0];
        parts->next.items[LOOP_FLAG] =
            flag->count > 1 ? builder_op(builder, OP_logical_and, (Node *[]){flag, holds}) : holds;
    }
    int counter = carry(&chunk, now->trips, &now->trips);
    parts->next.items[counter] =
        builder_op(builder, OP_add,
                   (Node *[]){parts->carried.items[counter], builder_constant(builder, BK_I64, 1)});

    Node *loop = builder_end_loop(
        builder, parts, builder_constant(builder, BK_I64, (uint64_t)count), true, callbacks->site);
    for (int place = 0; place < loop_width(loop); place++)
        *chunk.destinations.items[place] = builder_final(builder, loop, place);
    return loop;
}
