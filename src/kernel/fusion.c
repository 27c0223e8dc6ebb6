#include "kernel/fusion.h"

#include "base/dtype.h"
#include "kernel/fused/family.h"
#include "kernel/fused/lower.h"
#include "kernel/fused/schedule.h"
#include "kernel/matmul/schedule.h"

bool node_is_long_reduction(const Node *node) {
    return node->kind == NODE_REDUCE && node_term_count(node) > SHORT_REDUCTION;
}

bool node_is_product(const Node *node) {
    return node_is_long_reduction(node) && node->attributes.reduce.fold == FOLD_CHAIN;
}

Domain node_domain(const Node *node) {
    bool reduces = node_is_long_reduction(node);
    bk_shape shape = reduces                     ? node_reduced_shape(node)
                     : node->kind == NODE_UPDATE ? node->inputs[1]->shape
                                                 : node->shape;
    Domain domain = {0};
    for (int axis = 0; axis < shape.rank; axis++) {
        if (shape.dims[axis] == 1)
            continue;
        if (reduces && axis_in(node->attributes.reduce.axes, axis))
            domain.reduced |= 1U << domain.shape.rank;
        domain.shape.dims[domain.shape.rank++] = shape.dims[axis];
    }
    return domain;
}

int reduction_lanes(const Node *node) {
    Fold fold = node->attributes.reduce.fold;
    if (!dtype_is_float(node->dtype) || fold == FOLD_MIN || fold == FOLD_MAX)
        return ANY_LANES;
    if (fold == FOLD_CHAIN)
        return 1;
    return node->dtype == BK_F32 ? FOLD_LANES_F32 : FOLD_LANES_F64;
}

static void declare_arrays(const Fusion *fusion, Step *step) {
    Arena *arena = step->recipe.arena;
    for (int i = 0; i < fusion->members.count; i++) {
        const Member *member = &fusion->members.items[i];
        const Node *node = member->node;
        LIST_PUSH(arena, step->members, node->number);
        if (node->kind == NODE_UPDATE) {
            step->recipe.updates_first_input = true;
            LIST_PUSH(arena, step->inputs, (StepInput){.node = node->inputs[0]->number});
        }
        bool may_overwrite = member->role == ROLE_BODY && node->kind != NODE_UPDATE;
        if (member->is_output)
            LIST_PUSH(arena, step->outputs,
                      (StepOutput){.node = node->number, .may_overwrite = may_overwrite});
    }
}

void fusion_generate(const Fusion *fusion, Arena *scratch, Step *step) {
    declare_arrays(fusion, step);
    if (shape_count(&fusion->domain.shape) == 0)
        return;
    Kernel *kernel = lower_fusion(fusion, scratch);
    if (schedule_product(kernel, step))
        return;
    kernel_choose_variant(kernel, &step->recipe);
    if (step->recipe.target->shape == SHAPE_CPU)
        schedule_for_cpu(kernel, step);
    else
        schedule_for_gpu(kernel, step);
}
