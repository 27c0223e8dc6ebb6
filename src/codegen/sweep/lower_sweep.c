/* A sweep's whole body: its trips, and the stores of its outputs. */
#include <math.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/sweep/demands.h"
#include "graph/view.h"

enum { MAX_ATTEMPTS = 6, MAX_STORES = 4 * MAX_COMPONENTS };

typedef struct {
    Sweep *sweep;
    SweepLowering lowering;
    const Placement *homes;
    int stores;
} Attempt;

/* Where an output's new elements go, if it is a record. */
typedef struct {
    const Node *update; /* or NULL */
    Value *is_wanted;
} Entry;

static bool holds_source_in_place(const Mesh *mesh, const Node *pad) {
    const Node *source = pad->inputs[0];
    if (!mesh_is_field(mesh, pad) || !mesh_is_field(mesh, source) ||
        pad->shape.rank != source->shape.rank || pad->inputs[1]->kind != NODE_CONSTANT ||
        (source->kind == NODE_VIEW && source->attributes.view.edge == EDGE_FILL))
        return false;
    Placement outer = field_home(mesh, pad), inner = field_home(mesh, source);
    for (int axis = 0; axis < pad->shape.rank; axis++) {
        const Coordinate *rule = &pad->view->coordinates[axis];
        if (rule->kind != COORDINATE_LINEAR || rule->from != axis || rule->step != 1 ||
            view_start_moves(pad, axis) || rule->start > 0 ||
            pad->shape.dims[axis] + rule->start < source->shape.dims[axis] ||
            outer.alignments[axis].axis != inner.alignments[axis].axis ||
            outer.alignments[axis].start - rule->start != inner.alignments[axis].start)
            return false;
    }
    return true;
}

static const Node **find_pads(const Fusion *fusion, const Mesh *mesh, Arena *arena) {
    const Node **pads = ARENA_NEW(arena, const Node *, mesh->node_count);
    for (int n = 0; n < mesh->node_count; n++) {
        const Node *node = mesh->nodes[n];
        if (node && node->kind == NODE_VIEW && node->attributes.view.edge == EDGE_FILL &&
            !(mesh->is_plain[n] && fusion->is_stored[n]) && holds_source_in_place(mesh, node))
            pads[node->inputs[0]->number] = node;
    }
    return pads;
}

static Value *plain_number(SweepLowering *lowering, int trip, const Node *node) {
    Position only = locate(&lowering->locator, &(bk_shape){0}, NULL);
    for (int axis = 0; axis < node->shape.rank; axis++)
        only.coordinates[axis] = only.flat;
    return lower_element(&lowering->plain[trip], node, &only);
}

static Value *carried_number(SweepLowering *lowering, int trip, int place) {
    const Node *loop = lowering->fusion->loop;
    const Node *initial = loop_initial(loop, place);
    Body *body = lowering->locator.body;
    /* Later passes find it in memory, and are to have the same kernel. */
    if (trip == 0 && initial->kind == NODE_CONSTANT)
        return ir_binary(body, IR_LOAD, initial->dtype, 0,
                         ir_leaf(body, IR_ARRAY, initial->dtype, initial->number),
                         index_constant(body, 0));
    if (trip == 0)
        return plain_number(lowering, 0, initial);
    return choose(body, lowering->is_due[trip - 1],
                  plain_number(lowering, trip - 1, loop_next(loop, place)),
                  plain_number(lowering, trip - 1, loop_carried(loop, place)));
}

/* The trips that a short pass leaves out are the first, so the last is always due. */
static void begin_trips(Sweep *sweep, SweepLowering *lowering) {
    Body *body = lowering->locator.body;
    const Node *loop = lowering->fusion->loop, *number = loop->inputs[LOOP_TRIP];
    Value *count = index_between(body, plain_number(lowering, 0, loop->inputs[LOOP_COUNT]),
                                 (Range){1, sweep->depth});
    Value *first = plain_number(lowering, 0, number->inputs[0]);
    sweep->count = count;
    for (int trip = 0; trip < sweep->depth; trip++) {
        if (trip < sweep->depth - 1)
            lowering->is_due[trip] =
                ir_op2(body, OP_ge, count, index_constant(body, sweep->depth - trip));
        Value *made = ir_cast(body, index_linear(body, trip - sweep->depth, 1, count), BK_I32);
        lowering_assume(&lowering->plain[trip], number, ir_op2(body, OP_add, first, made));
        for (int place = 0; place < loop_width(loop); place++)
            if (lowering->mesh->is_plain[loop_carried(loop, place)->number])
                lowering_assume(&lowering->plain[trip], loop_carried(loop, place),
                                carried_number(lowering, trip, place));
    }
}

/* A shifted value is stored from where it is made, which takes no halo. */
static Value *unshifted(Value *value, Placement *placement, int rank) {
    if (value->opcode != IR_SHIFT)
        return value;
    for (int axis = 0; axis < MESH_AXES; axis++) {
        placement->needed[axis].low += shift_offset(value, axis);
        placement->needed[axis].high += shift_offset(value, axis);
    }
    for (Alignment *each = placement->alignments; each < placement->alignments + rank; each++)
        if (each->axis != NO_AXIS)
            each->start += shift_offset(value, (int)each->axis);
    return value->operands[0];
}

static Value *index_in_record(SweepLowering *lowering, int trip, const Node *update,
                              const Position *position) {
    Position place = {0};
    for (int k = view_operand_count(update); k < update->input_count; k++)
        plain_number(lowering, trip, update->inputs[k]);
    for (int axis = 0; axis < update->shape.rank; axis++)
        place.coordinates[axis] =
            coordinate_through(&lowering->plain[trip], update, axis, position);
    position_flatten(lowering->locator.body, &update->shape, &place);
    return place.flat;
}

static void store_component(Attempt *attempt, Demand demand, int output, Entry entry) {
    SweepLowering *lowering = &attempt->lowering;
    Locator *locator = &lowering->locator;
    const bk_shape *shape = &demand.node->shape;
    Placement *placement = &demand.placement;
    for (int axis = 0; attempt->stores == 0 && axis < MESH_AXES; axis++)
        attempt->sweep->origin[axis] = placement->needed[axis].low;
    Value *value = unshifted(lower_demand(lowering, demand), placement, shape->rank);
    Value *guard =
        both(locator->body, ir_leaf(locator->body, IR_OWNED, BK_BOOL, 0), entry.is_wanted);
    for (int axis = 0; axis < MESH_AXES; axis++)
        guard = both(locator->body, guard, is_within(locator, axis, placement->needed[axis], NULL));
    for (int axis = 0; axis < shape->rank; axis++)
        if (placement->alignments[axis].axis != NO_AXIS)
            guard = both(locator->body, guard,
                         is_in_step(locator, placement->alignments[axis], shape->dims[axis]));
    Position position = locate(locator, shape, placement);
    Value *index = entry.update ? index_in_record(lowering, demand.trip, entry.update, &position)
                                : position.flat;
    ir_intern(locator->body, &(Value){.opcode = IR_STORE,
                                      .dtype = value->dtype,
                                      .number = output,
                                      .attributes.words = {0, 0},
                                      .operand_count = 3,
                                      .operands = (Value *[]){value, guard, index}});
    lowering->is_obstructed |= ++attempt->stores > MAX_STORES;
}

/* Counts through the elements of the axes that are not on the mesh. False after the last. */
static bool next_component(Placement *placement, const bk_shape *shape) {
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        Alignment *alignment = &placement->alignments[axis];
        if (alignment->axis == NO_AXIS && ++alignment->start < shape->dims[axis])
            return true;
        if (alignment->axis == NO_AXIS)
            alignment->start = 0;
    }
    return false;
}

static void store_array(Attempt *attempt, const Node *node, int trip, int output, Entry entry) {
    Demand demand = {node, trip, .is_bare = true, attempt->homes[node->number]};
    for (int axis = 0; axis < node->shape.rank; axis++)
        attempt->lowering.is_obstructed |= demand.placement.alignments[axis].step > MAX_MESH_STEP;
    attempt->sweep->bytes_written += (double)node_bytes(node);
    for (bool goes_on = true; goes_on && !attempt->lowering.is_obstructed;) {
        store_component(attempt, demand, output, entry);
        goes_on = next_component(&demand.placement, &node->shape);
    }
}

/* Then two of them write either the very same elements or none in common. */
static bool is_like_last_update(const Mesh *mesh, const Node *update, const Node *last) {
    bool is_alike = shape_equal(&update->inputs[1]->shape, &last->inputs[1]->shape);
    for (int k = view_operand_count(update); k < update->input_count; k++)
        is_alike &= mesh->is_plain[update->inputs[k]->number];
    for (int axis = 0; is_alike && axis < update->shape.rank; axis++) {
        const Coordinate *a = &update->view->coordinates[axis], *b = &last->view->coordinates[axis];
        is_alike = view_length(update, axis) == view_length(last, axis) &&
                   (view_length(update, axis) == 1 || (!view_start_moves(update, axis) &&
                                                       a->start == b->start && a->step == b->step));
    }
    return is_alike;
}

/* Stages run in no order that suits this, so a slice that a later one replaces is not stored. */
static void store_record(Attempt *attempt, const Node *last, int output) {
    SweepLowering *lowering = &attempt->lowering;
    Body *body = lowering->locator.body;
    LIST(Value *) later = {0};
    Position corner = {.flat = index_constant(body, 0)};
    for (int axis = 0; axis < BK_MAX_RANK; axis++)
        corner.coordinates[axis] = corner.flat;
    for (int trip = attempt->sweep->depth - 1; trip >= 0; trip--) {
        for (const Node *update = last; update->kind == NODE_UPDATE; update = update->inputs[0]) {
            lowering->is_obstructed |= !is_like_last_update(lowering->mesh, update, last);
            if (lowering->is_obstructed)
                return;
            Value *start = index_in_record(lowering, trip, update, &corner);
            Entry entry = {update, lowering->is_due[trip]};
            for (int i = 0; i < later.count; i++)
                entry.is_wanted =
                    both(body, entry.is_wanted, ir_op2(body, OP_ne, start, later.items[i]));
            LIST_PUSH(body->arena, later, start);
            store_array(attempt, update->inputs[1], trip, output, entry);
        }
    }
}

static void store_outputs(Attempt *attempt) {
    const Fusion *fusion = attempt->lowering.fusion;
    for (int i = 0, output = 0; i < fusion->members.count; i++) {
        const Node *node = fusion->members.items[i].node;
        if (!fusion->members.items[i].is_output)
            continue;
        bool is_record = fusion->loop && mesh_final_is_record(&attempt->sweep->mesh, node);
        if (fusion->loop)
            node = loop_next(fusion->loop, node->attributes.final.place);
        if (is_record)
            store_record(attempt, node, output++);
        else
            store_array(attempt, node, attempt->sweep->depth - 1, output++, (Entry){0});
    }
}

static void lower_once(Attempt *attempt, const Fusion *plain) {
    Sweep *sweep = attempt->sweep;
    Kernel *kernel = &sweep->kernel;
    Arena *arena = kernel->arena;
    SweepLowering *lowering = &attempt->lowering;
    kernel->edge = (Body){.arena = arena, .index_type = kernel->index_type};
    lowering->locator = (Locator){.body = &kernel->edge, .axes = kernel->axes};
    for (int axis = 0; axis < MESH_AXES; axis++) {
        int64_t period = sweep->mesh.periods[axis];
        kernel->axes[axis] = (Axis){period, {0, period - 1}, false};
        lowering->locator.variables[axis] = index_variable(&kernel->edge, axis, period);
    }
    lowering->lowered = (Map){0};
    lowering->pads = find_pads(plain, &sweep->mesh, arena);
    lowering->is_due = ARENA_NEW(arena, Value *, sweep->depth);
    lowering->plain = ARENA_NEW(arena, Lowering, sweep->depth);
    for (int trip = 0; trip < sweep->depth; trip++)
        lowering->plain[trip] = (Lowering){.body = &kernel->edge, .fusion = plain};
    attempt->homes = mesh_homes(&sweep->mesh, arena);
    attempt->stores = 0;
    sweep->bytes_written = 0;
    if (lowering->fusion->loop)
        begin_trips(sweep, lowering);
    store_outputs(attempt);
}

/* True if the body is void, and the sweep has been changed so that the next will not be. */
static bool make_room(Sweep *sweep, const Locator *locator) {
    bool is_void = false;
    for (int axis = 0; axis < MESH_AXES; axis++) {
        is_void |= locator->widest[axis] > sweep->mesh.periods[axis];
        sweep->mesh.periods[axis] = max_i64(sweep->mesh.periods[axis], locator->widest[axis]);
    }
    /* Folding an interior's indices may add two of them. */
    const Body *body = locator->body;
    for (int i = 0; i < body->values.count && sweep->kernel.index_type == BK_I32; i++) {
        if (index_magnitude(body->values.items[i]) >= INT32_MAX / 2) {
            sweep->kernel.index_type = BK_I64;
            is_void = true;
        }
    }
    return is_void;
}

static bool has_readings_in_common(const SweepLowering *lowering) {
    for (int i = 0; i < lowering->readings.count; i++)
        if (lowering->readings.items[i].has_others)
            return true;
    return false;
}

/* An array counts whole, unless its loads cannot reach all of it. */
static double count_bytes_read(const Sweep *sweep) {
    const Body *body = &sweep->kernel.edge;
    double *reached = ARENA_NEW(body->arena, double, sweep->mesh.node_count), bytes = 0;
    for (int i = 0; i < body->values.count; i++) {
        const Value *load = body->values.items[i];
        if (load->opcode != IR_LOAD)
            continue;
        double points = 1, *so_far = &reached[load->operands[0]->number];
        for (int axis = 0; axis < MESH_AXES; axis++)
            points *= axis_in(load->varies, axis) ? (double)sweep->mesh.periods[axis] : 1;
        points =
            fmin(points, (double)sweep->mesh.nodes[load->operands[0]->number]->count - *so_far);
        *so_far += points;
        bytes += points * (double)dtype_size(load->dtype);
    }
    return bytes;
}

Sweep *lower_sweep(const Fusion *fusion, const Mesh *mesh, int depth, Arena *arena) {
    Sweep *sweep = ARENA_NEW(arena, Sweep, 1);
    *sweep = (Sweep){.mesh = *mesh,
                     .kernel = {.arena = arena, .axis_count = MESH_AXES, .index_type = BK_I32},
                     .depth = depth};
    Attempt attempt = {sweep, {.fusion = fusion, .mesh = &sweep->mesh}, NULL, 0};
    Fusion *plain = arena_copy(arena, &(Fusion){.is_stored = fusion->is_stored}, sizeof *plain);
    SweepLowering *lowering = &attempt.lowering;
    for (int tried = 0; tried < MAX_ATTEMPTS; tried++) {
        lower_once(&attempt, plain);
        if (lowering->is_obstructed)
            return NULL;
        if (make_room(sweep, &lowering->locator))
            continue;
        if (lowering->knows_readings || !has_readings_in_common(lowering)) {
            body_prune(&sweep->kernel.edge);
            sweep->bytes_read = count_bytes_read(sweep);
            return sweep;
        }
        lowering->knows_readings = true;
    }
    return NULL;
}
