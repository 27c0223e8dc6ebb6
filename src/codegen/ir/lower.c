#include "codegen/ir/lower.h"

#include "codegen/ir/element.h"

/* Below this, a second body would take longer to compile than it could ever save. */
enum { LEAST_POINTS_WITH_INTERIOR = 1024 };

typedef struct {
    Lowering lowering;
    Kernel *kernel;
    Value *variables[BK_MAX_RANK];
} Builder;

static Builder begin_body(Kernel *kernel, const Fusion *fusion, Body *body) {
    *body = (Body){.arena = kernel->arena, .index_type = kernel->index_type};
    Builder builder = {.lowering = {.body = body, .fusion = fusion}, .kernel = kernel};
    for (int axis = 0; axis < kernel->axis_count; axis++)
        builder.variables[axis] = index_variable(body, axis, kernel->axes[axis].extent);
    return builder;
}

/* The point in an array whose longer axes are the domain's, less those in `skipped`. */
static Position point_in(const Builder *builder, const bk_shape *shape, AxisSet skipped) {
    Body *body = builder->lowering.body;
    Position position = {0};
    int variable = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        while (axis_in(skipped, variable))
            variable++;
        position.coordinates[axis] =
            shape->dims[axis] == 1 ? index_constant(body, 0) : builder->variables[variable++];
    }
    position_flatten(body, shape, &position);
    return position;
}

static void lower_store(Builder *builder, const Node *node, AxisSet skipped, int output) {
    Body *body = builder->lowering.body;
    const Node *source = node->kind == NODE_UPDATE ? node->inputs[1] : node;
    Position position = point_in(builder, &source->shape, skipped);
    Value *element = lower_element(&builder->lowering, source, &position);
    if (node->kind == NODE_UPDATE)
        position = position_through(body, node, &position);
    if (builder->lowering.fusion->repeat)
        ir_unary(body, IR_CARRY, node->dtype, output, element);
    else
        ir_binary(body, IR_STORE, node->dtype, output, element, position.flat);
}

static void lower_term(Builder *builder, const Node *node, int reduction) {
    Body *body = builder->lowering.body;
    bk_shape shape = node_reduced_shape(node);
    Position position = point_in(builder, &shape, 0);
    Value *operands[2] = {0};
    for (int i = 0; i < node->input_count; i++) {
        Position inner = position_broadcast(body, &shape, &position, &node->inputs[i]->shape);
        operands[i] = lower_element(&builder->lowering, node->inputs[i], &inner);
    }
    ir_binary(body, IR_TERM, node->dtype, reduction, operands[0], operands[1]);
}

/* Lists the arrays that are read at any index but `own`, which may be NULL. */
static void note_other_reads(const Body *body, const Value *own, IntList *arrays) {
    for (int i = 0; i < body->values.count; i++) {
        const Value *value = body->values.items[i];
        if (value->opcode == IR_LOAD && value->operands[1] == own)
            continue;
        for (int k = 0; k < value->operand_count; k++)
            if (value->operands[k]->opcode == IR_ARRAY)
                LIST_PUSH(body->arena, *arrays, (int)value->operands[k]->number);
    }
}

static void note_reads(const Builder *builder, const Value *own_element) {
    const Fusion *fusion = builder->lowering.fusion;
    bk_shape rows = shape_without(&fusion->domain.shape, fusion->row_axes);
    const Value *own_row = point_in(builder, &rows, fusion->row_axes).flat;
    note_other_reads(builder->lowering.body, own_element, &builder->kernel->unaligned_arrays);
    note_other_reads(builder->lowering.body, own_row, &builder->kernel->unrowed_arrays);
}

static void lower_points(Builder *builder) {
    const Fusion *fusion = builder->lowering.fusion;
    int outputs = 0, reductions = 0;
    for (int i = 0; i < fusion->members.count; i++) {
        const Member *member = &fusion->members.items[i];
        if (member->role == ROLE_REDUCTION)
            lower_term(builder, member->node, reductions++);
        else if (member->role == ROLE_BODY && member->is_output)
            lower_store(builder, member->node, 0, outputs);
        outputs += member->is_output;
    }
    Position point = point_in(builder, &fusion->domain.shape, 0);
    note_reads(builder, point.flat);
}

static void lower_rows(Builder *builder) {
    const Fusion *fusion = builder->lowering.fusion;
    int outputs = 0;
    for (int i = 0; i < fusion->members.count; i++) {
        const Member *member = &fusion->members.items[i];
        if (member->role != ROLE_BODY && member->is_output)
            lower_store(builder, member->node, fusion->domain.reduced, outputs);
        outputs += member->is_output;
    }
    note_reads(builder, NULL);
}

static void lower_around_trips(Kernel *kernel, const Fusion *fusion) {
    const Repeat *repeat = fusion->repeat;
    Builder builder = begin_body(kernel, fusion, &kernel->exit);
    Value *point = point_in(&builder, &fusion->domain.shape, 0).flat;
    for (int i = 0; i < fusion->members.count; i++) {
        bk_dtype dtype = fusion->members.items[i].node->dtype;
        int output = kernel->carried.count;
        if (!fusion->members.items[i].is_output)
            continue;
        Value *last = ir_unary(&kernel->exit, IR_CARRIED, dtype, output, point);
        ir_binary(&kernel->exit, IR_STORE, dtype, output, last, point);
        LIST_PUSH(kernel->arena, kernel->carried, dtype);
    }

    Body *entry = &kernel->entry;
    builder = begin_body(kernel, fusion, entry);
    point = point_in(&builder, &fusion->domain.shape, 0).flat;
    for (int i = 0; i < repeat->carry_count; i++) {
        int output = output_number(fusion, repeat->carries[i].result);
        bk_dtype dtype = kernel->carried.items[output];
        Value *array = ir_leaf(entry, IR_ARRAY, dtype, repeat->carries[i].state);
        ir_unary(entry, IR_CARRY, dtype, output, ir_binary(entry, IR_LOAD, dtype, 0, array, point));
    }
    kernel->trips = ir_leaf(entry, IR_CONSTANT, BK_I32, repeat->trips);
}

static Kernel *new_kernel(const Fusion *fusion, Arena *arena, bk_dtype index_type) {
    const bk_shape *shape = &fusion->domain.shape;
    Kernel *kernel = ARENA_NEW(arena, Kernel, 1);
    *kernel = (Kernel){.arena = arena,
                       .axis_count = shape->rank > 0 ? shape->rank : 1,
                       .row_count = 1,
                       .term_count = 1,
                       .index_type = index_type,
                       .edge = {.arena = arena},
                       .entry = {.arena = arena},
                       .exit = {.arena = arena},
                       .lanes = fusion->lanes,
                       .has_later_phase = fusion->has_later_phase};
    for (int axis = 0; axis < kernel->axis_count; axis++) {
        int64_t extent = shape->rank > 0 ? shape->dims[axis] : 1;
        bool is_reduced = axis_in(fusion->domain.reduced, axis);
        kernel->axes[axis] = (Axis){extent, {0, extent - 1}, is_reduced};
        *(is_reduced ? &kernel->term_count : &kernel->row_count) *= extent;
    }
    bk_shape rows = shape_without(shape, fusion->row_axes);
    kernel->row_length = fusion->row_axes ? shape_count(shape) / shape_count(&rows) : 0;
    for (int i = 0; i < fusion->members.count; i++)
        if (fusion->members.items[i].role == ROLE_REDUCTION)
            LIST_PUSH(arena, kernel->reductions, fusion->members.items[i].node);
    return kernel;
}

static Kernel *lower_with(const Fusion *fusion, Arena *arena, bk_dtype index_type) {
    Kernel *kernel = new_kernel(fusion, arena, index_type);
    Builder builder = begin_body(kernel, fusion, &kernel->interior);
    builder.lowering.may_narrow = shape_count(&fusion->domain.shape) >= LEAST_POINTS_WITH_INTERIOR;
    lower_points(&builder);
    for (int axis = 0; axis < BK_MAX_RANK && builder.variables[axis]; axis++) {
        kernel->axes[axis].interior = builder.variables[axis]->range;
        kernel->has_edges |= axis_has_edges(&kernel->axes[axis]);
    }
    if (kernel->has_edges) {
        builder = begin_body(kernel, fusion, &kernel->edge);
        lower_points(&builder);
    }
    builder = begin_body(kernel, fusion, &kernel->epilogue);
    lower_rows(&builder);
    if (fusion->repeat)
        lower_around_trips(kernel, fusion);
    kernel_simplify(kernel);
    return kernel;
}

Kernel *lower_fusion(const Fusion *fusion, Arena *arena) {
    Kernel *kernel = lower_with(fusion, arena, BK_I32);
    return kernel_is_small(kernel) ? kernel : lower_with(fusion, arena, BK_I64);
}
