#include "plan/generate.h"

#include "codegen/fused_family.h"
#include "codegen/ir/lower.h"
#include "codegen/print/print_phases.h"
#include "codegen/print/print_schedule.h"
#include "primitives/matmul/schedule.h"
#include "primitives/primitives.h"

static void declare_arrays(const Fusion *fusion, Step *step) {
    Arena *arena = step->schedule.arena;
    for (int i = 0; i < fusion->members.count; i++) {
        const Member *member = &fusion->members.items[i];
        const Node *node = member->node;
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

/* False if it makes no phase: it is empty, or a product whose own launches are now in `part`. */
static bool generate_phase(const Fusion *fusion, Arena *scratch, Step *part, Phase *phase) {
    declare_arrays(fusion, part);
    if (shape_count(&fusion->domain.shape) == 0)
        return false;
    Kernel *domain = lower_fusion(fusion, scratch);
    if (schedule_product(domain, part))
        return false;
    kernel_choose_variant(domain, &part->schedule);
    if (part->schedule.target->shape == SHAPE_CPU)
        schedule_for_cpu(domain, part);
    else
        schedule_for_gpu(domain, part);
    *phase = phase_new(domain, part);
    return true;
}

static void record_origin(const KernelForm *form, const Fusion *fusions, Step *step) {
    Arena *arena = step->schedule.arena;
    IntList *members = ARENA_NEW(arena, IntList, form->phase_count);
    for (int i = 0; i < form->phase_count; i++)
        for (int m = 0; m < fusions[i].members.count; m++)
            LIST_PUSH(arena, members[i], fusions[i].members.items[m].node->number);
    step->members = members;
    step->form = *form;
    if (form->loop) {
        PhaseLoop loop = *form->loop;
        loop.carried =
            arena_copy(arena, loop.carried, (size_t)loop.carried_count * sizeof *loop.carried);
        step->form.loop = arena_copy(arena, &loop, sizeof loop);
    }
}

bool generate_kernel(const KernelForm *form, const Fusion *fusions, Arena *scratch, Step *step) {
    const Target *target = step->schedule.target;
    bool is_joined = form->joining != JOIN_NONE, has_phases = form->phase_count <= MAX_PHASES;
    PhasedKernel kernel = {.form = *form};
    Step parts[MAX_PHASES];
    for (int i = 0; has_phases && i < form->phase_count; i++) {
        Fusion fusion = fusions[i];
        fusion.row_axes = form->row_axes;
        fusion.has_later_phase = form->joining == JOIN_ROWS && i < form->phase_count - 1;
        parts[i] = (Step){.schedule = {.arena = scratch, .target = target}};
        has_phases =
            !node_is_primitive(fusion.members.items[0].node) &&
            generate_phase(&fusion, scratch, is_joined ? &parts[i] : step, &kernel.phases[i]);
    }
    if (has_phases && arrange_phases(&kernel, target))
        print_phases(&kernel, step);
    else if (is_joined)
        return false;
    record_origin(form, fusions, step);
    return true;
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
