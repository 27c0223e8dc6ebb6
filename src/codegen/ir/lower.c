#include "codegen/ir/lower.h"

#include "codegen/ir/point_loop.h"

/* Below this, a second body would take longer to compile than it could ever save. */
enum { LEAST_POINTS_WITH_INTERIOR = 1024 };

static Lowering begin_body(Kernel *kernel, const Fusion *fusion, Body *body) {
    *body = (Body){.arena = kernel->arena, .index_type = kernel->index_type};
    Lowering lowering = {.body = body, .fusion = fusion, .loop = kernel->loop};
    for (int axis = 0; axis < kernel->axis_count; axis++)
        lowering.variables[axis] = index_variable(body, axis, kernel->axes[axis].extent);
    return lowering;
}

static void lower_store(Lowering *lowering, const Node *node, AxisSet skipped, int output) {
    if (node->kind == NODE_UPDATE) {
        store_update(lowering, node, output);
        return;
    }
    Position position = point_in(lowering, &node->shape, skipped);
    ir_binary(lowering->body, IR_STORE, node->dtype, output,
              lower_element(lowering, node, &position), position.flat);
}

/* Those with an element for each place on the other axes. Their outputs follow the members'. */
static void lower_kept(Lowering *lowering, AxisSet skipped, int first_output) {
    const Fusion *fusion = lowering->fusion;
    bk_shape shape = shape_without(&fusion->domain.shape, skipped);
    for (int i = 0; i < fusion->kept.count; i++)
        if (fusion->kept.items[i]->count == shape_count(&shape))
            lower_store(lowering, fusion->kept.items[i], skipped, first_output + i);
}

static void lower_term(Lowering *lowering, const Node *node, int reduction) {
    Body *body = lowering->body;
    bk_shape shape = node_reduced_shape(node);
    Position position = point_in(lowering, &shape, 0);
    Value *operands[2] = {0};
    for (int i = 0; i < node->input_count; i++) {
        Position inner = position_broadcast(body, &shape, &position, &node->inputs[i]->shape);
        operands[i] = lower_element(lowering, node->inputs[i], &inner);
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

static void note_reads(Kernel *kernel, const Lowering *lowering, const Value *own_element) {
    const Fusion *fusion = lowering->fusion;
    bk_shape rows = shape_without(&fusion->domain.shape, fusion->row_axes);
    const Value *own_row = point_in(lowering, &rows, fusion->row_axes).flat;
    note_other_reads(lowering->body, own_element, &kernel->unaligned_arrays);
    note_other_reads(lowering->body, own_row, &kernel->unrowed_arrays);
}

static void lower_points(Kernel *kernel, Lowering *lowering) {
    const Fusion *fusion = lowering->fusion;
    int outputs = 0, reductions = 0;
    if (fusion->loop)
        lower_trip(lowering);
    for (int i = 0; !fusion->loop && i < fusion->members.count; i++) {
        const Member *member = &fusion->members.items[i];
        if (member->role == ROLE_REDUCTION)
            lower_term(lowering, member->node, reductions++);
        else if (member->role == ROLE_BODY && member->is_output)
            lower_store(lowering, member->node, 0, outputs);
        outputs += member->is_output;
    }
    lower_kept(lowering, 0, outputs);
    Position point = point_in(lowering, &fusion->domain.shape, 0);
    note_reads(kernel, lowering, point.flat);
}

static void lower_rows(Kernel *kernel, Lowering *lowering) {
    const Fusion *fusion = lowering->fusion;
    int outputs = 0;
    for (int i = 0; i < fusion->members.count; i++) {
        const Member *member = &fusion->members.items[i];
        if (member->role != ROLE_BODY && member->is_output)
            lower_store(lowering, member->node, fusion->domain.reduced, outputs);
        outputs += member->is_output;
    }
    if (fusion->domain.reduced)
        lower_kept(lowering, fusion->domain.reduced, outputs);
    note_reads(kernel, lowering, NULL);
}

static void lower_around_trips(Kernel *kernel, const Fusion *fusion) {
    Lowering lowering = begin_body(kernel, fusion, &kernel->entry);
    lower_loop_entry(&lowering);
    note_reads(kernel, &lowering, point_in(&lowering, &fusion->domain.shape, 0).flat);
    lowering = begin_body(kernel, fusion, &kernel->exit);
    lower_loop_exit(&lowering);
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
                       .loop = fusion->loop ? new_point_loop(fusion->loop, arena) : NULL,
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
    Lowering lowering = begin_body(kernel, fusion, &kernel->interior);
    lowering.may_narrow = shape_count(&fusion->domain.shape) >= LEAST_POINTS_WITH_INTERIOR;
    lower_points(kernel, &lowering);
    for (int axis = 0; axis < BK_MAX_RANK && lowering.variables[axis]; axis++) {
        kernel->axes[axis].interior = lowering.variables[axis]->range;
        kernel->has_edges |= axis_has_edges(&kernel->axes[axis]);
    }
    if (kernel->has_edges) {
        lowering = begin_body(kernel, fusion, &kernel->edge);
        lower_points(kernel, &lowering);
    }
    lowering = begin_body(kernel, fusion, &kernel->epilogue);
    lower_rows(kernel, &lowering);
    if (fusion->loop)
        lower_around_trips(kernel, fusion);
    kernel_simplify(kernel);
    return kernel;
}

Kernel *lower_fusion(const Fusion *fusion, Arena *arena) {
    Kernel *kernel = lower_with(fusion, arena, BK_I32);
    return kernel_is_small(kernel) ? kernel : lower_with(fusion, arena, BK_I64);
}
