#include "plan/generate.h"

#include "codegen/fused_family.h"
#include "codegen/ir/lower.h"
#include "codegen/print/print_schedule.h"
#include "primitives/matmul/schedule.h"
#include "primitives/primitives.h"

static void declare_arrays(const Fusion *fusion, Step *step) {
    Arena *arena = step->schedule.arena;
    for (int i = 0; i < fusion->members.count; i++) {
        const Member *member = &fusion->members.items[i];
        const Node *node = member->node;
        LIST_PUSH(arena, step->members, node->number);
        if (node->kind == NODE_UPDATE) {
            step->schedule.updates_first_input = true;
            LIST_PUSH(arena, step->inputs, (StepInput){.node = node->inputs[0]->number});
        }
        bool may_overwrite = member->role == ROLE_BODY && node->kind != NODE_UPDATE;
        if (member->is_output)
            LIST_PUSH(arena, step->outputs,
                      (StepOutput){.node = node->number, .may_overwrite = may_overwrite});
    }
}

void generate_fusion(const Fusion *fusion, Arena *scratch, Step *step) {
    declare_arrays(fusion, step);
    if (shape_count(&fusion->domain.shape) == 0)
        return;
    Kernel *kernel = lower_fusion(fusion, scratch);
    if (schedule_product(kernel, step))
        return;
    kernel_choose_variant(kernel, &step->schedule);
    if (step->schedule.target->shape == SHAPE_CPU)
        schedule_for_cpu(kernel, step);
    else
        schedule_for_gpu(kernel, step);
}

void generate_primitive(const Node *node, Step *step) {
    Schedule *schedule = &step->schedule;
    for (int i = 0; i < node->input_count; i++)
        LIST_PUSH(schedule->arena, step->inputs, (StepInput){.node = node->inputs[i]->number});
    LIST_PUSH(schedule->arena, step->outputs, (StepOutput){.node = node->number});
    switch (node->kind) {
    case NODE_SCAN:
        scan_schedule(schedule, node);
        break;
    case NODE_SORT:
        sort_schedule(schedule, node);
        break;
    case NODE_COMPACT:
        compact_schedule(schedule, node);
        break;
    case NODE_SCATTER:
        scatter_schedule(schedule, node);
        break;
    CASE_LEAF:
    CASE_FUSED:
    case NODE_UPDATE:
    CASE_OPAQUE:
        break;
    }
}
