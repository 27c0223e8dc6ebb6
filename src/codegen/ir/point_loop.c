#include "codegen/ir/point_loop.h"

#include "base/numbers.h"
#include "graph/view.h"

enum {
    /* Nothing in a trip is stored, so a chain of stencils would take code without end. */
    MAX_VALUES = 1 << 14,
    ASSUMED_TRIPS = 16
};

static Storage storage_of(const Node *loop, int place) {
    return loop_walks(loop, place)                 ? STORAGE_MEMORY
           : loop_carried(loop, place)->count == 1 ? STORAGE_UNIFORM
                                                   : STORAGE_POINT;
}

PointLoop *new_point_loop(const Node *loop, Arena *arena) {
    CarriedValue *carried = ARENA_NEW(arena, CarriedValue, loop_width(loop));
    PointLoop result = {carried, loop_width(loop), loop_is_conditional(loop),
                        .likely_trips = ASSUMED_TRIPS};
    for (int place = 0; place < loop_width(loop); place++) {
        const Node *array = loop_carried(loop, place);
        carried[place] = (CarriedValue){array->dtype, storage_of(loop, place)};
        int64_t line = min_i64(array->count / loop_product(loop, place)->count, MAX_TRIPS);
        result.likely_trips = max_i64(result.likely_trips, line);
    }
    return arena_copy(arena, &result, sizeof result);
}

/* Returns a value with which lowering can come to an end. */
static Value *obstruct(const Lowering *lowering, ObstacleKind kind, const Node *culprit,
                       bk_dtype dtype) {
    if (lowering->loop->obstacle.kind == OBSTACLE_NONE)
        lowering->loop->obstacle = (Obstacle){kind, culprit};
    return ir_zero(lowering->body, dtype);
}

bool is_obstructed(const Lowering *lowering) {
    if (lowering->body->values.count > MAX_VALUES)
        obstruct(lowering, OBSTACLE_SIZE, NULL, BK_BOOL);
    return lowering->loop->obstacle.kind != OBSTACLE_NONE;
}

/* The point's element of an array that fits the points. */
static Position own_element(const Lowering *lowering, const Node *array) {
    const bk_shape *points = &loop_points(lowering->fusion->loop)->shape;
    if (array->count == 1 || shape_matches(&array->shape, points))
        return point_in(lowering, &array->shape, 0);
    Position point = point_in(lowering, points, 0);
    return position_broadcast(lowering->body, points, &point, &array->shape);
}

static Value *trips_made(Body *body) {
    return index_within(body, ir_leaf(body, IR_TRIP, body->index_type, 0), MAX_TRIPS);
}

static Value *carried_value(const Lowering *lowering, int place) {
    const CarriedValue *carried = &lowering->loop->carried[place];
    Value *varies_with = carried->storage == STORAGE_UNIFORM
                             ? trips_made(lowering->body)
                             : point_in(lowering, &lowering->fusion->domain.shape, 0).flat;
    return ir_unary(lowering->body, IR_CARRIED, carried->dtype, place, varies_with);
}

static int output_of(const Node *loop, int place) {
    int output = 0;
    for (int earlier = 0; earlier < place; earlier++)
        output += loop->finals[earlier] != NULL;
    return output;
}

/* Those on which every update of the array takes one place. The others tell the points apart. */
static AxisSet walked_axes(const Node *loop, int place) {
    AxisSet axes = ALL_AXES;
    for (const Node *update = loop_next(loop, place); update->kind == NODE_UPDATE;
         update = update->inputs[0])
        for (int axis = 0; axis < update->shape.rank; axis++)
            if (view_length(update, axis) > 1)
                axes &= ~(1U << axis);
    return axes;
}

static bool is_on_own_line(Lowering *lowering, int place, const Position *position) {
    const Node *loop = lowering->fusion->loop, *update = loop_next(loop, place);
    Position point = point_in(lowering, &update->inputs[1]->shape, 0);
    AxisSet walked = walked_axes(loop, place);
    for (int axis = 0; axis < update->shape.rank; axis++)
        if (!axis_in(walked, axis) &&
            (view_start_moves(update, axis) ||
             position->coordinates[axis] != coordinate_through(lowering, update, axis, &point)))
            return false;
    return true;
}

static Value *read_carried(Lowering *lowering, const Node *carried, const Position *position) {
    const Node *loop = lowering->fusion->loop;
    int place = loop_place(loop, carried);
    bool is_in_memory = lowering->loop->carried[place].storage == STORAGE_MEMORY;
    if (!(is_in_memory
              ? is_on_own_line(lowering, place, position)
              : carried->count == 1 || position->flat == own_element(lowering, carried).flat))
        return obstruct(lowering, OBSTACLE_NEIGHBOURS, lowering->nearest_view, carried->dtype);
    return is_in_memory ? ir_unary(lowering->body, IR_RELOAD, carried->dtype,
                                   output_of(loop, place), position->flat)
                        : carried_value(lowering, place);
}

/* The place of the array that an update is a step towards the next value of, or negative. */
static int place_updated_by(const Node *loop, const Node *update) {
    for (int place = 0; place < loop_width(loop); place++)
        for (const Node *step = loop_next(loop, place); step->kind == NODE_UPDATE;
             step = step->inputs[0])
            if (step == update && loop_walks(loop, place))
                return place;
    return -1;
}

/* A trip's stores come last, so what it reads back is chosen between the new value and the old. */
static Value *read_updated(Lowering *lowering, const Node *update, const Position *position) {
    Body *body = lowering->body;
    int place = place_updated_by(lowering->fusion->loop, update);
    if (place < 0)
        return obstruct(lowering, OBSTACLE_OPERATION, update, update->dtype);
    Position point = point_in(lowering, &update->inputs[1]->shape, 0);
    Value *old = lowering_need(lowering, update->inputs[0], position);
    Value *new = lowering_need(lowering, update->inputs[1], &point), *is_here = NULL;
    AxisSet walked = walked_axes(lowering->fusion->loop, place);
    bool is_ready = old && new;
    for (int axis = 0; axis < update->shape.rank; axis++) {
        Value *written = coordinate_through(lowering, update, axis, &point);
        is_ready &= written != NULL;
        if (!written || !axis_in(walked, axis) || written == position->coordinates[axis])
            continue;
        Value *is_same = ir_op2(body, OP_eq, written, position->coordinates[axis]);
        is_here = is_here ? ir_op2(body, OP_logical_and, is_here, is_same) : is_same;
    }
    return !is_ready ? NULL : is_here ? ir_select(body, is_here, new, old) : new;
}

Value *lower_loop_element(Lowering *lowering, const Node *node, const Position *position) {
    Body *body = lowering->body;
    if (node->kind == NODE_CARRIED)
        return read_carried(lowering, node, position);
    if (node->kind == NODE_UPDATE)
        return read_updated(lowering, node, position);
    Value *first = lowering_need(lowering, node->inputs[0], position);
    return first ? ir_op2(body, OP_add, first, ir_cast(body, trips_made(body), node->dtype)) : NULL;
}

static void carry(Lowering *lowering, int place, const Node *value) {
    Position own = own_element(lowering, value);
    ir_unary(lowering->body, IR_CARRY, value->dtype, place, lower_element(lowering, value, &own));
}

/* All updates must put a point's value on the same line, and that line may not move. */
static bool keeps_to_lines(Lowering *lowering, int place, const Node *update) {
    Position point = point_in(lowering, &update->inputs[1]->shape, 0), written = {0};
    AxisSet walked = walked_axes(lowering->fusion->loop, place);
    for (int axis = 0; axis < update->shape.rank; axis++) {
        if (axis_in(walked, axis))
            continue;
        if (view_start_moves(update, axis))
            return false;
        written.coordinates[axis] = coordinate_through(lowering, update, axis, &point);
    }
    return is_on_own_line(lowering, place, &written);
}

static void lower_updates(Lowering *lowering, int place) {
    const Node *loop = lowering->fusion->loop;
    LIST(const Node *) updates = {0};
    for (const Node *update = loop_next(loop, place); update->kind == NODE_UPDATE;
         update = update->inputs[0])
        LIST_PUSH(lowering->body->arena, updates, update);
    while (updates.count > 0) {
        const Node *update = updates.items[--updates.count];
        if (keeps_to_lines(lowering, place, update))
            store_update(lowering, update, output_of(loop, place));
        else
            obstruct(lowering, OBSTACLE_NEIGHBOURS, update, update->dtype);
    }
}

void lower_loop_entry(Lowering *lowering) {
    const Node *loop = lowering->fusion->loop;
    for (int place = 0; place < loop_width(loop); place++)
        if (lowering->loop->carried[place].storage != STORAGE_MEMORY)
            carry(lowering, place, loop_initial(loop, place));
    lowering->loop->count =
        ir_leaf(lowering->body, IR_CONSTANT, BK_I64, loop->inputs[LOOP_COUNT]->number);
}

void lower_trip(Lowering *lowering) {
    const Node *loop = lowering->fusion->loop;
    for (int place = 0; place < loop_width(loop); place++) {
        if (lowering->loop->carried[place].storage == STORAGE_MEMORY)
            lower_updates(lowering, place);
        else
            carry(lowering, place, loop_next(loop, place));
    }
}

void lower_loop_exit(Lowering *lowering) {
    const Node *loop = lowering->fusion->loop;
    for (int place = 0; place < loop_width(loop); place++) {
        const Node *final = loop->finals[place];
        if (final && lowering->loop->carried[place].storage != STORAGE_MEMORY)
            ir_binary(lowering->body, IR_STORE, final->dtype, output_of(loop, place),
                      carried_value(lowering, place), own_element(lowering, final).flat);
    }
}
