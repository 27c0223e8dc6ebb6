#include "plan/generate.h"

#include "codegen/fused_family.h"
#include "codegen/ir/lower.h"
#include "codegen/print/print_phases.h"
#include "codegen/print/print_schedule.h"
#include "primitives/matmul/schedule.h"
#include "primitives/primitives.h"

/* An array that a loop walks starts as its initial value. One that points share is never
 * in place. */
static StepOutput output_of_loop(const Fusion *fusion, const Node *final, Step *step) {
    int place = final->attributes.final.place;
    if (!loop_walks(fusion->loop, place))
        return (StepOutput){.node = final->number,
                            .may_overwrite = final->count == shape_count(&fusion->domain.shape)};
    LIST_PUSH(step->schedule.arena, step->inputs,
              (StepInput){.node = loop_initial(fusion->loop, place)->number});
    return (StepOutput){.node = final->number, .base = step->inputs.count};
}

static void declare_arrays(const Fusion *fusion, Step *step) {
    Arena *arena = step->schedule.arena;
    for (int i = 0; i < fusion->members.count; i++) {
        const Member *member = &fusion->members.items[i];
        const Node *node = member->node;
        StepOutput output = {.node = node->number,
                             .may_overwrite =
                                 member->role == ROLE_BODY && node->kind != NODE_UPDATE,
                             .bytes = node_bytes(node)};
        if (node->kind == NODE_UPDATE) {
            LIST_PUSH(arena, step->inputs, (StepInput){.node = node->inputs[0]->number});
            output.base = step->inputs.count;
        }
        if (fusion->loop)
            output = output_of_loop(fusion, node, step);
        if (member->is_output)
            LIST_PUSH(arena, step->outputs, output);
    }
}

/* False if it makes no phase: it is empty, a loop with an obstacle, or a product whose own launches
 * are now in `part`. */
static bool generate_phase(const Fusion *fusion, Arena *scratch, Step *part, Phase *phase) {
    declare_arrays(fusion, part);
    if (shape_count(&fusion->domain.shape) == 0)
        return false;
    Kernel *domain = lower_fusion(fusion, scratch);
    if ((domain->loop && domain->loop->obstacle.kind != OBSTACLE_NONE) ||
        schedule_product(domain, part))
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
    for (int i = 0; i < form->phase_count; i++) {
        for (int m = 0; m < fusions[i].members.count; m++) {
            const Member *member = &fusions[i].members.items[m];
            LIST_PUSH(arena, members[i], member->node->number);
            if (member->is_output)
                LIST_PUSH(arena, step->written, member->node->number);
        }
    }
    step->members = members;
    step->form = *form;
}

bool generate_kernel(const KernelForm *form, const Fusion *fusions, const Node *resident_loop,
                     Arena *scratch, Step *step) {
    const Target *target = step->schedule.target;
    bool is_joined = form->joining != JOIN_NONE, has_phases = form->phase_count <= MAX_PHASES;
    PhasedKernel kernel = {.form = *form, .loop = resident_loop};
    Step parts[MAX_PHASES];
    for (int i = 0; has_phases && i < form->phase_count; i++) {
        Fusion fusion = fusions[i];
        fusion.row_axes = form->row_axes;
        fusion.has_later_phase = form->joining == JOIN_ROWS && i < form->phase_count - 1;
        parts[i] = (Step){.schedule = {.arena = scratch, .target = target}};
        has_phases =
            (fusion.loop || !node_is_own_step(fusion.members.items[0].node)) &&
            generate_phase(&fusion, scratch, is_joined ? &parts[i] : step, &kernel.phases[i]);
    }
    if (has_phases && arrange_phases(&kernel, target))
        print_phases(&kernel, step);
    else if (is_joined || fusions->loop)
        return false;
    record_origin(form, fusions, step);
    return true;
}

void generate_own_step(const Node *node, Step *step) {
    Schedule *schedule = &step->schedule;
    for (int i = 0; i < node->input_count; i++)
        LIST_PUSH(schedule->arena, step->inputs, (StepInput){.node = node->inputs[i]->number});
    /* The explanation shows a loop or a user's kernel as an empty step. */
    bool is_primitive = node->kind == NODE_PRIMITIVE;
    LIST_PUSH(
        schedule->arena, step->outputs,
        (StepOutput){.node = node->number,
                     .base = is_primitive && primitive_infos[node->attributes.primitive].updates});
    if (is_primitive)
        schedule_primitive(schedule, node);
}
